"""What is kept of a notebook for people to read: its text, and one form of each output."""

from collections.abc import Iterable, Mapping
from typing import Any

from autograder.intake.size_limits import NOTEBOOK_OUTPUT_BYTES

# In order of preference. Scripts and widgets are left out; they come with a plain text.
_FORMS = (
    *("image/png", "image/jpeg", "image/gif", "image/svg+xml"),
    *("text/html", "text/latex", "text/markdown", "text/plain"),
)
_LONGEST_TEXT = 100_000
_TOO_LARGE = {"text/plain": "[This output is too large to show.]"}


def kept_cells(cells: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """As in nbformat 4, with each text in one piece and each output as its `data` alone."""
    room = NOTEBOOK_OUTPUT_BYTES

    def best_form(data: Mapping[str, Any]) -> dict[str, str]:
        nonlocal room
        for form in filter(data.__contains__, _FORMS):
            text = _joined(data[form])
            if form == "text/plain":
                text = text[:_LONGEST_TEXT]
            fits = len(text) <= (room if form.startswith("image") else min(room, _LONGEST_TEXT))
            if fits and not (form == "text/html" and _is_a_program(text)):
                room -= len(text)
                return {form: text}
        return _TOO_LARGE if data.keys() & _FORMS else {}

    kept = []
    for cell in cells:
        source = "".join(cell.get("source") or "").encode(errors="replace").decode()
        is_ours = source.lstrip().startswith("# Self-check set-up:")  # It holds the packed checker.
        outputs = [] if is_ours or type(cell.get("outputs")) is not list else cell["outputs"]
        pictures = _table(cell.get("attachments"))
        kept.append(
            {
                "id": _joined(cell.get("id")),
                "cell_type": _joined(cell.get("cell_type", "code")),
                "source": "" if is_ours else source,
                "metadata": {"nbgrader": _table(_table(cell.get("metadata")).get("nbgrader"))},
                "attachments": {name: best_form(_table(each)) for name, each in pictures.items()},
                "outputs": [{"data": best_form(_data_of(_table(each)))} for each in outputs],
            }
        )
    return kept


def _data_of(output: Mapping[str, Any]) -> Mapping[str, Any]:
    if output.get("output_type") == "error":
        return {"text/plain": f"{output.get('ename')}: {output.get('evalue')}"}
    return {"text/plain": output["text"]} if "text" in output else _table(output.get("data"))


def _is_a_program(html: str) -> bool:
    """Whether the HTML shows nothing without its script, as an interactive plot does."""
    return "<script" in html and "<table" not in html


def _joined(text: object) -> str:
    parts = text if isinstance(text, list) else [text]
    return "".join(part for part in parts if isinstance(part, str))


def _table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
