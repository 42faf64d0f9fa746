"""The tests of a file, and which of the solution's names each one uses. Nothing is run."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from autograder.authoring.new.solution_names import Solution
from autograder.exercise.stubs import NamedFunction
from autograder.source.bindings import Definition, bindings
from autograder.source.tree_nodes import is_assigned, last_name

_TAKES_A_NAME = {"getattr", "hasattr", "setattr", "delattr", "object", "patch"}
_TAKES_A_MODULE = {"import_module", "__import__", "run_module", "importorskip"}
_STARTS_A_SCRIPT = {"subprocess", "Popen", "run", "check_output", "check_call", "run_script"}
# A file's name alone, or in a command. An f-string's piece may start after the interpreter.
_SCRIPT = re.compile(r"^(?:\S*/)?(\w+)\.py$|(?:^|python[\d.]*)(?: -\w)* (?:\S*/)?(\w+)\.py\b")


@dataclass(frozen=True, slots=True)
class OutlinedTest:
    owner: ast.ClassDef | None
    node: Definition  # A class that inherits tests is not looked into.
    uses: frozenset[str]

    @property
    def id(self) -> str:
        return f"{self.owner.name}::{self.node.name}" if self.owner else self.node.name


class SuiteOutline:
    """`helpers` are its conftest.py and the modules that only tests import."""

    def __init__(
        self,
        tree: ast.Module,
        helpers: Sequence[ast.Module],
        solution: Solution,
        packages: Collection[str],
    ) -> None:
        self.tree, self._solution, self._packages = tree, solution, packages
        self._everything = ast.Module([s for each in (*helpers, tree) for s in each.body], [])
        self._own = {
            name: node
            for statement in self._everything.body
            for name, node in bindings(statement)
            if not isinstance(node, ast.alias)
        }
        self._imported: dict[str, str] = {}  # From the suite's name to the solution's.
        self._has_whole_module = False
        for node in ast.walk(self._everything):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node)
        self._has_whole_module |= not solution.trees.keys().isdisjoint(
            modules_run(self._everything)
        )
        self.needed = {*self._imported.values(), *self._mentions(self._everything)}
        self.checked = {n for each in self._direct_checks() for n in self._mentions(each)}
        self.tests = [*{test.id: test for test in self._tests()}.values()]  # The last of a name.

    def test_at(self, test_id: str) -> OutlinedTest:
        """The test with this pytest id. For an inherited or generated one, perhaps its class."""
        first, _, name = test_id.partition("::")
        owner = self._own.get(first)
        if not isinstance(owner, ast.ClassDef):
            node = (
                owner if isinstance(owner, NamedFunction) else ast.parse("class Made: pass").body[0]
            )
            assert isinstance(node, Definition)
            return OutlinedTest(None, node, self._uses(node))
        members = [each for parent in self._with_bases(owner) for each in parent.body]
        shared = [each for each in members if not is_test(each)]
        for node in members:
            if isinstance(node, NamedFunction) and node.name == name:
                return OutlinedTest(owner, node, self._uses(node) or self._uses(node, *shared))
        return OutlinedTest(None, owner, self._uses(owner))

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        module_of, trees = self._solution.module_of, self._solution.trees
        for alias in node.names:
            if alias.name == "*":
                self._imported |= {
                    name: name for name in _free_words(self._everything) & {*module_of}
                }
            elif alias.name in module_of and _origin(node) in (*trees, *self._packages):
                self._imported[alias.asname or alias.name] = alias.name
            self._has_whole_module |= alias.name.rpartition(".")[2] in trees
            self._has_whole_module |= alias.name in self._packages

    def _mentions(self, code: ast.AST) -> Iterator[str]:
        module_of = self._solution.module_of
        for node in ast.walk(code):
            match node:
                case ast.Name(name) if name in self._imported:
                    yield self._imported[name]
                case ast.Attribute(attr=name) if self._has_whole_module and name in module_of:
                    yield name
                case ast.Assign(value=ast.Constant(str(name))) if self._has_whole_module:
                    yield from {name} & module_of.keys()  # For a `getattr` further on.
                case ast.Call(ast.Name(call) | ast.Attribute(attr=call)) if call in _TAKES_A_NAME:
                    words = (word for text in _texts(node) for word in text.split("."))
                    yield from (word for word in words if word in module_of)

    def _direct_checks(self) -> Iterator[ast.AST]:
        """Checks such as `assert LIMIT == 40`, which test a constant and call no student code."""
        module_of, local = self._solution.module_of, _stored(self.tree)
        code = {n for n, node in self._solution.nodes.items() if isinstance(node, Definition)}
        for node in filter(is_check, ast.walk(self.tree)):
            if code.isdisjoint(self._mentions(node)) and not _words(node) & (local - {*module_of}):
                yield node

    def _uses(self, *start: ast.AST) -> frozenset[str]:
        """The solution's names that the code uses, also through fixtures, helpers and tables."""
        code, seen = list(start), set[str]()
        for each in code:  # The loop adds to this list.
            fresh = (_words(each) & self._own.keys()) - seen
            seen |= fresh
            code += [self._own[name] for name in fresh]
        run = {f"{module}.py" for each in code for module in modules_run(each)}
        names = frozenset(name for each in code for name in self._mentions(each))
        scripts = frozenset(each for each in run if each[:-3] in self._solution.trees)
        starts_one = any(_words(each) & _STARTS_A_SCRIPT for each in code)
        return names | scripts if starts_one or not names else names

    def _tests(self) -> Iterator[OutlinedTest]:
        for node in self.tree.body:
            if is_test(node):
                assert isinstance(node, NamedFunction)
                yield OutlinedTest(None, node, self._uses(node))
            elif isinstance(node, ast.ClassDef) and self._is_collected(node):
                inherits = any("TestCase" not in ast.unparse(base) for base in node.bases)
                if inherits or any(isinstance(each, ast.ClassDef) for each in node.body):
                    yield OutlinedTest(None, node, self._uses(node))
                    continue
                shared = [each for each in node.body if not is_test(each)] + node.decorator_list
                for test in (each for each in node.body if isinstance(each, NamedFunction)):
                    if is_test(test):
                        yield OutlinedTest(node, test, self._uses(test, *shared))

    def _with_bases(self, node: ast.ClassDef) -> list[ast.ClassDef]:
        line = [node]
        for each in line:  # The loop adds to this list.
            bases = (self._own.get(ast.unparse(base)) for base in each.bases)
            line += [base for base in bases if isinstance(base, ast.ClassDef) and base not in line]
        return line

    def _is_collected(self, node: ast.ClassDef) -> bool:
        line = self._with_bases(node)
        is_case = any("TestCase" in ast.unparse(base) for each in line for base in each.bases)
        has_tests = any(is_test(inner) for each in line for inner in ast.walk(each))
        return has_tests and (is_case or node.name.startswith("Test"))


def has_tests(tree: ast.Module) -> bool:
    classes = (node.body for node in tree.body if isinstance(node, ast.ClassDef))
    return any(is_test(node) for body in (tree.body, *classes) for node in body)


def modules_run(code: ast.AST) -> set[str]:
    """The modules named in strings, as in `"python greet.py"` or `import_module("greet")`."""
    texts = list(_texts(code))
    found = set()
    for node in ast.walk(code):
        match node:
            case ast.Call(ast.Name("check_submitted_files")):
                for text in _texts(node):
                    texts.remove(text)
            case ast.List([_, ast.Constant("-m"), ast.Constant(str(module)), *_]):
                found.add(module)
            case ast.Call(ast.Name(call) | ast.Attribute(attr=call)) if call in _TAKES_A_MODULE:
                found |= {text.rpartition(".")[2] for text in _texts(node)}
            case ast.FunctionDef():
                imports = (each for each in ast.walk(node) if isinstance(each, ast.Import))
                found |= {alias.name for each in imports for alias in each.names}
    return found | {m[1] or m[2] for text in texts if (m := _SCRIPT.search(text))}


def _origin(node: ast.Import | ast.ImportFrom) -> str:
    return (getattr(node, "module", None) or "").rpartition(".")[2]


def _free_words(code: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(code) if isinstance(node, ast.Name)} - _stored(code)


def _stored(code: ast.AST) -> set[str]:
    nodes = (each for each in ast.walk(code) if is_assigned(each))
    return {word for each in nodes for word in _words(each)} - {"self"}


def is_check(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name.startswith("assert") or name == "raises"
    return isinstance(node, ast.Assert)


def is_test(node: ast.AST) -> bool:
    if not isinstance(node, NamedFunction) or not node.name.startswith("test"):
        return False
    return not any("fixture" in _words(each) for each in node.decorator_list)


def _texts(code: ast.AST) -> Iterator[str]:
    nodes = (node.value for node in ast.walk(code) if isinstance(node, ast.Constant))
    return (value for value in nodes if isinstance(value, str))


def _words(code: ast.AST) -> set[str]:
    words = {node.arg if isinstance(node, ast.arg) else last_name(node) for node in ast.walk(code)}
    return words - {""}
