"""The frozen records that flow from intake, through judging, to the reports."""

from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True, slots=True)
class Cell:
    """A notebook's code cell. `number` counts all cells from 1; `first_line` is in the text."""

    number: int
    first_line: int


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A module, or the code cells of a notebook one after another, with `\\n` line ends."""

    path: str  # Relative, with "/" and the restored name; ends in ".py" or ".ipynb".
    text: str
    cells: tuple[Cell, ...] = ()

    def cell_at(self, line: int) -> Cell | None:
        return next((cell for cell in reversed(self.cells) if cell.first_line <= line), None)

    def line_name(self, line: int) -> str:
        """Name a line of `text` as its author sees it: `line 7`, or `cell 3, line 2`."""
        cell = self.cell_at(line)
        return f"cell {cell.number}, line {line - cell.first_line + 1}" if cell else f"line {line}"

    def place(self, line: int) -> str:
        return f"{self.path}, {self.line_name(line)}"


@dataclass(frozen=True, slots=True)
class Attachment:
    """A small data file that the student's code may open."""

    path: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Origin:
    """What the course site says about a submission."""

    # canvas, moodle, blackboard, brightspace, gradescope or nbgrader; empty for plain files.
    site: str = ""
    # The site's key: Canvas user id, Moodle participant number, Blackboard username,
    # Brightspace's first id, Gradescope's sid, nbgrader's student id. Empty for a Moodle group.
    site_id: str = ""
    email: str = ""
    group: str = ""
    late: bool | None = None
    attempt: str = ""  # When the graded attempt was handed in, in ISO 8601.
    assignment: str = ""
    prefix: str = ""  # The site's folder name or file prefix, under which it takes feedback back.


@dataclass(frozen=True, slots=True)
class Submission:
    """One student's work. With a `problem` it cannot be judged, and needs attention."""

    id: str
    student: str
    files: tuple[SourceFile, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    origin: Origin = Origin()
    notes: tuple[str, ...] = ()
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Finding:
    """A remark about a line of a `SourceFile`'s text, or with no `file`, about the whole work."""

    message: str
    file: str = ""
    line: int = 0
    place: str = ""  # As `SourceFile.place` gives it.
    advice: str = ""


class Outcome(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    TIMED_OUT = "timed_out"
    NOT_STARTED = "not_started"
    GRADER_ERROR = "grader_error"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """A known mistake that the student's code was seen to make. `hint` may quote `code`."""

    id: str
    title: str
    hint: str


@dataclass(frozen=True, slots=True)
class Override:
    """The instructor's correction, and what the grader had decided."""

    reason: str
    was_earned: bool | None


@dataclass(frozen=True, slots=True)
class CriterionResult:
    """One star. `earned` is None when it could not be judged."""

    id: str
    title: str
    earned: bool | None
    outcome: Outcome
    is_bonus: bool = False
    message: str = ""
    diagnosis: Diagnosis | None = None
    next_step: str = ""  # The rubric's general advice, for a lost star with no diagnosis.
    findings: tuple[Finding, ...] = ()
    stand_ins: tuple[str, ...] = ()  # The criteria for which the reference stood in.
    override: Override | None = None

    @property
    def by_follow_through(self) -> bool:
        return self.outcome is Outcome.PASSED and bool(self.stand_ins)


@dataclass(frozen=True, slots=True)
class Grade:
    """What one submission earned, in the rubric's order."""

    id: str
    student: str
    exercise: str
    criteria: tuple[CriterionResult, ...]
    origin: Origin = Origin()
    notes: tuple[Finding, ...] = ()  # These cost nothing.
    problem: str = ""  # Why some or all criteria could not be judged.

    @property
    def needs_attention(self) -> bool:
        return any(result.earned is None for result in self.criteria)

    @property
    def status(self) -> str:
        return "needs_attention" if self.needs_attention else "graded"

    @property
    def stars(self) -> int | None:
        return _count([result for result in self.criteria if not result.is_bonus])

    @property
    def bonus(self) -> int | None:
        return _count([result for result in self.criteria if result.is_bonus])

    @property
    def possible(self) -> int:
        return sum(not result.is_bonus for result in self.criteria)


def _count(results: list[CriterionResult]) -> int | None:
    if any(result.earned is None for result in results):
        return None
    return sum(bool(result.earned) for result in results)


@dataclass(frozen=True, slots=True)
class Results:
    """One run of the grader over a class, or over one submission."""

    exercise: str
    title: str
    grades: tuple[Grade, ...]
    is_class: bool = True
    strays: tuple[str, ...] = ()  # Files that belong to nobody.
    warnings: tuple[str, ...] = ()  # For the instructor: protections that are off, roster gaps.
    changes: tuple[str, ...] = ()  # Whose stars differ from the output folder's earlier results.
    gradebook_has_gaps: bool = False  # Some grade could not be entered; `warnings` say whose.
    uploads: tuple[str, ...] = ()  # The files in the output folder that go to the course site.

    @property
    def needs_attention(self) -> bool:
        return self.gradebook_has_gaps or any(grade.needs_attention for grade in self.grades)
