"""Find which of a student's files is a script that the rubric judges."""

import ast
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.base.name_folding import squashed
from autograder.base.phrases import listing
from autograder.base.records import SourceFile
from autograder.exercise.model import Exercise, is_test_file
from autograder.source.bindings import (
    Definition,
    bindings,
    dotted_imports,
    is_main_guard,
    names_read,
    names_used,
    needed_for,
)
from autograder.source.definitions import module_name
from autograder.source.pieces import Parsed, kit_statements
from autograder.source.tree_nodes import Shape, all_nodes, shape_of

_INPUT = {"input", "stdin", "argv", "parse_args"}
_INPUT_AND_OUTPUT = {*_INPUT, "print", "exit", "quit"}


class Script(NamedTuple):
    """If `question` is set, `file` is only a guess. It may then earn a star, but never lose one."""

    file: SourceFile | None = None
    is_started: bool = False
    question: str = ""


def find_scripts(files: Sequence[Parsed], exercise: Exercise) -> dict[str, Script]:
    """The student's script for each stub, by the stub's file name."""
    handed_out = [_code(kit_statements(file)) for file in exercise.handout_files]
    texts = {file.text for file in exercise.handout_files}
    changed = (each for each in files if each.file.text not in texts)
    written = [e for e in changed if e.broken or _code(e.statements) not in ([], *handed_out)]
    stems = {squashed(module_name(file)) for file in exercise.handout_files}
    imports = (name for each in files for name in dotted_imports(*each.statements))
    imported = {part for name in imports for part in name.split(".")}
    unassigned = [
        each.file
        for each in written
        if squashed(module_name(each.file)) not in stems
        and module_name(each.file) not in imported
        and not is_test_file(each.file)
        and (each.broken or any(map(_has_effect, each.statements)))
    ]
    scripts = {}
    for name in (stub.path for stub in exercise.stubs):
        stem = squashed(name.removesuffix(".py"))
        named = [each for each in files if squashed(module_name(each.file)) == stem]
        own = [each.file for each in named if each in written]
        exact = [file for file in own if PurePosixPath(file.path).name == name]
        alike = [file for file in unassigned if _stems_in(file, stems) == [stem]]
        if candidates := exact or own or alike:
            scripts[name] = _one_of(candidates, name)
        elif others := [file for file in unassigned if not _stems_in(file, stems)]:
            is_sure = len(exercise.stubs) == 1 and not named
            scripts[name] = _one_of(others, name, is_sure=is_sure)
        else:
            scripts[name] = Script(named[0].file if named else None)
    return scripts


def _one_of(files: list[SourceFile], name: str, *, is_sure: bool = True) -> Script:
    if len({file.text for file in files}) > 1:
        return Script(None, True, f"any of {listing(file.path for file in files)} may be {name}")
    return Script(files[0], True, "" if is_sure else f"{files[0].path} may or may not be {name}")


def _stems_in(file: SourceFile, stems: set[str]) -> list[str]:
    """The stubs named in a file's name: `greet` in `ada_greet_final.py`. Longer names win."""
    inside = [stem for stem in stems if stem in squashed(module_name(file))]
    return [stem for stem in inside if not any(stem in other != stem for other in inside)]


def _code(statements: Sequence[ast.stmt]) -> list[Shape]:
    """For comparing files. Writing one's name in a comment or docstring does not start the task."""
    return [
        shape_of(each)
        for each in statements
        if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
    ]


def _has_effect(statement: ast.stmt) -> bool:
    nodes = () if isinstance(statement, Definition) else all_nodes(statement)
    return any(isinstance(node, ast.Call | ast.While) for node in nodes)


@cache
def is_a_program(file: SourceFile, *, printing_counts: bool) -> bool:
    """Whether importing this file of the kit reads the keyboard or the command line, or prints."""
    signs = _INPUT_AND_OUTPUT if printing_counts else _INPUT
    statements = kit_statements(file)
    run = [each for each in statements if _has_effect(each) and not is_main_guard(each)]
    run += needed_for({name for each in run for name in names_used(each)}, statements)
    return any(not signs.isdisjoint(names_used(each)) for each in run)


def loaded_part(statements: Sequence[ast.stmt], judged: Sequence[str]) -> set[ast.stmt]:
    """What runs when a suite imports from a script: its definitions, and what these need."""
    definitions = (each for each in statements if isinstance(each, Definition))
    needed = needed_for([*judged, *(n for d in definitions for n, _ in bindings(d))], statements)
    quiet = (each for each in needed if _INPUT_AND_OUTPUT.isdisjoint(names_read(each)))
    return {*quiet, *(each for each in statements if not _has_effect(each))}


def importable(
    script: SourceFile, files: Sequence[SourceFile], given: Sequence[SourceFile]
) -> dict[str, str]:
    """The path of each module that a script can import, by dotted name. A folder's path is "".

    A file in another folder than the script can still be imported by its plain name.
    """
    home = PurePosixPath(script.path).parent
    modules = {module_name(file): file.path for file in files if module_name(file) != "__init__"}
    for path in sorted(PurePosixPath(file.path) for file in files):
        if path.is_relative_to(home):
            parts = [*path.relative_to(home).with_suffix("").parts]
            for depth in range(1, len(parts)):
                modules.setdefault(".".join(parts[:depth]), "")
            modules[".".join(parts[:-1] if parts[-1] == "__init__" else parts)] = str(path)
    modules |= {module_name(file): file.path for file in given}
    taken = {*sys.stdlib_module_names, "", "__main__"}
    return {name: path for name, path in modules.items() if name.partition(".")[0] not in taken}
