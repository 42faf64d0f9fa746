"""The frozen records that flow from intake, through judging, to the reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from autograder.base.input_ledger import InputLedger


@dataclass(frozen=True, slots=True)
class Cell:
    """A notebook's code cell. `number` counts all cells from 1; `first_line` is in the text."""

    number: int
    first_line: int


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A module, or the code cells of a notebook one after another, with `\\n` line ends."""

    path: str  # Relative, with "/", as the student named it. Ends in ".py" or ".ipynb".
    text: str
    cells: tuple[Cell, ...] = ()
    document: str = ""  # A notebook as JSON: all its cells, with their metadata and outputs.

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
    """A data file that the student's code may open."""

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
    prefix: str = ""  # The site's folder name or file prefix. Uploaded feedback needs it.
    zone: str = ""  # The name of the time zone, such as `EST`, if `attempt` has no offset.
    student_number: str = ""  # Where the site gives one beside its own key.
    upload: str = ""  # Canvas's whole name for one of the graded files.


@dataclass(frozen=True, slots=True)
class Person:
    """A student as the gradebook, or else the table of people, knows them."""

    row: int
    name: str = ""  # "First Last", or "Last, First".
    key: str = ""  # What `Origin.site_id` holds for a download from the same site.
    login: str = ""
    student_number: str = ""
    email: str = ""
    group: str = ""
    alias: str = ""  # Moodle's "Participant 731".
    section: str = ""
    handed_in: str = ""  # The time, as the gradebook writes it.
    status: str = ""  # Moodle's words for a draft, or for late work.
    due: str = ""  # Moodle's due date for this student; `-` if only others have one.

    @property
    def label(self) -> str:
        known_as = self.login or self.email or self.student_number or self.alias or self.key
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as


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
    people: tuple[Person, ...] = ()  # Whose work it is, once a gradebook or a table has said so.
    doubt: str = ""  # Becomes the problem if no task is solved: it may be the wrong file.
    left_behind: tuple[str, ...] = ()  # Data files left out for being over the limits.


@dataclass(frozen=True, slots=True)
class Finding:
    """A remark about a line of a `SourceFile`'s text, or with no `file`, about the whole work."""

    message: str
    file: str = ""
    line: int = 0
    place: str = ""  # As `SourceFile.place` gives it.
    advice: str = ""
    kind: str = ""  # For a broken rule or a weak test: which fault it is.


@dataclass(frozen=True, slots=True)
class TraceRow:
    """What one line did on the failing call. With no `code`, it stands for steps left out."""

    effect: str
    code: str = ""
    file: str = ""
    line: int = 0
    line_name: str = ""  # As `SourceFile.line_name` gives it.
    depth: int = 0  # How many calls below the failing one.


@dataclass(frozen=True, slots=True)
class DialogueLine:
    """A line of a script's run, as a terminal shows it: what was printed, and then `typed`."""

    text: str
    role: str = ""  # command, error, remark, differs or expected; empty for ordinary output.
    typed: str = ""
    column: int = -1  # In the last two, the first character that is not the same.


class Outcome(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    TIMED_OUT = "timed_out"
    NOT_STARTED = "not_started"
    GRADER_ERROR = "grader_error"
    MANUAL = "manual"  # The rubric leaves it to a person.


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """A known mistake that the student's code was seen to make. `hint` may quote `code`."""

    id: str
    title: str
    hint: str


@dataclass(frozen=True, slots=True)
class Override:
    """The instructor's mark, and what the grader had decided."""

    reason: str
    was_earned: bool | None
    points: float | None = None  # None: all or nothing, as `earned` says.
    code_changed: bool = False  # The mark was given to an earlier version of the work.


@dataclass(frozen=True, slots=True)
class Comment:
    """The instructor's remark on the work, on a criterion, or on a line of a `SourceFile`."""

    text: str
    criterion: str = ""
    file: str = ""
    line: int = 0
    place: str = ""
    code_changed: bool = False  # It was made on an earlier version of the work.


@dataclass(frozen=True, slots=True)
class CriterionResult:
    """One star. `earned` is None when it could not be judged, or is not marked yet."""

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
    points_possible: float = 1.0
    is_partial: bool = False
    tests_passed: int = 0  # These two are counted only for partial credit.
    tests_total: int = 0
    trace: tuple[TraceRow, ...] = ()
    dialogue: tuple[DialogueLine, ...] = ()
    failure_key: str = ""  # Equal for submissions that lost it in the same way.
    share: float = 0  # The share of the points, if a test cell gave partial credit.

    @property
    def points(self) -> float | None:
        """The one place where a verdict or a mark becomes points."""
        if self.earned is None:
            return None
        if self.override and self.override.points is not None:
            return self.override.points
        if self.earned:
            return self.points_possible
        if self.override:
            return 0.0
        if not self.tests_total:
            return add_up([self.points_possible * self.share])
        return add_up([self.points_possible * self.tests_passed / self.tests_total])

    @property
    def is_manual(self) -> bool:
        return self.outcome is Outcome.MANUAL

    @property
    def shows_points(self) -> bool:
        """Whether its star alone may not say what it is worth."""
        is_one_point = self.points_possible == 1 and self.points in (None, self.earned)
        return self.is_partial or self.is_manual or not is_one_point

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
    comments: tuple[Comment, ...] = ()
    penalty: float | None = 0.0  # In points. None if the work is late, and nobody knows how late.
    penalty_reason: str = ""  # For the student: how the penalty was worked out.
    people: tuple[Person, ...] = ()  # Whose work it is; several for a group.
    how_tests_ran: str = ""  # For the instructor: apart or together, and why.

    @property
    def name(self) -> str:
        """What pages and tables call it: the real name if that is known."""
        names = [person.name for person in self.people if person.name]
        if len(names) > 1:
            return f"{self.student} ({'; '.join(names)})"
        return names[0] if names else self.student

    @property
    def section(self) -> str:
        return "; ".join(dict.fromkeys(each.section for each in self.people if each.section))

    @property
    def unjudged(self) -> tuple[CriterionResult, ...]:
        """What the grader should have judged, and could not."""
        return tuple(each for each in self.criteria if each.earned is None and not each.is_manual)

    @property
    def unmarked(self) -> tuple[CriterionResult, ...]:
        return tuple(each for each in self.criteria if each.earned is None and each.is_manual)

    @property
    def needs_attention(self) -> bool:
        return self.penalty is None or any(result.earned is None for result in self.criteria)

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

    @property
    def points(self) -> float | None:
        return _points([result for result in self.criteria if not result.is_bonus])

    @property
    def bonus_points(self) -> float | None:
        return _points([result for result in self.criteria if result.is_bonus])

    @property
    def points_possible(self) -> float:
        return add_up(result.points_possible for result in self.criteria if not result.is_bonus)

    @property
    def score(self) -> float | None:
        return self.score_with_bonus(0)

    def score_with_bonus(self, worth: float) -> float | None:
        """The points less the penalty. Each point of the bonus adds `worth`."""
        points, bonus = self.points, self.bonus_points
        if points is None or bonus is None or self.penalty is None:
            return None
        if self.penalty and self.penalty >= self.points_possible:
            return 0.0  # Too late for the bonus as well.
        return max(0.0, add_up([points, bonus * worth, -self.penalty]))

    @property
    def shows_points(self) -> bool:
        return bool(self.penalty) or any(result.shows_points for result in self.criteria)


def add_up(points: Iterable[float]) -> float:
    """A sum in which 0.1 and 0.2 make 0.3."""
    return round(sum(points, 0.0), 9)


def _points(results: list[CriterionResult]) -> float | None:
    known = [points for result in results if (points := result.points) is not None]
    return add_up(known) if len(known) == len(results) else None


def _count(results: list[CriterionResult]) -> int | None:
    if any(result.earned is None for result in results):
        return None
    return sum(bool(result.earned) for result in results)


@dataclass(frozen=True, slots=True)
class SimilarPair:
    """Two submissions that share code which is rare in their class. It proves nothing."""

    ids: tuple[str, str]
    score: float  # Up to 1.


@dataclass(frozen=True, slots=True)
class Results:
    """One run of the grader over a class, or over one submission."""

    exercise: str
    title: str
    grades: tuple[Grade, ...]
    is_class: bool = True
    strays: tuple[str, ...] = ()  # Files that match no student.
    warnings: tuple[str, ...] = ()  # For the instructor: protections that are off, roster gaps.
    changes: tuple[str, ...] = ()  # Whose stars differ from the output folder's earlier results.
    gradebook_has_gaps: bool = False  # Some grade could not be entered; `warnings` say whose.
    uploads: tuple[str, ...] = ()  # The files in the output folder that go to the course site.
    ledger: InputLedger = InputLedger()
    similar: tuple[SimilarPair, ...] = ()  # Most alike first.

    @property
    def how_tests_ran(self) -> list[str]:
        """A sentence for the class, and one for each group whose tests ran in another way."""
        groups: dict[str, list[str]] = {}
        for grade in filter(lambda grade: grade.how_tests_ran, self.grades):
            groups.setdefault(grade.how_tests_ran, []).append(grade.id)
        ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
        others = (
            f"{', '.join(ids[:9])}{' and more' * bool(ids[9:])}: {s}" for s, ids in ranked[1:]
        )
        return [*(sentence for sentence, _ in ranked[:1]), *others]

    @property
    def needs_attention(self) -> bool:
        has_gaps = self.gradebook_has_gaps or bool(self.ledger.unowned_work)
        return has_gaps or any(grade.needs_attention for grade in self.grades)
