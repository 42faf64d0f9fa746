"""What an instructor can decide. Two decisions with the same `key` replace each other."""

from dataclasses import dataclass

from autograder.base.input_ledger import Answer
from autograder.results.overrides.mark import Mark

Key = tuple[str | int, ...]  # A mark's key starts with the student's id; other keys with "".


@dataclass(frozen=True, slots=True)
class SavedAnswer:
    about: str  # The question's `key`.
    answer: Answer
    path: str = ""  # This and `question` record what was asked.
    question: str = ""

    @property
    def key(self) -> Key:
        return ("", "answer", self.about)


@dataclass(frozen=True, slots=True)
class Imported:
    """A row of an assistant's overrides file that has been imported."""

    mark: Mark
    waits: bool = False  # It conflicts with an existing mark, and waits for a decision.

    @property
    def key(self) -> Key:
        mark = self.mark
        return ("", "imported", *mark.key, repr((mark.earned, mark.points)), mark.reason)


Decision = Mark | SavedAnswer | Imported
# The names are stored, so they stay when a class is renamed.
KINDS: dict[str, type[Decision]] = {"mark": Mark, "answer": SavedAnswer, "imported": Imported}
