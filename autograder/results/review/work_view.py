"""One student's work as a screen shows it: the code, with findings and comments on their lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from autograder.base.records import Comment, Finding, SourceFile
from autograder.base.result_text import MOST_FINDINGS
from autograder.exercise.model import Criterion
from autograder.results.notebooks.cells import between_lines, markdown_html
from autograder.results.overrides.applying import Overrides
from autograder.results.overrides.mark import Mark
from autograder.results.reports.listing import (
    MOST_FILES,
    MOST_LINES,
    highlighted_by_cell,
    visible_line,
)
from autograder.results.review.marked_class import MarkedClass, Student, key_for


@dataclass(frozen=True, slots=True)
class ShownComment:
    comment: Comment
    key: str  # Empty for one from an overrides file, which is changed there.
    can_edit: bool


@dataclass(slots=True)
class Remarks:
    findings: list[tuple[str, Finding]] = field(default_factory=list)  # With the criterion's id.
    comments: list[ShownComment] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    label: int  # In a notebook, counted from the start of the cell.
    heading: str
    html: Markup
    remarks: Remarks | None


def comment_key(mark: Mark) -> str:
    return key_for(*map(str, mark.key[1:]))


class WorkView:
    def __init__(self, marked: MarkedClass, student: Student, hide: bool) -> None:
        self.student, self.grade = student, student.grade
        self._originals = student.work.files[:MOST_FILES]
        files = tuple(replace(file, document="") for file in self._originals)
        self._hide = marked.hider(student).text if hide else str
        keys = {
            comment: comment_key(mark)
            for mark in marked.marks[student.grade.id].values()
            if mark.is_comment
            for comment in Overrides([mark], {}).apply(student.grade, student.work).comments
        }
        if hide:
            self.grade, files = marked.hider(student).record((student.grade, files))
        self.results = {result.id: result for result in self.grade.criteria}
        self.comments = [
            ShownComment(shown, keys.get(real, ""), shown.text == real.text)
            for real, shown in zip(student.grade.comments, self.grade.comments, strict=True)
        ]
        self._remarks: defaultdict[tuple[str, int], Remarks] = defaultdict(Remarks)
        about = [(r.id, each) for r in self.grade.criteria for each in r.findings[:MOST_FINDINGS]]
        for criterion, finding in [*about, *(("", note) for note in self.grade.notes)]:
            self._remarks[finding.file, finding.line].findings.append((criterion, finding))
        for each in self.comments:
            self._remarks[each.comment.file, each.comment.line].comments.append(each)
        self.file_numbers = {file.path: number for number, file in enumerate(files)}
        self.files = list(self._listed(files))

    def cells(self, file: int, criterion: Criterion) -> dict[int, Markup]:
        """A notebook's text and outputs, by the line of code above them."""
        return between_lines(self._originals[file], criterion, self._hide)

    @staticmethod
    def from_the_author(criterion: Criterion) -> list[tuple[str, Markup]]:
        texts = {"Question": criterion.question, "Model answer": criterion.model_answer}
        return [(label, markdown_html(text)) for label, text in texts.items() if text]

    def _listed(self, files: Sequence[SourceFile]) -> Iterator[tuple[str, list[Line], int]]:
        """Each file's path, its lines, and how many are left out."""
        room = MOST_LINES
        for file in files:
            texts = file.text.removesuffix("\n").split("\n")
            # Half of what is left, so that one huge file leaves room for the others.
            lines = list(self._lines(file, texts[: room // 2]))
            room -= len(lines)
            yield file.path, lines, len(texts) - len(lines)

    def _lines(self, file: SourceFile, texts: list[str]) -> Iterator[Line]:
        headings = {cell.first_line: f"Cell {cell.number}" for cell in file.cells}
        start = 1
        for number, html in enumerate(highlighted_by_cell(file, [*map(visible_line, texts)]), 1):
            start = number if number in headings else start
            remarks = self._remarks.get((file.path, number))
            yield Line(number, number - start + 1, headings.get(number, ""), Markup(html), remarks)
