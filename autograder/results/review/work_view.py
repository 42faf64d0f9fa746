"""One student's work as a screen shows it: the code, with findings and comments on their lines."""

from collections import defaultdict
from dataclasses import dataclass, replace

from markupsafe import Markup

from autograder.base.records import Comment, Finding
from autograder.base.result_text import MOST_FINDINGS
from autograder.exercise.model import Criterion
from autograder.results.notebooks.cells import between_lines, markdown_html
from autograder.results.overrides.applying import Overrides
from autograder.results.overrides.mark import Mark
from autograder.results.reports.listing import listings
from autograder.results.review.marked_class import MarkedClass, MarkedStudent, key_for


@dataclass(frozen=True, slots=True)
class ShownComment:
    comment: Comment
    key: str  # Empty for one from an overrides file, which is changed there.
    can_edit: bool


def comment_key(mark: Mark) -> str:
    return key_for(*map(str, mark.key[1:]))


class WorkView:
    def __init__(self, marked: MarkedClass, student: MarkedStudent, hide: bool) -> None:
        self.student, self.grade = student, student.grade
        self._originals = student.work.files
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
        # By file and line. Each finding comes with its criterion's id.
        self.findings_at: dict[tuple[str, int], list[tuple[str, Finding]]] = defaultdict(list)
        self.comments_at: dict[tuple[str, int], list[ShownComment]] = defaultdict(list)
        about = [(r.id, each) for r in self.grade.criteria for each in r.findings[:MOST_FINDINGS]]
        for criterion, finding in [*about, *(("", note) for note in self.grade.notes)]:
            self.findings_at[finding.file, finding.line].append((criterion, finding))
        for each in self.comments:
            self.comments_at[each.comment.file, each.comment.line].append(each)
        self.file_numbers = {file.path: number for number, file in enumerate(files)}
        self.files = list(listings(files, {*self.findings_at, *self.comments_at}))

    def cells(self, file: int, criterion: Criterion) -> dict[int, Markup]:
        """A notebook's text and outputs, by the line of code above them."""
        return between_lines(self._originals[file], criterion, self._hide)

    @staticmethod
    def from_the_author(criterion: Criterion) -> list[tuple[str, Markup]]:
        texts = {"Question": criterion.question, "Model answer": criterion.model_answer}
        return [(label, markdown_html(text)) for label, text in texts.items() if text]
