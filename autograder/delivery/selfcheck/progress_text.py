"""The self-check's messages, shared by the terminal, the notebook and the web page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from autograder.base import result_text
from autograder.base.phrases import counted, in_points
from autograder.base.records import Outcome
from autograder.delivery.selfcheck.progress import Progress, StarStatus, State
from autograder.exercise.model import Criterion, Exercise

NOTES = "Notes (these cost nothing)"
_MOST_DETAILS = 12
_MOST_NOTES = 5


def task_name(criterion: Criterion) -> str:
    return f"Task {criterion.task}" if criterion.task else criterion.id


def _tasks(criteria: Iterable[Criterion]) -> str:
    return " and ".join(dict.fromkeys(map(task_name, criteria)))


def tally(progress: Progress) -> str:
    required = [each for each in progress.statuses if not each.criterion.is_bonus]
    bonus = sum(each.looks_earned for each in progress.statuses if each.criterion.is_bonus)
    earned = sum(each.looks_earned for each in required)
    extra = f" + {bonus} bonus" if bonus else ""
    return f"{earned} of {counted(len(required), 'star')}{extra}"


def waiting_count(progress: Progress) -> str:
    """Text to follow the star count, such as `, and 2 waiting`."""
    counts = {
        "waiting": sum(bool(each.waiting_on) for each in progress.statuses),
        "not checked": sum(each.state is State.NOT_CHECKED for each in progress.statuses),
    }
    return "".join(f", and {count} {words}" for words, count in counts.items() if count)


def label(exercise: Exercise, status: StarStatus) -> str:
    """What follows a star's title, in brackets; nothing for a plain earned star."""
    criterion = status.criterion
    words = ["bonus"] * criterion.is_bonus
    if status.state is State.WAITING:
        words.append(f"waiting on {_tasks(status.waiting_on) or 'a solved task'}")
    elif status.looks_earned and status.result.stand_ins:
        earlier = map(exercise.criterion, status.result.stand_ins)
        words.append(f"tried with Python's own functions for {_tasks(earlier)}")
    elif status.state is State.LOST:
        is_plain = status.result.outcome is Outcome.FAILED
        words.append("not earned yet" if is_plain else result_text.verdict(status.result))
    elif status.state is State.PROVISIONAL and not status.looks_earned:
        words.append("not yet, provisional")
    elif status.state is not State.EARNED:
        words.append(status.state.value)
    if status.state is State.NOT_STARTED and not exercise.has_example(criterion):
        words.append(State.NOT_CHECKED.value)
    if exercise.shows_points:
        partial = " with partial credit" * criterion.is_partial
        words.append(f"worth {in_points(criterion.points)}{partial}")
    return f" ({', '.join(words)})" if words else ""


def by_hand_line(criterion: Criterion) -> str:
    return f"Your instructor marks by hand: {criterion.title} (worth {in_points(criterion.points)})"


def details(status: StarStatus) -> list[str]:
    """What went wrong. These lines may quote the student's code and values."""
    if status.waiting_on or not status.needs_work:
        return []
    if status.state is State.NOT_JUDGED:
        return result_text.printable_lines(status.result.message)
    # The rubric's hints are shown only on request.
    result = replace(status.result, next_step="")
    if status.criterion.kind.findings_say_all and result.findings:
        result = replace(result, message="")  # It repeats the first finding.
    lines = result_text.explain(result)
    more = ["... and more."] * (len(lines) > _MOST_DETAILS)
    return [*lines[:_MOST_DETAILS], *more, *result_text.dialogue_lines(result)]


def note_lines(progress: Progress) -> list[str]:
    shown, more = progress.notes[:_MOST_NOTES], len(progress.notes) - _MOST_NOTES
    lines = [line for note in shown for line in result_text.finding_lines(note)]
    return [*lines, f"... and {more} more."] if more > 0 else lines


def caveats(statuses: Sequence[StarStatus]) -> Iterator[str]:
    """Sentences on how the real grade may differ from this check."""
    yield "This check runs only the examples. The hidden tests try more inputs."
    if causes := _tasks(cause for each in statuses for cause in each.waiting_on):
        yield (
            f"Waiting: fix {causes} first. Later tasks use it, and may fail only because of it."
            " The grader tests them with a correct version, so they may earn their stars anyway."
        )
    if any(each.state is State.NOT_CHECKED for each in statuses):
        yield "Not checked: the task has no example, so test it yourself. The grader has tests."
    if any(each.state is State.PROVISIONAL for each in statuses):
        yield "Provisional: your tests ran on your code. The grader also runs them on correct code."
