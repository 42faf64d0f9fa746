import ast
import inspect

from autograder.source import pieces
from autograder.source.tree_nodes import all_nodes, all_statements, shape_of


def test_it_gives_what_the_standard_walk_gives_less_the_contexts():
    tree = ast.parse(inspect.getsource(pieces) + "\nglobal a\n{**a, None: b[1:]}\n")
    expected = [node for node in ast.walk(tree) if not isinstance(node, ast.expr_context)]
    assert all_nodes(tree) == expected


def test_all_statements_are_found_at_any_depth():
    tree = ast.parse(inspect.getsource(pieces) + "\nmatch a:\n case 1:\n  import b\n")
    found = {node for node in all_statements(tree.body) if isinstance(node, ast.stmt)}
    assert found == {node for node in ast.walk(tree) if isinstance(node, ast.stmt)}


def test_shapes_are_equal_where_dumps_are():
    texts = "f(1) ; f(1.0) ; f(True) ; f('1') ; f( 1 ) ; f(1)(2) ; f(1, 2) ; f([1], 2) ; f([1, 2])"
    nodes = ast.parse(f"{texts} ; f(a=1) ; g(1) ; f(None) ; f.a(1)").body
    for one in nodes:
        same = [ast.dump(one) == ast.dump(other) for other in nodes]
        assert [shape_of(one) == shape_of(other) for other in nodes] == same
