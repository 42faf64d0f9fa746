"""Visit the nodes that decide what runs next."""

import ast
from collections.abc import Iterable, Iterator

from autograder.rules.reassignment.flow_graph import Binding, FlowStep
from autograder.rules.reassignment.graph_builder import GraphBuilder, Loop, Visit
from autograder.source.scopes import Comprehension
from autograder.source.tree_nodes import last_name

_NEVER_RETURN = {"exit", "quit", "sys.exit", "os._exit", "pytest.fail", "pytest.skip"}
_SWALLOW_EXCEPTIONS = {"suppress", "raises", "assertRaises"}


class FlowVisitor(GraphBuilder):
    # Branches

    def visit_If(self, node: ast.If | ast.IfExp) -> Visit:
        yield node.test
        fork, ends = self.step, []
        for body in (node.body, node.orelse):
            yield from self.branch(fork.block, fork, body if isinstance(body, list) else [body])
            ends.append(self.step)
        self.join(fork.block, ends[:1])

    visit_IfExp = visit_If

    def visit_Match(self, node: ast.Match) -> Visit:
        yield node.subject
        fork, ends = self.step, []
        for case in node.cases:
            self.statement = node
            yield from self.branch(fork.block, fork, [case.pattern, case.guard, *case.body])
            ends.append(self.step)
        if node.cases[-1].guard or not _always_matches(node.cases[-1].pattern):
            ends.append(fork)
        self.step = self.new_step(fork.block, *ends)

    def visit_MatchOr(self, node: ast.MatchOr) -> Visit:
        yield node.patterns[0]  # All alternatives bind the same names, and only one matches.

    def visit_MatchAs(self, node: ast.MatchAs | ast.MatchStar) -> Visit:
        yield getattr(node, "pattern", None)
        if node.name:
            self.bind(node.name, node, node.lineno)

    visit_MatchStar = visit_MatchAs

    def visit_MatchMapping(self, node: ast.MatchMapping) -> Visit:
        yield from (*node.keys, *node.patterns)
        if node.rest:
            self.bind(node.rest, node, node.lineno)

    def visit_With(self, node: ast.With | ast.AsyncWith) -> Visit:
        before = self.step
        yield from self.branch(before.block, before, [*node.items, *node.body])
        self.step = self.new_step(before.block, self.step)
        managers = [getattr(item.context_expr, "func", None) for item in node.items]
        if not self.step.is_reachable and _SWALLOW_EXCEPTIONS & set(map(last_name, managers)):
            before.lead_to(self.step)

    visit_AsyncWith = visit_With

    def visit_Try(self, node: ast.Try) -> Visit:
        context, before, outer = self.context, self.step, self.step.block
        handlers, first_jump = context.handlers, len(context.jumps)
        cleanup, caught = self.new_step(outer), self.new_step(outer, before)
        context.handlers = (*handlers, cleanup, caught)
        block = self.enter(outer, before)
        yield from node.body
        context.handlers = (*handlers, cleanup)
        yield from node.orelse
        ends = [self.leave(block)]
        for handler in node.handlers:
            self.statement = node
            yield from self.branch(outer, caught, [handler])
            ends.append(self.step)
            if type(node) is not ast.Try:  # More than one `except*` clause can run.
                caught = self.new_step(outer, caught, self.step)
        context.handlers = handlers
        self.step = self.new_step(outer, *ends)
        if node.finalbody:
            jumps = context.jumps[first_jump:]
            yield from self.visit_finally(node.finalbody, before, cleanup, jumps)

    visit_TryStar = visit_Try

    def visit_finally(
        self, body: list[ast.stmt], before: FlowStep, cleanup: FlowStep, jumps: list[FlowStep]
    ) -> Visit:
        goes_on = self.step.is_reachable
        (self.step if goes_on else before).lead_to(cleanup)
        yield from self.branch(before.block, cleanup, body)
        if any(isinstance(event, Binding) for event in self.step.events):
            for target in dict.fromkeys(jumps):
                self.step.lead_to(target)
        self.step = self.new_step(before.block, *[self.step] if goes_on else [])

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> Visit:
        yield node.type
        if node.name:
            self.bind(node.name, node, node.lineno)
        yield from node.body

    # Loops

    def loop(self, test: ast.expr | None, body: Iterable[ast.AST], orelse: list[ast.stmt]) -> Visit:
        outer = self.step.block
        block = self.enter(outer, self.step, is_loop=True)
        loop = Loop(again=self.new_step(block), after=FlowStep(outer))
        loop.again.repeats = block
        loop.again.lead_to(self.step)
        yield test
        done = self.new_step(outer, *[] if _truth(test) else [self.step])
        self.step = self.new_step(block, self.step)
        self.context.loops.append(loop)
        yield from body
        self.context.loops.pop()
        self.leave(block).lead_to(loop.again)
        yield from self.branch(outer, done, orelse)
        self.step.lead_to(loop.after)
        self.step = loop.after
        self.context.scope.steps.append(loop.after)

    def visit_For(self, node: ast.For | ast.AsyncFor) -> Visit:
        yield node.iter
        yield from self.loop(None, [node.target, *node.body], node.orelse)

    visit_AsyncFor = visit_For

    def visit_While(self, node: ast.While) -> Visit:
        return self.loop(node.test, node.body, node.orelse)

    def visit_ListComp(self, node: Comprehension) -> Visit:
        yield node.generators[0].iter
        targets: set[str] = set()
        body: list[ast.AST] = []
        for generator in node.generators:
            for target in _unpacked(generator.target):
                if not isinstance(target, ast.Name):
                    body.append(target)
                elif target.id in targets and target.id != "_":
                    self.note_possible_change(node, target.id)
                else:
                    targets.add(target.id)
            body += [generator.iter] if generator is not node.generators[0] else []
            body += generator.ifs
        body += [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        local_targets = self.context.local_targets
        self.context.local_targets = local_targets | targets
        yield from self.loop(None, body, [])
        self.context.local_targets = local_targets

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    # Jumps

    def visit_Break(self, node: ast.Break | ast.Continue) -> Visit:
        if self.context.loops:
            loop = self.context.loops[-1]
            self.context.jumps.append(loop.after if isinstance(node, ast.Break) else loop.again)
            self.step.lead_to(self.context.jumps[-1])
        self.end_path()
        yield None

    visit_Continue = visit_Break

    def visit_Return(self, node: ast.Return) -> Visit:
        yield node.value
        self.end_path()

    def visit_Raise(self, node: ast.Raise) -> Visit:
        yield from (node.exc, node.cause)
        self.end_path()

    def visit_Assert(self, node: ast.Assert) -> Visit:
        yield from (node.test, node.msg)
        if _truth(node.test) is False:
            self.end_path()

    def visit_Expr(self, node: ast.Expr) -> Visit:
        yield node.value
        if isinstance(node.value, ast.Call) and _dotted(node.value.func) in _NEVER_RETURN:
            self.end_path()


def _truth(test: ast.expr | None) -> bool | None:
    return bool(test.value) if isinstance(test, ast.Constant) else None


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{last_name(node.value)}.{node.attr}"
    return last_name(node)


def _always_matches(pattern: ast.pattern | None) -> bool:
    while isinstance(pattern, ast.MatchAs | ast.MatchOr):
        pattern = pattern.pattern if isinstance(pattern, ast.MatchAs) else pattern.patterns[-1]
    return pattern is None


def _unpacked(target: ast.expr) -> Iterator[ast.expr]:
    pending = [target]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Tuple | ast.List):
            pending += node.elts
        elif isinstance(node, ast.Starred):
            pending.append(node.value)
        else:
            yield node
