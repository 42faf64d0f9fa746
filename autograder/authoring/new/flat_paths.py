"""An exercise has all its modules in one folder. Adapt the paths by which tests reach the work."""

import ast
import os
import pathlib
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from autograder.authoring.new.flat_imports import with_replaced
from autograder.authoring.new.folder_modules import ANSWER_NAME, Module
from autograder.source.tree_nodes import is_assigned, last_name

_FUNCTIONS = ("abspath", "dirname", "join", "normpath", "realpath")
_TOOLS = {"os": os, "path": os.path, "pathlib": pathlib, "Path": Path, "str": str}
_TOOLS |= {name: getattr(os.path, name) for name in _FUNCTIONS}
_MEMBERS = {"parent", "parents", "pardir", "resolve", "absolute", "joinpath", "with_name"}
_DEAR = (ast.Mult, ast.Pow, ast.LShift, ast.comprehension)  # These may take very long.
_PATH = '__import__("pathlib").Path'
_HERE = f"{_PATH}(__file__).parent"


def with_flat_paths(tester: Module, folder: Path, work: Collection[PurePosixPath]) -> str:
    """Its text, in which a path to one of `work`, or to its folder, leads beside the tests."""
    if not re.search(r"""\.py['"]""", tester.text):
        return tester.text
    root = folder.resolve()
    own = (root / tester.path).parent
    homes = {root / each.parent for each in work if not ANSWER_NAME.search(str(each.parent))}
    names: dict[str, object] = {"__file__": str(root / tester.path)}
    bound = [each.arg for each in ast.walk(tester.tree) if isinstance(each, ast.arg)]
    bound += map(last_name, filter(is_assigned, ast.walk(tester.tree)))

    def changes(node: ast.AST) -> Iterator[tuple[ast.expr, str]]:
        match node:
            case ast.Assign([ast.Name(name)], given) if bound.count(name) == 1:
                names[name] = _value(given, names)
        if isinstance(node, ast.expr) and (value := _value(node, names)):
            path = Path(os.path.normpath(own / value))
            is_work = path.name in (each.name for each in work) and path.is_relative_to(root)
            is_work = is_work and not ANSWER_NAME.search(str(path.relative_to(root).parent))
            if os.path.isabs(value):
                is_moved = (is_work and path.parent != own) or path in homes - {own}
                new = f"{_HERE}.joinpath({path.name!r})" if is_work else _HERE
                new = f"str({new})" if isinstance(value, str) else new
            else:  # The tests run in the student's folder.
                is_moved = is_work and path.parent != own and " " not in str(value)
                new = repr(path.name) if isinstance(value, str) else f"{_PATH}({path.name!r})"
            if is_moved and not isinstance(node, ast.Name):
                yield node, new
                return
        if not isinstance(node, ast.JoinedStr):
            for child in ast.iter_child_nodes(node):
                yield from changes(child)

    return with_replaced(tester.text, dict(changes(tester.tree)))


def _value(node: ast.expr, names: dict[str, object]) -> str | Path | None:
    """The path that the code gives. Only code that does nothing but build a path is run."""
    members = {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
    if members <= {*_TOOLS, *_MEMBERS} and not any(isinstance(e, _DEAR) for e in ast.walk(node)):
        with suppress(Exception):
            value = eval(ast.unparse(node), {"__builtins__": {}} | _TOOLS | names)
            return value if isinstance(value, str | Path) else None
    return None
