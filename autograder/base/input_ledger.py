"""What happened to each file of the input, and the questions about it for the instructor.

A path leads from the input down through folders and archives: `late.zip/ada/folds.py`.
"""

from dataclasses import dataclass
from typing import Literal

from autograder.base.phrases import counted

Action = Literal[
    "give_to",
    "own_student",
    "ignore",
    "grade_version",
    "combine",
    "separate",
    "same_student",
    "other_student",
    "keep_time",
    "grade_new_work",
    "keep_marks",
]
QuestionKind = Literal[
    "which_student", "which_version", "one_or_several", "same_student", "which_time", "new_work"
]


@dataclass(frozen=True, slots=True)
class Answer:
    action: Action
    # A submission's id for `give_to`, a name for `own_student`, a path for `grade_version`.
    target: str = ""
    content: str = ""  # That version's digest, so that it is found even if its path changes.


@dataclass(frozen=True, slots=True)
class Question:
    kind: QuestionKind
    path: str
    message: str
    options: tuple[Answer, ...]
    submission: str = ""  # The id of the submission that it is about, if there is one.
    needs_answer: bool = True  # False if no grade is known to depend on it.
    key: str = ""  # A digest of the content that it asks about. Its answer is kept under this.
    answer: Answer | None = None  # The answer that this run applied.


@dataclass(frozen=True, slots=True)
class StudentWork:
    submission: str
    path: str
    files: int


@dataclass(frozen=True, slots=True)
class Clutter:
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class InputLedger:
    work: tuple[StudentWork, ...] = ()
    clutter: tuple[Clutter, ...] = ()
    questions: tuple[Question, ...] = ()
    answered: tuple[Question, ...] = ()

    @property
    def files_of_students(self) -> int:
        return sum(each.files for each in self.work)

    @property
    def strays(self) -> tuple[str, ...]:
        return tuple(each.path for each in self.questions if each.kind == "which_student")

    @property
    def open_questions(self) -> tuple[Question, ...]:
        return tuple(each for each in self.questions if each.needs_answer)

    @property
    def unowned_work(self) -> list[str]:
        """The open questions that belong to no submission, and so are not reported with one."""
        return [each.message for each in self.open_questions if not each.submission]

    @property
    def summary(self) -> str:
        others = [
            f"{counted(len(items), 'item')} {fate}"
            for items, fate in ((self.strays, "matched no student"), (self.clutter, "skipped"))
            if items
        ]
        return (
            ", ".join([f"{counted(self.files_of_students, 'file')} matched to students", *others])
            + "."
        )

    @property
    def clutter_by_reason(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for each in self.clutter:
            paths.setdefault(each.reason, []).append(each.path)
        return paths

    @property
    def counts(self) -> dict[str, int]:
        return {
            "files_of_students": self.files_of_students,
            "clutter": len(self.clutter),
            "strays": len(self.strays),
            "open_questions": len(self.open_questions),
        }
