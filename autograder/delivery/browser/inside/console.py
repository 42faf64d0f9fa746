"""The page's console and Run button. They run the student's files directly, without the grader."""

import ast
import builtins
import importlib
import json
import linecache
import os
import random
import shutil
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.delivery.browser.inside.recorder import Recorder, watch_folds
from autograder.delivery.browser.inside.terminal import Stream, Terminal
from autograder.delivery.browser.inside.work_folder import FOLDER, put_work
from autograder.delivery.selfcheck.progress import exercise_in
from autograder.execution.in_page.page import Page
from autograder.execution.in_page.unwinding import Unwinding, set_unwinding
from autograder.exercise.model import is_test_module

_TYPED = "<console>"
_PYTEST = "-q --tb=short --capture=sys -pno:cacheprovider -pno:faulthandler -omarkers=criterion"
_sleep = time.sleep


class Session:
    may_pause = True

    def __init__(self, page: Page, checker: str) -> None:
        self._page, self._exercise = page, exercise_in(Path(checker))
        self._loaded: dict[str, str] | None = None  # The files as they were last loaded.
        self._names: dict[str, Any] = {}
        watch_folds()
        shutil.copytree(self._exercise.folder, FOLDER)
        self._given = {f.path: f.text for f in (*self._exercise.given, self._exercise.examples)}
        sys.path.append(str(FOLDER))  # Last, so that a student's `random.py` breaks nothing.
        vars(time)["sleep"] = lambda seconds: self._terminal.is_repeating or _sleep(seconds)

    def run(self, request: str) -> str:
        return self._perform(self._run, json.loads(request))

    def evaluate(self, request: str) -> str:
        return self._perform(self._evaluate, json.loads(request))

    def _perform(self, action: Callable[[Any], None], request: dict[str, Any]) -> str:
        self._page.guard_stack()
        self._terminal = terminal = Terminal(self._page, request["answers"])
        self._recorder = Recorder({*request["files"], *self._given})
        sys.stdin = sys.stdout = Stream(terminal)
        sys.stderr = Stream(terminal, "error")
        vars(builtins).update(input=terminal.input, exit=sys.exit, quit=sys.exit)
        self._rewind(is_again=terminal.is_repeating)
        try:
            action(request)
        except Unwinding:
            pass
        except SystemExit as ending:
            if not isinstance(ending.code, int | None):
                terminal.write(f"{ending.code}\n", "error")
        except BaseException as error:
            terminal.catch_up()
            terminal.write(_traceback(error), "error")
        set_unwinding(False)
        if terminal.open_question is not None:
            return json.dumps({"prompt": terminal.open_question})
        terminal.catch_up()
        return json.dumps(self._recorder.recording())

    def _rewind(self, *, is_again: bool) -> None:
        """Give a repeated run the same random numbers and files as the first one."""
        if not is_again:
            self._random_state = random.getstate()
            self._data = {path: path.read_bytes() for path in FOLDER.rglob("*") if path.is_file()}
            return
        random.setstate(self._random_state)
        for path in filter(Path.is_file, list(FOLDER.rglob("*"))):
            path.unlink()
        for path, content in self._data.items():
            path.write_bytes(content)
        if self._loaded is not None:
            put_work(self._given | self._loaded)
        os.chdir(FOLDER)

    def _restart(self, files: dict[str, str]) -> None:
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__file__", "")).startswith(f"{FOLDER}/"):
                del sys.modules[name]
        put_work(self._given | files)
        os.chdir(FOLDER)
        linecache.clearcache()
        sys.modules["__main__"] = main = ModuleType("__main__")
        self._loaded, self._names, self._has_modules = files, vars(main), False

    def _run(self, request: dict[str, Any]) -> None:
        """As with `python -i`, the REPL has the program's names afterwards."""
        self._restart(request["files"])
        path = FOLDER / request["file"]
        if is_test_module(path.name):
            self._loaded = None
            importlib.import_module("pytest").main([*_PYTEST.split(), str(path)])
            return
        sys.argv[:], self._names["__file__"] = [path.name], str(path)
        code = compile(path.read_text("utf-8"), path, "exec")
        with self._recorder.recording_lines():
            exec(code, self._names)

    def _evaluate(self, request: dict[str, Any]) -> None:
        if request["files"] != self._loaded:
            if self._names:
                self._terminal.write("Python was restarted with your latest code.", "remark")
            self._restart(request["files"])
        if not self._has_modules:
            self._import_modules()
            self._has_modules = True
        tree = ast.Interactive(ast.parse(request["source"], _TYPED).body)
        with self._recorder.recording_lines():
            exec(compile(tree, _TYPED, "single"), self._names)

    def _import_modules(self) -> None:
        """Import the student's modules and their names. Skip scripts, which would run."""
        modules = dict.fromkeys(target.module for target in self._exercise.targets.values())
        errors = set[str]()
        for name in (each for each in modules if f"{each}.py" not in self._exercise.scripts):
            try:
                with suppress(NotImplementedError, SystemExit):
                    module = importlib.import_module(name)
                    public = {k: v for k, v in vars(module).items() if not k.startswith("__")}
                    self._names.update({name: module} | public | self._names)
            except Exception as error:
                if str(error) not in errors:  # Each module that imports a broken one fails too.
                    self._terminal.write(f"{name}.py could not be loaded:", "remark")
                    self._terminal.write(_traceback(error), "error")
                errors.add(str(error))


def _traceback(error: BaseException) -> str:
    """Python's usual traceback, with only the lines in the student's files."""
    report = traceback.TracebackException.from_exception(error)
    part: traceback.TracebackException | None = report
    while part:
        part.stack[:] = [each for each in part.stack if each.filename.startswith(f"{FOLDER}/")]
        part = part.__cause__ or part.__context__
    return "".join(report.format()).replace(f"{FOLDER}/", "")
