"""The grader's own source files that a handout needs for its self-check."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from autograder.exercise.checks import KINDS_FOLDER
from autograder.exercise.kit import PACKAGE

# A module that is loaded later, or in another process, is named in a string.
_MODULE_NAME = re.compile(rf"({PACKAGE.name}(?:\.\w+)+)(?::\w+)?")
_REPLACED = {PACKAGE / "base/decoding.py": Path(__file__).with_name("plain_decoding.py")}


@cache
def engine_files(starts: str = "delivery/selfcheck/*.py") -> tuple[tuple[str, bytes], ...]:
    """The files matching `starts`, the helpers for tests, and every module that these import."""
    pending = [*PACKAGE.glob(starts), PACKAGE / "testing.py"]
    pending += KINDS_FOLDER.glob("*.py")
    sources: dict[Path, bytes] = {}
    while pending:
        if (path := pending.pop()) not in sources:
            sources[path] = _REPLACED.get(path, path).read_bytes()
            for module in _imports(ast.parse(sources[path])):
                pending += _files_run_by(module)
    named = ((path.relative_to(PACKAGE.parent).as_posix(), text) for path, text in sources.items())
    return tuple(sorted(named))


def _imports(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            pass
        case ast.Import(names=names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module=module, names=names):
            yield from (f"{module}.{alias.name}" for alias in names)
        case ast.Constant(value=str(text)) if named := _MODULE_NAME.fullmatch(text):
            yield named[1]
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _imports(child)


def _files_run_by(module: str) -> Iterator[Path]:
    """The files of a module and of its parent packages. The name may end in a function's."""
    top, *parts = module.split(".")
    if top == PACKAGE.name:
        for depth in range(len(parts) + 1):
            path = PACKAGE.joinpath(*parts[:depth])
            yield from filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py")))
