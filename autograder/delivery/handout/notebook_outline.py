"""An exercise in notebook order: each section of the sheet, followed by the stubs for its task."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.base.errors import UsageError
from autograder.base.records import SourceFile
from autograder.exercise.model import Criterion, Exercise, is_test_module
from autograder.exercise.sheet import is_about, read_sheet, split_sheet
from autograder.source.bindings import (
    bindings,
    is_main_guard,
    needed_for,
    without_docstring,
)
from autograder.source.definitions import module_name

_HOW_TO_WORK = re.compile(r"(?i)## +how to work\b")


@dataclass(frozen=True, slots=True)
class Section:
    text: str
    task: str = ""
    criteria: tuple[Criterion, ...] = ()
    code: tuple[SourceFile, ...] = ()  # One for each cell, with the path of its module.


def outline(exercise: Exercise) -> list[Section]:
    """The introduction comes first. `How to work` is about files, and is left out."""
    if exercise.scripts:
        raise UsageError(
            f"{exercise.name} cannot be a notebook: {exercise.scripts[0]} is graded by running it"
            " as a script. Hand it out as files."
        )
    introduction, *texts = split_sheet(read_sheet(exercise))
    sections = [Section(introduction or f"# {exercise.title}")]
    missing = list(dict.fromkeys(each.task_or_id for each in exercise.criteria))
    for text in texts:
        if task := next((each for each in missing if is_about(text, each)), ""):
            missing.remove(task)
        if not _HOW_TO_WORK.match(text):
            sections.append(Section(text, task))
    titles = {each.task_or_id: each.title for each in reversed(exercise.criteria)}
    sections += [Section(f"## {titles[task]}", task) for task in missing]
    tasks = [section.task for section in sections if section.task]
    stubs = [(stub.path, code_by_task(exercise, stub, tasks)) for stub in exercise.stubs]
    return [
        replace(
            section,
            criteria=tuple(each for each in exercise.criteria if each.task_or_id == section.task),
            code=tuple(
                SourceFile(path, cells[section.task])
                for path, cells in stubs
                if section.task in cells
            ),
        )
        for section in sections
    ]


def code_by_task(exercise: Exercise, module: SourceFile, tasks: Sequence[str]) -> dict[str, str]:
    """A stub, or a finished version of it, cut into cells. `tasks` are in the sheet's order."""
    tree = ast.parse(module.text)
    docstring = ast.get_docstring(tree)
    statements = without_docstring(tree)
    task_of = _task_of_each(exercise, module, statements, tasks)
    first = min(task_of.values(), key=tasks.index, default=_default_task(exercise, module, tasks))
    heading = f"{module.path}\n{docstring or ''}".splitlines()
    cells = {first: "".join(f"# {line}".rstrip() + "\n" for line in heading)}
    lines = module.text.split("\n")
    done = tree.body[0].end_lineno if docstring is not None else 0
    for statement in statements:
        text = "".join(f"{line}\n" for line in lines[done : statement.end_lineno])
        done = statement.end_lineno
        if not _is_for_files_only(exercise, statement):
            task = task_of.get(statement, first)
            cells[task] = cells.get(task, f"# {module.path}\n") + text
    cells[first] += "\n".join(lines[done:])  # Comments that end the file.
    return {task: text.rstrip() for task, text in cells.items()}


def _task_of_each(
    exercise: Exercise, module: SourceFile, statements: list[ast.stmt], tasks: Sequence[str]
) -> dict[ast.stmt, str]:
    """A name belongs to the first task that grades it, a helper to the first that uses it."""
    code = [each for each in statements if not isinstance(each, ast.Import | ast.ImportFrom)]
    judged = {task: set(_judged(exercise, module, task)) for task in tasks}
    task_of: dict[ast.stmt, str] = {}
    for task in tasks:
        for statement in code:
            if any(name in judged[task] for name, _ in bindings(statement)):
                task_of.setdefault(statement, task)
    for task in tasks:
        for statement in needed_for(judged[task], code):
            task_of.setdefault(statement, task)
    below = max(task_of.values(), key=tasks.index, default="")
    for statement in reversed(code if below else []):
        below = task_of.setdefault(statement, below)
    return task_of


def _judged(exercise: Exercise, module: SourceFile, task: str) -> Iterator[str]:
    for criterion in exercise.criteria:
        for name in criterion.targets if criterion.task_or_id == task else ():
            if exercise.targets[name].module == module_name(module):
                yield name


def _default_task(exercise: Exercise, module: SourceFile, tasks: Sequence[str]) -> str:
    """For a module that no criterion judges: the student's tests, or helpers for any task."""
    if not is_test_module(module.path):
        return tasks[0]
    own_tests = (each.task_or_id for each in exercise.criteria if each.kind.judges_own_tests)
    return next(own_tests, tasks[-1])


def _is_for_files_only(exercise: Exercise, statement: ast.stmt) -> bool:
    """Whether it is `if __name__ == "__main__"`, or imports a name that another cell defines."""
    if isinstance(statement, ast.ImportFrom):
        is_renaming = any(name.asname for name in statement.names)
        return not is_renaming and statement.module in [
            module_name(each) for each in exercise.stubs
        ]
    return is_main_guard(statement)
