"""`equivalent.toml`: the mutants that behave just like the reference, each with the reason."""

import ast

from autograder.authoring.verify.mutants import Change
from autograder.exercise.model import Exercise
from autograder.exercise.tables import TomlTable, toml_lines

FILE = "equivalent.toml"


def read_equivalents(exercise: Exercise) -> dict[Change, str]:
    if exercise.solutions is None or not (exercise.solutions / FILE).exists():
        return {}
    table = TomlTable.read(exercise.solutions / FILE)
    table.allow_only("mutants")
    reasons = {}
    for entry in table.entries("mutants"):
        entry.allow_only("file", "within", "old", "new", "reason")
        file, within = entry.get("file", str), entry.get("within", str, "")
        change = normalised(Change(file, within, entry.get("old", str), entry.get("new", str)))
        reasons[change] = entry.get("reason", str)
    return reasons


def normalised(change: Change) -> Change:
    """Quotes, spaces and spare brackets make no difference."""
    return Change(change.file, change.within, _clean_up(change.old), _clean_up(change.new))


def declaration(change: Change) -> str:
    """An entry to paste into the file. It is refused until it has a reason."""
    values = {"file": change.file, "within": change.within, "old": change.old, "new": change.new}
    return "\n".join(["[[mutants]]", *toml_lines(values), 'reason = ""'])


def _clean_up(code: str) -> str:
    try:
        return ast.unparse(ast.parse(code.strip()))
    except (SyntaxError, ValueError):
        return code.strip()  # Such as a list of parameters, which does not parse alone.
