"""The reference solution, and the known mistakes: edits to it that `mistakes.toml` lists."""

from collections.abc import Iterable
from dataclasses import dataclass

from autograder.base.phrases import suggestion
from autograder.base.records import Diagnosis, SourceFile
from autograder.exercise.model import Exercise
from autograder.exercise.tables import TomlTable, read_text


@dataclass(frozen=True, slots=True)
class Mistake:
    diagnosis: Diagnosis
    lost: tuple[str, ...]
    edits: tuple[tuple[str, str, str], ...]  # File, old text, new text.
    when: str  # A Python expression that is true for any code with this mistake.
    explains: str = ""  # An expression that is true for the failures that this mistake causes.

    def applies_to(self, files: Iterable[SourceFile]) -> bool:
        texts = {file.path: file.text for file in files}
        return all(old in texts.get(path, "") for path, old, _ in self.edits)

    def apply(self, files: Iterable[SourceFile]) -> tuple[SourceFile, ...]:
        texts = {file.path: file.text for file in files}
        for path, old, new in self.edits:
            texts[path] = texts[path].replace(old, new)
        return tuple(SourceFile(path, text) for path, text in texts.items())


def read_reference(exercise: Exercise) -> tuple[SourceFile, ...]:
    """The finished version of each stub. Empty in a handout, which has no solutions."""
    if exercise.solutions is None:
        return ()
    return tuple(
        SourceFile(stub.path, read_text(exercise.solutions / stub.path)) for stub in exercise.stubs
    )


def read_mistakes(exercise: Exercise) -> tuple[Mistake, ...]:
    if exercise.solutions is None or not (exercise.solutions / "mistakes.toml").exists():
        return ()
    table = TomlTable.read(exercise.solutions / "mistakes.toml")
    table.allow_only("mistakes")
    return tuple(_mistake(entry, exercise) for entry in table.tables("mistakes"))


def _mistake(entry: TomlTable, exercise: Exercise) -> Mistake:
    entry.allow_only("id", "title", "hint", "lost", "edit", "when", "explains")
    ids = [criterion.id for criterion in exercise.criteria]
    lost = entry.texts("lost")
    if not lost:
        entry.refuse("lost", "must name at least one criterion")
    for unknown in set(lost).difference(ids):
        entry.refuse(
            "lost", f"names `{unknown}`, which is not a criterion{suggestion(unknown, ids)}"
        )
    edits = entry.get("edit", list)
    for edit in edits:
        if not (isinstance(edit, list) and [type(part) for part in edit] == [str] * 3):
            entry.refuse("edit", "must be a list of [file, old text, new text]")
    diagnosis = Diagnosis(entry.get("id", str), entry.get("title", str), entry.get("hint", str))
    explains = _expression(entry, "explains") if "explains" in entry.values else ""
    return Mistake(diagnosis, lost, tuple(map(tuple, edits)), _expression(entry, "when"), explains)


def _expression(entry: TomlTable, key: str) -> str:
    text = f"({entry.get(key, str)}\n)"  # In brackets, so that it can span lines.
    try:
        compile(text, key, "eval")
    except (SyntaxError, ValueError) as error:  # On 3.10, a null byte raises ValueError.
        entry.refuse(key, f"is not a Python expression: {error.args[0]}")
    return text
