"""Decide which of a folder's data files students get, and which only the tests read."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from autograder.authoring.new.draft import Draft
from autograder.authoring.new.folder_modules import Module
from autograder.authoring.new.folder_roles import Roles
from autograder.base.phrases import listing
from autograder.source.bindings import names_read
from autograder.source.handed_out import DATA_SUFFIXES

_RESULT = re.compile(r"(?i)expect|answer|solution|golden|output|result|hidden|secret|cases")
_NOT_DATA = re.compile(
    r"(?i).*\.(md|ini|cfg|toml|pyc|ipynb|lock|sh)|(requirements|licen[cs]e|deploy_key).*"
)


def add_data_files(draft: Draft, roles: Roles, folder: Path) -> None:
    testers = [*roles.suites, *roles.conftests, *roles.helpers, *roles.models.values()]
    programs = [*roles.solutions.values(), *roles.stubs.values(), *roles.given]
    in_tests, in_programs = (set(_paths_in(each, True)) for each in (testers, programs))
    from_here = set(_paths_in(testers, False))  # The tests run in the student's folder.
    public = []
    for path in roles.others:
        is_named = path.name in (each.name for each in in_tests | in_programs)
        if _NOT_DATA.fullmatch(path.name) and not is_named:
            continue
        beside_tests = _new_path(testers, path)
        is_input = from_here & {path, beside_tests} and not _RESULT.search(str(path))
        if is_input or path.name in (each.name for each in in_programs):
            named = (each for each in in_programs | from_here if each == path)
            place = str(next(named, beside_tests if is_input else _new_path(programs, path)))
            draft.public[place] = (folder / path).read_bytes()
            public.append(place)
            if path.name not in (each.name for each in in_tests):
                continue
        # Even if no test names it: one that lists a folder would find nothing there, and pass.
        draft.hidden[str(beside_tests)] = (folder / path).read_bytes()
    if public:
        draft.to_check.append(f"Students get the data in {listing(public)}.")
    if unread := [each for each in public if PurePosixPath(each).suffix not in DATA_SUFFIXES]:
        endings = ", ".join(DATA_SUFFIXES)
        draft.to_check.append(f"Rename {listing(unread)}: graded code can open only {endings}.")


def _new_path(modules: Iterable[Module], path: PurePosixPath) -> PurePosixPath:
    """The path as the nearest of these modules sees it, since all modules move to one folder."""
    module_of = [each.path.parent for each in modules if path.is_relative_to(each.path.parent)]
    return path.relative_to(
        max(module_of, key=lambda home: len(home.parts), default=PurePosixPath())
    )


def _paths_in(modules: Iterable[Module], with_parts: bool) -> Iterator[PurePosixPath]:
    """Each string that may be a path. `with_parts` includes those joined to another path."""
    for module in modules:
        nodes = list(ast.walk(module.tree))
        joins = [each for each in nodes if isinstance(each, ast.BinOp) or _is_join(each)]
        parts = set() if with_parts else {inner for each in joins for inner in ast.walk(each)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in parts:
                yield PurePosixPath(node.value)


def _is_join(node: ast.AST) -> bool:
    joins = {"join", "joinpath", "with_name"}
    return isinstance(node, ast.Call) and not joins.isdisjoint(names_read(node.func))
