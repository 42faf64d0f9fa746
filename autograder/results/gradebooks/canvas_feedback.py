"""Feedback to upload to Canvas: a zip whose files have the names that its download gave them."""

from collections.abc import Sequence

from autograder.base.packing import zip_bytes
from autograder.base.records import Grade
from autograder.base.result_text import printable, score
from autograder.results.gradebooks.gradebook import CANVAS_ZIP
from autograder.results.reports.terminal import feedback_lines


def canvas_zip(grades: Sequence[Grade], title: str) -> tuple[str, bytes] | None:
    """The student sees the file under the name of their own upload, so it is plain text."""
    files = {
        _name(grade.origin.upload): _text(grade, title)
        for grade in grades
        if grade.origin.site == "canvas" and grade.origin.upload and not grade.needs_attention
    }
    return (CANVAS_ZIP, zip_bytes(files)) if files else None


def _name(upload: str) -> str:
    """Canvas goes by the ids alone, but ignores a name whose last part starts with `link`."""
    return f"{upload}_feedback.txt" if upload.rpartition("_")[2].startswith("link") else upload


def _text(grade: Grade, title: str) -> bytes:
    heading = f"Feedback on {title} for {grade.name}: {score(grade)}"
    lines = (line.text for line in feedback_lines(grade, {True: "[*]", False: "[ ]"}))
    return "".join(f"{printable(line, 20_000)}\n" for line in (heading, *lines)).encode()
