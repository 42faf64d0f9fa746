"""A submission read against an exercise: its statements, and where each target is defined."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.exercise.model import Exercise, loose
from autograder.exercise.tables import read_text
from autograder.records import Finding, SourceFile, Submission
from autograder.source.bindings import Definition, bindings, is_stub, one_import_each
from autograder.source.names import Found, State, answered, find, module_name
from autograder.source.pieces import Parsed, parse


@dataclass(frozen=True)
class Handout:
    """What the students were given, parsed once for the whole class."""

    exercise: Exercise

    @cached_property
    def given_classes(self) -> dict[str, str]:
        """Each class of a given module, to that module."""
        return {
            node.name: module_name(file)
            for file in self.exercise.given
            for node in parse(file).statements
            if isinstance(node, ast.ClassDef)
        }

    @cached_property
    def suite_texts(self) -> frozenset[str]:
        """A folder of the kit itself can be graded, and then its suites are nobody's work."""
        exercise, folder = self.exercise, self.exercise.solutions
        hidden = {folder / each.suite for each in exercise.criteria if folder and each.suite}
        return frozenset([exercise.examples.text, *map(read_text, hidden)])

    @cached_property
    def example_bodies(self) -> frozenset[str]:
        statements = (
            node for file in self.exercise.handout_files for node in parse(file).statements
        )
        return frozenset(body_of(test) for node in statements for test in tests_in(node))


def tests_in(statement: ast.stmt) -> Iterator[ast.FunctionDef]:
    if isinstance(statement, ast.FunctionDef) and statement.name.startswith("test"):
        yield statement
    elif isinstance(statement, ast.ClassDef):
        for inner in statement.body:
            yield from tests_in(inner)


def body_of(test: ast.FunctionDef) -> str:
    """A test's statements, whatever its name, layout, comments and docstring."""
    start = 0 if ast.get_docstring(test, clean=False) is None else 1
    return "".join(map(ast.dump, test.body[start:]))


class Program:
    def __init__(self, submission: Submission, handout: Handout, choice: int = 0) -> None:
        self.handout, self.exercise = handout, handout.exercise
        self.attachments = submission.attachments
        self.notes: list[Finding] = []
        self.as_written = tuple(parse(file) for file in submission.files if self._is_own(file))
        self.files = tuple(
            replace(parsed, statements=tuple(self._runnable(parsed))) for parsed in self.as_written
        )
        self.found: dict[str, Found] = find(self.files, self.exercise, choice)
        self.words = {parsed.file.path: _words(parsed.file.text) for parsed in self.files}
        self.all_words: set[str] = set().union(*self.words.values())

    def is_started(self, target: str) -> bool:
        return target in self.found and self.found[target].site.state is not State.STUB

    def spelling(self, target: str) -> str:
        return self.found[target].site.spelling if target in self.found else target

    def file_at(self, path: object) -> SourceFile | None:
        return next((parsed.file for parsed in self.files if parsed.file.path == path), None)

    @property
    def statements(self) -> list[ast.stmt]:
        return [statement for parsed in self.files for statement in parsed.statements]

    @cached_property
    def tests(self) -> dict[str, list[ast.FunctionDef]]:
        """By file, the tests that the student wrote: a copy of an example is not one."""
        examples = self.handout.example_bodies
        return {
            parsed.file.path: [
                test
                for statement in parsed.statements
                for test in tests_in(statement)
                if body_of(test) not in examples
            ]
            for parsed in self.files
        }

    def _is_own(self, file: SourceFile) -> bool:
        exercise = self.exercise
        if file.text in self.handout.suite_texts:
            return False
        for given in exercise.given:
            if loose(module_name(file)) == loose(module_name(given)) and not file.cells:
                if file.text.split() == given.text.split():
                    return False
                if not answered(file, exercise):
                    message = f"{file.path} is given, so the grader used its own copy of it."
                    self.notes.append(Finding(message))
                    return False
        return True

    def _runnable(self, parsed: Parsed) -> Sequence[ast.stmt]:
        statements = [self._given_or_own(each) for each in one_import_each(parsed.statements)]
        return _last_definitions(statements) if parsed.file.cells else statements

    def _given_or_own(self, statement: ast.stmt) -> ast.stmt:
        """A pasted copy of a given class would be a stranger to the one that the suites use."""
        given = self.handout.given_classes
        if isinstance(statement, ast.ClassDef) and statement.name in given:
            original = ast.ImportFrom(given[statement.name], [ast.alias(statement.name)], 0)
            return ast.fix_missing_locations(ast.copy_location(original, statement))
        return statement


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text))


def _last_definitions(statements: list[ast.stmt]) -> list[ast.stmt]:
    """In a notebook, a function's last definition takes the place of its first."""
    written = [each for each in statements if isinstance(each, Definition) and _is_final(each)]
    last = {definition.name: definition for definition in written}
    replaced = set[ast.stmt](written)
    arranged = []
    for statement in statements:
        if statement not in replaced:
            arranged.append(statement)
        elif definition := last.pop(next(bindings(statement))[0], None):
            arranged.append(definition)
    return arranged


def _is_final(definition: Definition) -> bool:
    """Neither a stub nor one of several that belong together, as with `@f.register`."""
    return not is_stub(definition) and not definition.decorator_list
