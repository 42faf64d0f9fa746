"""Results in the terminal: in colour on a real one, and otherwise as plain lines."""

import os
import shutil
import sys
import textwrap
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from autograder.output_names import FEEDBACK, GRADES, REPORT, RESULTS, page_name
from autograder.phrases import counted
from autograder.records import Grade, Results
from autograder.reports import text
from autograder.reports.summary import common_mistakes, display_names

_MOST_ITEMS = 30
_NAME_WIDTH = 32
_STYLES = {True: "green", False: "red", None: "yellow"}


@dataclass(frozen=True, slots=True)
class _Line:
    text: str = ""
    style: str = ""
    wraps: bool = True


def say(text: str, *, error: bool = False) -> None:
    _write([_Line(text, wraps=False)], sys.stderr if error else sys.stdout)


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    """Give a function to call after each submission."""
    if total < 2 or not _is_terminal(sys.stderr):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    # No refresh thread and no redirected streams, since workers may be forked meanwhile.
    bar = Progress(
        "Grading",
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=total)
    drawn_at = 0.0

    def advance() -> None:
        nonlocal drawn_at
        bar.advance(task)
        if time.monotonic() - drawn_at > 0.1:
            bar.refresh()
            drawn_at = time.monotonic()

    with bar:
        yield advance


def show(results: Results, out: Path) -> None:
    marks = _marks(sys.stdout)
    if results.is_class or len(results.grades) != 1:
        lines = [*_class_lines(results, marks)]
        files = {"Report": REPORT, "Feedback": FEEDBACK}
    else:
        lines = [*_student_lines(results.grades[0], results.title, marks)]
        files = {"Feedback": page_name(results.grades[0].id)}
    lines += _section("Files that belong to nobody", results.strays)
    lines += _section("Warnings", results.warnings, "bold yellow")
    lines += _section("Changed since the last run", results.changes)
    lines.append(_Line())
    for label, name in (files | {"Grades": GRADES, "Results": RESULTS}).items():
        lines.append(_Line(f"{label + ':':<10}{out / name}", wraps=False))
    _write(lines, sys.stdout)


def _student_lines(grade: Grade, title: str, marks: dict[bool | None, str]) -> Iterator[_Line]:
    yield _Line(f"{text.printable(grade.student, 200)}, {title}: {text.score(grade)}", "bold")
    if grade.needs_attention:
        yield _Line(f"Needs attention: {text.attention_reason(grade)}", "yellow")
    yield _Line()
    for result in grade.criteria:
        heading = f"{marks[result.earned]} {result.id}: {text.labelled_title(result)}"
        yield _Line(heading, _STYLES[result.earned])
        if result.earned is not None:  # The reason for the others stands once, above.
            yield from (_Line(f"    {line}") for line in text.explain(result))
    if grade.notes:
        yield from (_Line(), _Line("Notes (these cost nothing)", "bold"))
    for note in grade.notes[:_MOST_ITEMS]:
        yield from (_Line(f"  {line}") for line in text.finding_lines(note))
    yield from _rest(grade.notes)


def _class_lines(results: Results, marks: dict[bool | None, str]) -> Iterator[_Line]:
    names = {key: text.printable(name, 200) for key, name in display_names(results.grades).items()}
    width = min(_NAME_WIDTH, max(map(_width, ["Student", *names.values()])))
    stars = [grade.stars for grade in results.grades if grade.stars is not None]
    mean = f", {sum(stars) / len(stars):.1f} stars on average" if stars else ""
    yield _Line(f"{results.title}: {counted(len(results.grades), 'submission')}{mean}", "bold")
    yield _Line()
    yield _Line(f"{'Student':<{width}}  Stars  Criteria", "bold")
    for grade in results.grades:
        name = names[grade.id] + " " * (width - _width(names[grade.id]))
        style = "yellow" if grade.needs_attention else ""
        yield _Line(f"{name}  {_cells(grade, marks)}", style, wraps=False)
    mistakes = [
        f"{mistake.title} ({counted(len(mistake.grades), 'student')})"
        for mistake in common_mistakes(results.grades)[:3]
    ]
    yield from _section("Most common mistakes", mistakes)
    waiting = [
        f"{names[grade.id]}: {text.attention_reason(grade)}"
        for grade in results.grades
        if grade.needs_attention
    ]
    yield from _section("Needs attention", waiting, "bold yellow")


def _cells(grade: Grade, marks: dict[bool | None, str]) -> str:
    stars = "-" if grade.stars is None else f"{grade.stars}/{grade.possible}"
    row = "".join(" +" * result.is_bonus + marks[result.earned] for result in grade.criteria)
    remarks = ["needs attention"] * grade.needs_attention + ["late"] * bool(grade.origin.late)
    remarks += [f"{each.id} {text.verdict(each)}" for each in grade.criteria if each.override]
    return f"{stars:>5}  {row}  {', '.join(remarks)}".rstrip()


def _section(heading: str, items: Sequence[str], style: str = "bold") -> Iterator[_Line]:
    if items:
        yield from (_Line(), _Line(heading, style))
    yield from (_Line(f"  {text.printable(item)}") for item in items[:_MOST_ITEMS])
    yield from _rest(items)


def _rest(items: Sequence[object]) -> Iterator[_Line]:
    if len(items) > _MOST_ITEMS:
        yield _Line(f"  ... and {len(items) - _MOST_ITEMS:,} more, in the files below.")


def _width(name: str) -> int:
    spacing = (letter for letter in name if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in spacing)


def _marks(stream: TextIO) -> dict[bool | None, str]:
    earned, lost = "★☆" if _encodable("★☆", stream) == "★☆" else "*-"
    return {True: earned, False: lost, None: "?"}


def _encodable(line: str, stream: TextIO) -> str:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return line.encode(encoding, "backslashreplace").decode(encoding)


def _is_terminal(stream: TextIO) -> bool:
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not is_plain and stream.isatty()


def _write(lines: Iterable[_Line], stream: TextIO) -> None:
    """Every line leaves through here, so none can hold an escape or fail to encode."""
    safe = [
        _Line(_encodable(text.printable(line.text, 20_000), stream), line.style, line.wraps)
        for line in lines
    ]
    try:
        if _is_terminal(stream) and any(line.style for line in safe):
            _write_in_colour(safe, stream)
        else:
            stream.writelines(f"{line.text}\n" for line in safe)
        stream.flush()
    except BrokenPipeError:  # As in `grade ... | head`. Python would flush once more at exit.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def _write_in_colour(lines: Iterable[_Line], stream: TextIO) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    width = min(100, max(40, shutil.get_terminal_size().columns - 1))
    segments = []
    for line in lines:
        content = _wrapped(line.text, width) if line.wraps else line.text
        segments += [Segment(content, Style.parse(line.style or "none")), Segment.line()]
    Console(file=stream).print(Segments(segments), soft_wrap=True)


def _wrapped(line: str, width: int) -> str:
    indent = " " * min(12, len(line) - len(line.lstrip()) + 2)
    return textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False)
