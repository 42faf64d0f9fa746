"""The base class of all gradebooks, and the files and warnings that filling one in produces."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.base.output_names import OUTPUTS
from autograder.base.records import Grade, Person
from autograder.base.result_text import printable
from autograder.results.people.matching import RowMatch

FeedbackPage = Callable[[str], bytes]  # From a grade's id to that student's HTML page.

MOODLE_ZIP, CANVAS_ZIP = "moodle-feedback.zip", "canvas-feedback.zip"
_NEEDS_ATTENTION = "Left as it was in the gradebook, as the submission needs attention"


@dataclass(frozen=True, slots=True)
class FilledGradebook:
    files: tuple[tuple[str, bytes], ...]  # By name, for the output folder; the copy comes first.
    warnings: tuple[str, ...]
    needs_attention: bool  # A graded submission was not entered, and nobody had excused it.


@dataclass(frozen=True, slots=True)
class Gradebook(ABC):
    site: str
    people: Sequence[Person]
    matches: Sequence[RowMatch]

    @abstractmethod
    def fill(self, grades: Sequence[Grade], feedback_page: FeedbackPage) -> FilledGradebook: ...

    def ready_to_enter(self, scored: Container[str], remarks: "Remarks") -> list[RowMatch]:
        """The matches that have both rows and a score. Everyone else gets a warning."""
        ready = []
        for match in self.matches:
            rows = " or ".join(person.label for person in match.people)
            label = f"{match.label}, compare {rows}" if match.problem and rows else match.label
            if match.id not in scored:
                remarks.add(_NEEDS_ATTENTION, label)
            elif match.problem:
                remarks.not_entered(match.problem, label)
            else:
                ready.append(match)
        mentioned = {person for match in self.matches for person in match.people}
        for person in self.people:
            if person not in mentioned:
                remarks.add("On the roster without a submission", person.label)
        return ready

    @staticmethod
    def copy_name(path: Path) -> str:
        is_taken = path.name.casefold() in (*OUTPUTS, MOODLE_ZIP, CANVAS_ZIP)
        return f"gradebook-{path.name}" if is_taken else path.name


class Remarks:
    """Warnings for the instructor: one sentence for each cause, with everyone that it concerns."""

    def __init__(self, sentences: Iterable[str] = ()) -> None:
        self.needs_attention = False
        self._sentences = list(map(printable, sentences))
        self._names: dict[str, list[str]] = {}

    def say(self, sentence: str) -> None:
        self._sentences.append(printable(sentence))

    def add(self, cause: str, name: str) -> None:
        self._names.setdefault(cause, []).append(printable(name))

    def not_entered(self, cause: str, name: str) -> None:
        self.needs_attention = True
        self.add(f"Not entered in the gradebook, because {cause}", name)

    def filled(self, *files: tuple[str, bytes]) -> FilledGradebook:
        lists = [f"{cause}: {'; '.join(names)}." for cause, names in self._names.items()]
        return FilledGradebook(files, (*self._sentences, *lists), self.needs_attention)
