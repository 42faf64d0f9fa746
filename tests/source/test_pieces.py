import ast
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.records import Cell, SourceFile
from autograder.source.pieces import parse

BEFORE = 'def before(hand):\n    """Adds."""\n    return sum(hand)\n\n'
AFTER = '\nLIMIT = 21\n@cache\ndef after(hand):\n    """\n    Counts.\n    """\n    return 1\n'

# Each slip, the names that it was meant to bind, and the line of it that is blamed.
SLIPS = {
    "colon": ("def f(x)\n    return x\n", ("f",), 1),
    "decorated": ("@a\n@b(\n1)\ndef f(x)\n    return x\n", ("f",), 4),
    "class": ("class Deck\n    size = 52\n", ("Deck",), 1),
    "misspelt def": ("deff f(x):\n    return x\n", ("f",), 1),
    "unclosed bracket": ("def f(x):\n    return max(x\n", ("f",), 2),
    "unclosed parameters": ("def f(x:\n    return x\n", ("f",), None),
    "unclosed list": ("A, B = [\n1,\n2,\n", ("A", "B"), None),
    "unindented literal": ("V: dict = {\n'A': 11\n'K': 10,\n}\n", ("V",), None),
    "unclosed quote": ("def f(x):\n    print('hi)\n", ("f",), 2),
    "unclosed docstring": ('def f(x):\n    """Doc.\n    return x\n', ("f",), 2),
    "other unclosed quotes": ("def f(x):\n    '''Doc.\n    return x\n", ("f",), 2),
    "code in a string": ('def f(x)\n    """\ndef old():\n    pass\n"""\n', ("f",), 1),
    "no body": ("def f(x):\n", ("f",), 1),
    "unindented body": ("def f(x):\nreturn x\n", ("f",), 1),
    "uneven indent": ("def f(x):\n    y = x\n  return y\n", ("f",), 3),
    "tabs": ("def f(x):\n        y = x\n\treturn y\n", ("f",), 3),
    "indented def": (" def f(x):\n    return x\n", ("f",), 1),
    "all indented": ("  def f(x):\n    y = x\n  Z = 1\n", ("f", "Z"), 1),
    "prose": ("Here's my answer (task 2\n", (), 1),
    "prose like a clause": ("except for aces it works\n", (), 1),
    "prose like a decorator": ("@author: A Student\n", (), 1),
    "prompt": (">>> before([1])\n", (), 1),
    "stray closer": ("}\n", (), 1),
    "stray line": ("def f(x):\n    y = x\nprint(y)\n    return y\n", ("f",), 4),
    "stray else": ("def f(x):\n    if x:\n        return 1\nelse:\n    return 2\n", ("f",), 4),
    "broken clause": ("if a:\n    pass\nelif b\n    pass\nelse:\n    pass\n", (), 3),
    "conflict": ("def f(x):\n<<<<<<< HEAD\n    return 1\n=======\n    return 2\n", ("f",), 2),
    "null": ("def f(x):\n    return \0x\n", ("f",), 2),
    "surrogate": ("X = '\udc80'\n", ("X",), 1),
    "brackets too deep": ("X = " + "(" * 5000 + ")" * 5000 + "\n", ("X",), 1),
    "signs too deep": ("X = " + "-" * 100_000 + "1\n", ("X",), 1),
    "sum too long": ("X = " + "1+" * 300_000 + "1\n", ("X",), 1),
}

SOUND = [
    "import os\n",
    "@a\n# why\n@b(\n1)\nclass C:\n    pass\n",
    "if a:\n    b\n# why\nelif c:\n    d\nelse:\n    e\n",
    "try:\n    a\nexcept E:\n    b\nelse:\n    c\nfinally:\n    d\n",
    'TEXT = """\ndef inside():\n    pass\n"""\n',
    "V = dict(\na=1,\nb=2\n)\n",
    "W = [x\nfor x in y\nif x\n]\n",
    "total = 1 + \\\n2\n",
    "\fdef paged():\n    return '#(', \"'\"  # it's (\n",
    "def g():\n    a = 1\n# aside\n\n    return a\n",
    "a = 1; b = 2\n",
]


def parsed(text):
    return parse(SourceFile("work.py", text))


def shapes(statements):
    return [ast.dump(statement, include_attributes=True) for statement in statements]


@pytest.mark.parametrize(("slip", "names", "line"), SLIPS.values(), ids=SLIPS)
def test_a_slip_loses_only_its_own_statement(slip, names, line):
    result = parsed(BEFORE + slip + AFTER)
    without = ast.parse(BEFORE + "\n" * slip.count("\n") + AFTER)
    assert shapes(result.statements) == shapes(without.body)
    [broken] = result.broken
    assert (broken.names, broken.first_line) == (names, 5)
    assert line is None or broken.line == line + 4


@given(st.lists(st.sampled_from(SOUND)), st.lists(st.sampled_from(SOUND)))
def test_sound_statements_are_kept_whole_around_a_slip(above, below):
    result = parsed("".join([*above, "def f(x)\n", *below]))
    assert shapes(result.statements) == shapes(ast.parse("".join([*above, "\n", *below])).body)
    assert [broken.names for broken in result.broken] == [("f",)]


@given(st.lists(st.sampled_from([*"\n\n\n \t\f\0\\'\"([)]:@#=x", '"""', "def f", "else"])))
def test_any_text_gives_statements_or_errors_on_its_own_lines(parts):
    text = "".join(parts)
    for broken in parsed(text).broken:
        assert 1 <= broken.first_line <= broken.line <= text.count("\n") + 1


def test_an_indented_line_does_not_take_the_statement_above_with_it():
    result = parsed("LIMIT = 21\n  print(LIMIT)\n")
    assert [ast.unparse(statement) for statement in result.statements] == ["LIMIT = 21"]
    assert [(broken.line, broken.names) for broken in result.broken] == [(2, ())]


def test_an_unclosed_bracket_does_not_swallow_a_statement_of_several_lines():
    result = parsed("high = make(max\nlow = make(min,\n    1)\n")
    assert [ast.unparse(statement) for statement in result.statements] == ["low = make(min, 1)"]


def test_a_line_number_inside_a_message_is_the_files():
    [broken] = parsed(BEFORE + "def f(x):\n    return 'a\n").broken
    assert broken.message == "unterminated string literal (detected at line 6)"


def test_a_notebook_is_parsed_cell_by_cell():
    text = 'a = """\nb = 2\nc = """\nd = 4\n'
    cells = (Cell(1, 1), Cell(3, 2), Cell(4, 3), Cell(5, 4))
    result = parse(SourceFile("work.ipynb", text, cells))
    assert [statement.lineno for statement in result.statements] == [2, 4]
    assert [broken.names for broken in result.broken] == [("a",), ("c",)]
    assert "cell 4, line 1" in result.broken[1].message


def test_nothing_is_warned_about():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert len(parsed("a = '\\d'\nb = 1if a else 2\n").statements) == 2
    assert not caught


@pytest.mark.parametrize("junk", ["(\n", "a b\n", "'''x\n", "\"'", "@a\n", "\\\n"])
def test_a_definition_is_found_below_a_heap_of_junk(junk):
    result = parsed("?\n" + junk * 20_000 + "\n?\ndef last():\n    pass\n")
    assert result.statements[-1].name == "last"
