"""`run_script`, in the student's process under `grade`, and in a new one under plain pytest."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from autograder.execution.runner import (
    Missing,
    RunAccount,
    ScriptRun,
    active_student,
    checked_run,
    is_under_grade,
    run_script_with,
)

PLAIN_SECONDS = 30
_RUNNER = "autograder.execution.child.scripts.script_runner"


def run_script(
    file: str | os.PathLike[str],
    typed: Iterable[object] = (),
    args: Iterable[object] = (),
    files: Mapping[str, str | bytes] | None = None,
) -> ScriptRun:
    """Run the student's file as `python file args...` would, with the lines `typed` as its input.

    It runs in the current folder. With `files`, it runs in a new one that holds those, by name,
    and the data files. A script that fails for want of more input fails the test.
    """
    if not is_under_grade():
        beside = Path(sys._getframe(1).f_code.co_filename).resolve().parent
        return run_script_with(partial(_in_a_new_process, beside / file), file, typed, args, files)
    student, home = active_student(), Path.cwd()
    student.load()
    os.chdir(student.scratch)
    try:
        return run_script_with(_under_grade, file, typed, args, files)
    finally:
        os.chdir(home)


def _under_grade(request: dict[str, Any]) -> RunAccount:
    student, name = active_student(), request["name"]
    if name not in student.program.scripts:
        raise LookupError(f"run_script needs the name of one of the stubs, and {name} is not one.")
    if student.program.scripts[name].file is None:
        raise Missing(name)
    return student.run_script(request)


def _in_a_new_process(path: Path, request: dict[str, Any]) -> RunAccount:
    near = (Path(folder, path.name) for folder in (os.getcwd(), *sys.path))
    path = next(filter(Path.is_file, (path, *near)), path).resolve(strict=True)
    home = str(Path(__file__).parents[3])  # In a handout, this is inside an archive.
    code = f"import sys; sys.path[0] = {home!a}; from {_RUNNER} import main; main()"
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        input=json.dumps(request | {"file": str(path), "path": str(path)}).encode(),
        capture_output=True,
        timeout=PLAIN_SECONDS,
        check=True,
    )
    run = checked_run(json.loads(done.stdout))
    print("".join(event[1] for event in run["events"]), file=sys.stderr)  # pytest shows it.
    return run
