"""Apply marks and comments to a grade."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from autograder.base.records import (
    Comment,
    CriterionResult,
    Grade,
    Override,
    SourceFile,
    Submission,
)
from autograder.results.overrides.mark import Mark, code_version, file_of


class Overrides:
    """Of two marks for one criterion, the later wins. `worth` is by criterion id."""

    def __init__(self, marks: Iterable[Mark], worth: Mapping[str, float]) -> None:
        self.by_key: dict[tuple[str | int, ...], Mark] = {}
        self.conflicts: list[tuple[Mark, Mark]] = []  # The one that lost, and the one that won.
        for mark in marks:
            earlier, points = self.by_key.get(mark.key), worth.get(mark.criterion, 1)
            if earlier and earlier.decision(points) != mark.decision(points):
                self.conflicts.append((earlier, mark))
            elif earlier and earlier.reason not in ("", mark.reason):
                comment = replace(earlier, earned=None, points=None)  # Its reason still holds.
                self.by_key[comment.key] = comment
            self.by_key[mark.key] = mark
        self._by_student: defaultdict[str, list[Mark]] = defaultdict(list)
        for mark in self.by_key.values():
            self._by_student[mark.student].append(mark)

    @property
    def marks(self) -> tuple[Mark, ...]:
        return tuple(self.by_key.values())

    def apply(self, grade: Grade, work: Submission | None = None) -> Grade:
        marks = self._by_student.get(grade.id)
        if not marks:
            return grade
        files = work.files if work else ()
        current = ("", code_version(work)) if work and files else None
        results, comments = {result.id: result for result in grade.criteria}, []
        for mark in marks:
            has_changed = current is not None and mark.code_version not in current
            if not mark.is_comment and mark.criterion in results:
                results[mark.criterion] = _marked(results[mark.criterion], mark, has_changed)
            if mark.is_comment or (mark.reason and (mark.file or mark.line)):
                comments.append(_comment(mark, files, has_changed))
        return replace(grade, criteria=tuple(results.values()), comments=tuple(comments))


def _marked(result: CriterionResult, mark: Mark, has_changed: bool) -> CriterionResult:
    earned, points = mark.decision(result.points_possible)
    was_earned = result.override.was_earned if result.override else result.earned
    override = Override(
        mark.reason, was_earned, None if mark.points is None else points, has_changed
    )
    return replace(result, earned=earned, override=override)


def _comment(mark: Mark, files: Sequence[SourceFile], has_changed: bool) -> Comment:
    comment = Comment(mark.reason, mark.criterion, mark.file, code_changed=has_changed)
    file = file_of(mark, files)
    if file and (line := _line_now(mark, file, has_changed)):
        return replace(comment, file=file.path, line=line, place=file.place(line))
    line_name = f"{'formerly ' * has_changed}line {mark.line}" if mark.line else ""
    return replace(comment, place=", ".join(filter(None, (mark.file, line_name))))


def _line_now(mark: Mark, file: SourceFile, has_changed: bool) -> int:
    """The comment's line in the current code, or 0 if it is gone. Never guess a wrong line."""
    lines = [line.strip() for line in file.text.split("\n")]
    is_there = 0 < mark.line <= len(lines)
    if not has_changed:
        return mark.line if is_there else 0
    if not mark.line_text:
        return 0
    if is_there and lines[mark.line - 1] == mark.line_text:
        return mark.line
    return lines.index(mark.line_text) + 1 if lines.count(mark.line_text) == 1 else 0
