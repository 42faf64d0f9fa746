"""An exercise, as its rubric and its stubs describe it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Literal

from autograder.base.loose_names import loose as loose
from autograder.base.records import SourceFile, add_up
from autograder.exercise.checks import CHECKS, DEFAULT_CHECK, CheckKind
from autograder.exercise.constructs import Construct
from autograder.exercise.notebook import Notebook
from autograder.exercise.tables import TomlTable, read_text

MOST_POINTS = 10_000  # For one criterion.

DEFAULT_SECONDS = 2.0
TIME_TO_SPARE = 4  # Right work may be this many times as slow as the reference.
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")  # As on Gradescope.
_MARK = re.compile(rb"(?m)^[^#\n]*\bmark\.criterion\b")


def is_test_module(name: str) -> bool:
    """For a kit's own files. There, `tester.py` and `litmus_test.py` are ordinary modules."""
    return name.startswith("test_")


def is_test_file(file: SourceFile) -> bool:
    """For a student's files, whose tests may be in `tests.py`, `my_test.py` and so on."""
    name = file.path.rpartition("/")[2].rsplit(".", 1)[0].lower()
    return name.startswith("test") or name.endswith(("_test", "_tests", "conftest"))


def names_test(entry: str, test: str) -> bool:
    """Whether an entry of `tests` means this pytest id: by its name, its class, or both."""
    parts = test.partition("::")[2].partition("[")[0].split("::")
    return any(fnmatchcase(name, entry) for name in (*parts, "::".join(parts)))


@dataclass(frozen=True, slots=True)
class Target:
    """A top-level name of the stubs."""

    name: str
    module: str
    kind: Literal["function", "class", "value"]


@dataclass(frozen=True, slots=True)
class Criterion:
    id: str
    title: str
    check: str = DEFAULT_CHECK
    task: str = ""  # Its number or name on the sheet.
    suite: str = ""
    judges: tuple[str, ...] = ()  # Such as `parse`, `Deck`, `Deck.shuffle` or `greet.py`.
    builds_on: tuple[str, ...] = ()
    is_bonus: bool = False
    hints: tuple[str, ...] = ()  # The one that reveals least comes first.
    at_least: int = 3  # For `has_tests`: how many functions need a test.
    seconds: float | None = None  # None: the exercise's.
    points: float = 1.0
    is_partial: bool = False  # Points in proportion to the tests passed.
    forbid: tuple[Construct, ...] = ()
    require: tuple[Construct, ...] = ()
    tests: tuple[str, ...] = ()  # Which of its suite's tests count, for a suite without marks.
    visibility: str = ""  # When Gradescope shows its result, if not as for the others.
    question: str = ""  # From a notebook, in Markdown. Filled in only in the results folder.
    model_answer: str = ""  # Also filled in only in the results folder.

    @property
    def kind(self) -> CheckKind:
        return CHECKS[self.check]

    @property
    def task_or_id(self) -> str:
        """What a student calls it when asking for its hints or its check."""
        return self.task or self.id

    @property
    def targets(self) -> tuple[str, ...]:
        """The top-level names in `judges`. For a method, that is its class."""
        names = (name for name in self.judges if not name.endswith(".py"))
        return tuple(dict.fromkeys(name.partition(".")[0] for name in names))

    @property
    def scripts(self) -> tuple[str, ...]:
        """The scripts in `judges`, which are graded as whole files."""
        return tuple(name for name in self.judges if name.endswith(".py"))


@dataclass(frozen=True)
class Exercise:
    name: str
    title: str
    folder: Path
    solutions: Path | None  # None in a handout.
    criteria: tuple[Criterion, ...]
    stubs: tuple[SourceFile, ...] = ()
    given: tuple[SourceFile, ...] = ()
    examples: SourceFile = SourceFile("test_examples.py", "")
    rules: str = ""  # A public suite in `folder` that `grade` and the self-check both run.
    targets: Mapping[str, Target] = field(default_factory=dict)
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    seconds: float = DEFAULT_SECONDS  # CPU time for one call.
    runs: str = ""  # "apart" or "together", if the rubric demands one way to run the suites.
    notebook: Notebook | None = None  # With one, it has no stubs, targets or suites.

    @cached_property
    def scripts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for each in self.criteria for name in each.scripts))

    @cached_property
    def handout_files(self) -> tuple[SourceFile, ...]:
        """All the code that was handed out, in this version or an earlier one."""
        return (*self.stubs, *self.given, self.examples, *self.code_in("earlier.toml"))

    def code_in(self, name: str) -> tuple[SourceFile, ...]:
        """The texts in an optional TOML file of the solutions, whose keys are file names."""
        if not (self.solutions and (self.solutions / name).exists()):
            return ()
        table = TomlTable.read(self.solutions / name)
        return tuple(SourceFile(path, text) for path in table.values for text in table.texts(path))

    @property
    def points_possible(self) -> float:
        return add_up(each.points for each in self.criteria if not each.is_bonus)

    @property
    def shows_points(self) -> bool:
        return any(c.points != 1 or c.is_partial or c.kind.is_manual for c in self.criteria)

    def criterion(self, criterion_id: str) -> Criterion:
        return next(criterion for criterion in self.criteria if criterion.id == criterion_id)

    def suites_of(self, criterion: Criterion) -> list[Path]:
        """Its hidden suite or, in a handout, the examples; and after that the public rules."""
        rules = [self.folder / self.rules] if self.rules else []
        if self.solutions is None:
            return [self.folder / self.examples.path, *rules]
        return [self.solutions / criterion.suite, *rules]

    @property
    def suite_files(self) -> list[Path]:
        return list(dict.fromkeys(p for c in self.criteria if c.suite for p in self.suites_of(c)))

    def served_by(self, file: str, test: str, marks: Collection[str]) -> list[str]:
        """The criteria that a test counts for, given its file's name, its pytest id and its marks.

        A test that has no mark and is in no `tests` list counts for the file's only criterion
        without such a list, provided that no test in the file has a mark.
        """
        is_public = file == self.rules or self.solutions is None
        users = [each for each in self.criteria if each.suite and (is_public or each.suite == file)]
        entries = {each.id: () if is_public else each.tests for each in users}
        named = {id for id, own in entries.items() if any(names_test(e, test) for e in own)}
        if named or marks:
            return [id for id in entries if id in named or id in marks]
        left = [id for id, own in entries.items() if not own]
        return left if len(left) == 1 and file not in self._files_with_marks else []

    def has_example(self, criterion: Criterion) -> bool:
        """Whether the self-check has anything by which to tell right work from wrong."""
        if self.notebook:
            return self.notebook.has_example(criterion.id)
        if not criterion.suite or self._public_marks is None:
            return True
        is_alone = sum(bool(each.suite) for each in self.criteria) == 1
        return criterion.id in self._public_marks or (is_alone and "def test" in self.examples.text)

    @cached_property
    def _public_marks(self) -> set[str] | None:
        """The criterion ids in the public tests' marks, or None if some are computed."""
        text = self.examples.text + (read_text(self.folder / self.rules) if self.rules else "")
        calls = re.findall(r"(?m)^[^#\n]*\bmark\.criterion\b(\([^)]*\))?", text)
        is_plain = all(re.fullmatch(r"\((\s*['\"][^'\"]*['\"],?)+\s*\)", each) for each in calls)
        return set(re.findall(r"['\"](.*?)['\"]", " ".join(calls))) if is_plain else None

    @cached_property
    def _files_with_marks(self) -> set[str]:
        paths = (p for each in (self.folder, self.solutions) if each for p in each.glob("*.py"))
        return {path.name for path in paths if _MARK.search(path.read_bytes())}

    @cached_property
    def most_seconds(self) -> float:
        """The longest time limit, for code that all criteria share, as at the top level."""
        return max(self.seconds, *(each.seconds or 0 for each in self.criteria))

    def seconds_for(self, criterion: Criterion) -> float:
        """The student's own tests may call any function, so by default they get the most."""
        return criterion.seconds or (self.seconds if criterion.suite else self.most_seconds)

    def prerequisites(self, criterion: Criterion) -> tuple[Criterion, ...]:
        """All that a criterion builds on, directly or not, in the rubric's order."""
        return self._prerequisites[criterion.id]

    @cached_property
    def _prerequisites(self) -> dict[str, tuple[Criterion, ...]]:
        return {each.id: self._all_before(each) for each in self.criteria}

    def _all_before(self, criterion: Criterion) -> tuple[Criterion, ...]:
        ids, pending = set[str](), list(criterion.builds_on)
        while pending:
            if (direct := pending.pop()) not in ids:
                ids.add(direct)
                pending += self.criterion(direct).builds_on
        return tuple(earlier for earlier in self.criteria if earlier.id in ids)

    def accepted(self, name: str) -> tuple[str, ...]:
        """A function's, class's or method's own name, and then its other accepted names."""
        return (name, *self.spellings.get(name, ()))

    def target_for(self, spelling: str) -> Target | None:
        """The target that a student may mean by this name."""
        return self.targets.get(spelling) or self._by_loose_name.get(loose(spelling))

    @cached_property
    def _by_loose_name(self) -> dict[str, Target]:
        return {
            loose(spelling): target
            for target in self.targets.values()
            for spelling in self.accepted(target.name)
        }
