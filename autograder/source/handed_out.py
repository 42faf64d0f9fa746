"""Recognise in a submission what the students were given."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from autograder.exercise.mistakes import read_reference
from autograder.exercise.model import Exercise
from autograder.exercise.tables import read_text
from autograder.source import DATA_SUFFIXES as DATA_SUFFIXES
from autograder.source.bindings import functions_in, without_docstring
from autograder.source.definitions import module_name
from autograder.source.pieces import kit_statements
from autograder.source.shared_state import imported_modules
from autograder.source.tree_nodes import Shape, shape_of


class Handout:
    """What the grader needs to know about the exercise's own files. It is made once per class."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.reference = read_reference(exercise)
        given = {node: module_name(f) for f in exercise.given for node in kit_statements(f)}
        self.given_imports = imported_modules(given)
        # The name of each class in a given module, mapped to that module's name.
        self.given_classes = {n.name: home for n, home in given.items() if type(n) is ast.ClassDef}
        self.methods = {
            method.name
            for file in exercise.stubs
            for owner, method in functions_in(kit_statements(file))
            if owner and not any("property" in ast.unparse(each) for each in method.decorator_list)
        }
        self.data_files = {
            name: path.read_bytes()
            for path in sorted(exercise.folder.rglob("*"))
            if path.suffix in DATA_SUFFIXES and path.is_file()
            if not _is_clutter(name := path.relative_to(exercise.folder).as_posix())
        }
        # Someone may grade a folder of the kit itself. Its suites must not count as their tests.
        folder = exercise.solutions
        hidden = {folder / each.suite for each in exercise.criteria if folder and each.suite}
        examples = (f.text for f in exercise.handout_files if f.path == exercise.examples.path)
        self.suite_texts = {*examples, *map(read_text, hidden)}
        suites = [*exercise.folder.glob("*.py"), *(folder.glob("*.py") if folder else ())]
        self.code = b"\n".join(path.read_bytes() for path in suites).decode(errors="replace")
        self.runs_scripts = "run_script" in self.code
        self.suite_words = set(re.findall(r"\w+", self.code))
        handed_out = (node for file in exercise.handout_files for node in kit_statements(file))
        self._examples = [set(_shapes(test).values()) for test in _tests(handed_out)]

    @cached_property
    def reference_statements(self) -> list[ast.stmt]:
        return [node for file in self.reference for node in kit_statements(file)]

    def own_tests(self, statements: Iterable[ast.stmt]) -> list[ast.FunctionDef]:
        """The tests that the student wrote. Asserts copied from an example are removed in place."""
        own = []
        for test in _tests(statements):
            shapes = _shapes(test)
            copied = set[Shape]().union(*(e for e in self._examples if e <= set(shapes.values())))
            if not copied.issuperset(shapes.values()):
                checks = {s for s in shapes if shapes[s] in copied and not _is_set_up(s)}
                test.body = [statement for statement in test.body if statement not in checks]
                own.append(test)
        return own


def _is_clutter(path: str) -> bool:
    return "/." in f"/{path}" or "site-packages/" in path


def _tests(statements: Iterable[ast.stmt]) -> Iterator[ast.FunctionDef]:
    for statement in statements:
        if isinstance(statement, ast.FunctionDef) and statement.name.startswith("test"):
            yield statement
        elif isinstance(statement, ast.ClassDef):
            yield from _tests(statement.body)


def _shapes(test: ast.FunctionDef) -> dict[ast.stmt, Shape]:
    """A test's statements, for comparing. Its name, layout and comments make no difference."""
    return {statement: shape_of(statement) for statement in without_docstring(test)}


def _is_set_up(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign | ast.Expr)
