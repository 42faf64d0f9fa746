"""Choose whether an exercise's suites run apart or together, and say why."""

from typing import NamedTuple

from autograder.exercise.model import Exercise
from autograder.judging.apart.suite_reading import first_unlisted


class Way(NamedTuple):
    is_together: bool
    reason: str

    @property
    def sentence(self) -> str:
        if not self.is_together:
            return (
                "The tests ran apart from the student's code, so it could not read them or forge"
                f" their result. They ran that way because {self.reason}."
            )
        return (
            f"The tests ran together with the student's code, because {self.reason}."
            " That way, a determined student could read them or forge their verdict."
        )


def way_for(exercise: Exercise) -> Way:
    """Decided by reading the suites. A run may still show that they cannot run apart."""
    if exercise.runs == "together":
        return Way(True, 'the rubric says runs = "together"')
    if unlisted := first_unlisted(exercise):
        return Way(True, unlisted)
    if exercise.runs == "apart":
        return Way(False, 'the rubric says runs = "apart"')
    return Way(False, "they use only simple parts of Python and pytest")


def must_run_apart(exercise: Exercise) -> bool:
    """`runs = "apart"` protects the hidden suites, so it does not apply in a handout."""
    return exercise.runs == "apart" and exercise.solutions is not None
