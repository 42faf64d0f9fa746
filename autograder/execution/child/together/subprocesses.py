"""The sandbox allows no process, so a suite's `subprocess.run(["python", ...])` runs here."""

import io
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from autograder.execution.child.streams import Reader, Writer
from autograder.execution.protocol import script_runs
from autograder.execution.protocol.wire import Message

_PYTHON = re.compile(r"(?i)(python[\d.]*|py)(\.exe)?")
_IGNORED_OPTIONS = re.compile(r"-[bBdEIOqsSuv]+")
_REAL_POPEN = subprocess.Popen


def run_python_through(runner: Callable[[Message], Message]) -> None:
    """Replace `Popen`. Other commands still get the real one, which the sandbox refuses."""

    class Popen(_PythonProcess):
        _run = staticmethod(runner)

        def __new__(cls, args: Any, *more: Any, **options: Any) -> Any:
            is_python = _python_arguments(args, options.get("shell")) is not None
            return super().__new__(cls) if is_python else _REAL_POPEN(args, *more, **options)

    vars(subprocess)["Popen"] = Popen


def _python_arguments(command: Any, shell: object) -> list[str] | None:
    """The arguments after `python` and its options, or None for any other command."""
    is_line = isinstance(command, str) and (shell or os.name == "nt")
    words = shlex.split(command, posix=os.name != "nt") if is_line else command
    first, *rest = map(os.fsdecode, words if isinstance(words, list | tuple) else [words])
    if first.endswith(".py"):
        return [first, *rest]
    while rest and _IGNORED_OPTIONS.fullmatch(rest[0]):
        del rest[0]
    return rest if rest and _PYTHON.fullmatch(os.path.basename(first)) else None


class _PythonProcess:
    """The first wait or read runs the whole program, on the input that was written until then."""

    _run: Callable[[Message], Message]
    returncode: int | None = None

    def __init__(self, args: Any, *more: Any, **options: Any) -> None:
        self.args, self._options = args, options
        self._is_text = any(map(options.get, ("text", "encoding", "errors", "universal_newlines")))
        self._pipes = {name: io.BytesIO() for name in ("stdin", "stdout", "stderr")}
        self.stdin, self.stdout, self.stderr = map(self._stream, self._pipes)

    def _stream(self, name: str) -> Any:
        if self._options.get(name) != subprocess.PIPE:
            return None
        pipe: Any = Writer(self._pipes[name].write)
        if name != "stdin":
            pipe = io.BufferedReader(Reader(partial(self._read, name)))
        return io.TextIOWrapper(pipe, "utf-8", write_through=True) if self._is_text else pipe

    def _read(self, name: str, size: int) -> bytes:
        self.wait()
        return self._pipes[name].read(size)

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        if input:
            self.stdin.write(input)
        self.wait(timeout)
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def wait(self, timeout: float | None = None) -> int:
        if self.returncode is None:
            self.returncode, start = 1, monotonic()
            run = script_runs.remember_run(self._run(self._request()))
            is_joined = self._options.get("stderr") == subprocess.STDOUT
            for kind, text, *_ in run["events"]:
                if kind in (script_runs.OUT, script_runs.ERROR):
                    is_stdout = is_joined or kind == script_runs.OUT
                    self._write("stdout" if is_stdout else "stderr", text)
            self._pipes["stdout"].seek(0)
            self._pipes["stderr"].seek(0)
            self.returncode = run["status"]
            if timeout and monotonic() - start > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    poll = wait

    def _write(self, name: str, text: str) -> None:
        destination = self._options.get(name)
        if hasattr(destination, "fileno"):
            os.write(destination.fileno(), text.encode())  # type: ignore[union-attr]
        else:
            self._pipes[name].write(text.encode())

    def _request(self) -> Message:
        options = self._options
        words = _python_arguments(self.args, options.get("shell")) or []
        folder, source = Path(options.get("cwd") or ".").resolve(), options.get("stdin")
        typed = source.read() if isinstance(source, io.IOBase) else self._pipes["stdin"].getvalue()
        if options.get("shell") and words[-2:-1] == ["<"]:
            words, typed = words[:-2], (folder / words[-1]).read_bytes()
        typed = typed if isinstance(typed, str) else typed.decode(errors="replace")
        request: Message = {"typed": typed.splitlines(), "input": typed, "folder": str(folder)}
        if words[0] == "-c":
            request |= {"name": "-c", "text": words[1], "args": words[2:]}
        elif words[0] == "-m" and words[1] in sys.stdlib_module_names:
            text = f"import runpy; runpy.run_module({words[1]!r}, None, '__main__', True)"
            request |= {"name": f"-m{words[1]}", "text": text, "args": words[2:]}
        else:
            file, *rest = [f"{words[1]}.py", *words[2:]] if words[0] == "-m" else words
            request |= {"name": Path(file).name, "args": rest}
            with suppress(OSError):  # The student's own scripts are found by name instead.
                request["text"] = (folder / file).read_text(encoding="utf-8")
        return request | {"env": options.get("env")}

    def __enter__(self) -> "_PythonProcess":
        return self

    def __exit__(self, *_: object) -> None:
        self.wait()

    def kill(self) -> None:
        self.returncode = -9 if self.returncode is None else self.returncode

    terminate = kill
