"""The installed packages that an exercise's own files import."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import packages_distributions
from pathlib import Path


def needed_packages(*folders: Path | None) -> list[str]:
    """By the names that pip knows. A module that is not installed here is left out."""
    files = [path for folder in filter(None, folders) for path in folder.rglob("*.py")]
    own = {name for path in files for name in (path.stem, path.parent.name)}
    imported = {name for path in files for name in imports_of(path)}
    foreign = imported - own - {*sys.stdlib_module_names, "autograder", "pytest", "_pytest"}
    installed = packages_distributions() if foreign else {}
    return sorted({package for name in foreign for package in installed.get(name, ())})


def package_of(requirement: str) -> str:
    return re.sub("[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip().lower())[0])


def imports_of(path: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names):
                    yield from (each.name.partition(".")[0] for each in names)
                case ast.ImportFrom(str(module), level=0):
                    yield module.partition(".")[0]
                case ast.Call(ast.Attribute(attr="importorskip"), [ast.Constant(str(module)), *_]):
                    yield module.partition(".")[0]
