"""The process that a notebook's check cell starts. It reads cells, and prints HTML and text."""

import json
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from autograder.base import result_text
from autograder.base.errors import UsageError
from autograder.base.records import Outcome, Submission
from autograder.delivery.selfcheck import progress_text as text
from autograder.delivery.selfcheck.checking import check_work
from autograder.delivery.selfcheck.hints import criteria_named
from autograder.delivery.selfcheck.kernel_cells import (
    CodeCell,
    SavedNotebook,
    current,
    differences,
    not_run_yet,
)
from autograder.delivery.selfcheck.progress import StarStatus, State, exercise_in
from autograder.delivery.selfcheck.unrun_cells import UnrunCells
from autograder.delivery.selfcheck.whole_notebook import current_notebook
from autograder.exercise.model import Exercise
from autograder.judging.pool import Pool
from autograder.source.cells import notebook_source

_COLOURS = {State.EARNED: "#2e9e4f", State.LOST: "#d9534f"}
_AMBER = "#e0a030"
_MOST_WARNINGS = 4
_BOX = "border-left:4px solid {};margin:6px 0;padding:2px 12px"


def main(checker: str) -> None:
    request = json.load(sys.stdin)
    runs = [CodeCell(*each) for each in request["runs"]]
    saved = SavedNotebook.read(request["notebook"])
    try:
        exercise = exercise_in(Path(checker))
        # nbgrader runs each saved cell once, so none is an old version of another.
        if "NBGRADER_EXECUTION" in os.environ:
            saved = SavedNotebook()
        elif not exercise.notebook:
            runs = current(runs, saved)
        print(json.dumps(answer(exercise, runs, request["task"], saved)))
    except UsageError as error:
        sys.exit(str(error))


def answer(
    exercise: Exercise, runs: Sequence[CodeCell], task: str, saved: SavedNotebook
) -> dict[str, Any]:
    """The report on one task or, if `task` is empty, on all of them."""
    chosen = [each.id for each in (criteria_named(exercise, task) if task else exercise.criteria)]
    numbers = saved.numbers_of(runs)
    source = notebook_source(f"{exercise.name}.ipynb", ((numbers[run], run.source) for run in runs))
    unrun = UnrunCells(exercise, runs, saved, source)
    if exercise.notebook:
        source, warnings = current_notebook(exercise.notebook, runs, saved)
    with Pool(exercise, 1) as pool:
        progress = check_work(pool.grade_one, exercise, Submission("you", "you", (source,)))
    progress = progress if exercise.notebook else unrun.applied_to(progress)
    shown = [each for each in progress.statuses if each.criterion.id in chosen]
    ending = [text.by_hand_line(each) for each in progress.by_hand if each.id in chosen]
    if progress.notes and not task:
        ending += [f"{text.NOTES}:", *text.note_lines(progress)]
    if any(each.state is State.NOT_STARTED for each in shown):
        ending.append("Once you have written a task, run its cell and then this one.")
    ending += [f"All tasks: {text.tally(progress)}{text.waiting_count(progress)}."]
    ending += [*text.caveats(shown)]
    if not exercise.notebook:
        found = [*map(not_run_yet, unrun.to_run_for(shown)), *differences(exercise, runs, saved)]
        warnings = [*map(result_text.printable, dict.fromkeys(found))][:_MOST_WARNINGS]
    lines = [*warnings, *(line for each in shown for line in _lines(exercise, each))]
    ending[:0] = _where_cells_are(numbers, "\n".join([*lines, *ending]))
    boxes = "".join(f'<div style="{_BOX.format(_AMBER)}">{_prose(e)}</div>' for e in warnings)
    boxes += "".join(_box(exercise, each, with_hints=bool(task)) for each in shown)
    footer = "".join(f'<div style="opacity:.75">{_prose(line)}</div>' for line in ending)
    return {
        "passed": not any(each.needs_work for each in shown),
        "text": "\n".join([*lines, *ending]),
        # The classes keep MathJax from reading a student's `$` as a formula.
        "html": f'<div class="tex2jax_ignore mathjax_ignore">{boxes}{footer}</div>',
    }


def _where_cells_are(numbers: Mapping[CodeCell, int], said: str) -> list[str]:
    """Cells are counted from the top, as in the feedback, and Jupyter does not show that count."""
    named = set(map(int, re.findall(r"\b[Cc]ell (\d+), line", said)))
    return [
        f"Cell {number}, counted from the top, is the one with [{run.number}] beside it."
        for run, number in numbers.items()
        if number in named and number != run.number
    ]


def _heading(status: StarStatus) -> str:
    star, criterion = "★" if status.looks_earned else "☆", status.criterion
    return f"{star} {text.task_name(criterion)}: {criterion.title}"


def _hints(status: StarStatus) -> Sequence[str]:
    return () if status.looks_earned or status.waiting_on else status.criterion.hints


def _lines(exercise: Exercise, status: StarStatus) -> Iterator[str]:
    yield _heading(status) + text.label(exercise, status)
    first_hint = [f"Hint: {hint}" for hint in _hints(status)[:1]]
    yield from (f"    {line}" for line in (*text.details(status), *first_hint))


def _box(exercise: Exercise, status: StarStatus, with_hints: bool) -> str:
    colour = _COLOURS.get(State.EARNED if status.looks_earned else status.state, "#999")
    label = escape(text.label(exercise, status))
    parts = [f"<div><b>{_prose(_heading(status))}</b><i>{label}</i></div>"]
    # The first line of a crash quotes the student's own error, backticks and all.
    quoted = status.result.message if status.result.outcome is Outcome.CRASHED else ""
    quoted_lines = result_text.printable_lines(quoted)
    lines = ((escape if e in quoted_lines else _prose)(e) for e in text.details(status))
    if facts := "\n".join(lines):
        parts.append(f'<pre style="white-space:pre-wrap;margin:4px 0">{facts}</pre>')
    hints = _hints(status) if with_hints else ()
    for number, hint in enumerate(hints, 1):  # Each is nested in the one before.
        summary = f'<summary style="cursor:pointer">Hint {number} of {len(hints)}</summary>'
        parts.append(f"<details>{summary}{_prose(hint)}")
    return f'<div style="{_BOX.format(colour)}">{"".join(parts)}{"</details>" * len(hints)}</div>'


def _prose(line: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(line))
