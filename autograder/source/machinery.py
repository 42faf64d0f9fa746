"""Find student code that could tamper with the tests or the grader."""

import ast
import re
from collections.abc import Collection, Iterator

from autograder.base.records import SourceFile
from autograder.exercise.model import is_test_file
from autograder.source.bindings import imports_by_name, is_main_guard
from autograder.source.definitions import module_name
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes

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
        others = (each.file for each in program.files if not is_test_file(each.file))
        is_run = not is_test_file(file) or any(
            module_name(file) in program.words[each.path] for each in others
        )
        if is_run and (words & _SIGNS or words & hidden):
            statements = (
                each
                for each in parsed.statements
                if each not in program.tests[file.path]
                and (program.is_script(file) or not is_main_guard(each) or each.orelse)  # type: ignore[attr-defined]
            )
            for what, node in _TamperingSearch(all_nodes(*statements), hidden, suite_words).found():
                found.setdefault(what, (file, getattr(node, "lineno", 1)))
    return found


class _TamperingSearch:
    def __init__(
        self, nodes: list[ast.AST], hidden: Collection[str], suite_words: Collection[str]
    ) -> None:
        self._nodes, self._hidden, self._suite_words = nodes, hidden, suite_words
        self._parents = {inner: node for node in nodes for inner in ast.iter_child_nodes(node)}
        self._imported = imports_by_name(nodes)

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
