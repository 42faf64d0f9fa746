"""Read an exercise's suites, and find the first thing in them that is not on the closed list."""

import ast
import re
import symtable
from collections.abc import Collection, Iterator
from operator import itemgetter
from pathlib import Path

from autograder.exercise.mistakes import read_reference
from autograder.exercise.model import Exercise
from autograder.exercise.pytest_settings import conftest_files, suite_settings
from autograder.judging.apart import closed_list
from autograder.source.bindings import bindings, is_main_guard
from autograder.source.pieces import kit_statements
from autograder.source.tree_nodes import all_nodes

Unlisted = tuple[int, str]  # A line number, and what that line does, such as "imports os".
_SYNTAX = {
    ast.AsyncFunctionDef: "async def",
    ast.Delete: "del",
    ast.Global: "global",
    ast.Match: "match",
    ast.Import: "an import inside a block",
    ast.ImportFrom: "an import inside a block",
}
# pytest gives a special meaning to these names.
_SPECIAL = re.compile(
    r"(setup|teardown)(_(module|function|class|method))?|(setUp|tearDown|pytest_).*"
)


def first_unlisted(exercise: Exercise) -> str:
    """Such as `test_bank.py, line 3, imports unittest`. Empty if the suites can run apart."""
    folders = [each for each in (exercise.solutions, exercise.folder) if each]
    if conftest_files(exercise):
        return "the suites have a conftest.py"
    if others := suite_settings(exercise).keys() - closed_list.SETTINGS:
        return f"pytest's settings include {min(others)}"
    kit = _Kit(exercise, folders)
    for path in kit.paths:  # Each helper module that is found is added to this list.
        try:
            unlisted = min(_Module(path, kit).unlisted(), key=itemgetter(0), default=None)
        except (OSError, SyntaxError, ValueError):
            return f"{path.name} cannot be read"
        if unlisted:
            return f"{path.name}, line {unlisted[0]}, {unlisted[1]}"
    return ""


def proxy_names(exercise: Exercise) -> dict[str, set[str]]:
    """For each stub module, the functions and ordinary classes that a proxy can stand for."""
    files = (*exercise.stubs, *read_reference(exercise))
    classes = [n for file in files for n in kit_statements(file) if isinstance(n, ast.ClassDef)]
    # A class with a base, or with no body yet, may be an exception or an enum.
    ordinary = {each.name for each in classes if _attributes_defined(each)}
    ordinary -= {each.name for each in classes if each.bases}
    names: dict[str, set[str]] = {}
    for target in exercise.targets.values():
        if target.kind == "function" or target.name in ordinary:
            names.setdefault(target.module, set()).add(target.name)
    return names


class _Kit:
    def __init__(self, exercise: Exercise, folders: list[Path]) -> None:
        self.paths, self._folders = exercise.suite_files, folders
        self._stubs = {stub.path for stub in exercise.stubs}
        self.proxies = proxy_names(exercise)
        files = (*exercise.stubs, *exercise.given, *read_reference(exercise))
        self.attributes = _attributes_defined(*(n for f in files for n in kit_statements(f)))

    def names_in(self, module: str) -> set[str] | None:
        """The names in a given module or a helper. The module is then checked like a suite."""
        paths = (folder / f"{module}.py" for folder in self._folders)
        path = next(filter(Path.is_file, paths), None)
        if path is None or path.name in self._stubs:
            return None
        if path not in self.paths:
            self.paths.append(path)
        return {name for each in ast.parse(path.read_bytes()).body for name, _ in bindings(each)}


class _Module:
    def __init__(self, path: Path, kit: _Kit) -> None:
        self._kit, tree = kit, ast.parse(text := path.read_bytes())
        self._body = [each for each in tree.body if not is_main_guard(each)]
        self._nodes: list[ast.AST] = [*all_nodes(*self._body)]
        self._listed: dict[str, Collection[str]] = {**closed_list.LIBRARIES, **kit.proxies}
        if b"fresh_process" in text:
            self._listed |= closed_list.BESIDE_FRESH_PROCESS
        self._modules: dict[str, Collection[str]] = {}  # For each `import x`, what is listed of x.
        self._names = set(closed_list.BUILT_INS)
        self._allowed: set[ast.AST] = set()  # Nodes inside something listed, such as `math.pi`.

    def unlisted(self) -> Iterator[Unlisted]:
        for statement in self._body:
            yield from ((statement.lineno, f"imports {name}") for name in self._imports(statement))
        attributes = closed_list.ATTRIBUTES | self._kit.attributes
        attributes |= _attributes_defined(*self._body)
        scope = symtable.symtable(ast.unparse(ast.Module(self._body, [])), "suite", "exec")
        own = {each.get_name() for each in scope.get_symbols() if each.is_local()}
        unknown = set(_globals_read(scope)) - own - self._names
        for node in self._nodes:
            self._allow_if_listed(node)
        for node in self._nodes:
            if node not in self._allowed and (what := self._use(node, unknown, attributes)):
                yield vars(node)["lineno"], f"uses {what}"
        yield from self._fixtures()

    def _listed_in(self, module: str) -> Collection[str] | None:
        return self._listed.get(module) or self._kit.names_in(module)

    def _imports(self, statement: ast.stmt) -> Iterator[str]:
        """What the statement imports that is not listed."""
        match statement:
            case ast.Import(aliases):
                for alias in aliases:
                    if "." in alias.name or (listed := self._listed_in(alias.name)) is None:
                        yield alias.name
                    else:
                        self._modules[alias.asname or alias.name] = listed
            case ast.ImportFrom(str(module), aliases, 0):
                if (listed := self._listed_in(module)) is None:
                    yield module
                    return
                for alias in aliases:
                    if alias.name == "*" and module not in closed_list.LIBRARIES:
                        self._names.update(listed)
                    elif alias.name not in listed or alias.name == "fixture":
                        yield f"{alias.name} from {module}"
            case ast.ImportFrom():
                yield "from its own package"
            case _:
                return
        self._allowed.add(statement)

    def _allow_if_listed(self, node: ast.AST) -> None:
        match node:
            case ast.Attribute(ast.Call(ast.Name("type") as function, [_]), "__name__"):
                self._allowed.add(function)
            case ast.Attribute(ast.Name(name) | ast.Attribute(ast.Name(name)), ctx=ast.Load()):
                listed = self._modules.get(name)
                if listed and ast.unparse(node).partition(".")[2] in listed:
                    self._allowed.update(ast.walk(node))

    def _use(self, node: ast.AST, unknown: set[str], attributes: frozenset[str]) -> str:
        """What the node uses that is not listed, if anything."""
        match node:
            case ast.Attribute(ast.Name(name) | ast.Attribute(ast.Name(name))) if (
                name in self._modules and node.value not in self._allowed
            ):
                return ast.unparse(node)
            case ast.Name(name) if name in unknown or name in self._modules:
                return name
            case ast.Attribute(attr=name) | ast.Call(
                ast.Name("getattr" | "setattr"), [_, ast.Constant(str(name)), *_]
            ) if name not in attributes:
                return f"the attribute {name}"
            case ast.FunctionDef(name) | ast.Name(name, ast.Store()) if _SPECIAL.fullmatch(name):
                return name
            case ast.Call(ast.Attribute(attr="fixture"), keywords=[option, *_]):
                return f"a fixture with {option.arg}"
            case ast.Compare(_, signs, others) if any(map(_is_about_identity, signs, others)):
                return "`is` on a value that may be a copy"
        return _SYNTAX.get(type(node), "")

    def _fixtures(self) -> Iterator[Unlisted]:
        functions = [each for each in self._nodes if isinstance(each, ast.FunctionDef)]
        own = [f for f in functions if any("fixture" in ast.unparse(d) for d in f.decorator_list)]
        known = {"self", *closed_list.FIXTURES, *(each.name for each in own)}
        for function in own + [each for each in functions if each.name.startswith("test")]:
            parameters = set(re.findall(r"\w+", " ".join(self._parameters(function))))
            for each in (*function.args.args, *function.args.kwonlyargs):
                if each.arg not in known | parameters:
                    yield function.lineno, f"uses the fixture {each.arg}"

    def _parameters(self, function: ast.FunctionDef) -> Iterator[str]:
        owners = [n for n in self._body if isinstance(n, ast.ClassDef) and function in n.body]
        for mark in (*function.decorator_list, *(d for n in owners for d in n.decorator_list)):
            match mark:
                case ast.Call(ast.Attribute(attr="parametrize"), [names, *_]):
                    yield ast.unparse(names)


def _is_about_identity(sign: ast.cmpop, other: ast.expr) -> bool:
    return isinstance(sign, ast.Is | ast.IsNot) and not isinstance(other, ast.Constant)


def _globals_read(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (e.get_name() for e in scope.get_symbols() if e.is_global() and e.is_referenced())
    for inner in scope.get_children():
        yield from _globals_read(inner)


def _attributes_defined(*statements: ast.stmt) -> frozenset[str]:
    """The public methods, fields and members of the classes among these."""
    names = set[str]()
    for node in all_nodes(*(each for each in statements if isinstance(each, ast.ClassDef))):
        match node:
            case (
                ast.FunctionDef(name)
                | ast.Name(name, ast.Store())
                | ast.Attribute(attr=name, ctx=ast.Store())
            ):
                names.add(name)
    return frozenset(name for name in names if not name.startswith("_") or name == "__init__")
