"""Check that a submission is for this exercise. An empty or unrelated file must not get a zero."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from autograder.base.phrases import listing
from autograder.base.records import Submission
from autograder.exercise.model import Exercise
from autograder.intake.candidates import Candidates


class ExerciseCheck:
    def __init__(self, exercise: Exercise, others: Callable[[], Sequence[Exercise]]) -> None:
        self._exercise, self._others = exercise, others
        self._own = Candidates([exercise])

    @cached_property
    def _all(self) -> Candidates:
        """All exercises. Reading them is slow, so this is used only for doubtful work."""
        others = (each for each in self._others() if each.name != self._exercise.name)
        return Candidates([self._exercise, *others])

    def checked(self, submission: Submission) -> Submission:
        if submission.problem:
            return submission
        files, name = submission.files, self._exercise.name
        written = [file for file in files if not self._own.is_handed_out(file)]
        is_plain = len(self._own.mentions(written)) > 2
        if not is_plain and (other := self._all.other_than(self._exercise, files)):
            return replace(submission, problem=f"This is work for {other}, not for {name}.")
        if empty := self._empty_stubs(submission):
            return replace(submission, problem=f"There is no code in {listing(empty)}.")
        if is_plain or self._own.recognise(files):
            return submission
        paths = listing(file.path for file in files)
        if not any(file.text.strip() for file in files):
            return replace(submission, problem=f"There is no code in {paths}.")
        doubt = f"Nothing in {paths} looks like an answer to {name}. Is it the wrong file?"
        return replace(submission, doubt=doubt)

    def _empty_stubs(self, submission: Submission) -> list[str]:
        """The empty files, such as a failed upload leaves, whose tasks no other file answers."""
        empty = {file.path.rpartition("/")[2] for file in submission.files if not file.text.strip()}
        stubs = [stub for stub in self._exercise.stubs if stub.path in empty and stub.text.strip()]
        answers = self._own.answers(submission.files) if stubs else set()
        return [
            stub.path
            for stub in stubs
            if (tasks := self._own.mentions([stub])) and tasks.isdisjoint(answers)
        ]
