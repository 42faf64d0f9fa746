"""The process behind a notebook's check cell: cells come in, and HTML and text go out."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from autograder.base import result_text
from autograder.base.errors import UsageError
from autograder.delivery.selfcheck.screen import by_hand_line, tally, task_name, worth
from autograder.delivery.selfcheck.standing import Standing, State, exercise_in, self_check
from autograder.exercise.model import Exercise
from autograder.source.cells import notebook_source

MOST_NOTES = 5
_COLOURS = {State.EARNED: "#2e9e4f", State.LOST: "#d9534f"}
_BOX = "border-left:4px solid {};margin:6px 0;padding:2px 12px"


def main(checker: str) -> None:
    request = json.load(sys.stdin)
    try:
        print(json.dumps(answer(exercise_in(Path(checker)), request["cells"], request["task"])))
    except UsageError as error:
        sys.exit(str(error))


def answer(exercise: Exercise, cells: Sequence[tuple[int, str]], task: str) -> dict[str, Any]:
    """How a task stands, or with no `task`, how all do."""
    tasks = {each.id: each.task_or_id for each in exercise.criteria}
    chosen = [name for name, own in tasks.items() if task.lower() in ("", own.lower())]
    if not chosen:
        choices = ", ".join(dict.fromkeys(tasks.values()))
        raise UsageError(f"There is no task {result_text.printable(task, 40)}; choose {choices}.")
    progress = self_check(exercise, [notebook_source(f"{exercise.name}.ipynb", cells)])
    shown = [each for each in progress.standings if each.criterion.id in chosen]
    notes = [" ".join(result_text.finding_lines(note)) for note in progress.notes[:MOST_NOTES]]
    notes = [f"Note, which costs nothing: {note}" for note in notes if not task]
    notes += [by_hand_line(each) for each in progress.by_hand if each.id in chosen]
    if exercise.shows_points and task:
        notes += [f"{each.criterion.title}: {worth(exercise, each.criterion)}." for each in shown]
    total = f"All tasks, going by the examples: {tally(progress)}."
    lines = [line for each in shown for line in _lines(each)]
    boxes = "".join(_box(each, with_hints=bool(task)) for each in shown)
    footer = "".join(f'<div style="opacity:.75">{_prose(line)}</div>' for line in (*notes, total))
    return {
        "passed": all(each.looks_earned for each in shown),
        "text": "\n".join([*lines, *notes, total]),
        # The classes keep MathJax from reading a student's `$` as a formula.
        "html": f'<div class="tex2jax_ignore mathjax_ignore">{boxes}{footer}</div>',
    }


def _heading(standing: Standing) -> str:
    criterion = standing.criterion
    task = f"Task {criterion.task}: " if criterion.task else ""
    return f"{'★' if standing.looks_earned else '☆'} {task}{criterion.title}"


def _label(standing: Standing) -> str:
    state = "not yet" if standing.state is State.LOST else standing.state.value
    state = "looks earned" if standing.looks_earned else state
    return f"bonus, {state}" if standing.criterion.is_bonus else state


def _facts(standing: Standing) -> list[str]:
    """What happened. These lines quote the student's code and its values."""
    result = standing.result
    if standing.waiting_on or result.earned is None:
        return []
    findings = result.findings[: result_text.MOST_FINDINGS]
    if findings and standing.criterion.kind.findings_say_all:
        return [line for finding in findings for line in result_text.finding_lines(finding)]
    places = (line for finding in findings for line in result_text.finding_lines(finding))
    return [*result_text.printable_lines(result.message), *places]


def _advice(standing: Standing) -> list[str]:
    result = standing.result
    if result.earned is None:
        return result_text.printable_lines(result.message)
    if standing.waiting_on:
        tasks = dict.fromkeys(map(task_name, standing.waiting_on))
        return [
            f"This builds on {' and '.join(tasks)}, so put that right first."
            " The grader will judge this task on its own."
        ]
    if standing.state is State.NOT_STARTED:
        return ["Once you have written it, run its cell and then this one."]
    if result.diagnosis:
        return result_text.printable_lines(result.diagnosis.hint)
    if standing.state is State.PROVISIONAL and not standing.looks_earned:
        return ["The grader tries your tests on right code, where your own has a mistake."]
    return []


def _hints(standing: Standing) -> Sequence[str]:
    return () if standing.looks_earned or standing.waiting_on else standing.criterion.hints


def _lines(standing: Standing) -> Iterator[str]:
    yield f"{_heading(standing)} ({_label(standing)})"
    first_hint = [f"Hint: {hint}" for hint in _hints(standing)[:1]]
    yield from (f"    {line}" for line in (*_facts(standing), *_advice(standing), *first_hint))


def _box(standing: Standing, with_hints: bool) -> str:
    colour = _COLOURS.get(State.EARNED if standing.looks_earned else standing.state, "#999")
    parts = [f"<div><b>{_prose(_heading(standing))}</b> <i>{_label(standing)}</i></div>"]
    if facts := escape("\n".join(_facts(standing))):
        parts.append(f'<pre style="white-space:pre-wrap;margin:4px 0">{facts}</pre>')
    parts += [f"<div>{_prose(line)}</div>" for line in _advice(standing)]
    hints = _hints(standing) if with_hints else ()
    for number, hint in enumerate(hints, 1):  # Each is folded inside the one before.
        summary = f'<summary style="cursor:pointer">Hint {number} of {len(hints)}</summary>'
        parts.append(f"<details>{summary}{_prose(hint)}")
    return f'<div style="{_BOX.format(colour)}">{"".join(parts)}{"</details>" * len(hints)}</div>'


def _prose(line: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(line))
