"""Feedback as Canvas takes it back: a zip of files that are named as in its download."""

from collections.abc import Iterator, Sequence

from autograder.base import result_text
from autograder.base.packing import zip_bytes
from autograder.base.records import Grade
from autograder.results.gradebooks.filled import CANVAS_ZIP

MOST_NOTES = 30


def canvas_zip(grades: Sequence[Grade], title: str) -> tuple[str, bytes] | None:
    """The student sees the file under the name of their own upload, so it is plain text."""
    files = {
        _name(grade.origin.upload): "".join(f"{line}\n" for line in _lines(grade, title)).encode()
        for grade in grades
        if grade.origin.site == "canvas" and grade.origin.upload and not grade.needs_attention
    }
    return (CANVAS_ZIP, zip_bytes(files)) if files else None


def _name(upload: str) -> str:
    """Canvas goes by the ids alone, but ignores a name whose last part starts with `link`."""
    return f"{upload}_feedback.txt" if upload.rpartition("_")[2].startswith("link") else upload


def _lines(grade: Grade, title: str) -> Iterator[str]:
    yield result_text.printable(f"Feedback on {title} for {grade.name}: {result_text.score(grade)}")
    yield from result_text.printable_lines(grade.penalty_reason)
    yield ""
    for result in grade.criteria:
        heading = result_text.labelled_title(result, grade.shows_points)
        yield result_text.printable(f"[{'*' if result.earned else ' '}] {result.id}: {heading}")
        yield from (f"    {line}" for line in result_text.explain(result))
    comments = [result_text.comment_as_finding(comment) for comment in grade.comments]
    notes = grade.notes[:MOST_NOTES]
    for heading, findings in (("Comments", comments), ("Notes (these cost nothing)", notes)):
        yield from ("", heading) if findings else ()
        for finding in findings:
            yield from (f"  {line}" for line in result_text.finding_lines(finding))
