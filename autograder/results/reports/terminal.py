"""What `grade` prints of its results: one student's reasons, or a table of the class."""

import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from autograder.base import result_text
from autograder.base.console import Console, Line, Style
from autograder.base.output_names import FEEDBACK, GRADES, REPORT, RESULTS, SIMILAR, page_name
from autograder.base.phrases import counted, listing, number
from autograder.base.records import Grade, Results
from autograder.results.reports.summary import (
    bonus_last,
    common_mistakes,
    display_names,
    mean_score,
    score_cell,
    shows_points,
    to_mark,
)

_MOST_ITEMS = 30
_NAME_WIDTH = 32
Symbols = dict[bool | None, str]  # By `earned`.
_STYLES: dict[bool | None, Style] = {True: "green", False: "red", None: "yellow"}


def show(results: Results, out: Path) -> None:
    console = Console(sys.stdout)
    symbols: Symbols = {True: console.stars[0], False: console.stars[1], None: "?"}
    if results.is_class or len(results.grades) != 1:
        lines = [*_class_lines(results, symbols)]
        files = {"Report": REPORT, "Feedback": FEEDBACK}
    else:
        (grade,) = results.grades
        who = f"{result_text.printable(grade.name, 200)}, {results.title}"
        lines = [_prose(f"{who}: {result_text.score(grade)}", "bold")]
        lines += feedback_lines(grade, symbols)
        files = {"Feedback": page_name(grade.id)}
    lines += _input_lines(results)
    lines += (_prose(sentence, "dim") for sentence in results.how_tests_ran)
    lines += section("Warnings", results.warnings, "bold yellow")
    lines += section("Changed since the last run", results.changes)
    files |= {"Similar": SIMILAR} if results.similar else {}
    files |= {"Grades": GRADES, "Results": RESULTS}
    lines += file_lines(out, files, results.uploads)
    if results.ledger.unowned_work or any(each.score is None for each in results.grades):
        lines += [
            Line(),
            Line("Next, run `grade review` on that folder to answer questions and mark by hand."),
        ]
    with suppress(OSError):  # The files are written, so a closed pipe is not a failure.
        console.show(lines)


def feedback_lines(grade: Grade, symbols: Symbols) -> Iterator[Line]:
    """Each star with its reasons, and then the comments and notes."""
    if grade.needs_attention:
        yield _prose(f"Needs attention: {result_text.attention_reason(grade)}", "yellow")
    if grade.penalty is not None and grade.penalty_reason:
        yield _prose(grade.penalty_reason)
    yield Line()
    for result in grade.criteria:
        title = result_text.labelled_title(result, grade.shows_points)
        heading = f"{symbols[result.earned]} {result.id}: {title}"
        yield _prose(heading, _STYLES[result.earned])
        if result.earned is not None:  # Why the others were not judged is printed above.
            yield from (_prose(f"    {line}") for line in result_text.explain(result))
            yield from (
                Line(f"    {each}", "dim", wraps=False) for each in result_text.trace_lines(result)
            )
    for comment in map(result_text.comment_as_finding, grade.comments):
        yield from (Line(), *map(_prose, result_text.finding_lines(comment)))
    if grade.notes:
        yield from (Line(), _prose("Notes (these cost nothing)", "bold"))
    for note in grade.notes[:_MOST_ITEMS]:
        yield from (_prose(f"  {line}") for line in result_text.finding_lines(note))
    yield from _rest(grade.notes, "on the feedback page")


def _class_lines(results: Results, symbols: Symbols) -> Iterator[Line]:
    names = {
        key: result_text.printable(name, 200) for key, name in display_names(results.grades).items()
    }
    width = min(_NAME_WIDTH, max(map(_width, ["Student", *names.values()])))
    stars = [stars for grade in results.grades if (stars := grade.stars) is not None]
    mean = f", {sum(stars) / len(stars):.1f} stars on average" if stars else ""
    scores = [score_cell(each) for each in results.grades] if shows_points(results.grades) else []
    if scores and (points := mean_score(results.grades)):
        mean += f", mean score {points}"
    score_width = max(map(len, ["Score", *scores])) + 2 if scores else 0
    yield _prose(f"{results.title}: {counted(len(results.grades), 'submission')}{mean}", "bold")
    yield Line()
    yield _prose(
        f"{'Student':<{width}}  Stars{'Score' * bool(scores):>{score_width}}  Criteria", "bold"
    )
    for grade in results.grades:
        name = names[grade.id] + " " * (width - _width(names[grade.id]))
        style: Style = "yellow" if result_text.needs_more_than_marks(grade) else ""
        yield Line(f"{name}  {_cells(grade, symbols, score_width)}", style, wraps=False)
    mistakes = [
        f"{mistake.title} ({counted(len(mistake.grades), 'student')})"
        for mistake in common_mistakes(results.grades)[:3]
    ]
    yield from section("Most common mistakes", mistakes)
    waiting = [
        f"{names[grade.id]}: {result_text.attention_reason(grade)}"
        for grade in results.grades
        if result_text.needs_more_than_marks(grade)
    ]
    sums = [f"{names[each.id]}: {each.penalty_reason}" for each in results.grades if each.penalty]
    yield from section("Late work", sums)
    yield from section("To mark by hand", to_mark(results.grades), "bold yellow")
    yield from section("Needs attention", waiting, "bold yellow")


def _input_lines(results: Results) -> Iterator[Line]:
    ledger = results.ledger
    yield from section("Whose work is this?", ledger.unowned_work, "bold yellow")
    urgent = {question.path for question in ledger.open_questions}
    others = [path for path in results.strays if path not in urgent]
    yield from section("Files that match no student", others)
    if ledger.clutter or (ledger.work and results.is_class):
        yield from (Line(), _prose(ledger.summary, "bold"))
    for reason, paths in ledger.clutter_by_reason.items():
        yield _prose(f"  Skipped as {reason}: {result_text.printable(listing(paths))}")


def _cells(grade: Grade, symbols: Symbols, score_width: int) -> str:
    stars = "-" if grade.stars is None else f"{grade.stars}/{grade.possible}"
    row = "".join(" +" * result.is_bonus + symbols[result.earned] for result in bonus_last(grade))
    section = result_text.printable(grade.section, 40)
    remarks = [section if "section" in section.lower() else f"section {section}"] * bool(section)
    remarks += ["needs attention"] * result_text.needs_more_than_marks(grade)
    remarks += ["late"] * bool(grade.origin.late or grade.penalty)
    remarks += [f"penalty {number(grade.penalty)}"] if grade.penalty else []
    remarks += [
        f"{each.id} {result_text.verdict(each)}"
        for each in grade.criteria
        if each.override and not each.is_manual
    ]
    score = score_cell(grade).rjust(score_width) if score_width else ""
    return f"{stars:>5}{score}  {row}  {', '.join(remarks)}".rstrip()


def section(heading: str, items: Sequence[str], style: Style = "bold") -> Iterator[Line]:
    if items:
        yield from (Line(), _prose(heading, style))
    yield from (_prose(f"  {result_text.printable(item)}") for item in items[:_MOST_ITEMS])
    yield from _rest(items, "in the files below")


def file_lines(out: Path, files: Mapping[str, str], uploads: Iterable[str]) -> Iterator[Line]:
    """Where the output is. `files` are file names by label."""
    yield Line()
    for label, name in [*files.items(), *(("Upload", name) for name in uploads)]:
        yield Line(f"{label + ':':<10}{out / name}", wraps=False)


def _rest(items: Sequence[object], where: str) -> Iterator[Line]:
    if len(items) > _MOST_ITEMS:
        yield _prose(f"  ... and {len(items) - _MOST_ITEMS:,} more, {where}.")


def _prose(line: str, style: Style = "") -> Line:
    return Line(line, style, indent=min(12, len(line) - len(line.lstrip()) + 2))


def _width(name: str) -> int:
    spacing = (letter for letter in name if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in spacing)
