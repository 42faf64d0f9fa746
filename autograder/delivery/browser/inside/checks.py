"""The page's self-check: the same results as `check.py`, and a recording of the failing call."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.base import result_text
from autograder.base.records import Finding, Submission
from autograder.delivery.browser.inside.recorder import Recorder, watch_folds
from autograder.delivery.browser.inside.work_folder import FOLDER, put_work
from autograder.delivery.selfcheck import progress_text as text
from autograder.delivery.selfcheck.checking import check_work
from autograder.delivery.selfcheck.first_example import example_lines
from autograder.delivery.selfcheck.progress import Progress, StarStatus, State, exercise_in
from autograder.delivery.selfcheck.work import WorkFolder
from autograder.execution.in_page.page import Page
from autograder.execution.in_page.runner import PageRunner
from autograder.exercise.model import Exercise
from autograder.judging.judge import Judge


class Session:
    may_pause = False

    def __init__(self, page: Page, checker: str) -> None:
        self._page, self._exercise = page, exercise_in(Path(checker))
        self._runner = PageRunner(page)
        self._judge = Judge(self._exercise, self._runner)
        shutil.copytree(self._exercise.folder, FOLDER)

    def check(self, request: str) -> str:
        with self._work_in(json.loads(request)) as work:
            progress = check_work(self._judge.grade_one, self._exercise, work)
        return json.dumps(described(self._exercise, progress))

    def step(self, request: str) -> str:
        """Judge one criterion again, with the recorder on."""
        values = json.loads(request)
        criteria = tuple(
            each if each.id == values["criterion"] else replace(each, check="manual")
            for each in self._exercise.criteria
        )
        judge = Judge(replace(self._exercise, criteria=criteria), self._runner)
        recorder = Recorder(values["files"], tuple(p.name for p in self._exercise.suite_files))
        with self._work_in(values, is_recorded=True) as work, recorder.recording_lines():
            judge.grade_one(work)
        return json.dumps(recorder.recording())

    @contextmanager
    def _work_in(self, request: dict[str, Any], is_recorded: bool = False) -> Iterator[Submission]:
        self._page.guard_stack()
        put_work(request["files"])
        self._runner.endings = request["endings"]
        self._runner.on_start = watch_folds if is_recorded else lambda: None
        yield WorkFolder(FOLDER, self._exercise).read()
        self._runner.tidy_up()


def described(exercise: Exercise, progress: Progress) -> dict[str, object]:
    """The results as plain data, for `static/results.js` to show."""
    is_unjudged = all(each.state is State.NOT_JUDGED for each in progress.statuses)
    return {
        "tally": text.tally(progress) + text.waiting_count(progress),
        "problem": f"Your work could not be checked. {progress.problem}" * is_unjudged,
        "isDone": progress.is_done,
        "next": progress.next_up and progress.next_up.criterion.id,
        "stars": {each.criterion.id: _star(exercise, each) for each in progress.statuses}
        | {each.id: {"lines": [text.by_hand_line(each)]} for each in progress.by_hand},
        "notesTitle": text.NOTES,
        "noteLines": text.note_lines(progress),
        "notes": [_mark(each, "note") for each in progress.notes if each.line],
        "caveats": list(text.caveats(progress.statuses)),
    }


def _star(exercise: Exercise, status: StarStatus) -> dict[str, object]:
    result, lines = status.result, text.details(status)
    is_lost = status.state is State.LOST
    block = result_text.dialogue_lines(result) if lines else []  # These need a fixed width.
    lines = [line for line in lines if line not in block]
    if status.state is State.NOT_STARTED:
        block = example_lines(exercise, status)
    return {
        "isEarned": status.looks_earned,
        "needsWork": status.needs_work,
        "isLost": is_lost,
        "isWaiting": status.state is State.WAITING,
        "canStep": is_lost and bool(status.criterion.suite),
        "label": text.label(exercise, status),
        "lines": lines + block[:1],
        "block": "\n".join(block[1:]),
        "findings": [_mark(each, "problem") for each in result.findings if each.line and lines],
    }


def _mark(finding: Finding, kind: str) -> dict[str, object]:
    words = "\n".join(result_text.printable_lines(f"{finding.message} {finding.advice}".strip()))
    return {"file": finding.file, "line": finding.line, "text": words, "kind": kind}
