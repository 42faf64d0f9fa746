"""A parsed submission: its statements, and where it defines each of the exercise's targets."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property

from autograder.base.records import Finding, SourceFile, Submission
from autograder.exercise.model import loose
from autograder.exercise.stubs import is_stub
from autograder.source.bindings import (
    Definition,
    functions_in,
    names_read,
    needed_for,
    one_import_each,
)
from autograder.source.definitions import Found, State, answered, find, module_name
from autograder.source.handed_out import Handout
from autograder.source.pieces import Parsed, parse
from autograder.source.scripts import Script, find_scripts


class Program:
    def __init__(self, submission: Submission, handout: Handout, choice: int = 0) -> None:
        self.handout, self.exercise = handout, handout.exercise
        self.attachments = submission.attachments
        self.notes: list[Finding] = []
        self.as_written = tuple(parse(file) for file in submission.files if self._is_own(file))
        # By file, the tests that the student wrote.
        self.tests = {
            each.file.path: handout.own_tests(each.statements) for each in self.as_written
        }
        self.files = tuple(
            parsed._replace(statements=tuple(self._runnable(parsed))) for parsed in self.as_written
        )
        self.found: dict[str, Found] = find(self.files, self.exercise, choice)
        self.words = {parsed.file.path: _words(parsed.file.text) for parsed in self.files}
        self.all_words: set[str] = set().union(*self.words.values())

    @cached_property
    def scripts(self) -> dict[str, Script]:
        return find_scripts(self.as_written, self.exercise)

    def is_script(self, file: SourceFile) -> bool:
        """Whether the rubric judges this file by running it as a script."""
        return any(self.scripts[name].file is file for name in self.exercise.scripts)

    def is_started(self, target: str) -> bool:
        return target in self.found and self.found[target].site.state is not State.STUB

    def spelling(self, target: str) -> str:
        return self.found[target].site.spelling if target in self.found else target

    def method(self, target: str, name: str) -> ast.FunctionDef | None:
        """A method of the student's class, in any accepted spelling."""
        kind = self.found[target].site.value if target in self.found else None
        spellings = {loose(each) for each in self.exercise.accepted(name)}
        body = reversed(kind.body if isinstance(kind, ast.ClassDef) else [])
        own = (e for e in body if isinstance(e, ast.FunctionDef) and loose(e.name) in spellings)
        return min(own, key=is_stub, default=None)

    def file_at(self, path: object) -> SourceFile | None:
        return next((parsed.file for parsed in self.files if parsed.file.path == path), None)

    @property
    def statements(self) -> list[ast.stmt]:
        return [statement for parsed in self.files for statement in parsed.statements]

    @cached_property
    def functions(self) -> list[tuple[str, ast.FunctionDef]]:
        return list(functions_in(self.statements))

    def statements_of(self, file: SourceFile) -> tuple[ast.stmt, ...]:
        return next((each.statements for each in self.files if each.file is file), ())

    def statements_behind(self, target: str) -> list[ast.stmt]:
        return needed_for([self.spelling(target)], self.statements)

    def _is_own(self, file: SourceFile) -> bool:
        exercise = self.exercise
        if file.text in self.handout.suite_texts:
            return False
        for given in exercise.given:
            if loose(module_name(file)) == loose(module_name(given)) and not file.cells:
                if file.text.split() == given.text.split():
                    return False
                if not answered(file, exercise):
                    message = (
                        f"{file.path} comes with the exercise, so the grader used its own copy."
                    )
                    self.notes.append(Finding(message))
                    return False
        return True

    def _runnable(self, parsed: Parsed) -> Sequence[ast.stmt]:
        statements = [self._given_or_own(each) for each in one_import_each(parsed.statements)]
        is_stubs_in_notebook = parsed.file.cells and not self.exercise.notebook
        return _last_definitions(statements) if is_stubs_in_notebook else statements

    def _given_or_own(self, statement: ast.stmt) -> ast.stmt:
        """Replace a pasted copy of a given class with an import, as the suites use the original."""
        given = self.handout.given_classes
        if isinstance(statement, ast.ClassDef) and statement.name in given:
            original = ast.ImportFrom(given[statement.name], [ast.alias(statement.name)], 0)
            return ast.fix_missing_locations(ast.copy_location(original, statement))
        return statement


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text))


def _last_definitions(statements: list[ast.stmt]) -> list[ast.stmt]:
    """In a notebook, a function's last definition takes the place of its first."""
    written = [each for each in statements if isinstance(each, Definition) and _stands_alone(each)]
    last = {definition.name: definition for definition in written}
    names: dict[ast.stmt, str] = {definition: definition.name for definition in written}
    arranged = []
    for statement in statements:
        if statement not in names:
            arranged.append(statement)
        elif definition := last.pop(names[statement], None):
            arranged.append(definition)
    return arranged


def _stands_alone(definition: Definition) -> bool:
    """Not a stub, and not one of several definitions that belong together (`@f.register`)."""
    bases = definition.bases if isinstance(definition, ast.ClassDef) else []
    extends_itself = any(definition.name in names_read(base) for base in bases)
    return not (is_stub(definition) or definition.decorator_list or extends_itself)
