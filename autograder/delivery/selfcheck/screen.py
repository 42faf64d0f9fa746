"""What `python check.py` says: each star, and then the one thing to do next."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from autograder.base import result_text
from autograder.base.console import Line, Style
from autograder.base.phrases import counted, in_points
from autograder.base.records import Outcome
from autograder.delivery.selfcheck.first_example import example_lines
from autograder.delivery.selfcheck.standing import Progress, Standing, State
from autograder.exercise.model import Criterion, Exercise

_MOST_DETAILS = 12
_MOST_NOTES = 5
_CAVEAT = "This check runs only the examples. The hidden tests try more inputs."


def task_name(criterion: Criterion) -> str:
    return f"Task {criterion.task}" if criterion.task else criterion.id


def worth(exercise: Exercise, criterion: Criterion) -> str:
    """Nothing where each star is one point."""
    partial = " with partial credit" * criterion.is_partial
    return f"worth {in_points(criterion.points)}{partial}" if exercise.shows_points else ""


def by_hand_line(criterion: Criterion) -> str:
    return f"Your instructor marks by hand: {criterion.title} (worth {in_points(criterion.points)})"


def tally(progress: Progress) -> str:
    required = [each for each in progress.standings if not each.criterion.is_bonus]
    bonus = sum(each.looks_earned for each in progress.standings if each.criterion.is_bonus)
    earned = sum(each.looks_earned for each in required)
    extra = f" + {bonus} bonus" if bonus else ""
    return f"{earned} of {counted(len(required), 'star')}{extra}"


def progress_lines(exercise: Exercise, progress: Progress, stars: str) -> Iterator[Line]:
    """`stars` are the marks for a star that looks earned and for one that does not."""
    if all(each.state is State.NOT_JUDGED for each in progress.standings):
        yield Line(f"Your work could not be checked. {progress.problem}", "yellow")
        return
    yield from (Line(f"{exercise.title}: {tally(progress)} so far", "bold"), Line())
    width = max(len(task_name(each.criterion)) for each in progress.standings)
    for each in progress.standings:
        name = f"{task_name(each.criterion):<{width}}"
        words = ", ".join(filter(None, [_label(each), worth(exercise, each.criterion)]))
        label = f" ({words})" if words else ""
        row = f"{stars[not each.looks_earned]} {name}  {each.criterion.title}{label}"
        yield Line(row, _style(each), width + 4)
    yield from (Line(by_hand_line(each), indent=2) for each in progress.by_hand)
    yield from _notes(progress)
    yield Line()
    yield from _advice(exercise, progress)


def _style(standing: Standing) -> Style:
    if standing.looks_earned:
        return "green"
    styles: dict[State, Style] = {State.LOST: "red", State.WAITING: "dim", State.NOT_STARTED: ""}
    return styles.get(standing.state, "yellow")


def _label(standing: Standing) -> str:
    words = ["bonus"] * standing.criterion.is_bonus
    if standing.state is State.WAITING:
        words.append(f"waiting on {next(map(task_name, standing.waiting_on), 'a solved task')}")
    elif standing.state is State.LOST:
        is_plain = standing.result.outcome is Outcome.FAILED
        words.append("not earned yet" if is_plain else result_text.verdict(standing.result))
    elif standing.state is State.PROVISIONAL and not standing.looks_earned:
        words.append("not yet, provisional")
    elif standing.state is not State.EARNED:
        words.append(standing.state.value)
    return ", ".join(words)


def _notes(progress: Progress) -> Iterator[Line]:
    if progress.notes:
        yield from (Line(), Line("Notes (these cost nothing)", "bold"))
    for note in progress.notes[:_MOST_NOTES]:
        yield from _indented(result_text.finding_lines(note))
    if len(progress.notes) > _MOST_NOTES:
        yield Line(f"  ... and {len(progress.notes) - _MOST_NOTES} more.")


def _advice(exercise: Exercise, progress: Progress) -> Iterator[Line]:
    if progress.is_done:
        yield Line("All looks done. Pack your files to hand in: python check.py --zip", "green")
    if standing := progress.next_up:
        criterion = standing.criterion
        lead = "If you like, the bonus" if criterion.is_bonus else "Next"
        yield Line(f"{lead}: {task_name(criterion)}. {criterion.title}", "bold")
        yield from _indented(_details(standing))
        if standing.state is State.NOT_STARTED:  # Otherwise the message has the failing call.
            yield from _indented(example_lines(exercise, standing))
        if criterion.hints:
            yield Line(f"  For a hint: python check.py --hint {criterion.task_or_id}")
        yield Line()
    yield Line(_CAVEAT)
    if any(each.state is State.PROVISIONAL for each in progress.standings):
        yield Line("Provisional: your tests ran on your own code. The grader tries right code too.")


def _details(standing: Standing) -> list[str]:
    if standing.state is State.NOT_JUDGED:
        return result_text.printable_lines(standing.result.message)
    # The rubric's hints wait until they are asked for.
    result = replace(standing.result, next_step="")
    if standing.criterion.kind.findings_say_all and result.findings:
        result = replace(result, message="")  # It repeats the first finding.
    lines = result_text.explain(result)
    return lines if len(lines) <= _MOST_DETAILS else [*lines[:_MOST_DETAILS], "... and more."]


def _indented(lines: Iterable[str]) -> Iterator[Line]:
    return (Line(f"  {line}", indent=4) for line in lines)
