"""Tell the files of somebody's folder apart: suites, solutions, stubs, helpers and data."""

import ast
import importlib.util
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.authoring.new.kit_folders import PARTS
from autograder.authoring.new.suite_outline import has_tests, modules_run
from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.delivery.handout.files import CHECKER
from autograder.exercise.stubs import is_stub
from autograder.source.bindings import Definition, bindings, names_read

MOST_FILES = 2_000
_SKIPPED = re.compile(r"\.(?!meta$|docs$).*|__\w+__|.*\.egg-info|build|dist|node_modules")
_SUITE = re.compile(r"(?i)test.*|.*[_-]tests?")
_ANSWER = re.compile(r"(?i)solution|solved|example|exemplar|answer|reference|(\b|_)(sol|key)n?\b")
_TO_DO = re.compile(r"(?i)#.*\b(todo|your code)\b")
_SUPPORT = re.compile(r"(?i)helper|util|data|fixture|cases|common|support|provided|given")


@dataclass(frozen=True, eq=False)
class Module:
    path: PurePosixPath  # Within the folder.
    content: bytes
    text: str
    tree: ast.Module

    @property
    def parts(self) -> tuple[str, ...]:
        is_package = self.path.stem == "__init__" and len(self.path.parts) > 1
        return (self.path.parent if is_package else self.path.with_suffix("")).parts

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def defined(self) -> dict[str, ast.AST]:
        names = (each for statement in self.tree.body for each in bindings(statement))
        return {name: node for name, node in names if not isinstance(node, ast.alias)}

    @property
    def written(self) -> set[str]:
        return {name for name, node in self.defined.items() if not is_stub(node)}

    @property
    def only_forwards(self) -> bool:
        """As the `__init__.py` of most packages."""
        return self.path.stem == "__init__" and all(n.startswith("__") for n in self.defined)


@dataclass
class Roles:
    suites: list[Module] = field(default_factory=list)
    conftests: list[Module] = field(default_factory=list)
    solutions: dict[str, Module] = field(default_factory=dict)  # By the name that tests import.
    stubs: dict[str, Module] = field(default_factory=dict)  # Those that the folder has already.
    given: list[Module] = field(default_factory=list)
    helpers: list[Module] = field(default_factory=list)  # Of the tests alone.
    packages: list[Module] = field(default_factory=list)
    others: list[PurePosixPath] = field(default_factory=list)  # Not Python.


def roles_in(folder: Path) -> Roles:
    paths = sorted(PurePosixPath(each.relative_to(folder).as_posix()) for each in _walk(folder, []))
    roles = Roles(others=[path for path in paths if path.suffix != ".py"])
    modules = _readable(folder, [path for path in paths if path.suffix == ".py"])
    roles.conftests = [each for each in modules if each.name == "conftest"]
    roles.suites = [m for m in modules if _SUITE.fullmatch(m.name) and has_tests(m.tree)]
    if not roles.suites:
        raise UsageError(f"{folder} has no tests in a file such as test_x.py or x_test.py.")
    rest = [each for each in modules if each not in (*roles.suites, *roles.conftests)]
    roles.packages = [each for each in rest if each.only_forwards]
    _Sorter(roles, [each for each in rest if not each.only_forwards]).sort()
    if not roles.solutions:
        suites = listing(each.path.name for each in roles.suites)
        raise UsageError(f"{folder} has no solution: {suites} imports none of its modules.")
    return roles


class _Sorter:
    def __init__(self, roles: Roles, modules: list[Module]) -> None:
        self._roles, self._modules = roles, modules
        self._testers = [*roles.suites, *roles.conftests]
        self._words = {word for each in self._testers for word in names_read(each.tree)}

    def sort(self) -> None:
        roles, unsure = self._roles, []
        wanted = dict.fromkeys(name for each in self._testers for name in self._imports(each))
        names = list(wanted)
        for name in names:  # It grows on the way.
            namesakes = [each for each in self._modules if each.name == name]
            if namesakes and _serves_tests(namesakes[0]) and not self._has_suite(name):
                roles.helpers.append(namesakes[0])
                names += [each for each in self._imports(namesakes[0]) if each not in names]
                self._words |= names_read(namesakes[0].tree)
            elif solution := self._solution_for(name, namesakes, names):
                others = (each for each in namesakes if each is not solution)
                if blank := [m for m in others if _is_unfinished(m) or _has_a_blank(m)]:
                    roles.stubs[name] = blank[0]
                roles.solutions[name] = solution
                is_sure = name in roles.stubs or self._has_suite(name) or solution.name != name
                unsure += [] if is_sure else [name]
        spare = []
        data = [name for name in unsure if self._is_data(roles.solutions[name])]
        support = [n for n in unsure if n not in data and (roles.stubs or _SUPPORT.search(n))]
        for set_aside in (data, support):
            if len(set_aside) < len(roles.solutions):
                spare += [roles.solutions.pop(name) for name in set_aside]
        self._add_what_solutions_import()
        roles.helpers += [each for each in spare if each not in roles.given]

    def _add_what_solutions_import(self) -> None:
        roles = self._roles
        importers = [*roles.stubs.values(), *roles.solutions.values()]
        for importer in importers:  # It grows on the way.
            for name in self._imports(importer):
                found = [each for each in self._modules if each.name == name]
                if not found or name in roles.solutions or any(m in importers for m in found):
                    continue
                importers.append(module := found[0])
                is_helpers = module in roles.helpers or _SUPPORT.search(name)
                holds_answers = module.written & self._words and not is_helpers
                if name.startswith("_") or _ANSWER.search(str(module.path)) or holds_answers:
                    roles.solutions[name] = module
                else:
                    roles.given.append(module)
        roles.helpers = [each for each in roles.helpers if each not in roles.given]

    def _solution_for(self, name: str, namesakes: list[Module], taken: list[str]) -> Module | None:
        """Of that name or, beside a stub or in its place, the one that has written the most."""
        begun = [each for each in namesakes if not _is_unfinished(each)]
        if finished := [each for each in begun if not _has_a_blank(each)]:
            return max(finished, key=self._merit)
        is_library = name in sys.stdlib_module_names or importlib.util.find_spec(name)
        if not namesakes and (is_library or not self._is_imported_from(name)):
            return None
        used = self._roles.solutions.values()
        others = [m for m in self._modules if m.name not in taken and m not in used]
        others = [m for m in others if m.written & self._words or _ANSWER.search(str(m.path))]
        own = {word for each in namesakes for word in each.defined}
        if begun:  # It gives way only to another version of itself.
            rivals = [m for m in others if own <= m.defined.keys() and not _has_a_blank(m)]
            return max(rivals or begun, key=self._merit)
        ranks = {m: (name in m.name, len(m.written & own), *self._merit(m)) for m in others}
        if not others and namesakes and not any(each.written for each in namesakes):
            raise UsageError(f"{namesakes[0].path} is a stub, and no file holds its solution.")
        return max(others, key=ranks.__getitem__, default=namesakes[0] if namesakes else None)

    def _merit(self, module: Module) -> tuple[int, ...]:
        is_called_so = bool(_ANSWER.search(str(module.path)))
        return is_called_so, len(module.written & self._words), -len(module.parts)

    def _is_imported_from(self, name: str) -> bool:
        """Whether the tests ask it for something that a file here has, or are named after it."""
        nodes = (node for each in self._testers for node in ast.walk(each.tree))
        froms = (n for n in nodes if isinstance(n, ast.ImportFrom) and n.module == name)
        asked = {alias.name for node in froms for alias in node.names}
        is_folder = any(name in each.parts[:-1] for each in self._modules)
        is_here = any(asked & each.written for each in self._modules)
        return not is_folder and (is_here or self._has_suite(name))

    def _has_suite(self, name: str) -> bool:
        stems = (re.sub(r"^tests?_?|_tests?$", "", each.name) for each in self._roles.suites)
        return name in stems

    def _is_data(self, module: Module) -> bool:
        is_run = any(module.name in modules_run(each.tree) for each in self._testers)
        return not (is_run or any(isinstance(each, Definition) for each in module.tree.body))

    def _imports(self, module: Module, seen: tuple[Module, ...] = ()) -> Iterator[str]:
        """The last part of each module's name, also by way of a package's `__init__.py`."""
        local = {each.name for each in self._modules}
        for node in ast.walk(module.tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [alias.name for alias in node.names]
                if isinstance(node, ast.ImportFrom):
                    if (node.module or "").partition(".")[0] in sys.stdlib_module_names - local:
                        continue
                    names = [node.module or "", *(each for each in names if each in local)]
                for last in filter(None, (name.rpartition(".")[2] for name in names)):
                    yield last
                    for package in self._roles.packages:
                        if package.name == last and package not in seen:
                            yield from self._imports(package, (*seen, package))
        if module in self._testers:
            yield from sorted(modules_run(module.tree) & local)


def _serves_tests(module: Module) -> bool:
    is_among_tests = any(re.search(r"(?i)(^|_)test(s|ing)?($|_)", part) for part in module.parts)
    return is_among_tests or "pytest" in names_read(module.tree)


def _is_unfinished(module: Module) -> bool:
    code = [each for each in module.tree.body if not isinstance(each, ast.Expr)]
    is_empty = not code and len(module.tree.body) <= bool(ast.get_docstring(module.tree))
    functions = [each for each in module.defined.values() if isinstance(each, Definition)]
    blanks = sum(map(is_stub, functions))
    return is_empty or blanks * 2 >= len(functions) > 0


def _has_a_blank(module: Module) -> bool:
    functions = (each for each in ast.walk(module.tree) if isinstance(each, ast.FunctionDef))
    return bool(_TO_DO.search(module.text)) or any(map(is_stub, functions))


def _readable(folder: Path, paths: list[PurePosixPath]) -> list[Module]:
    """A broken file matters only if it may be a part of the exercise."""
    modules, broken = [], {}
    for path in paths:
        content = (folder / path).read_bytes()
        try:
            text = importlib.util.decode_source(content)
            modules.append(Module(path, content, text, ast.parse(text)))
        except (SyntaxError, ValueError) as error:
            broken[path] = getattr(error, "lineno", None) or 1
    words = {"conftest", *(word for each in modules for word in re.findall(r"\w+", each.text))}
    for path, line in broken.items():
        if path.stem in words or _SUITE.fullmatch(path.stem) or _ANSWER.search(str(path)):
            raise UsageError(f"{folder / path}, line {line}, is not valid Python.")
    return modules


def _walk(folder: Path, found: list[Path]) -> list[Path]:
    for path in sorted(folder.iterdir()):
        is_of_a_kit = path.name in PARTS and any(folder.glob("exercises/*/rubric.toml"))
        is_foreign = is_of_a_kit or any((path / each).exists() for each in ("pyvenv.cfg", CHECKER))
        if path.is_dir() and not (_SKIPPED.fullmatch(path.name) or path.is_symlink() or is_foreign):
            _walk(path, found)
        elif path.is_file() and not path.name.startswith("."):
            found.append(path)
        if len(found) > MOST_FILES:
            raise UsageError(f"{folder} has over {MOST_FILES:,} files: name one exercise's folder.")
    return found
