"""An exercise has all its modules in one folder. Adapt imports that go through a package."""

import ast
from collections.abc import Collection, Iterator, Mapping

_FORWARDER = '''\
"""The tests import {name}.py by this path."""

import sys

import {name}

sys.modules[__name__] = {name}
'''


class FlatImports:
    """`modules` are the modules' own names, and `folders` the packages that they were in.

    Imports of the dotted names in `kept` are left unchanged.
    """

    def __init__(
        self, modules: Collection[str], folders: Collection[str], kept: Collection[str] = ()
    ) -> None:
        self._modules, self._folders, self._kept = modules, folders, set(kept)

    def rewritten(self, text: str, *, only_if_needed: bool = False) -> str:
        """With `only_if_needed`, an import stays as it is if a forwarding module can serve it."""
        changes: dict[ast.stmt | ast.expr, str] = {}
        for node in self._imports(text):
            if only_if_needed and self._can_forward(node):
                continue
            new = "; ".join(self._flat(node, alias) for alias in node.names)
            if new != "; ".join(_plain(node, alias) for alias in node.names):
                before = text.split("\n")[node.lineno - 1].encode()[: node.col_offset].decode()
                changes[node] = new if before.strip() else new.replace("; ", f"\n{before}")
        return with_replaced(text, changes)

    def forwarders(self, text: str) -> Iterator[tuple[str, str]]:
        """The forwarding modules that make this text's imports work unchanged."""
        for node in filter(self._can_forward, self._imports(text)):
            for dotted in self.dotted_names(node):
                *folders, name = dotted.split(".")
                if folders and name in self._modules and self._is_local(dotted):
                    yield f"{'/'.join(folders)}/{name}.py", _FORWARDER.format(name=name)
                    for depth in range(1, len(folders) + 1):
                        yield f"{'/'.join(folders[:depth])}/__init__.py", ""

    def dotted_names(self, node: ast.Import | ast.ImportFrom) -> list[str]:
        names = [alias.name for alias in node.names]
        if isinstance(node, ast.Import):
            return names
        base = node.module or ""
        is_module = base.rpartition(".")[2] in self._modules
        return [base] if is_module else [base, *(f"{base}.{name}" for name in names)]

    def _imports(self, text: str) -> list[ast.Import | ast.ImportFrom]:
        nodes = (n for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Import | ast.ImportFrom))
        return [node for node in nodes if self._kept.isdisjoint(self.dotted_names(node))]

    def _is_local(self, dotted: str) -> bool:
        return dotted.partition(".")[0] in self._folders

    def _can_forward(self, node: ast.Import | ast.ImportFrom) -> bool:
        """Not if a package and a module share a name, as in `from shop.shop import buy`."""
        names = self.dotted_names(node)
        clashes = any("." in each and each.partition(".")[0] in self._modules for each in names)
        return not (getattr(node, "level", 0) or clashes or self._is_module_twice(node))

    def _is_module_twice(self, node: ast.Import | ast.ImportFrom) -> bool:
        """As in `from shop import shop`."""
        module = getattr(node, "module", None)
        return module in self._folders and any(module == each.name for each in node.names)

    def _flat(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
        renamed = f" as {alias.asname}" if alias.asname else ""
        if isinstance(node, ast.Import):
            last = alias.name.rpartition(".")[2]
            is_own = self._is_local(alias.name) and last in self._modules and alias.asname
            return f"import {last}{renamed}" if is_own else _plain(node, alias)
        last = (node.module or "").rpartition(".")[2]
        if node.level or self._is_local(node.module or ""):
            if alias.name in self._modules and (last in self._folders or not last):
                return f"import {alias.name}{renamed}"
            if last in self._modules:
                return f"from {last} import {alias.name}{renamed}"
        return _plain(node, alias)


def _plain(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    return ast.unparse(type(node)(**{**dict(ast.iter_fields(node)), "names": [alias]}))


def with_replaced(text: str, changes: Mapping[ast.stmt | ast.expr, str]) -> str:
    """The text, with new code in place of each node. No node may lie inside another."""
    lines = text.split("\n")
    for node in sorted(changes, key=lambda each: (each.lineno, each.col_offset), reverse=True):
        last = node.end_lineno or node.lineno
        before = lines[node.lineno - 1].encode()[: node.col_offset].decode()
        after = lines[last - 1].encode()[node.end_col_offset :].decode()
        lines[node.lineno - 1 : last] = [before + changes[node] + after]
    return "\n".join(lines)
