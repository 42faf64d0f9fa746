"""An output folder, open for marking by hand. All that `grade review` needs of the results."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.phrases import number
from autograder.base.records import Grade
from autograder.results.overrides.applying import Overrides
from autograder.results.overrides.export import overrides_csv
from autograder.results.overrides.mark import Mark, code_version
from autograder.results.overrides.mark_store import MarkStore
from autograder.results.publishing.run_options import with_worth, worth_of
from autograder.results.publishing.stored_run import read_run, run_stamp


class Marking:
    """It holds the run as it was read: make a new one once it `is_outdated`."""

    def __init__(self, out: Path) -> None:
        self.out, self.stamp = out, run_stamp(out)
        self.run = read_run(out)
        self.exercise = self.run.options.weighted(self.run.rubric)
        self.store = MarkStore(out, self.exercise.name)
        self._worth = worth_of(self.exercise)
        self._course = self.run.options.open_course(self.exercise, self.run.work.values())
        self._verdicts = {g.id: with_worth(g, self._worth) for g in self.run.verdicts.grades}

    @property
    def is_outdated(self) -> bool:
        """Whether somebody has been graded into the folder since."""
        return run_stamp(self.out) != self.stamp

    def grades(
        self, ids: Iterable[str] | None = None, marks: Iterable[Mark] | None = None
    ) -> list[Grade]:
        """With every mark that is saved, published or not. Giving `marks` saves reading them."""
        saved = self.store.marks() if marks is None else marks
        overrides = Overrides([*self.run.overrides, *saved], self._worth)
        return [
            self._course.applied(overrides.apply(self._verdicts[each], self.run.work[each]))
            for each in (self._verdicts if ids is None else ids)
        ]

    def save(
        self, marks: Iterable[Mark] = (), remove: Iterable[Mark] = (), seen: int | None = None
    ) -> int:
        """As `MarkStore.save`, with each mark checked, and tied to the code that was shown."""
        return self.store.save([self._checked(mark) for mark in marks], remove, seen)

    def export(self) -> bytes:
        return overrides_csv(self.store.marks(), self._worth)

    def _checked(self, mark: Mark) -> Mark:
        work, worth = self.run.work.get(mark.student), self._worth.get(mark.criterion)
        if work is None:
            raise UsageError(f"There is no student `{mark.student}`.")
        if worth is None and (mark.criterion or not mark.is_comment):
            raise UsageError(f"There is no criterion `{mark.criterion}`.")
        if mark.is_comment and not mark.reason.strip():
            raise UsageError("A comment needs some text.")
        if mark.points is not None and not 0 <= mark.points <= (worth or 0):
            raise UsageError(f"Give {mark.criterion} from 0 to {number(worth or 0)} points.")
        lengths = {file.path: file.text.count("\n") + 1 for file in work.files}
        if (mark.file or mark.line) and not 0 <= mark.line <= lengths.get(mark.file, -1):
            raise UsageError(f"{mark.student} has no line {mark.line} in `{mark.file}`.")
        # Work without any code has a version too: a zero for it must not pass for later work.
        version = "" if work.files or work.id in self.run.without_code else code_version(work)
        mark = replace(mark, reason=mark.reason.strip(), out_of=worth or 0, code_version=version)
        return mark.given_to(work)
