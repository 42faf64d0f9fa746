"""What a student may do to a copy so that it looks like their own."""

import ast
import builtins
import random
from collections.abc import Collection, Sequence

from autograder.base.records import Cell, SourceFile

_MIRRORED: dict[type, type] = {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}
_PADDING = (
    "pass",
    "'Work it out.'",
    "spare{0} = {0}",
    "spare{0} = [{0}]; other{0} = len(spare{0})",
    "spare{0} = 0; spare{0} += 1",
    "if False: print({0})",
    "for spare{0} in range({0}): pass",
    "assert True",
)


def disguised(code: str, fixed: Collection[str], chance: random.Random) -> Sequence[SourceFile]:
    """Renamed but for the `fixed` names, padded, reordered, and in two files or a notebook."""
    tree = ast.parse(code)
    imported = {n.asname or n.name for n in ast.walk(tree) if isinstance(n, ast.alias)}
    tree = _Disguiser({*fixed, *imported, *vars(builtins)}, chance).visit(tree)
    functions = [each for each in tree.body if isinstance(each, ast.FunctionDef)]
    chance.shuffle(functions)
    rest = [each for each in tree.body if each not in functions]
    texts = [ast.unparse(ast.fix_missing_locations(each)) + "\n" for each in (*functions, *rest)]
    first, second = "# My own work\n" + "\n".join(texts[:2]), "\n".join(texts[2:])
    if chance.random() < 0.5:
        return [SourceFile("first.py", first), SourceFile("second.py", second)]
    cells = (Cell(1, 1), Cell(2, first.count("\n") + 1))
    return [SourceFile("work.ipynb", first + second, cells)]


class _Disguiser(ast.NodeTransformer):
    def __init__(self, fixed: set[str], chance: random.Random) -> None:
        self._names, self._chance = {name: name for name in fixed}, chance

    def _renamed(self, name: str) -> str:
        return self._names.setdefault(name, f"{self._chance.choice('kmvw')}{len(self._names)}")

    def generic_visit(self, node: ast.AST) -> ast.AST:
        node, is_tossed = super().generic_visit(node), self._chance.random() < 0.7
        match node:
            case ast.Name():
                node.id = self._renamed(node.id)
            case ast.arg():
                node.arg = self._renamed(node.arg)
            case ast.FunctionDef():
                node.name, node.returns = self._renamed(node.name), ast.Name("object")
            case ast.Compare(left, [op], [right]) if is_tossed and type(op) in _MIRRORED:
                return ast.Compare(right, [_MIRRORED[type(op)]()], [left])
            case ast.AugAssign(ast.Name() as target, op, value):
                return ast.Assign([target], ast.BinOp(target, op, value))
            case ast.Assign([ast.Name(a) as target], ast.BinOp(ast.Name(b), op, value)) if a == b:
                return ast.AugAssign(target, op, value)
            case ast.Assign([ast.Name() as target], value) if is_tossed:
                return ast.AnnAssign(target, ast.Name("object"), value, 1)
        if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If) and is_tossed:
            padding = self._chance.choice(_PADDING).format(self._chance.randrange(100))
            at = self._chance.randrange(len(node.body))
            node.body[at:at] = ast.parse(padding).body
        return node
