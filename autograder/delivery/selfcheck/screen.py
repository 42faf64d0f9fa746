"""What `python check.py` says: each star, and then the one thing to do next."""

from collections.abc import Iterable, Iterator

from autograder.base.console import Line, Style
from autograder.delivery.selfcheck import progress_text as text
from autograder.delivery.selfcheck.first_example import example_lines
from autograder.delivery.selfcheck.progress import Progress, StarStatus, State
from autograder.exercise.model import Exercise


def progress_lines(exercise: Exercise, progress: Progress, stars: str) -> Iterator[Line]:
    """`stars` are the marks for a star that looks earned and for one that does not."""
    if all(each.state is State.NOT_JUDGED for each in progress.statuses):
        yield Line(f"Your work could not be checked. {progress.problem}", "yellow")
        return
    score = f"{text.tally(progress)} so far{text.waiting_count(progress)}"
    yield from (Line(f"{exercise.title}: {score}", "bold"), Line())
    width = max(len(text.task_name(each.criterion)) for each in progress.statuses)
    for each in progress.statuses:
        name = f"{text.task_name(each.criterion):<{width}}"
        row = f"{stars[not each.looks_earned]} {name}  {each.criterion.title}"
        yield Line(row + text.label(exercise, each), _style(each), width + 4)
    yield from (Line(text.by_hand_line(each), indent=2) for each in progress.by_hand)
    if progress.notes:
        yield from (Line(), Line(text.NOTES, "bold"), *_indented(text.note_lines(progress)))
    yield Line()
    yield from _advice(exercise, progress)


def _style(status: StarStatus) -> Style:
    if status.looks_earned:
        return "green"
    styles: dict[State, Style] = {State.LOST: "red", State.WAITING: "dim", State.NOT_STARTED: ""}
    return styles.get(status.state, "yellow")


def _advice(exercise: Exercise, progress: Progress) -> Iterator[Line]:
    if progress.is_done:
        is_whole = all(each.state is not State.NOT_CHECKED for each in progress.statuses)
        done = "Everything looks done" if is_whole else "Nothing more can be checked here"
        yield Line(f"{done}. Pack your files to hand in: python check.py --zip", "green")
    if status := progress.next_up:
        criterion = status.criterion
        lead = "Optional bonus" if criterion.is_bonus else "Next"
        yield Line(f"{lead}: {text.task_name(criterion)}. {criterion.title}", "bold")
        yield from _indented(text.details(status))
        if status.state is State.NOT_STARTED:  # Otherwise the message has the failing call.
            yield from _indented(example_lines(exercise, status))
        if criterion.hints:
            yield Line(f"  For a hint: python check.py --hint {criterion.task_or_id}")
        yield Line()
    yield from map(Line, text.caveats(progress.statuses))


def _indented(lines: Iterable[str]) -> Iterator[Line]:
    return (Line(f"  {line}", indent=4) for line in lines)
