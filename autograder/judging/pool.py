"""Spread submissions over worker processes, and try again if a worker dies."""

import contextlib
import os
import queue
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import Grade, Outcome, Submission
from autograder.execution.interpreter import start_python
from autograder.execution.launching.worker_messages import (
    GraderTrouble,
    ask_worker,
    send,
    trouble_from,
)
from autograder.execution.processes import end
from autograder.exercise.kit import PACKAGE
from autograder.exercise.model import Exercise
from autograder.judging.stars import ungraded

ATTEMPTS = 3
# A grade, its warnings, whether to try again, and whether there was any time-out or trouble.
_Report = tuple[Grade, list[str], bool, bool]
_UNCERTAIN = (Outcome.TIMED_OUT, Outcome.GRADER_ERROR)
_Order = tuple[Submission, "queue.SimpleQueue[tuple[Submission, Grade] | BaseException]"]


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Use it in a `with`. `private` are the paths, besides the kit, that no student may read."""

    def __init__(self, exercise: Exercise, jobs: int, private: Sequence[Path] = ()) -> None:
        self._exercise = exercise
        kit = [exercise.solutions.parent] if exercise.solutions else []
        self._private = [path.absolute() for path in (PACKAGE, *kit, *private)]
        self._orders: queue.SimpleQueue[_Order | None] = queue.SimpleQueue()
        self._workers: dict[subprocess.Popen[bytes], Path] = {}
        self._lock, self._is_closed = threading.Lock(), False
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(jobs)]
        self.warnings: dict[str, None] = {}  # In order, each once.
        # The submissions, by id, whose grade is safe to reuse, each with its warnings.
        self.repeatable: dict[str, list[str]] = {}

    def __enter__(self) -> "Pool":
        for number, thread in enumerate(self._threads):
            try:
                thread.start()
            except RuntimeError as error:  # Fewer threads give the same grades.
                if number == 0:
                    message = "The system allows no more threads: close other programs."
                    raise UsageError(message) from error
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._is_closed = True
            workers = list(self._workers)
        for worker in workers if os.name == "posix" else ():
            worker.terminate()  # Signal all before waiting for any, so they tidy up in parallel.
        for worker in workers:
            self._retire(worker)
        for _ in self._threads:
            self._orders.put(None)

    def grade(self, submissions: Iterable[Submission]) -> Iterator[tuple[Submission, Grade]]:
        """Each submission with its grade, in the order in which they are finished."""
        done: queue.SimpleQueue[tuple[Submission, Grade] | BaseException] = queue.SimpleQueue()
        waiting = 0
        for submission in submissions:
            waiting += 1
            if submission.problem:
                done.put((submission, ungraded(submission, self._exercise, submission.problem)))
            else:
                self._orders.put((submission, done))
        while waiting:
            try:
                answer = done.get(timeout=0.2)  # On Windows, Ctrl-C cannot end an endless wait.
            except queue.Empty:
                continue
            if isinstance(answer, BaseException):
                raise answer
            waiting -= 1
            yield answer

    def grade_one(self, submission: Submission) -> Grade:
        ((_, grade),) = self.grade([submission])
        return grade

    def _serve(self) -> None:
        worker = None
        with contextlib.suppress(GraderTrouble):
            worker = self._start()  # Start it now, so that it is ready for the first submission.
        while (order := self._orders.get()) and not self._is_closed:
            submission, done = order
            try:
                worker, grade = self._attempt(worker, submission)
                done.put((submission, grade))
            except Exception as error:
                done.put(error)

    def _attempt(
        self, worker: subprocess.Popen[bytes] | None, submission: Submission
    ) -> tuple[subprocess.Popen[bytes] | None, Grade]:
        for _ in range(ATTEMPTS):
            try:
                worker = worker or self._start()
                report: _Report = ask_worker(worker, submission)
                grade, warnings, is_worth_repeating, had_incident = report
                if not is_worth_repeating:
                    self.warnings.update(dict.fromkeys(warnings))
                    if not (had_incident or any(r.outcome in _UNCERTAIN for r in grade.criteria)):
                        self.repeatable[submission.id] = warnings
                    return worker, grade
            except GraderTrouble as error:
                grade, warnings = ungraded(submission, self._exercise, str(error)), []
            if worker:
                self._retire(worker)
                worker = None
        self.warnings.update(dict.fromkeys(warnings))
        return None, grade

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed:
                raise GraderTrouble("grading was stopped")
            scratch = None
            try:
                scratch = Path(tempfile.mkdtemp(prefix="grade-")).resolve()
                worker = start_python("autograder.judging.worker", "main", scratch)
            except OSError as error:
                if scratch:
                    shutil.rmtree(scratch, ignore_errors=True)
                raise trouble_from("a process could not be started", error) from error
            self._workers[worker] = scratch
        assert worker.stdin
        with contextlib.suppress(OSError, ValueError):  # The first exchange will notice.
            send(worker.stdin, (self._exercise, self._private))
        return worker

    def _retire(self, worker: subprocess.Popen[bytes]) -> None:
        end(worker, grace=0.5)
        with self._lock:
            scratch = self._workers.pop(worker, None)
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)
