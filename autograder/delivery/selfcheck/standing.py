"""Where each star stands, as far as the examples can tell without the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import CriterionResult, Finding, Grade, Outcome, SourceFile, Submission
from autograder.exercise.model import Criterion, Exercise
from autograder.exercise.rubric import read_exercise
from autograder.judging.pool import Pool


class State(str, Enum):
    EARNED = "earned"
    LOST = "lost"
    NOT_STARTED = "not started"
    WAITING = "waiting"  # It fails, but so does an earlier task: `grade` may still award it.
    PROVISIONAL = "provisional"  # Own tests, passed or not: `grade` tries them on right code.
    NOT_JUDGED = "not judged"


@dataclass(frozen=True, slots=True)
class Standing:
    criterion: Criterion
    result: CriterionResult
    state: State
    waiting_on: tuple[Criterion, ...] = ()  # The earlier criteria to put right first.

    @property
    def looks_earned(self) -> bool:
        return bool(self.result.earned)


@dataclass(frozen=True, slots=True)
class Progress:
    standings: tuple[Standing, ...]  # In the sheet's order: the criteria of a task are together.
    notes: tuple[Finding, ...] = ()
    problem: str = ""  # Why some or all stars could not be judged.
    by_hand: tuple[Criterion, ...] = ()  # No check can tell how these stand.

    @property
    def is_done(self) -> bool:
        """The bonus is optional."""
        return all(each.looks_earned or each.criterion.is_bonus for each in self.standings)

    @property
    def next_up(self) -> Standing | None:
        """What to work on: the first open star that waits on nothing, and the bonus last."""
        return min(
            (each for each in self.standings if not each.looks_earned),
            key=lambda each: (each.state is State.WAITING, each.criterion.is_bonus),
            default=None,
        )


def exercise_in(checker: Path) -> Exercise:
    """The exercise that the unpacked checker carries."""
    for rubric in sorted(checker.glob("exercises/*/rubric.toml")):
        return read_exercise(rubric.parent, None)
    raise UsageError(f"{checker} is not complete: unzip the whole handout again.")


def self_check(exercise: Exercise, files: Sequence[SourceFile]) -> Progress:
    """Run the examples and the rules of a handout's exercise on the student's files."""
    with Pool(exercise, 1) as pool:
        return check_in(pool, exercise, Submission("you", "you", tuple(files)))


def check_in(pool: Pool, exercise: Exercise, submission: Submission) -> Progress:
    """The same in a pool that is already running, which is much quicker the second time."""
    ((_, grade),) = pool.grade([submission])
    return progress_of(exercise, grade)


def progress_of(exercise: Exercise, grade: Grade) -> Progress:
    results = {result.id: result for result in grade.criteria}
    tasks = [criterion.task_or_id for criterion in exercise.criteria]
    in_order = sorted(exercise.criteria, key=lambda each: tasks.index(each.task_or_id))
    by_hand = tuple(each for each in in_order if each.kind.is_manual)
    standings = tuple(_standing(exercise, c, results) for c in in_order if c not in by_hand)
    return Progress(standings, grade.notes, grade.problem, by_hand)


def _standing(
    exercise: Exercise, criterion: Criterion, results: Mapping[str, CriterionResult]
) -> Standing:
    def failed_before(later: Criterion) -> list[Criterion]:
        return [each for each in exercise.prerequisites(later) if not results[each.id].earned]

    result = results[criterion.id]
    is_started = result.outcome is not Outcome.NOT_STARTED
    if result.earned is None:
        state = State.NOT_JUDGED
    elif criterion.kind.judges_own_tests:
        state = State.PROVISIONAL if is_started else State.NOT_STARTED
    elif result.earned:
        state = State.EARNED
    elif failed := failed_before(criterion):
        causes = tuple(each for each in failed if not failed_before(each))
        return Standing(criterion, result, State.WAITING, causes)
    elif is_started:
        state = State.LOST
    else:
        state = State.WAITING if criterion.kind.waits_for_a_task else State.NOT_STARTED
    return Standing(criterion, result, state)
