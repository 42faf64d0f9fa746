"""Make a student's own general fold observable: its calls of a step go through a hook."""

import ast
import copy

from autograder.bridge.plan import STEP_HOOK
from autograder.source.bindings import names_read


def with_visible_steps(statement: ast.stmt) -> ast.stmt:
    """Turn `step(a, b)` into `HOOK(step, a, b)` wherever `step` was handed in."""
    rewritten: ast.stmt = _StepCalls().visit(copy.deepcopy(statement))
    return ast.fix_missing_locations(rewritten)


def calls_a_step(statement: ast.stmt) -> bool:
    return STEP_HOOK in names_read(with_visible_steps(statement))


class _StepCalls(ast.NodeTransformer):
    def __init__(self) -> None:
        self.parameters = frozenset[str]()

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.Lambda) -> ast.AST:
        outer = self.parameters
        self.parameters |= {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        self.generic_visit(node)
        self.parameters = outer
        return node

    visit_Lambda = visit_FunctionDef

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Call(func=step, args=[first], keywords=[]), args=[second]):
                arguments, options = [first, second], [ast.keyword("curried", ast.Constant(True))]
            case ast.Call(func=step, args=[_, _] | [ast.Starred()]):
                arguments, options = node.args, []
            case _:
                return node
        is_handed_in = isinstance(step, ast.Name) and step.id in self.parameters
        if node.keywords or not is_handed_in:
            return node
        hooked = ast.Call(ast.Name(STEP_HOOK, ast.Load()), [step, *arguments], options)
        return ast.copy_location(hooked, node)
