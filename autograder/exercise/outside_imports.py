"""What an exercise's files import, other than each other."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def outside_imports(*folders: Path | None) -> list[str]:
    """Dotted names. The last part may be a function, as in `math.sqrt`."""
    files = [path for folder in filter(None, folders) for path in folder.rglob("*.py")]
    own = {path.stem for path in files} | {p.parent.name for p in files if p.parent not in folders}
    return sorted({n for path in files for n in imports_of(path) if n.partition(".")[0] not in own})


def imports_of(path: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names):
                    yield from (each.name for each in names)
                case ast.ImportFrom(str(module), names, 0):
                    yield from (f"{module}.{each.name}" for each in names)
                case ast.Call(ast.Attribute(attr="importorskip"), [ast.Constant(str(module)), *_]):
                    yield module
