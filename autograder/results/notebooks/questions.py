"""The author's question and model answer for each criterion that is marked by hand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from autograder.exercise.model import Criterion, Exercise
from autograder.exercise.notebook_cells import NotebookCell, Role, cells_of
from autograder.exercise.notebook_release import USUAL_MARKERS, cut_regions

_MOST_CELLS = 3  # In one question. Text further up is probably teaching material.


def with_questions(exercise: Exercise) -> tuple[Criterion, ...]:
    """The criteria with model answers. Never put these in an `Exercise`: student code gets that."""
    if not (notebook := exercise.notebook):
        return exercise.criteria
    source = notebook.source()
    written, regions = cells_of(source), [*cut_regions(source, notebook.markers)]
    markers = [m for pair in (*notebook.markers.values(), *USUAL_MARKERS.values()) for m in pair]

    def filled(criterion: Criterion) -> Criterion:
        if not (criterion.kind.is_manual and (cell := notebook.cell(criterion.id))):
            return criterion
        own = written[cell.number - 1]
        if cell.role is Role.TASK:
            scheme = "\n\n".join(text for each, _, text in regions if each == own)
            return replace(criterion, question=cell.text, model_answer=scheme)
        lines = (line for line in own.text.split("\n") if not any(m in line for m in markers))
        answer = "\n".join(lines)
        if own.is_code:
            outputs = source["cells"][cell.number - 1].get("outputs", ())
            answer = "\n\n".join([f"````\n{answer}\n````", *map(_as_markdown, outputs)])
        question = _question(notebook.cells[: cell.number - 1])
        return replace(criterion, question=question, model_answer=answer.strip())

    return tuple(map(filled, exercise.criteria))


def _question(above: Sequence[NotebookCell]) -> str:
    """The author's consecutive text cells nearest above the answer."""
    texts = [cell for cell in reversed(above) if not cell.is_code and not cell.is_answer]
    gap = texts[0].number if texts else 0
    run = takewhile(lambda each: each[1].number == gap - each[0], enumerate(texts[:_MOST_CELLS]))
    return "\n\n".join(cell.text for _, cell in reversed([*run]))


def _as_markdown(output: Mapping[str, Any]) -> str:
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "image/png" in data:
        return f"![](data:image/png;base64,{''.join(''.join(data['image/png']).split())})"
    return f"````\n{''.join(data.get('text/plain', '')).rstrip()}\n````"
