"""Turn a syntax tree into scopes, each with a flow graph of its reads and bindings.

A visitor method yields the nodes to visit next instead of recursing, so no depth is too deep.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

from autograder.reassignment.model import Binding, Block, Capture, Scope, Site, Step
from autograder.reassignment.mutation import BUILT_INS, CHANGING_METHODS, last_name

Visit = Iterator[ast.AST | None]
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

_NEVER_RETURN = {"exit", "quit", "sys.exit", "os._exit", "pytest.fail", "pytest.skip"}
_SWALLOW_EXCEPTIONS = {"suppress", "raises", "assertRaises"}
_WITHOUT_CODE = {"ctx", "op", "ops", "arg", "type_comment", "conversion", "kwd_attrs"}


def walk(statements: Sequence[ast.stmt]) -> tuple[list[Scope], list[Site]]:
    """Every scope of a module, and the places where it may change something."""
    walker = _Walker()
    stack = [walker.module(statements)]
    while stack:
        for node in stack[-1]:
            if type(node) is ast.Name:
                walker.name(node)
            elif node is not None and type(node) is not ast.Constant:
                if isinstance(node, ast.stmt):
                    walker.statement = node
                kind: type = type(node)
                stack.append(_visitor(kind)(walker, node))
                break
        else:
            stack.pop()
    return walker.scopes, walker.sites


@cache
def _visitor(kind: type[ast.AST]) -> Callable[["_Walker", Any], Visit]:
    fields = [name for name in kind._fields if name not in _WITHOUT_CODE]

    def visit_children(_: _Walker, node: ast.AST) -> Visit:
        for name in fields:
            child = getattr(node, name)
            if type(child) is list:
                yield from child
            elif isinstance(child, ast.AST):
                yield child

    return getattr(_Walker, "visit_" + kind.__name__, visit_children)


@dataclass(slots=True)
class _Loop:
    again: Step
    after: Step


@dataclass(slots=True)
class _Frame:
    """What surrounds the walk's position inside one scope."""

    scope: Scope
    loops: list[_Loop] = field(default_factory=list)
    jumps: list[Step] = field(default_factory=list)  # Where each `break` and `continue` went.
    catchers: tuple[Step, ...] = ()
    private: frozenset[str] = frozenset()  # The targets of the comprehensions around it.


class _Walker:
    statement: ast.stmt

    def __init__(self) -> None:
        self.numbers = count()
        self.scopes: list[Scope] = []
        self.sites: list[Site] = []
        self.open_scope(None, None, "")

    # Building the graph

    def open_scope(self, node: ast.AST | None, parent: Scope | None, name: str) -> Scope:
        self.step = Step(Block(None, next(self.numbers)), is_reachable=True)
        self.frame = _Frame(Scope(node, parent, name, [self.step]))
        self.scopes.append(self.frame.scope)
        return self.frame.scope

    def new_step(self, block: Block, *sources: Step) -> Step:
        step = Step(block)
        self.frame.scope.steps.append(step)
        for source in sources:
            source.lead_to(step)
        return step

    def enter(self, outer: Block, source: Step, is_loop: bool = False) -> Block:
        block = Block(outer, next(self.numbers), is_loop or outer.in_loop)
        self.step = self.new_step(block, source)
        return block

    def leave(self, block: Block) -> Step:
        block.last = next(self.numbers)
        return self.step

    def arm(self, outer: Block, source: Step, nodes: Iterable[ast.AST | None]) -> Visit:
        block = self.enter(outer, source)
        yield from nodes
        self.leave(block)

    def join(self, outer: Block, ends: list[Step]) -> None:
        """Go on from the current step or any of `ends`."""
        # Reusing an empty step keeps the way out of a long `elif` chain short.
        if self.step.events:
            self.step = self.new_step(outer, self.step)
        self.step.block = outer
        for end in ends:
            end.lead_to(self.step)

    def stop(self) -> None:
        self.step = self.new_step(self.step.block)

    # Names

    def name(self, node: ast.Name) -> None:
        if type(node.ctx) is ast.Store:
            self.bind(node.id, node, node.lineno)
        elif type(node.ctx) is ast.Del:
            self.suspect(node)
        elif node.id not in self.frame.private:
            self.step.events.append(node)
            self.frame.scope.reads[node.id] = node.lineno
            if node.id in BUILT_INS:
                self.suspect(node)

    def bind(self, name: str, node: ast.AST, line: int, imported: str = "") -> None:
        scope = self.frame.scope
        if name in scope.declared:
            self.sites.append(Site(scope.declared[name], line, self.statement, scope, name))
        elif name != "_":
            block, catchers = self.step.block, self.frame.catchers
            binding = Binding(name, node, line, self.statement, block, catchers, imported)
            scope.bindings.setdefault(name, []).append(binding)
            self.step.events.append(binding)

    def suspect(self, node: ast.expr | ast.stmt, name: str = "") -> None:
        self.sites.append(Site(node, node.lineno, self.statement, self.frame.scope, name))

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> Visit:
        if self.frame.scope.parent:
            self.frame.scope.declared.update(dict.fromkeys(node.names, node))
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
                imported = f"{node.module}.{alias.name}" if node.module else alias.name
                self.bind(alias.asname or alias.name, alias, alias.lineno, imported)
            if node.module == "builtins" and alias.asname and alias.name in BUILT_INS:
                self.suspect(node, alias.name)
        yield None

    def visit_Assign(self, node: ast.Assign) -> Visit:
        yield node.value
        yield from node.targets

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Visit:
        yield node.annotation
        if node.value:
            yield from (node.value, node.target)
        elif isinstance(node.target, ast.Name):
            self.frame.scope.bindings.setdefault(node.target.id, [])

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Visit:
        yield from (node.value, node.target)

    def visit_AugAssign(self, node: ast.AugAssign) -> Visit:
        self.suspect(node)
        yield node.value

    def visit_Attribute(self, node: ast.Attribute) -> Visit:
        yield node.value
        if type(node.ctx) is ast.Load:
            if node.attr in CHANGING_METHODS or node.attr in BUILT_INS:
                self.suspect(node)
        elif (
            isinstance(node.ctx, ast.Store)
            and isinstance(node.value, ast.Name)
            and node.value.id == self.frame.scope.instance
        ):
            self.bind(f"{node.value.id}.{node.attr}", node, node.lineno)
        else:
            self.suspect(node)

    def visit_Subscript(self, node: ast.Subscript) -> Visit:
        yield from (node.value, node.slice)
        if type(node.ctx) is not ast.Load or _names_a_built_in(node.slice):
            self.suspect(node)

    def visit_Call(self, node: ast.Call) -> Visit:
        yield node.func
        yield from node.args
        yield from node.keywords
        if node.args and (
            last_name(node.func) in CHANGING_METHODS or _names_a_built_in(node.args[-1])
        ):
            self.suspect(node)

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
        args = node.args
        every = (*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg)
        parameters = [parameter for parameter in every if parameter]
        yield from (*args.defaults, *args.kw_defaults)
        yield from [parameter.annotation for parameter in parameters]
        yield from self.nested(node, parameters, body, is_delayed)

    def nested(
        self, node: ast.AST, parameters: list[ast.arg], body: Sequence[ast.AST], is_delayed: bool
    ) -> Visit:
        frame, step, statement = self.frame, self.step, self.statement
        outer, name = frame.scope, getattr(node, "name", "")
        scope = self.open_scope(node, outer, f"{outer.name}.{name}".strip("."))
        if name == "__init__" and parameters and isinstance(outer.node, ast.ClassDef):
            scope.instance = parameters[0].arg
        for parameter in parameters:
            self.bind(parameter.arg, parameter, parameter.lineno)
        for private in frame.private:
            scope.bindings.setdefault(private, [])
        yield from body
        self.frame, self.step, self.statement = frame, step, statement
        reads = {name: line for name, line in scope.reads.items() if name not in scope.bindings}
        for name, line in scope.inner_reads.items():
            if name not in scope.bindings or isinstance(node, ast.ClassDef):
                reads[name] = line
        outer.inner_reads.update(reads)
        if not isinstance(outer.node, ast.ClassDef):  # A method cannot see its class's names.
            step.events.append(Capture(reads, is_delayed))

    # Branches

    def visit_If(self, node: ast.If | ast.IfExp) -> Visit:
        yield node.test
        fork, ends = self.step, []
        for arm in (node.body, node.orelse):
            yield from self.arm(fork.block, fork, arm if isinstance(arm, list) else [arm])
            ends.append(self.step)
        self.join(fork.block, ends[:1])

    visit_IfExp = visit_If

    def visit_Match(self, node: ast.Match) -> Visit:
        yield node.subject
        fork, ends = self.step, []
        for case in node.cases:
            self.statement = node
            yield from self.arm(fork.block, fork, [case.pattern, case.guard, *case.body])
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
        yield from self.arm(before.block, before, [*node.items, *node.body])
        self.step = self.new_step(before.block, self.step)
        managers = [getattr(item.context_expr, "func", None) for item in node.items]
        if not self.step.is_reachable and _SWALLOW_EXCEPTIONS & set(map(last_name, managers)):
            before.lead_to(self.step)

    visit_AsyncWith = visit_With

    def visit_Try(self, node: ast.Try) -> Visit:
        frame, before, outer = self.frame, self.step, self.step.block
        catchers, first_jump = frame.catchers, len(frame.jumps)
        cleanup, caught = self.new_step(outer), self.new_step(outer, before)
        frame.catchers = (*catchers, cleanup, caught)
        block = self.enter(outer, before)
        yield from node.body
        frame.catchers = (*catchers, cleanup)
        yield from node.orelse
        ends = [self.leave(block)]
        for handler in node.handlers:
            self.statement = node
            yield from self.arm(outer, caught, [handler])
            ends.append(self.step)
            if type(node) is not ast.Try:  # Several `except*` clauses can run.
                caught = self.new_step(outer, caught, self.step)
        frame.catchers = catchers
        self.step = self.new_step(outer, *ends)
        if node.finalbody:
            yield from self.final(node.finalbody, before, cleanup, frame.jumps[first_jump:])

    visit_TryStar = visit_Try

    def final(self, body: list[ast.stmt], before: Step, cleanup: Step, jumps: list[Step]) -> Visit:
        goes_on = self.step.is_reachable
        (self.step if goes_on else before).lead_to(cleanup)
        yield from self.arm(before.block, cleanup, body)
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
        loop = _Loop(again=self.new_step(block), after=Step(outer))
        loop.again.repeats = block
        loop.again.lead_to(self.step)
        yield test
        done = self.new_step(outer, *[] if _truth(test) else [self.step])
        self.step = self.new_step(block, self.step)
        self.frame.loops.append(loop)
        yield from body
        self.frame.loops.pop()
        self.leave(block).lead_to(loop.again)
        yield from self.arm(outer, done, orelse)
        self.step.lead_to(loop.after)
        self.step = loop.after
        self.frame.scope.steps.append(loop.after)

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
                    self.suspect(node, target.id)
                else:
                    targets.add(target.id)
            body += [generator.iter] if generator is not node.generators[0] else []
            body += generator.ifs
        body += [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        private = self.frame.private
        self.frame.private = private | targets
        yield from self.loop(None, body, [])
        self.frame.private = private

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    # Jumps

    def visit_Break(self, node: ast.Break | ast.Continue) -> Visit:
        if self.frame.loops:
            loop = self.frame.loops[-1]
            self.frame.jumps.append(loop.after if isinstance(node, ast.Break) else loop.again)
            self.step.lead_to(self.frame.jumps[-1])
        self.stop()
        yield None

    visit_Continue = visit_Break

    def visit_Return(self, node: ast.Return) -> Visit:
        yield node.value
        self.stop()

    def visit_Raise(self, node: ast.Raise) -> Visit:
        yield from (node.exc, node.cause)
        self.stop()

    def visit_Assert(self, node: ast.Assert) -> Visit:
        yield from (node.test, node.msg)
        if _truth(node.test) is False:
            self.stop()

    def visit_Expr(self, node: ast.Expr) -> Visit:
        yield node.value
        if isinstance(node.value, ast.Call) and _dotted(node.value.func) in _NEVER_RETURN:
            self.stop()


def _truth(test: ast.expr | None) -> bool | None:
    return bool(test.value) if isinstance(test, ast.Constant) else None


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{last_name(node.value)}.{node.attr}"
    return last_name(node)


def _names_a_built_in(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value in BUILT_INS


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
