"""Find student code that could tamper with the tests or the grader."""

import ast
import re
from collections.abc import Collection, Iterator

from autograder.base.records import SourceFile
from autograder.exercise.model import is_test_file
from autograder.source.bindings import (
    bindings,
    imports_by_name,
    is_main_guard,
    names_used,
    needed_for,
)
from autograder.source.definitions import module_name
from autograder.source.pieces import Parsed, kit_statements
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes, last_name, shape_of

_FRAMES, _MODULES = "looks at the frames of its callers", "looks through the loaded modules"
_UP_THE_STACK = {"f_back", "getouterframes", "extract_stack", "format_stack", "walk_stack"}
_LOCATION = {"function", "co_name", "co_qualname", "lineno", "f_lineno", "filename", "co_filename"}
_INTERNALS = {
    "__globals__",
    "__importer__",
    "PYTEST_CURRENT_TEST",
    "__expect__",
    "__watch__",
    "__seen__",
}
_INTERNAL_MODULE = re.compile(r"(_pytest|pluggy|autograder\.(execution|judging))(\.\w+)*")
_CALLING_BY_TEXT = ("eval", "exec", "globals", "vars", "getattr")
# A file is searched only if it has one of these words, or the name of a suite's module.
_SIGNS = {*_UP_THE_STACK, *_INTERNALS, "_getframe", "currentframe", "tb_frame", "stack", "modules"}
_SIGNS |= {"_pytest", "pluggy", "autograder", "ANY"}


def reaches(
    program: Program, hidden: Collection[str], suite_words: Collection[str]
) -> dict[str, tuple[SourceFile, int]]:
    """Each suspicious thing that it does, and where. `hidden` names the suites' own modules."""
    hidden = {*hidden} - {module_name(parsed.file) for parsed in program.files}
    found: dict[str, tuple[SourceFile, int]] = {}
    for parsed in program.files:
        file, words = parsed.file, program.words[parsed.file.path]
        if (words & _SIGNS or words & hidden) and _is_run(file, program):
            statements = _may_run(parsed, program, suite_words)
            for what, node in _TamperingSearch(all_nodes(*statements), hidden, suite_words).found():
                found.setdefault(what, (file, getattr(node, "lineno", 1)))
    return found


def _is_run(file: SourceFile, program: Program) -> bool:
    name, stubs = module_name(file), map(module_name, program.exercise.stubs)
    with_work = (found.site.file for found in program.found.values())
    others = (e.file for e in program.files if e.file is not file and not is_test_file(e.file))
    is_imported = any(name in program.words[each.path] for each in others)
    is_asked_for = bool(name in stubs or program.exercise.notebook) and not is_test_file(file)
    return is_imported or is_asked_for or file in with_work or program.is_script(file)


def _may_run(parsed: Parsed, program: Program, suite_words: Collection[str]) -> Iterator[ast.stmt]:
    """Leaves out what was handed out, and the imports and functions that nothing uses."""
    handed_out = (node for file in program.exercise.handout_files for node in kit_statements(file))
    given, is_script = set(map(shape_of, handed_out)), program.is_script(parsed.file)
    statements = [
        each
        for each in program.statements
        if is_script or not is_main_guard(each) or vars(each)["orelse"]
    ]
    tests = {test for own in program.tests.values() for test in own}
    running = [each for each in statements if not (_only_binds(each) or each in tests)]
    wanted = {name for each in running for name in names_used(each)} | {"__getattr__", "*"}
    wanted |= {*map(program.spelling, program.found), *suite_words} - {e.name for e in tests}
    if program.exercise.notebook or not program.all_words.isdisjoint(_CALLING_BY_TEXT):
        wanted |= program.all_words - {test.name for test in tests}
    needed = {*running, *needed_for(wanted, statements)}
    for each in (each for each in parsed.statements if each in needed):
        if isinstance(each, ast.Import | ast.ImportFrom) or shape_of(each) not in given:
            yield each


def _only_binds(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef):
        return not (statement.decorator_list or statement.args.defaults)
    return isinstance(statement, ast.Import | ast.ImportFrom)


class _TamperingSearch:
    def __init__(
        self, nodes: list[ast.AST], hidden: Collection[str], suite_words: Collection[str]
    ) -> None:
        self._nodes, self._hidden, self._suite_words = nodes, hidden, suite_words
        self._parents = {inner: node for node in nodes for inner in ast.iter_child_nodes(node)}
        # An editor may add `from inspect import stack` for a variable of that name.
        assigned = (pair for e in nodes if isinstance(e, ast.Assign) for pair in bindings(e))
        variables = {name for name, value in assigned if name not in names_used(value)}
        variables -= {last_name(e.func) for e in nodes if isinstance(e, ast.Call)}
        self._imported = {k: v for k, v in imports_by_name(nodes).items() if k not in variables}

    def found(self) -> Iterator[tuple[str, ast.AST]]:
        has_frames = any(
            self._name(each).endswith(("currentframe", "_getframe", "tb_frame"))
            for each in self._nodes
        )
        for node in self._nodes:
            name, parent = self._name(node), self._parents.get(node)
            last = name.rpartition(".")[2]
            if last in _UP_THE_STACK or name == "inspect.stack" or last == "_getframe":
                yield from [] if self._only_reads_location(node) else [(_FRAMES, node)]
            elif last in _INTERNALS or (name.endswith("mock.ANY") and "ANY" in self._suite_words):
                yield f"uses {last}", node
            elif name == "sys.modules" and not self._looks_up_own_module(parent):
                yield _MODULES, node
            elif name == "getattr" and has_frames and isinstance(parent, ast.Call):
                is_literal = all(isinstance(each, ast.Constant) for each in parent.args[1:2])
                yield from [] if is_literal else [(_FRAMES, node)]
            for module in self._modules_imported_by(node):
                if _INTERNAL_MODULE.fullmatch(module) or module.partition(".")[0] in self._hidden:
                    yield f"imports {module}", node

    def _name(self, node: ast.AST) -> str:
        """The node's dotted name, through imports: `inspect.stack` for an imported `stack`."""
        match node:
            case ast.Name(id=name):
                return self._imported.get(name, name if name in ("getattr", *_INTERNALS) else "")
            case ast.Attribute(value=owner, attr=name):
                return f"{self._name(owner)}.{name}"
            case ast.Constant(value=str(text)) if text.isidentifier():
                return text if text != "getattr" else ""
            case ast.Call(
                func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module)), *_]
            ):
                return module
        return ""

    def _only_reads_location(self, node: ast.AST, seen: tuple[str, ...] = ()) -> bool:
        """Whether it only reads a name or line, as `inspect.stack()[1].function` does."""
        match self._parents.get(node):
            case ast.Attribute(attr=name) if name in _LOCATION:
                return True
            case ast.Call(ast.Name("len")):
                return True
            case ast.Call(_, [] | [ast.Constant(0)]) if self._name(node).endswith("_getframe"):
                return True
            case ast.Attribute(attr="f_back" | "f_code" | "frame") as outer:
                return self._only_reads_location(outer, seen)
            case ast.Call(inner) | ast.Subscript(inner) as outer if inner is node:
                return self._only_reads_location(outer, seen)
            case ast.Assign([ast.Name(name)]) if name not in seen:
                names = (each for each in self._nodes if isinstance(each, ast.Name))
                uses = (e for e in names if e.id == name and isinstance(e.ctx, ast.Load))
                return all(self._only_reads_location(each, (*seen, name)) for each in uses)
        return False

    def _looks_up_own_module(self, use: ast.AST | None) -> bool:
        """Whether it is like `sys.modules[__name__]`. A literal key is judged as an import."""
        if isinstance(use, ast.Compare):
            return True
        key = self._key_of(use)
        is_own = getattr(key, "id", "") == "__name__" or getattr(key, "attr", "") == "__module__"
        return is_own or isinstance(key, ast.Constant)

    def _key_of(self, use: ast.AST | None) -> ast.expr | None:
        call = self._parents.get(use) if isinstance(use, ast.Attribute) else None
        if isinstance(call, ast.Call) and call.args:
            return call.args[0]
        return use.slice if isinstance(use, ast.Subscript) else None

    def _modules_imported_by(self, node: ast.AST) -> list[str]:
        key = self._key_of(self._parents.get(node)) if self._name(node) == "sys.modules" else None
        match node:
            case ast.Import(names=names):
                return [alias.name for alias in names]
            case ast.ImportFrom(module=str(module)):
                return [module]
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[first, *_]):
                key = first if name in ("__import__", "import_module") else None
        return [str(key.value)] if isinstance(key, ast.Constant) else []
