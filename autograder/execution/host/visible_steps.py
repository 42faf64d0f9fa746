"""Rewrite a student's own fold so that each call of its step function can be watched."""

import ast
import pickle

from autograder.execution.protocol.plan import STEP_HOOK
from autograder.source.bindings import names_read


def with_visible_steps(statement: ast.stmt) -> ast.stmt:
    """Turn `step(a, b)` into `HOOK(step, is_curried, a, b)` wherever `step` is a parameter."""
    copy = pickle.loads(pickle.dumps(statement))  # Several times quicker than `deepcopy`.
    rewritten: ast.stmt = _StepCalls().visit(copy)
    return rewritten


def calls_a_step(statement: ast.stmt) -> bool:
    return STEP_HOOK in names_read(with_visible_steps(statement))


class _StepCalls(ast.NodeTransformer):
    def __init__(self) -> None:
        self.handed_in = frozenset[str]()

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.Lambda) -> ast.AST:
        outer = self.handed_in
        self.handed_in |= {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        self.generic_visit(node)
        self.handed_in = outer
        return node

    visit_Lambda = visit_FunctionDef

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if self._is_handed_in(node.value):
            self.handed_in |= {each.id for each in node.targets if isinstance(each, ast.Name)}
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """Drop assertions. A fold that only checks the answer must not count as computing it."""
        return ast.copy_location(ast.Pass(), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        step, arguments, keywords = node.func, node.args, node.keywords
        match node:
            case ast.Call(func=ast.Call(func=step, args=[first], keywords=[]), args=[second]):
                arguments, is_curried = [first, second], True
            case ast.Call(args=[ast.Starred()]):
                is_curried = False
            case _ if len(arguments) + len(keywords) >= 2:
                is_curried = False
            case _:
                return node
        if not self._is_handed_in(step):
            return node
        hook = ast.copy_location(ast.Name(STEP_HOOK, ast.Load()), node)
        flag = ast.copy_location(ast.Constant(is_curried), node)
        return ast.copy_location(ast.Call(hook, [step, flag, *arguments], keywords), node)

    def _is_handed_in(self, value: ast.expr) -> bool:
        """A parameter, its attribute (`self.step`), or a choice with one (`step or max`)."""
        match value:
            case ast.Name(id=name):
                return name in self.handed_in
            case ast.Attribute(value=owner):
                return self._is_handed_in(owner)
            case ast.BoolOp(values=choices):
                return any(map(self._is_handed_in, choices))
            case ast.IfExp(body=one, orelse=other):
                return self._is_handed_in(one) or self._is_handed_in(other)
        return False
