"""A results folder, opened for marking by hand in `grade review`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.output_names import RESULTS
from autograder.base.phrases import number
from autograder.base.records import Grade
from autograder.results.overrides.export import overrides_csv
from autograder.results.overrides.mark import Mark, code_version
from autograder.results.publishing.scoring import Scoring
from autograder.results.publishing.writing import opened, shown_run
from autograder.results.reports.results_file import read_results
from autograder.results.store.database import Store
from autograder.results.store.history import History
from autograder.results.store.saved_runs import run_stamp

SOURCE = "grade review"  # The `source` of a mark that was not imported from a file.


class Marking:
    """The run is read once, so make a new `Marking` when this one `is_outdated`."""

    def __init__(self, out: Path) -> None:
        self.out, self._store = out, Store(out)
        if (out / RESULTS).exists() and not self._store.exists:
            read_results(out)  # Raises if results.json is damaged.
            with opened(out):
                pass  # Opening converts a folder that version 1.0 or 1.1 wrote.
        self.stamp = run_stamp(self._store)
        self.run = shown_run(self._store, out)
        self.history = History(self._store, self.run.exercise)
        self._scoring = Scoring(self.run)
        self.exercise = self._scoring.exercise

    @property
    def is_outdated(self) -> bool:
        """Whether a run has changed the folder since."""
        return run_stamp(self._store) != self.stamp

    @property
    def awaits_regrade(self) -> bool:
        """Whether answers, or marks that need a question, have come or gone since the run."""
        if self.history.refresh().answers() != self.run.answers:
            return True
        questions = (*self.run.ledger.questions, *self.run.ledger.answered)
        asked = {each.submission for each in questions if each.kind == "new_work"}
        return asked != self.run.marked_before_the_work(self.history.current(Mark)).keys()

    def grades(
        self, ids: Iterable[str] | None = None, marks: Iterable[Mark] | None = None
    ) -> list[Grade]:
        """The grades with every saved mark applied. Pass `marks` if you have read them already."""
        saved = self.history.refresh().current(Mark) if marks is None else marks
        overrides = self._scoring.overrides(saved)
        return [
            self._scoring.grade(self.run.verdicts[each].grade, overrides)
            for each in (self.run.work if ids is None else ids)
        ]

    def export(self) -> bytes:
        return overrides_csv(self.history.refresh().current(Mark), self._scoring.worth)

    def checked(self, mark: Mark) -> Mark:
        """The mark, tied to the code that was shown. An impossible one raises `UsageError`."""
        work, worth = self.run.work.get(mark.student), self._scoring.worth.get(mark.criterion)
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
        # Empty work gets a version too, so that a zero for it is flagged once real work comes.
        version = "" if work.files or work.id in self.run.without_code else code_version(work)
        mark = replace(mark, reason=mark.reason.strip(), out_of=worth or 0, code_version=version)
        return replace(mark, source=SOURCE, row=0).given_to(work)
