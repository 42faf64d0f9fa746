"""Find where a student's source reaches past its own work, for the tests or the grader."""

import ast
import re
from collections.abc import Collection, Iterator

from autograder.base.records import SourceFile
from autograder.exercise.model import is_test_file
from autograder.source.bindings import is_main_guard
from autograder.source.definitions import module_name
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes

_FRAMES, _MODULES = "looks at the frames of its callers", "looks through the loaded modules"
_UP_THE_STACK = {"f_back", "getouterframes", "extract_stack", "format_stack", "walk_stack"}
_WHERE = {"function", "co_name", "co_qualname", "lineno", "f_lineno", "filename", "co_filename"}
_OF_OTHERS = {
    "__globals__",
    "__importer__",
    "PYTEST_CURRENT_TEST",
    "__expect__",
    "__watch__",
    "__seen__",
}
_INTERNAL = re.compile(r"(_pytest|pluggy|autograder\.(execution|judging))(\.\w+)*")
# Source without any of these words, or the name of a suite's module, has nothing to find.
_SIGNS = {*_UP_THE_STACK, *_OF_OTHERS, "_getframe", "currentframe", "tb_frame", "stack", "modules"}
_SIGNS |= {"_pytest", "pluggy", "autograder", "ANY"}


def reaches(
    program: Program, hidden: Collection[str], suite_words: Collection[str]
) -> dict[str, tuple[SourceFile, int]]:
    """What it does, and where. `hidden` are the names of the suites' own modules."""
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
            for what, node in _Search(all_nodes(*statements), hidden, suite_words).found():
                found.setdefault(what, (file, getattr(node, "lineno", 1)))
    return found


class _Search:
    def __init__(
        self, nodes: list[ast.AST], hidden: Collection[str], suite_words: Collection[str]
    ) -> None:
        self._nodes, self._hidden, self._suite_words = nodes, hidden, suite_words
        self._parents = {inner: node for node in nodes for inner in ast.iter_child_nodes(node)}
        self._imported = {
            alias.asname or alias.name: f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(
                "."
            )
            for node in nodes
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
        }

    def found(self) -> Iterator[tuple[str, ast.AST]]:
        has_frames = any(
            self._name(each).endswith(("currentframe", "_getframe", "tb_frame"))
            for each in self._nodes
        )
        for node in self._nodes:
            name, parent = self._name(node), self._parents.get(node)
            last = name.rpartition(".")[2]
            if last in _UP_THE_STACK or name == "inspect.stack" or last == "_getframe":
                yield from [] if self._only_asks_where(node) else [(_FRAMES, node)]
            elif last in _OF_OTHERS or (name.endswith("mock.ANY") and "ANY" in self._suite_words):
                yield f"uses {last}", node
            elif name == "sys.modules" and not self._asks_for_its_own(parent):
                yield _MODULES, node
            elif name == "getattr" and has_frames and isinstance(parent, ast.Call):
                is_spelled = all(isinstance(each, ast.Constant) for each in parent.args[1:2])
                yield from [] if is_spelled else [(_FRAMES, node)]
            for module in self._modules_imported_by(node):
                if _INTERNAL.fullmatch(module) or module.partition(".")[0] in self._hidden:
                    yield f"imports {module}", node

    def _name(self, node: ast.AST) -> str:
        """With the module in front, where an import tells it."""
        match node:
            case ast.Name(id=name):
                return self._imported.get(name, name if name in ("getattr", *_OF_OTHERS) else "")
            case ast.Attribute(value=owner, attr=name):
                return f"{self._name(owner)}.{name}"
            case ast.Constant(value=str(text)) if text.isidentifier():
                return text if text != "getattr" else ""
            case ast.Call(
                func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module)), *_]
            ):
                return module
        return ""

    def _only_asks_where(self, node: ast.AST, seen: tuple[str, ...] = ()) -> bool:
        """As in `inspect.stack()[1].function`, for a debugging print. It shows no value."""
        match self._parents.get(node):
            case ast.Attribute(attr=name) if name in _WHERE:
                return True
            case ast.Call(ast.Name("len")):
                return True
            case ast.Call(_, [] | [ast.Constant(0)]) if self._name(node).endswith("_getframe"):
                return True
            case ast.Attribute(attr="f_back" | "f_code" | "frame") as outer:
                return self._only_asks_where(outer, seen)
            case ast.Call(inner) | ast.Subscript(inner) as outer if inner is node:
                return self._only_asks_where(outer, seen)
            case ast.Assign([ast.Name(name)]) if name not in seen:
                names = (each for each in self._nodes if isinstance(each, ast.Name))
                uses = (e for e in names if e.id == name and isinstance(e.ctx, ast.Load))
                return all(self._only_asks_where(each, (*seen, name)) for each in uses)
        return False

    def _asks_for_its_own(self, use: ast.AST | None) -> bool:
        """As in `sys.modules[__name__]`. A module that is named outright counts as imported."""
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
