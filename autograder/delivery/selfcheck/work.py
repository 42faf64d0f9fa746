"""Read the student's folder in the same way as `grade` will read their zip."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import Submission
from autograder.exercise.model import Exercise
from autograder.intake import size_limits
from autograder.intake.candidates import Candidates
from autograder.intake.contents import read_contents
from autograder.intake.filenames import DOCUMENT_KINDS, split
from autograder.intake.handins import HandIn
from autograder.intake.items import Folder, Item, from_paths
from autograder.intake.size_limits import Unreadable
from autograder.intake.submission import read_submission


class WorkFolder:
    def __init__(self, folder: Path, exercise: Exercise) -> None:
        self._exercise, self._candidates = exercise, Candidates([exercise])
        self._items = tuple(map(self._only_work, from_paths([folder], ()).values()))

    def read(self) -> Submission:
        """The folder as it is now."""
        submission = read_submission(HandIn("you", self._items), "you", self._candidates)
        return replace(submission, notes=(*submission.notes, *self._warnings(submission)))

    def to_hand_in(self) -> dict[str, bytes]:
        """The student's own files, byte for byte, and the data files that their code names."""
        submission = self.read()
        if submission.problem:
            raise UsageError(f"Nothing was packed. {submission.problem}")
        given = {file.text for file in (*self._exercise.given, self._exercise.examples)}
        contents = read_contents(self._items, self._candidates)
        files = {
            code.sent_as: code.file.read(size_limits.NOTEBOOK_BYTES)
            for code in contents.code
            if code.source.text not in given
        }
        data = {each.content for each in submission.attachments}
        for folders, file in contents.others:
            with suppress(Unreadable):
                if file.size in map(len, data) and (content := file.read(file.size)) in data:
                    files["/".join((*folders, file.name))] = content
        return files

    def _warnings(self, submission: Submission) -> Iterator[str]:
        handed_out = {file.path for file in self._exercise.handout_files}
        for path in (file.path for file in submission.files):
            if path.removesuffix(".py") in sys.stdlib_module_names and path not in handed_out:
                yield f"Rename {path}: when you run your code, it hides Python's own {path}."

    def _only_work(self, item: Item) -> Item:
        if not isinstance(item, Folder):
            return item
        children = item.children
        return Folder(item.name, lambda: [*map(self._only_work, filter(self._is_work, children()))])

    def _is_work(self, item: Item) -> bool:
        """Leave out zips (the handout, or an earlier hand-in), documents and pictures."""
        if isinstance(item, Folder) or item.name.startswith("."):
            return True  # Intake knows what to do with these.
        return split(item.name)[1] not in ("archive", *DOCUMENT_KINDS)
