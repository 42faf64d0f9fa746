"""Choose the files that the suites need in the student's process. The reference is never one."""

import ast
import os
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from autograder.exercise.mistakes import read_reference
from autograder.exercise.model import Exercise
from autograder.exercise.pytest_settings import as_ini, conftest_files, suite_settings
from autograder.source import DATA_SUFFIXES
from autograder.source.bindings import bindings
from autograder.source.clocks import may_read_a_clock
from autograder.source.tree_nodes import all_nodes, last_name

MOST_BYTES = 20_000_000
_PRIVATE = re.compile(
    r"(mistakes|stand_ins|earlier|equivalent|rubric)\.toml"
    r"|.*(~|\.(py[co]?|ipynb|bak|orig|swp))|(.*/)?(\.|__pycache__).*"
)
_IMPORTING = ("import_module", "__import__", "importorskip", "patch", "setattr")
_BEFORE_A_SUFFIX = ("*", "}", "%d", "%s", "'", '"')
_PATCHING = ("patch", "object", "multiple", "setattr")
_LISTING = {"iterdir", "listdir", "scandir", "walk", "glob", "rglob"}
# Installed plugins are not loaded by themselves. Each of these is, if a suite matches its pattern.
_PLUGINS = {
    "pytest_mock": r"\b(\w+_)?mocker\b",
    "pytest_asyncio.plugin": r"mark\.asyncio|pytest_asyncio|asyncio_mode",
    "anyio.pytest_plugin": r"mark\.anyio",
    "pytest_check.plugin": r"pytest_check",
}


class SuiteBundle:
    """The suites, the modules that they import and the data files that they mention.

    Each is named by its path from the suites' folder. The handout's files count as lying there too.
    """

    def __init__(self, exercise: Exercise, suites: Sequence[Path]) -> None:
        self._exercise = exercise
        self._folders = [each for each in (exercise.solutions, exercise.folder) if each]
        self._loaded = {file.path for file in (*exercise.stubs, *exercise.given)}
        self._paths: dict[str, Path] = {}
        self.files: dict[str, bytes] = {}
        self.trees: dict[str, ast.Module] = {}
        self.errors: dict[str, Exception] = {}
        self.words: set[str] = set()
        self.imports: set[str] = set()
        self._add_file("pytest.ini", as_ini(suite_settings(exercise)).encode())
        pending = [(path.name, path) for path in suites]
        pending += ((self._name_of(path), path) for path in reversed(conftest_files(exercise)))
        while pending:
            name, path = pending.pop()
            if name not in self.files:
                pending += self._add_module(name, path)
        self.patched = {name for tree in self.trees.values() for name in _patched_names(tree)}
        self.patched |= {"stdout", "stderr"}  # As `capsys` and `redirect_stdout` do.
        text = b"".join(self.files.values()).decode(errors="replace")
        self.may_read_a_clock = may_read_a_clock(text)
        # The reference may complete a name that a test gives it, as in `open(name + ".txt")`.
        solved = "".join(file.text for file in read_reference(exercise))
        data = dict(self._data_files(text + solved))
        handed_out = {path.resolve() for path in exercise.folder.rglob("*")} if data else set()
        public = (name for name in data if (exercise.folder / name).resolve() in handed_out)
        self.hidden_data = sorted(data.keys() - public - self.files.keys())
        self.files = data | self.files
        self.files |= {file.path: file.text.encode() for file in exercise.given}
        asked = (name for name, sign in _PLUGINS.items() if re.search(sign, text))
        self.plugins = [name for name in asked if find_spec(name.partition(".")[0])]

    @cached_property
    def modules(self) -> set[str]:
        """The names under which the bundle's modules are imported."""
        inside = (name.partition("/")[0] for name in self.trees if not name.startswith(".."))
        outside = (Path(name).stem for name in self.trees if name.startswith(".."))
        return {name.removesuffix(".py") for name in (*inside, *outside)} - {"__init__"}

    @cached_property
    def hidden_modules(self) -> set[str]:
        folder = self._exercise.folder
        return {each for each in self.modules if not self._in_folder(each, folder)}

    @cached_property
    def wanted(self) -> dict[str, list[str]]:
        """By stub, the names that the suites may import from its module."""
        return {stub.path: self._wanted_from(stub.path) for stub in self._exercise.stubs}

    def says(self, sentence: str) -> bool:
        """Whether a suite contains this very sentence."""
        return any(sentence.encode(errors="replace") in self.files[name] for name in self.trees)

    def _wanted_from(self, stub: str) -> list[str]:
        paths = filter(Path.is_file, (folder / stub for folder in self._folders))
        trees = (ast.parse(path.read_bytes()) for path in paths)
        bound = {name for tree in trees for node in tree.body for name, _ in bindings(node)}
        optional = {name for tree in self.trees.values() for name in _optional_imports(tree)}
        return sorted(bound & self.words - optional)

    def _add_file(self, name: str, content: bytes) -> None:
        self.files[name], text = content, content.decode(errors="replace")
        self.words.update(re.findall(r"\w+", text), re.findall(r"\w[\w.-]*\w", text))

    def _add_module(self, name: str, path: Path) -> list[tuple[str, Path]]:
        """Add a module, and return the kit's modules that it may import."""
        self._paths[name] = path
        self._add_file(name, path.read_bytes())
        try:
            self.trees[name] = ast.parse(self.files[name], name)
        except (SyntaxError, ValueError) as error:
            self.errors[name] = error
            return []
        found, elsewhere = [], [path.parent, *self._named_folders()]
        for level, dotted in set(_imported(self.trees[name])):
            self.imports.add(dotted.partition(".")[0])
            if level:
                found += self._in_folder(dotted, path.parents[level - 1])
            else:
                found += self._modules_named(dotted, elsewhere)
        return found

    def _modules_named(self, dotted: str, elsewhere: Sequence[Path]) -> list[tuple[str, Path]]:
        first = dotted.partition(".")[0]
        is_known = first in sys.stdlib_module_names or f"{first}.py" in self._loaded
        folders = self._folders
        if not is_known and first != "autograder":
            folders = [*folders, *elsewhere]
        return next(filter(None, (self._in_folder(dotted, each) for each in folders)), [])

    def _in_folder(self, dotted: str, folder: Path) -> list[tuple[str, Path]]:
        parts = dotted.split(".")
        stems = ("/".join(parts[: depth + 1]) for depth in range(len(parts)))
        paths = (folder / f"{stem}{end}" for stem in stems for end in (".py", "/__init__.py"))
        named = ((self._name_of(path), path) for path in paths if path.is_file())
        return [(name, path) for name, path in named if name not in self._loaded]

    def _name_of(self, path: Path) -> str:
        home = next(filter(path.is_relative_to, self._folders), self._folders[0])
        return Path(os.path.relpath(path, home)).as_posix()

    def _named_folders(self) -> list[Path]:
        """The kit's folders whose names a suite mentions, and so may use in a path."""
        solutions = self._exercise.solutions
        found = [*self._folders, *(solutions.parents[:2] if solutions else ())]
        for folder in found:
            inner = (each for each in sorted(folder.iterdir()) if each.name in self.words)
            found += (each for each in inner if each.is_dir() and each not in found)
            if len(found) > 100:  # A link may lead in a circle.
                break
        return found

    def _data_files(self, text: str) -> Iterator[tuple[str, bytes]]:
        stubs, room = tuple(stub.path for stub in self._exercise.stubs), MOST_BYTES
        for name, path in dict(self._mentioned(text)).items():
            if not path.name.startswith(stubs):
                if (room := room - path.stat().st_size) < 0:
                    self.errors[name] = ValueError("the data files take more than 20 MB")
                    return
                yield name, path.read_bytes()

    def _mentioned(self, text: str) -> Iterator[tuple[str, Path]]:
        """All of the handout's data, and other files whose name or folder a suite mentions."""
        with_modules = {path.parent for path in self._paths.values()} - {*self._folders}
        for folder in self._named_folders():
            is_home = folder in self._folders
            paths = folder.rglob("*") if is_home else folder.glob("*")
            for path in sorted(filter(Path.is_file, paths)):
                inner = path.relative_to(folder).as_posix()
                # A suite may also build the name, as in `f"case{n}.txt"` or `glob("*.txt")`.
                signs = [f"{mark}{path.suffix}" for mark in _BEFORE_A_SUFFIX if path.suffix]
                signs += [f"{inner.partition('/')[0]}{end}" for end in "/\"'" if "/" in inner]
                is_listed = path.suffix in DATA_SUFFIXES and not self.words.isdisjoint(_LISTING)
                may_be_built = is_listed or any(each in text for each in signs)
                is_near = is_home or folder in with_modules or folder.name in self.words
                is_wanted = folder == self._exercise.folder or (is_near and may_be_built)
                if (is_wanted or path.name in self.words) and not _PRIVATE.fullmatch(inner):
                    yield self._name_of(path), path
                    if folder == self._exercise.folder and folder.parent.name in self.words:
                        yield Path(os.path.relpath(path, self._folders[0])).as_posix(), path


def _optional_imports(tree: ast.Module) -> Iterator[str]:
    """The names that a suite imports in a `try`, and can do without."""
    for block in (each for each in tree.body if isinstance(each, ast.Try)):
        if not any(isinstance(each, ast.Raise) for each in all_nodes(*block.handlers)):
            yield from (e.name for e in all_nodes(*block.body) if isinstance(e, ast.alias))


def _patched_names(tree: ast.Module) -> Iterator[str]:
    """`randint`, for `patch("random.randint")`, `random.randint = fake` and the like."""
    for node in all_nodes(tree):
        match node:
            case ast.Attribute(attr=name, ctx=ast.Store()):
                yield name
            case ast.Call(function, arguments, keywords) if last_name(function) in _PATCHING:
                texts = (each.value for each in arguments[:2] if isinstance(each, ast.Constant))
                yield from (str(text).rpartition(".")[2] for text in texts)
                yield from (each.arg for each in keywords if each.arg)


def _imported(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Each module that the code may import, as its number of leading dots and its name."""
    for node in all_nodes(tree):
        match node:
            case ast.Import(names=names):
                yield from ((0, alias.name) for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                yield from ((level, f"{module}.{e.name}" if module else e.name) for e in names)
            case ast.Call(
                func=ast.Name(id=name) | ast.Attribute(attr=name),
                args=[ast.Constant(value=str(module)), *_],
            ) if name in _IMPORTING and re.fullmatch(r"\w[\w.]*", module):
                yield 0, module
            case ast.Constant(value=str(text)) if file := re.fullmatch(r"[\w./]*?(\w+)\.py", text):
                yield 0, file[1]  # It may be loaded by its path, or run.
            case ast.Assign(targets=[ast.Name(id="pytest_plugins")], value=value):
                yield from ((0, name) for name in re.findall(r"[\w.]+", ast.unparse(value)))
