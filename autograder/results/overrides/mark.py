"""One decision of the instructor's, from an overrides file or from `grade review`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from autograder.base.ledger import digest
from autograder.base.records import SourceFile, Submission, add_up
from autograder.source.cell_matching import cells_in


@dataclass(frozen=True, slots=True)
class Mark:
    """With neither `earned` nor `points`, it is a comment. Equality ignores where it came from."""

    student: str  # A submission's id.
    criterion: str = ""
    earned: bool | None = None  # If None and `points` is set, full points earn the star.
    points: float | None = None
    reason: str = ""
    file: str = ""
    line: int = 0
    # What the criterion was worth, so that the points follow a change of its weight.
    out_of: float = field(default=0.0, compare=False)
    code_version: str = field(default="", compare=False)  # The version of the code marked.
    line_text: str = field(default="", compare=False)  # To find the line again in changed code.
    source: str = field(default="", compare=False)  # Such as the path of an overrides file.
    row: int = field(default=0, compare=False)

    @property
    def is_comment(self) -> bool:
        return self.earned is None and self.points is None

    @property
    def key(self) -> tuple[str | int, ...]:
        """A criterion has one mark, but any number of different comments."""
        comment = (self.file, self.line, self.reason) if self.is_comment else ()
        return (self.student, self.criterion, *comment)

    def decision(self, worth: float) -> tuple[bool, float]:
        """The star and the points, on a criterion that is now worth `worth`."""
        if self.points is None:
            return bool(self.earned), worth if self.earned else 0.0
        points = add_up([self.points * worth / self.out_of if self.out_of else self.points])
        is_full = self.points >= (self.out_of or worth)
        return is_full if self.earned is None else self.earned, points

    def given_to(self, work: Submission) -> "Mark":
        """The mark, remembering the code that it is about."""
        if not work.files or (self.code_version and (self.line_text or not self.line)):
            return self
        if self.code_version not in ("", version := code_version(work)):
            return self
        lines = file.text.split("\n") if (file := file_of(self, work.files)) else []
        text = lines[self.line - 1].strip() if 0 < self.line <= len(lines) else ""
        return replace(self, code_version=version, line_text=text)


def file_of(mark: Mark, files: Sequence[SourceFile]) -> SourceFile | None:
    """The mark's file: found by path or by name, or the only file if the mark has just a line."""
    path = mark.file.replace("\\", "/")
    found = [file for file in files if file.path == path] or [
        file
        for file in files
        if (f"/{file.path}".casefold().endswith(f"/{path}".casefold()) if path else mark.line)
    ]
    return found[0] if len(found) == 1 else None


def code_version(work: Submission) -> str:
    """A short digest of the work. The "v" stops a spreadsheet from reading it as a number."""
    texts = sorted(file.text + _written_answers(file) for file in work.files)
    return "v" + digest(json.dumps(texts).encode())[:12]


@lru_cache(maxsize=16)
def _written_answers(file: SourceFile) -> str:
    """All text cells, if the notebook has a written answer: it may continue in a new cell."""
    cells = [cell for cell in cells_in(file) if not cell.is_code]
    return "\n".join(cell.text for cell in cells) * any(cell.is_answer for cell in cells)
