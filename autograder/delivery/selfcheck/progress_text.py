"""The self-check's words, the same in a terminal and in a notebook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from autograder.base import result_text
from autograder.base.phrases import counted, in_points
from autograder.base.records import Outcome
from autograder.delivery.selfcheck.standing import Progress, Standing, State
from autograder.exercise.model import Criterion, Exercise

NOTES = "Notes (these cost nothing)"
_MOST_DETAILS = 12
_MOST_NOTES = 5


def task_name(criterion: Criterion) -> str:
    return f"Task {criterion.task}" if criterion.task else criterion.id


def _tasks(criteria: Iterable[Criterion]) -> str:
    return " and ".join(dict.fromkeys(map(task_name, criteria)))


def tally(progress: Progress) -> str:
    required = [each for each in progress.standings if not each.criterion.is_bonus]
    bonus = sum(each.looks_earned for each in progress.standings if each.criterion.is_bonus)
    earned = sum(each.looks_earned for each in required)
    extra = f" + {bonus} bonus" if bonus else ""
    return f"{earned} of {counted(len(required), 'star')}{extra}"


def waiting_count(progress: Progress) -> str:
    """To follow the tally, which is not the whole truth while stars are waiting or not checked."""
    counts = {
        "waiting": sum(bool(each.waiting_on) for each in progress.standings),
        "not checked": sum(each.state is State.NOT_CHECKED for each in progress.standings),
    }
    return "".join(f", and {count} {words}" for words, count in counts.items() if count)


def label(exercise: Exercise, standing: Standing) -> str:
    """What follows a star's title, in brackets; nothing for a plain earned star."""
    criterion = standing.criterion
    words = ["bonus"] * criterion.is_bonus
    if standing.state is State.WAITING:
        words.append(f"waiting on {_tasks(standing.waiting_on) or 'a solved task'}")
    elif standing.looks_earned and standing.result.stand_ins:
        earlier = map(exercise.criterion, standing.result.stand_ins)
        words.append(f"tried with Python's own functions for {_tasks(earlier)}")
    elif standing.state is State.LOST:
        is_plain = standing.result.outcome is Outcome.FAILED
        words.append("not earned yet" if is_plain else result_text.verdict(standing.result))
    elif standing.state is State.PROVISIONAL and not standing.looks_earned:
        words.append("not yet, provisional")
    elif standing.state is not State.EARNED:
        words.append(standing.state.value)
    if standing.state is State.NOT_STARTED and not exercise.has_example(criterion):
        words.append(State.NOT_CHECKED.value)
    if exercise.shows_points:
        partial = " with partial credit" * criterion.is_partial
        words.append(f"worth {in_points(criterion.points)}{partial}")
    return f" ({', '.join(words)})" if words else ""


def by_hand_line(criterion: Criterion) -> str:
    return f"Your instructor marks by hand: {criterion.title} (worth {in_points(criterion.points)})"


def details(standing: Standing) -> list[str]:
    """What happened. These lines quote the student's code and its values."""
    if standing.waiting_on or not standing.needs_work:
        return []
    if standing.state is State.NOT_JUDGED:
        return result_text.printable_lines(standing.result.message)
    # The rubric's hints wait until they are asked for.
    result = replace(standing.result, next_step="")
    if standing.criterion.kind.findings_say_all and result.findings:
        result = replace(result, message="")  # It repeats the first finding.
    lines = result_text.explain(result)
    more = ["... and more."] * (len(lines) > _MOST_DETAILS)
    return [*lines[:_MOST_DETAILS], *more, *result_text.dialogue_lines(result)]


def note_lines(progress: Progress) -> list[str]:
    shown, more = progress.notes[:_MOST_NOTES], len(progress.notes) - _MOST_NOTES
    lines = [line for note in shown for line in result_text.finding_lines(note)]
    return [*lines, f"... and {more} more."] if more > 0 else lines


def caveats(standings: Sequence[Standing]) -> Iterator[str]:
    """What these stars do not promise."""
    yield "This check runs only the examples. The hidden tests try more inputs."
    if causes := _tasks(cause for each in standings for cause in each.waiting_on):
        yield (
            f"Waiting: a task that uses {causes} may fail only because of that, so mend that first."
            " The grader tries it with right code in that place, and may give its star even now."
        )
    if any(each.state is State.NOT_CHECKED for each in standings):
        yield "Not checked: that task has no example, so test it yourself. The grader will."
    if any(each.state is State.PROVISIONAL for each in standings):
        yield "Provisional: your tests ran on your own code. The grader tries right code too."
