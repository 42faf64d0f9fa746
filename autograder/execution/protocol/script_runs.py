"""The result of `run_script`, and the facts that explain why a test of a script failed."""

import linecache
import os
import shlex
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

from autograder.execution.protocol.wire import Message
from autograder.source import DATA_SUFFIXES

MOST_OUTPUT = 1_000_000
RunAccount = dict[str, Any]  # What a script printed, read and raised, from `ScriptRunner`.
OUT, ERROR, TYPED, END = "out", "error", "typed", "end"  # The kinds of event in a run.
_CHECKING_MODULES = ("unittest", "autograder")  # These compare values on behalf of a test.


@dataclass(frozen=True)
class ScriptRun:
    """`output` is all that it printed, prompts too. `errors` is what it wrote to `sys.stderr`."""

    output: str
    exit_status: int
    errors: str
    folder: Path = field(repr=False)
    _kept: object = field(default=None, repr=False, compare=False)  # Keeps `folder` from removal.

    def read(self, name: str) -> str:
        """The text of a file in the folder in which it ran. If there is none, the test fails."""
        path = (self.folder / name).resolve()
        if not (path.is_relative_to(self.folder.resolve()) and path.is_file()):
            raise ScriptFailure(f"wrote no file {name}")
        return path.read_text(encoding="utf-8", errors="replace")


class ScriptFailure(AssertionError):
    """Its argument completes a sentence that starts with "The script"."""

    def __str__(self) -> str:
        return f"The script {self.args[0]}"


@dataclass(frozen=True, slots=True)
class _Check:
    """The last check that the test made on a run's output or exit status."""

    run: Message
    how: str
    wanted: Any
    answer: bool
    frame: FrameType
    line: int


_latest: dict[str, Any] = {}


def forget_scripts() -> None:
    _latest.clear()


def _recording(base: type, how: str) -> Callable[..., Any]:
    """A method of `str` or `int` that also remembers what it was asked."""

    def ask(self: Any, wanted: Any, *limits: Any) -> Any:
        answer, frame = getattr(base, how)(self, wanted, *limits), sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith(_CHECKING_MODULES):
            frame = frame.f_back
        if isinstance(wanted, base) and not limits:
            kind = "status" if base is int else how.strip("_")
            _latest.setdefault("run", self.run)  # It may come from a fixture of a wider scope.
            _latest["check"] = _Check(self.run, kind, base(wanted), answer, frame, frame.f_lineno)
        return answer

    return ask


class _Output(str):
    """After `assert "Sum" in run.output` fails, only this can tell what the test looked for."""

    __eq__, __contains__ = _recording(str, "__eq__"), _recording(str, "__contains__")
    startswith, endswith = _recording(str, "startswith"), _recording(str, "endswith")
    __hash__ = str.__hash__


class _Status(int):
    __eq__, __hash__ = _recording(int, "__eq__"), int.__hash__


def run_script_with(
    runner: Callable[[Message], Message],
    file: str | os.PathLike[str],
    typed: Iterable[object] = (),
    args: Iterable[object] = (),
    files: Mapping[str, str | bytes] | None = None,
) -> ScriptRun:
    """The part of `run_script` that is the same everywhere. `runner` runs the script itself."""
    lines = typed.splitlines() if isinstance(typed, str) else map(str, typed)
    words = shlex.split(args) if isinstance(args, str) else map(str, args)
    folder, kept = Path.cwd(), None
    if files is not None:
        kept = tempfile.TemporaryDirectory(prefix="run-", ignore_cleanup_errors=True)
        data = {
            p.name: p.read_bytes()
            for p in folder.iterdir()
            if p.suffix in DATA_SUFFIXES and p.is_file()
        }
        folder = Path(kept.name)
        for name, content in {**data, **files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    request = {"name": Path(file).name, "typed": [*lines], "args": [*words], "folder": str(folder)}
    run = remember_run(runner(request))
    if run["ran_out"]:
        raise ScriptFailure("asked for more input than was typed")
    if run["is_cut"]:
        raise ScriptFailure(f"printed more than {MOST_OUTPUT:,} characters")
    output, status = _Output(text_of(run, OUT)), _Status(run["status"])
    vars(output)["run"] = vars(status)["run"] = run
    return ScriptRun(output, status, text_of(run, ERROR), folder, kept)


def remember_run(run: RunAccount) -> RunAccount:
    """Remember the run, so that it is shown if the test fails."""
    _latest.update(run=run, check=None)
    return run


def checked_run(run: Message) -> Message:
    """Force the right types on an account from the student's process, which may be forged."""
    events = [(str(kind), str(text), str(path), int(n)) for kind, text, path, n in run["events"]]
    flags = {key: bool(run[key]) for key in ("ran_out", "is_cut")}
    return run | flags | {"events": events, "status": int(run["status"])}


def text_of(run: Message, kind: str) -> str:
    return "".join(event[1] for event in run["events"] if event[0] == kind)


def script_facts(error: BaseException, compared: tuple[Any, Any] | None) -> Message | None:
    """If a failed test ran a script: the run that it is about, and what the test expected."""
    if "run" not in _latest:
        return None
    run, check = _latest["run"], _latest["check"]
    if isinstance(error, ScriptFailure):
        return {"run": run, "objection": error.args[0]}
    said = str(error) if type(error) is AssertionError and not compared else ""
    steps = traceback.walk_tb(error.__traceback__)
    if check and any(frame is check.frame and line <= check.line for frame, line in steps):
        source = linecache.getline(check.frame.f_code.co_filename, check.line)
        if not check.answer:
            return {"run": check.run, "how": check.how, "wanted": check.wanted, "said": said}
        if check.how == "contains" and (" not in " in source or "NotIn" in source):
            return {"run": check.run, "how": "lacks", "wanted": check.wanted, "said": said}
    for actual, expected in (compared, compared[::-1]) if compared else ():
        if isinstance(actual, _Status) and type(expected) is int:
            return {"run": vars(actual)["run"], "how": "status", "wanted": expected}
        if isinstance(actual, _Output) and type(expected) is str:
            return {"run": vars(actual)["run"], "how": "eq", "wanted": expected}
    if compared:
        actual, wanted = map(_as_text, compared)
        if actual and wanted is not None and (start := text_of(run, OUT).rfind(actual)) >= 0:
            return {"run": run, "how": "part", "wanted": wanted, "span": [start, len(actual)]}
        return {"run": run, "values": [repr(each)[:200] for each in compared]}
    return {"run": run, "said": said}


def _as_text(value: Any) -> str | None:
    """A suite may compare a stripped output, one of its lines, or the list of them."""
    if type(value) is list and all(type(each) is str for each in value):
        return "\n".join(value)
    return value if type(value) is str else None
