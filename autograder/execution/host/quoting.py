"""Decide which texts from a run with stand-ins a student may read: none may hold the reference."""

import ast
import builtins
import re
from functools import lru_cache

from autograder.execution.host.active import active_code, reference_stands_in
from autograder.source.handed_out import Handout
from autograder.source.introspection import may_look_inside
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes

MOST_LETTERS = 160
_TELLING_LETTERS = 12  # A shorter piece of text may match the reference by chance.
_PYTHON_NAMES = {
    name for owner in (builtins, str, list, dict, set, int, float, tuple) for name in dir(owner)
}


def may_quote() -> bool:
    """Code that cannot look inside a stand-in sees only its answers, and those are no secret."""
    return not reference_stands_in() or not may_look_inside(active_code().program)


def quotable(text: str) -> str:
    """The text with the reference's own names blanked out. Empty if it may leak the reference."""
    if not reference_stands_in():
        return text
    is_long = len(text) > MOST_LETTERS or re.search("['\"]…", text)  # A trace cuts long strings.
    if is_long or not may_quote():
        return ""
    names, texts = _only_in_the_reference(active_code().program)
    pieces = (text[at : at + _TELLING_LETTERS] for at in range(len(text) - _TELLING_LETTERS + 1))
    if any(piece in texts for piece in pieces):
        return ""
    # In Python's messages, a name comes with quotes, brackets, a dot or an underscore.
    named = r"(?<=')\w+(?=')|\w+(?=\(\)|\.<locals>)|(?<=[<.])\w+|\w*_\w*"
    return re.sub(named, lambda word: "..." if word[0] in names else word[0], text)


@lru_cache(maxsize=1)
def _only_in_the_reference(program: Program) -> tuple[set[str], set[str]]:
    """The reference's names and pieces of strings that the student has never seen or written."""
    names, pieces = _of_the_reference(program.handout)
    own = "\n".join(each.file.text for each in program.files)
    return names - program.all_words, {piece for piece in pieces if piece not in own}


@lru_cache(maxsize=1)
def _of_the_reference(handout: Handout) -> tuple[set[str], set[str]]:
    nodes = all_nodes(*handout.reference_statements)
    public = "\n".join(file.text for file in handout.exercise.handout_files)
    names = {
        getattr(node, field, None) for node in nodes for field in ("id", "arg", "attr", "name")
    }
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (
        each for each in nodes if isinstance(each, ast.Constant) and each not in docstrings
    )
    texts = [each.value for each in constants if isinstance(each.value, str)]
    pieces = {text[at : at + _TELLING_LETTERS] for text in texts for at in range(len(text))}
    hidden = {name for name in names if isinstance(name, str)} - _PYTHON_NAMES
    return hidden - set(re.findall(r"\w+", public)), {each for each in pieces if each not in public}
