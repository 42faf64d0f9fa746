"""The files of the suites that go to the student's process. The reference is never among them."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import CodeType

from autograder.execution.protocol.plan import CALL_HOOK, EXPECT_HOOK
from autograder.exercise.model import Exercise
from autograder.source.bindings import bindings

MOST_BYTES = 20_000_000
_SETTINGS = "pytest.ini"
_PRIVATE = re.compile(
    r"(mistakes|stand_ins|earlier|equivalent|rubric)\.toml"
    r"|.*(~|\.(py[co]?|ipynb|bak|orig|swp))|(.*/)?(\.|__pycache__).*"
)
_IMPORTING = ("import_module", "__import__", "importorskip", "patch", "setattr")
# A log of calls keeps their values alive, which such a suite would notice.
_WATCHES_LIFETIMES = {"weakref", "gc", "getrefcount", "__del__", "tracemalloc"}


class SuiteBundle:
    """The suites, the modules that they import and the data files that they mention."""

    def __init__(self, exercise: Exercise, suites: Sequence[Path], scratch: Path) -> None:
        self._exercise, self._scratch = exercise, scratch
        self._folders = [each for each in (exercise.solutions, exercise.folder) if each]
        self.files: dict[str, bytes] = {}
        self.code: dict[str, CodeType] = {}
        self.errors: dict[str, Exception] = {}
        self.words: set[str] = set()
        pending = [(path.name, path) for path in suites] + [*self._modules_named("conftest")]
        while pending:
            name, path = pending.pop()
            if name not in self.files:
                pending += self._add_module(name, path)
        self.files = dict(self._data_files()) | self.files
        self.files |= {file.path: file.text.encode() for file in exercise.given}
        self.settings = _SETTINGS if _SETTINGS in self.files else ""

    def wanted_from(self, stub: str) -> list[str]:
        """The names that the suites may import from a stub's module."""
        trees = (ast.parse((folder / stub).read_bytes()) for folder in self._folders)
        bound = {name for tree in trees for node in tree.body for name, _ in bindings(node)}
        return sorted(bound & self.words)

    def _add_module(self, name: str, path: Path) -> list[tuple[str, Path]]:
        """Gives the modules that it may import."""
        self.files[name] = path.read_bytes()
        words = set(re.findall(r"\w+", self.files[name].decode(errors="replace")))
        self.words |= words
        try:
            tree = ast.parse(self.files[name], name)
            imported = set(_imported(tree, name.split("/")[:-1]))
            tree = ast.fix_missing_locations(
                _Hooks(words.isdisjoint(_WATCHES_LIFETIMES)).visit(tree)
            )
            place = self._scratch.resolve() / name
            self.code[name] = compile(tree, place, "exec", dont_inherit=True, optimize=0)
        except (SyntaxError, ValueError) as error:
            self.errors[name] = error
            return []
        return [found for each in imported for found in self._modules_named(each)]

    def _modules_named(self, dotted: str) -> Iterator[tuple[str, Path]]:
        parts = dotted.split(".")
        loaded = {file.path for file in (*self._exercise.stubs, *self._exercise.given)}
        for stem in ("/".join(parts[: depth + 1]) for depth in range(len(parts))):
            for name in {f"{stem}.py", f"{stem}/__init__.py"} - loaded:
                paths = [folder / name for folder in self._folders if (folder / name).is_file()]
                yield from ((name, path) for path in paths[:1])

    def _data_files(self) -> Iterator[tuple[str, bytes]]:
        """All of the handout's. Of the solutions', those whose name or folder a suite mentions."""
        text = b"".join(self.files.values()).decode(errors="replace")
        stubs, room = tuple(stub.path for stub in self._exercise.stubs), MOST_BYTES
        for folder in reversed(self._folders):
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                name = path.relative_to(folder).as_posix()
                if _PRIVATE.fullmatch(name) or path.name.startswith(stubs):
                    continue
                # A suite may also build the name, as in `f"case{n}.txt"` or `glob("*.txt")`.
                signs = [path.name, *(f"{mark}{path.suffix}" for mark in "*}\"'" if path.suffix)]
                signs += [f"{name.partition('/')[0]}{end}" for end in "/\"'" if "/" in name]
                is_wanted = folder == self._exercise.folder or any(each in text for each in signs)
                if is_wanted or name == _SETTINGS:
                    if (room := room - path.stat().st_size) < 0:
                        self.errors[name] = ValueError("the data files take more than 20 MB")
                        return
                    yield name, path.read_bytes()


def _imported(tree: ast.Module, package: list[str]) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                start = package[: len(package) - level + 1] if level else []
                yield from (".".join(filter(None, [*start, module, each.name])) for each in names)
            case ast.Call(
                func=ast.Name(id=name) | ast.Attribute(attr=name),
                args=[ast.Constant(value=str(module)), *_],
            ) if name in _IMPORTING and re.fullmatch(r"\w[\w.]*", module):
                yield module
            case ast.Assign(targets=[ast.Name(id="pytest_plugins")], value=value):
                yield from re.findall(r"[\w.]+", ast.unparse(value))


class _Hooks(ast.NodeTransformer):
    """Keep what a message needs: the calls, and both values of a bare `assert a == b`."""

    def __init__(self, logs_calls: bool) -> None:
        self._logs_calls = logs_calls

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if self._logs_calls:
            watched = ast.Call(ast.Name(CALL_HOOK, ast.Load()), [node.func], [])
            node.func = ast.copy_location(watched, node.func)
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        self.generic_visit(node)
        match node:
            case ast.Assert(ast.Compare(actual, [ast.Eq()], [expected]), None):
                call = ast.Call(ast.Name(EXPECT_HOOK, ast.Load()), [actual, expected], [])
                return ast.copy_location(ast.Expr(call), node)
        return node
