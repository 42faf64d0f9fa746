"""Find where a student defined each target: a function, class or value that the tasks ask for."""

import ast
import builtins
import posixpath
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from autograder.base.records import SourceFile
from autograder.exercise.model import Exercise, Target, is_test_file, loose
from autograder.exercise.stubs import is_stub
from autograder.source.bindings import Definition, bindings, names_read
from autograder.source.pieces import Broken, Parsed, kit_statements, parse
from autograder.source.tree_nodes import shape_of

_MAY_BE_CALLABLE = (
    Definition | ast.Lambda | ast.Call | ast.Name | ast.Attribute | ast.Subscript | ast.Starred
) | (ast.IfExp | ast.BoolOp | ast.NamedExpr | ast.alias)
# A definition in `folds_final.py` ranks as high as one in `folds.py`.
_SUFFIX = r"(?:\W*(?:final|fixed|new|corrected|updated|revised|latest|v?\d))*"


class State(IntEnum):
    WRITTEN = 0
    BROKEN = 1
    STUB = 2


class Site(NamedTuple):
    """A top-level statement that binds a target's name."""

    target: str
    spelling: str
    file: SourceFile
    statement: ast.stmt | Broken
    value: ast.AST | None
    state: State

    @property
    def line(self) -> int:
        statement = self.statement
        return statement.line if isinstance(statement, Broken) else statement.lineno


class Found(NamedTuple):
    site: Site  # The definition that is graded.
    copies: tuple[Site, ...]  # All that mean the target: `site`, stubs, aliases and copies.
    rivals: tuple[Site, ...]  # Other definitions that rank as high as `site`.
    passed_over: tuple[Site, ...]  # Different definitions of the same name that rank lower.


def module_name(file: SourceFile) -> str:
    return posixpath.splitext(posixpath.basename(file.path))[0]


def answered(file: SourceFile, exercise: Exercise) -> set[str]:
    """The targets whose function or class the file has written, even with a syntax error."""
    return {
        site.target
        for site in _sites(parse(file), exercise)
        if site.state is not State.STUB
        and exercise.targets[site.target].kind != "value"
        and not isinstance(site.value, ast.alias)
    }


def find(files: Sequence[Parsed], exercise: Exercise, choice: int = 0) -> dict[str, Found]:
    """Each target that the files bind. `choice` picks among definitions of equal rank."""
    by_target: dict[str, list[Site]] = {}
    for parsed in files:
        for site in _sites(parsed, exercise):
            by_target.setdefault(site.target, []).append(site)
    found = {}
    for name, sites in by_target.items():
        ranks = [_rank(site, exercise.targets[name]) for site in sites]
        top = min(ranks)
        # Within one file the last binding is the one that Python keeps.
        best = {
            (site.file.path, site.spelling): site
            for site, rank in zip(sites, ranks, strict=True)
            if rank == top
        }
        candidates = list(best.values())
        winner = candidates.pop(min(choice, len(candidates) - 1))
        copies = [site for site in sites if _is_copy_of(site, winner, exercise)]
        found[name] = Found(
            site=winner,
            copies=(*copies, *_originals(winner, files, exercise)),
            rivals=tuple(candidates) if winner.state is State.WRITTEN else (),
            passed_over=tuple(site for site in copies if _differs(site, winner)),
        )
    return found


def _sites(parsed: Parsed, exercise: Exercise) -> Iterator[Site]:
    for statement in parsed.statements:
        for spelling, value in bindings(statement):
            target = exercise.target_for(spelling)
            if target and _may_define(target, spelling, value, statement):
                state = State.STUB if _is_unwritten(value, target, exercise) else State.WRITTEN
                yield Site(target.name, spelling, parsed.file, statement, value, state)
    for broken in parsed.broken:
        for spelling in broken.names:
            target = exercise.target_for(spelling)
            if target and (target.kind != "class" or spelling[0].isupper()):
                yield Site(target.name, spelling, parsed.file, broken, None, State.BROKEN)


def _is_unwritten(value: ast.AST, target: Target, exercise: Exercise) -> bool:
    """A class whose methods do nothing may be the answer, as an abstract base class is."""
    if not (isinstance(value, ast.ClassDef) and is_stub(value)):
        return is_stub(value)
    handed_out = (node for file in exercise.handout_files for node in kit_statements(file))
    stubs = (e for e in handed_out if isinstance(e, ast.ClassDef) and e.name == target.name)
    return shape_of(value, False) in (shape_of(each, False) for each in stubs)


def _may_define(target: Target, spelling: str, value: ast.AST, statement: ast.stmt) -> bool:
    if isinstance(value, ast.alias):
        # An import defines a target only if it renames, as in `from x import total as sum_of`.
        is_alike = target.kind == "function" and loose(spelling) == loose(target.name)
        renames = spelling == target.name != value.name or (
            is_alike and loose(value.name) != loose(spelling)
        )
        return isinstance(statement, ast.ImportFrom) and renames
    if target.kind == "value":
        return not isinstance(value, Definition)
    if isinstance(value, ast.FunctionDef) and is_fixture(value):
        return False
    if spelling == target.name:
        return isinstance(value, _MAY_BE_CALLABLE) or is_stub(value)
    if target.kind == "class":
        return isinstance(value, ast.ClassDef)
    return isinstance(value, _MAY_BE_CALLABLE) and not isinstance(value, ast.ClassDef)


def is_fixture(definition: Definition) -> bool:
    return any("fixture" in ast.dump(each) for each in definition.decorator_list)


def _rank(site: Site, target: Target) -> tuple[int, ...]:
    """The definition with the smallest value is graded."""
    return (
        site.state is State.STUB or bool(site.value and is_stub(site.value)),
        site.state,
        isinstance(site.value, ast.alias),
        site.spelling != target.name,
        loose(site.spelling) != loose(target.name),
        not re.fullmatch(re.escape(loose(target.module)) + _SUFFIX, loose(module_name(site.file))),
        is_test_file(site.file),
    )


def _is_copy_of(site: Site, winner: Site, exercise: Exercise) -> bool:
    if site.state is State.STUB or (site.file, site.spelling) == (winner.file, winner.spelling):
        return True
    if loose(site.spelling) != loose(winner.spelling) or is_test_file(site.file):
        return False
    if site.value is None:
        return True
    # A variable with a similar name is not a copy. Nor is `sum_of = sum`, which is the built-in.
    is_alike = site.spelling == winner.spelling or isinstance(site.value, Definition | ast.Lambda)
    built_ins = {name for name in exercise.accepted(site.target) if hasattr(builtins, name)}
    return is_alike and (not _differs(site, winner) or not built_ins & names_read(site.value))


def _differs(site: Site, winner: Site) -> bool:
    return (
        site.state is State.WRITTEN
        and site.file is not winner.file
        and not isinstance(site.value, ast.alias)
        and site.value is not None
        and winner.value is not None
        and ast.dump(site.value) != ast.dump(winner.value)
    )


def _originals(winner: Site, files: Sequence[Parsed], exercise: Exercise) -> Iterator[Site]:
    """After `sum_of = total`, the student's `total` is that target too."""
    match winner.value:
        case ast.Name(id=original) | ast.alias(name=original):
            other = exercise.target_for(original)
        case _:
            return
    if other and other.name != winner.target:
        return
    for parsed in files:
        for statement in parsed.statements:
            for name, value in bindings(statement):
                if name == original and not isinstance(value, ast.alias):
                    yield Site(winner.target, name, parsed.file, statement, value, State.WRITTEN)
