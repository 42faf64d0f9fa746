"""Which of the two ways an exercise's suites run, and why."""

from typing import NamedTuple

from autograder.exercise.model import Exercise
from autograder.judging.apart.suite_reading import first_unlisted


class Way(NamedTuple):
    is_together: bool
    reason: str

    @property
    def sentence(self) -> str:
        if not self.is_together:
            return f"The tests ran apart from the student's code, because {self.reason}."
        return (
            f"The tests ran together with the student's code, because {self.reason}."
            " That way, a determined student could read them or forge their verdict."
        )


def way_for(exercise: Exercise) -> Way:
    """As far as reading tells. A run can still show that a value cannot cross."""
    if exercise.runs == "together":
        return Way(True, 'the rubric says runs = "together"')
    if unlisted := first_unlisted(exercise):
        return Way(True, unlisted)
    if exercise.runs == "apart":
        return Way(False, 'the rubric says runs = "apart"')
    return Way(False, "they use only what is known to work that way")


def must_run_apart(exercise: Exercise) -> bool:
    """The demand protects the hidden suites and their verdicts, and a handout has neither."""
    return exercise.runs == "apart" and exercise.solutions is not None
