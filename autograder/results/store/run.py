"""What the store holds of one exercise, besides its history: enough to make every output again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from autograder.base.input_ledger import Answer, InputLedger
from autograder.base.records import Grade, SourceFile, Submission
from autograder.exercise.model import Criterion, Exercise
from autograder.results.overrides.mark import Mark, code_version
from autograder.results.similarity.matches import SimilarCode
from autograder.results.store.options import Options

DOWNLOAD = 0  # The number of the batch that a run without `--update` reads.
Versions = Mapping[str, tuple[SourceFile, ...]]  # The versions that questions offer, by path.


@dataclass(frozen=True, slots=True)
class Batch:
    """The work read by one `grade` command: the class's download, or an update."""

    paths: tuple[Path, ...] = ()
    take_as: Literal["single", "class"] | None = None
    read_at: str = ""  # In ISO 8601.
    stamp: str = ""  # A digest of the files' sizes and times when they were read.
    work: Mapping[str, Submission] = field(default_factory=dict)  # By id.
    is_class: bool = True
    ledger: InputLedger = InputLedger()
    warnings: tuple[str, ...] = ()
    versions: Versions = field(default_factory=dict)
    incomplete: tuple[str, ...] = ()  # Ids whose files are not all stored, so cannot be regraded.
    # For an update, by id: the version of the code that the download had then, or "" for none.
    replaces: Mapping[str, str] = field(default_factory=dict)
    untimed: tuple[str, ...] = ()  # Ids whose updated work has only the time of what it replaced.


@dataclass(frozen=True, slots=True)
class Verdict:
    grade: Grade  # As the grader gave it: before weights, marks and penalties.
    exercise_version: str = ""  # Empty if it is not known.
    grader_version: str = ""  # Also empty if another try could give another verdict.
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run:
    exercise: str
    title: str = ""
    criteria: tuple[Criterion, ...] = ()  # A copy, as the kit may move or change.
    folder: Path | None = None  # Where the results were, to tell when the course has moved.
    options: Options = Options()
    copies: Mapping[str, bytes] = field(default_factory=dict)  # Of the course files, by option.
    rewritten: tuple[Path, ...] = ()  # Files since reused for another exercise: use the copy.

    # The class.
    batches: Mapping[int, Batch] = field(default_factory=dict)  # Oldest first.
    counts: Mapping[str, int] = field(default_factory=dict)  # By id, the batch whose work counts.
    disputes: Mapping[str, str] = field(default_factory=dict)  # By id, why `counts` is in doubt.
    former: tuple[Submission, ...] = ()  # Students of earlier runs, without their files.
    ledger: InputLedger = InputLedger()
    versions: Versions = field(default_factory=dict)
    answers: Mapping[str, Answer] = field(default_factory=dict)  # As this run found them.

    # The verdicts.
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    version: str = ""  # Of the exercise and the grader.
    matches: tuple[SimilarCode, ...] = ()
    fingerprints: dict[str, bytes] = field(default_factory=dict)

    # What turns them into scores.
    file_marks: tuple[Mark, ...] = ()  # From the overrides files.
    # By id, the fingerprints of marks held back, as they may be for another student of that name.
    namesakes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    ungradable: tuple[str, ...] = ()  # The versions of earlier hand-ins that held no work to grade.
    # Dates as marks: `criterion` is the policy's table, or "gradebook", and `reason` the time.
    policy_times: tuple[Mark, ...] = ()
    warnings: tuple[str, ...] = ()

    @cached_property
    def work(self) -> dict[str, Submission]:
        """Each student's work that counts, by id."""
        work = {name: self.batches[number].work[name] for name, number in self.counts.items()}
        return work | {n: replace(work[n], problem=why) for n, why in self.disputes.items()}

    @cached_property
    def without_code(self) -> set[str]:
        """The ids of those graded by a version that kept no code."""
        kept = (name for name, at in self.counts.items() if name in self.batches[at].incomplete)
        return {name for name in kept if not self.work[name].files}

    def predates_the_work(self, mark: Mark) -> bool:
        """Whether it was given to a hand-in that could not be graded, and has been replaced."""
        work = mark.code_version in self.ungradable and self.work.get(mark.student)
        return bool(work and not mark.is_comment and code_version(work) != mark.code_version)

    def marked_before_the_work(self, marks: Iterable[Mark]) -> dict[str, list[Mark]]:
        """Such marks by id, from the files and from the `marks` made in `grade review`."""
        every = (*self.file_marks, *marks) if self.ungradable else ()
        found: dict[str, list[Mark]] = {}
        for mark in filter(self.predates_the_work, {each.key: each for each in every}.values()):
            found.setdefault(mark.student, []).append(mark)
        return found

    @property
    def is_class(self) -> bool:
        return len(self.counts) > 1 or self.batches[DOWNLOAD].is_class

    @property
    def paths(self) -> list[Path]:
        """The work and the instructor's files, where they were read."""
        return [*(p for batch in self.batches.values() for p in batch.paths), *self.options.files]

    @cached_property
    def rubric(self) -> Exercise:
        """As much of the exercise as scores and pages need."""
        return Exercise(
            name=self.exercise,
            title=self.title,
            folder=Path(),
            solutions=None,
            criteria=self.criteria,
            stubs=(),
            given=(),
            examples=SourceFile("", ""),
            rules="",
            targets={},
            spellings={},
        )
