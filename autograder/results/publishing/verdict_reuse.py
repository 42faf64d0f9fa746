"""Which of the stored run's verdicts still hold, so that only what changed is graded again."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from autograder.base.errors import UsageError
from autograder.base.ledger import digest_of_facts
from autograder.base.output_names import RUN
from autograder.base.phrases import counted, listing
from autograder.base.records import Grade, Submission
from autograder.results.publishing.stored_run import VERDICTS
from autograder.results.reports.folder import OutputFolder
from autograder.results.reports.stored import read_results

_BASES = f"{RUN}/reuse.json"


class Basis(NamedTuple):
    """What a verdict rests on."""

    key: str  # Empty if another try could give another verdict.
    exercise_version: str
    warnings: Sequence[str]  # Those that grading it gave.


class Reuse:
    def __init__(
        self, folder: OutputFolder, exercise_version: str, grader_version: str, fresh: bool
    ) -> None:
        self.folder, self._exercise_version, self._fresh = folder, exercise_version, fresh
        self.version = exercise_version + grader_version
        self.verdicts: dict[str, Grade] = {}  # Those that are reused, by id.
        self._bases: dict[str, Basis] = {}
        if folder.is_intact(VERDICTS):
            with suppress(ValueError, TypeError):  # Another version's.
                stored = json.loads(folder.read_state(_BASES))
                self._bases = {name: Basis(*basis) for name, *basis in stored}

    def find(self, submissions: Iterable[Submission]) -> dict[str, Grade]:
        bases = {} if self._fresh else self._bases
        if same := {s.id for s in submissions if s.id in bases and bases[s.id].key == self._key(s)}:
            with suppress(UsageError):
                stored = read_results(self.folder.out / VERDICTS).grades
                self.verdicts = {grade.id: grade for grade in stored if grade.id in same}
        return dict(self.verdicts)

    @property
    def warnings(self) -> list[str]:
        """What grading the reused submissions would have said."""
        return [warning for name in self.verdicts for warning in self._bases[name].warnings]

    def note(self, submission: Submission, warnings: Sequence[str] | None) -> None:
        """For one that was just graded. `warnings` is None if its verdict is not to be reused."""
        key = "" if warnings is None else self._key(submission)
        self._bases[submission.id] = Basis(key, self._exercise_version, warnings or ())

    def outdated(self, kept: Collection[str]) -> Iterator[str]:
        version = self._exercise_version
        if ids := [
            n for n, b in self._bases.items() if n in kept and b.exercise_version != version
        ]:
            yield (
                f"The exercise's tests or files have changed, and --update kept"
                f" {counted(len(ids), 'submission')} graded on an older version ({listing(ids)}):"
                " grade everyone, without --update."
            )

    def read(self, name: str) -> bytes:
        """Other work that the last run stored, or nothing."""
        return b"" if self._fresh else self.folder.read_state(name)

    def save(self, ids: Iterable[str]) -> None:
        bases = [(name, *self._bases[name]) for name in ids if name in self._bases]
        self.folder.add_state(_BASES, [json.dumps(bases).encode()])

    def _key(self, submission: Submission) -> str:
        return digest_of_facts((self.version, submission))
