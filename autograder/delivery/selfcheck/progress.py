"""The status of each star, as far as the examples can show it without the solution."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import CriterionResult, Finding, Grade, Outcome
from autograder.exercise.model import Criterion, Exercise
from autograder.exercise.rubric import read_exercise


class State(str, Enum):
    EARNED = "earned"
    LOST = "lost"
    NOT_STARTED = "not started"
    WAITING = "waiting"  # It fails, but uses an earlier task that fails: `grade` may award it.
    PROVISIONAL = "provisional"  # The student's tests: `grade` also runs them on the solution.
    NOT_JUDGED = "not judged"
    NOT_CHECKED = "not checked"  # It has no public example, so only `grade` can tell.


@dataclass(frozen=True, slots=True)
class StarStatus:
    criterion: Criterion
    result: CriterionResult
    state: State
    waiting_on: tuple[Criterion, ...] = ()  # The earlier criteria to fix first.

    @property
    def looks_earned(self) -> bool:
        return bool(self.result.earned)

    @property
    def needs_work(self) -> bool:
        """False if it looks earned, or if there is no example to check it with."""
        return not self.looks_earned and self.state is not State.NOT_CHECKED


@dataclass(frozen=True, slots=True)
class Progress:
    statuses: tuple[StarStatus, ...]  # In the sheet's order: the criteria of a task are together.
    notes: tuple[Finding, ...] = ()
    problem: str = ""  # Why some or all stars could not be judged.
    by_hand: tuple[Criterion, ...] = ()  # The criteria that the instructor marks.

    @property
    def is_done(self) -> bool:
        """The bonus is optional."""
        return not any(each.needs_work and not each.criterion.is_bonus for each in self.statuses)

    @property
    def next_up(self) -> StarStatus | None:
        """The next star to work on: first those that wait on nothing, and the bonus last."""
        return min(
            (each for each in self.statuses if each.needs_work),
            key=lambda each: (each.state is State.WAITING, each.criterion.is_bonus),
            default=None,
        )


def exercise_in(checker: Path) -> Exercise:
    """The exercise inside an unpacked `self-check.dat`."""
    for rubric in sorted(checker.glob("exercises/*/rubric.toml")):
        return read_exercise(rubric.parent, None)
    raise UsageError(f"{checker} is not complete: unzip the whole handout again.")


def progress_of(
    exercise: Exercise, grade: Grade, independent: Mapping[str, CriterionResult] | None = None
) -> Progress:
    """`independent` are the results that do not depend on an earlier task that fails."""
    own = independent or {}
    results = {result.id: result for result in grade.criteria} | dict(own)
    unchecked = {
        each.id
        for each in exercise.criteria
        if not exercise.has_example(each) and results[each.id].earned is not False
    }

    def waits_on(later: Criterion) -> tuple[Criterion, ...]:
        if later.id in own or results[later.id].earned is not False:
            return ()
        failed = (each for each in exercise.prerequisites(later) if not results[each.id].earned)
        causes = [each for each in failed if not (each.id in unchecked or waits_on(each))]
        # Blame a task that was not started only if no started one fails: it may not be needed.
        started = [each for each in causes if results[each.id].outcome is not Outcome.NOT_STARTED]
        return tuple(started or causes)

    tasks = [criterion.task_or_id for criterion in exercise.criteria]
    in_order = sorted(exercise.criteria, key=lambda each: tasks.index(each.task_or_id))
    by_hand = tuple(each for each in in_order if each.kind.is_manual)
    statuses = (
        StarStatus(each, replace(results[each.id], earned=None), State.NOT_CHECKED)
        if each.id in unchecked
        else _status_of(each, results[each.id], waits_on(each))
        for each in in_order
        if each not in by_hand
    )
    return Progress(tuple(statuses), grade.notes, grade.problem, by_hand)


def _status_of(
    criterion: Criterion, result: CriterionResult, waiting_on: tuple[Criterion, ...]
) -> StarStatus:
    is_started = result.outcome is not Outcome.NOT_STARTED
    if result.earned is None:
        state = State.NOT_JUDGED
    elif criterion.kind.judges_own_tests:
        state = State.PROVISIONAL if is_started else State.NOT_STARTED
    elif result.earned:
        state = State.EARNED
    elif waiting_on or (criterion.kind.waits_for_a_task and not is_started):
        state = State.WAITING
    else:
        state = State.LOST if is_started else State.NOT_STARTED
    return StarStatus(criterion, result, state, waiting_on)
