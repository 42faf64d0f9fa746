"""Run a script as `python file` would, and leave the process as it was."""

import __future__

import ast
import atexit
import builtins
import gc
import io
import json
import logging
import os
import random
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from autograder.execution.child.scripts.script_terminal import Terminal
from autograder.execution.child.tracebacks import describe
from autograder.execution.protocol.script_runs import ERROR
from autograder.execution.protocol.wire import Message

# Bound now, as a suite may patch them.
_exit, _seed, _random_state = os._exit, random.seed, random.getstate


class ScriptRunner:
    """One run. `request` has the script's `name` and `path`, `typed`, `args` and `folder`.

    `texts` holds the sources by path, and `modules` says which path each import leads to.
    The `stand_ins`, by spelling, take the place of the student's own definitions.
    """

    def __init__(
        self,
        request: Message,
        texts: Mapping[str, str],
        modules: Mapping[str, str],
        stand_ins: Mapping[str, Any],
        give_up: Callable[[], NoReturn],
    ) -> None:
        self._request, self._texts, self._modules = request, texts, modules
        self._stand_ins = stand_ins
        typed = request.get("input", "".join(f"{line}\n" for line in request["typed"]))
        self._terminal = Terminal(typed, {request["path"], *texts}, give_up)
        self._at_exit: list[Callable[[], object]] = []
        self._raised: Message | None = None

    def account(self, status: int = 1) -> Message:
        """What the script has done so far. It is also asked for when a run is stopped."""
        facts = {key: self._request[key] for key in ("name", "path", "typed", "args")}
        return facts | self._terminal.account() | {"status": status, "raised": self._raised}

    def run(self, names: Mapping[str, Any]) -> Message:
        main = ModuleType("__main__")
        vars(main).update(names, __file__=self._request["file"], __builtins__=builtins)
        with ExitStack() as undo:
            self._prepare(main, undo)
            threads = set(threading.enumerate())
            status = self._run_main(main)
            for thread in set(threading.enumerate()) - threads:
                if not thread.daemon:
                    thread.join()
            while self._at_exit:
                with suppress(Exception, SystemExit):
                    self._at_exit.pop()()
            with suppress(Exception):
                sys.stdout.flush()
            # Free the script's variables, as an exit would, to flush the files left open.
            own = (sys.modules.get(name) for name in self._modules)
            for module in (main, *filter(None, own)):
                vars(module).clear()
            gc.collect(1)
        return self.account(status)

    def _run_main(self, main: ModuleType) -> int:
        try:
            self._execute(self._request["path"], vars(main))
        except MemoryError:
            raise
        except SystemExit as ending:
            if ending.code is None or isinstance(ending.code, int):
                return (ending.code or 0) & 255
            self._terminal.note(ERROR, f"{ending.code}\n")
        except BaseException as error:
            self._raised = describe(error)
            if isinstance(error, SyntaxError) and error.filename in self._texts:
                self._raised.update(text=error.msg, frames=[(error.filename, error.lineno or 1)])
                self._raised["is_unreadable"] = True
            if isinstance(error, EOFError) and self._terminal.reads_at_end:
                self._terminal.ran_out = True
            text = self._raised["text"]
            self._terminal.note(ERROR, f"{type(error).__name__}{': ' * bool(text)}{text}\n")
        else:
            return 0
        return 1

    def _prepare(self, main: ModuleType, undo: ExitStack) -> None:
        def patch(owner: Any, name: str, value: Any) -> None:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

        undo.callback(_restore, os.environ, dict(os.environ))
        if (environment := self._request.get("env")) is not None:
            os.environ.clear()
            os.environ.update(environment)
        undo.callback(_restore, sys.modules, dict(sys.modules), ["__main__", *self._modules])
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.modules["__main__"] = main
        undo.callback(os.chdir, os.getcwd())
        os.chdir(self._request["folder"])
        undo.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        undo.callback(logging.root.setLevel, logging.root.level)
        undo.callback(_reset_decimal)
        undo.callback(_reseed, hash(_random_state()[1]))
        patch(logging.root, "handlers", [])
        patch(sys, "argv", [self._request["name"], *self._request["args"]])
        patch(sys, "path", [*sys.path])
        patch(sys, "meta_path", [self, *sys.meta_path])
        for name, stream in self._terminal.streams().items():
            patch(sys, name, stream)
            patch(sys, f"__{name}__", stream)
        patch(builtins, "input", self._terminal.input)
        patch(builtins, "open", partial(_open, builtins.open))
        patch(os, "_exit", sys.exit)
        patch(atexit, "register", self._register_at_exit)
        # Added last so that it runs first, as the other undo steps use the built-ins.
        undo.callback(_restore, vars(builtins), dict(vars(builtins)))

    def _register_at_exit(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if function.__module__ in ("__main__", "builtins", *self._modules):
            self._at_exit.append(lambda: function(*arguments, **keywords))
        return function

    def _execute(self, path: str, names: dict[str, Any]) -> None:
        """Run a file. Stand-ins replace the student's definitions after each statement."""
        text = self._texts[path]
        code = compile(text, path, "exec", dont_inherit=True, optimize=0)
        if not self._stand_ins:
            exec(code, names)
            return
        flags = code.co_flags & __future__.annotations.compiler_flag
        for statement in ast.parse(text).body:
            exec(compile(ast.Module([statement], []), path, "exec", flags, True), names)
            names.update((name, new) for name, new in self._stand_ins.items() if name in names)
        names.update(self._stand_ins)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        is_package = any(other.startswith(f"{name}.") for other in self._modules)
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if path := self._modules[module.__name__]:  # A folder needs no `__init__.py`.
            beside = os.path.dirname(self._request["file"])
            module.__file__ = os.path.join(beside, path.rpartition("/")[2])
            self._execute(path, vars(module))


def _open(real: Callable[..., Any], /, file: Any, *arguments: Any, **keywords: Any) -> Any:
    """`open(0)` is a short way to read the input, and `open(1, "w")` to print."""
    streams = {0: sys.stdin, "/dev/stdin": sys.stdin, 1: sys.stdout, "/dev/stdout": sys.stdout}
    is_stream = type(file) in (int, str) and file in streams
    return streams[file] if is_stream else real(file, *arguments, **keywords)


def _restore(table: Any, before: dict[str, Any], only: Iterable[str] = ()) -> None:
    for key in only or {*before, *table}:
        if key not in before:
            table.pop(key, None)
        elif table.get(key) is not before[key]:
            table[key] = before[key]


def _reset_decimal() -> None:
    if decimal := sys.modules.get("decimal"):
        decimal.setcontext(decimal.DefaultContext.copy())


def _reseed(seed: int) -> None:
    """Undo a script's own seed. A seed that the suite set still decides the next run."""
    _seed(seed)
    if generator := sys.modules.get("numpy.random"):
        generator.seed(seed % 2**32)


def main() -> None:
    """Run a script in a new process, for a suite under plain pytest. The request is on stdin."""
    request, reply = json.loads(sys.stdin.buffer.read()), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def finish(account: Message | None = None) -> NoReturn:
        json.dump(account or runner.account(), reply)
        reply.flush()
        _exit(0)

    with io.open_code(request["file"]) as file:
        texts: dict[str, Any] = {request["path"]: file.read()}
    sys.path.insert(0, os.path.dirname(request["file"]))
    runner = ScriptRunner(request, texts, {}, {}, finish)
    finish(runner.run({}))
