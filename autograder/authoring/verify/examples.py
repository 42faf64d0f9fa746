"""Try the examples on the reference, in a process of their own, since they may hang or crash."""

import json
import pickle
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.authoring.verify.audit_result import AuditResult
from autograder.execution.interpreter import start_python
from autograder.execution.processes import START_SECONDS, wait_unless
from autograder.exercise.model import Exercise
from autograder.exercise.sheet import read_sheet

SECONDS = 20


def check_examples(exercise: Exercise) -> Iterator[AuditResult]:
    with tempfile.TemporaryDirectory(prefix="grade-") as scratch:
        events, ending = _run(exercise, Path(scratch))
    tried = [text for kind, text in events if kind == "trying"]
    false = [text for kind, text in events if kind == "false"]
    if ["done", ""] not in events:
        false.append(f"{tried[-1] if tried else 'Importing the reference'} {ending}.")
    claim = f"The reference passes the examples ({len(tried)} tried)"
    yield AuditResult(claim, tuple(false), blocks_use=False, advice="Fix the examples that fail:")
    if ["done", ""] in events:
        unused = tuple(dict.fromkeys(text for kind, text in events if kind == "unused"))
        yield AuditResult("Every test counts for a criterion", unused)


def _run(exercise: Exercise, scratch: Path) -> tuple[list[Any], str]:
    """Run on copies, so that an example which writes a file leaves nothing in the kit."""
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
    sizes: Counter[int] = Counter()

    def is_stuck() -> str:
        """Called each second. The count restarts when the log grows: a limit per example."""
        sizes[size := log.stat().st_size] += 1
        limit = SECONDS if size else START_SECONDS
        return f"did not finish within {SECONDS} seconds" if sizes[size] > limit else ""

    process = start_python("autograder.authoring.verify.example_runner", "main", scratch)
    ending = wait_unless(process, is_stuck, 1) or "ended the program"
    lines = log.read_text(encoding="utf-8").split("\n")[:-1]
    return [json.loads(line) for line in lines], ending
