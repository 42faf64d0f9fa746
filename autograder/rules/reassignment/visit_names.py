"""Visit the nodes that bind, read or change a name, or that open a scope."""

import ast
from collections.abc import Sequence

from autograder.rules.reassignment.flow_graph import OuterReads
from autograder.rules.reassignment.graph_builder import GraphBuilder, Visit
from autograder.rules.reassignment.mutation import BUILT_INS, CHANGING_METHODS
from autograder.source.bindings import imported_name
from autograder.source.scopes import Function, parameters
from autograder.source.tree_nodes import last_name


class NameVisitor(GraphBuilder):
    def name(self, node: ast.Name) -> None:
        if type(node.ctx) is ast.Store:
            self.bind(node.id, node, node.lineno)
        elif type(node.ctx) is ast.Del:
            self.note_possible_change(node)
        elif node.id not in self.context.local_targets:
            self.step.events.append(node)
            self.context.scope.reads[node.id] = node.lineno
            if node.id in BUILT_INS:
                self.note_possible_change(node)

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> Visit:
        if self.context.scope.parent:
            self.context.scope.declared.update(dict.fromkeys(node.names, node))
        yield None

    visit_Nonlocal = visit_Global

    def visit_Import(self, node: ast.Import) -> Visit:
        for alias in node.names:
            package = alias.name.partition(".")[0]
            imported = alias.name if alias.asname else package
            self.bind(alias.asname or package, alias, alias.lineno, imported)
        yield None

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Visit:
        for alias in node.names:
            if alias.name != "*":
                imported = imported_name(node, alias)
                self.bind(alias.asname or alias.name, alias, alias.lineno, imported)
            if node.module == "builtins" and alias.asname and alias.name in BUILT_INS:
                self.note_possible_change(node, alias.name)
        yield None

    def visit_Assign(self, node: ast.Assign) -> Visit:
        yield node.value
        yield from node.targets

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Visit:
        yield node.annotation
        if node.value:
            yield from (node.value, node.target)
        elif isinstance(node.target, ast.Name):
            self.context.scope.bindings.setdefault(node.target.id, [])

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Visit:
        yield from (node.value, node.target)

    def visit_AugAssign(self, node: ast.AugAssign) -> Visit:
        self.note_possible_change(node)
        yield node.value

    def visit_Attribute(self, node: ast.Attribute) -> Visit:
        yield node.value
        if type(node.ctx) is ast.Load:
            if node.attr in CHANGING_METHODS or node.attr in BUILT_INS:
                self.note_possible_change(node)
        elif (
            isinstance(node.ctx, ast.Store)
            and isinstance(node.value, ast.Name)
            and node.value.id == self.context.scope.instance
        ):
            self.bind(f"{node.value.id}.{node.attr}", node, node.lineno)
        else:
            self.note_possible_change(node)

    def visit_Subscript(self, node: ast.Subscript) -> Visit:
        yield from (node.value, node.slice)
        if type(node.ctx) is not ast.Load or _names_a_built_in(node.slice):
            self.note_possible_change(node)

    def visit_Call(self, node: ast.Call) -> Visit:
        yield node.func
        yield from node.args
        yield from node.keywords
        if node.args and (
            last_name(node.func) in CHANGING_METHODS or _names_a_built_in(node.args[-1])
        ):
            self.note_possible_change(node)

    def visit_Dict(self, node: ast.Dict) -> Visit:
        for entry in zip(node.keys, node.values, strict=True):
            yield from entry

    # Scopes

    def module(self, statements: Sequence[ast.stmt]) -> Visit:
        for statement in statements:
            before = self.step
            yield statement
            # The grader goes on past a top-level `raise`, `exit()` or endless loop.
            if not self.step.is_reachable:
                self.step = self.new_step(before.block, before)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Visit:
        yield from node.decorator_list
        yield node.returns
        yield from self.function(node, node.body, is_delayed=True)
        self.bind(node.name, node, node.lineno)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> Visit:
        is_named = getattr(self.statement, "value", None) is node
        return self.function(node, [node.body], is_delayed=is_named)

    def visit_ClassDef(self, node: ast.ClassDef) -> Visit:
        yield from (*node.decorator_list, *node.bases, *node.keywords)
        yield from self.nested(node, [], node.body, is_delayed=True)
        self.bind(node.name, node, node.lineno)

    def function(self, node: Function, body: Sequence[ast.AST], is_delayed: bool) -> Visit:
        defaults = parameters(node)
        yield from defaults.values()
        yield from [parameter.annotation for parameter in defaults]
        yield from self.nested(node, list(defaults), body, is_delayed)

    def nested(
        self, node: ast.AST, parameters: list[ast.arg], body: Sequence[ast.AST], is_delayed: bool
    ) -> Visit:
        context, step, statement = self.context, self.step, self.statement
        outer, name = context.scope, getattr(node, "name", "")
        scope = self.open_scope(node, outer, f"{outer.name}.{name}".strip("."))
        if name == "__init__" and parameters and isinstance(outer.node, ast.ClassDef):
            scope.instance = parameters[0].arg
        for parameter in parameters:
            self.bind(parameter.arg, parameter, parameter.lineno)
        for local_targets in context.local_targets:
            scope.bindings.setdefault(local_targets, [])
        yield from body
        self.context, self.step, self.statement = context, step, statement
        reads = {name: line for name, line in scope.reads.items() if name not in scope.bindings}
        for name, line in scope.inner_reads.items():
            if name not in scope.bindings or isinstance(node, ast.ClassDef):
                reads[name] = line
        outer.inner_reads.update(reads)
        if not isinstance(outer.node, ast.ClassDef):  # A method cannot see its class's names.
            step.events.append(OuterReads(reads, is_delayed))


def _names_a_built_in(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value in BUILT_INS
