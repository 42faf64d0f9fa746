"""Try the examples on the reference, in a process of their own, since they may hang or crash."""

import contextlib
import json
import pickle
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.authoring.verify.verdict import Verdict
from autograder.execution.host.process import START_SECONDS
from autograder.execution.interpreter import start_python
from autograder.exercise.model import Exercise
from autograder.exercise.sheet import read_sheet

SECONDS = 20


def check_examples(exercise: Exercise) -> Iterator[Verdict]:
    with tempfile.TemporaryDirectory(prefix="grade-") as scratch:
        events, ending = _run(exercise, Path(scratch))
    tried = [text for kind, text in events if kind == "trying"]
    false = [text for kind, text in events if kind == "false"]
    if ["done", ""] not in events:
        false.append(f"{tried[-1] if tried else 'Importing the reference'} {ending}.")
    yield Verdict(f"The examples are true of the reference ({len(tried)} tried)", tuple(false))
    if ["done", ""] in events:
        unused = tuple(dict.fromkeys(text for kind, text in events if kind == "unused"))
        yield Verdict("Every test counts for a criterion", unused)


def _run(exercise: Exercise, scratch: Path) -> tuple[list[Any], str]:
    """On copies, so that an example which writes a file leaves nothing in the kit."""
    assert exercise.solutions
    clutter = shutil.ignore_patterns(".*", "__pycache__")
    for source, copy in ((exercise.folder, "public"), (exercise.solutions, "hidden")):
        shutil.copytree(source, scratch / copy, ignore=clutter, copy_function=shutil.copyfile)
        (scratch / copy).chmod(0o700)  # An installed kit may be read-only.
    for stub in exercise.stubs:
        shutil.copyfile(exercise.solutions / stub.path, scratch / "public" / stub.path)
    (scratch / "order").write_bytes(pickle.dumps((exercise, read_sheet(exercise))))
    log = scratch / "events"
    log.touch()
    with start_python("autograder.authoring.verify.example_runner", "main", scratch) as process:
        try:
            ending = _await(process, log)
        finally:
            process.kill()
    lines = log.read_text(encoding="utf-8").split("\n")[:-1]
    return [json.loads(line) for line in lines], ending


def _await(process: subprocess.Popen[bytes], log: Path) -> str:
    """Wait for as long as the log keeps growing, so that the limit is for each example."""
    size = idle = 0
    while idle < (SECONDS if size else START_SECONDS):
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(1)
            return "ended the program"
        before, size = size, log.stat().st_size
        idle = idle + 1 if size == before else 0
    return f"did not finish within {SECONDS} seconds"
