import ast
import inspect

from autograder.source import pieces
from autograder.source.tree_nodes import all_nodes


def test_it_gives_what_the_standard_walk_gives_less_the_contexts():
    tree = ast.parse(inspect.getsource(pieces) + "\nglobal a\n{**a, None: b[1:]}\n")
    expected = [node for node in ast.walk(tree) if not isinstance(node, ast.expr_context)]
    assert all_nodes(tree) == expected
