"""A notebook as one source file."""

import ast
import json

import pytest

from autograder.source.cells import notebook_source
from tests.intake.downloads import notebook
from tests.intake.samples import FOLDS, PARSING, only, take


def code_of(cell):
    text = notebook_source("a.ipynb", [(1, cell)]).text
    assert text.count("\n") == cell.count("\n") + 1
    return ast.unparse(ast.parse(text))


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ("%matplotlib inline\nx = 1", "x = 1"),
        ("!echo it's (\nx = 1\n!ls", "x = 1"),
        ("!pip install \\\n  cards\nx = 1", "x = 1"),
        ("pip install cards\nx = 1", "x = 1"),
        ("files = !ls\na, b = %sx ls\nx = 1", "x = 1"),
        ("reduce?\n??reduce\nstr.*find*?\nx = 1 # why?", "x = 1"),
        ("if x:\n    !ls\nelse:\n    %pwd", "if x:\n    pass\nelse:\n    pass"),
        ("%time x = f()\ny = %time f()\n%timeit f()", "x = f()\ny = f()"),
        ("%%time\nx = 1", "x = 1"),
        ("\n%%capture out\n%%time\n!ls\nx = 1", "x = 1"),
        ("%%writefile folds.py\nx = 1", "x = 1"),
        ("%%ipytest -qq\nx = 1", "x = 1"),
        ("%%writefile notes.txt\nx = 1", ""),
        ("%%bash\nx=1\necho '", ""),
        ("# Set up\n%%html\n<p>", ""),
        ("  x = 1\n  if x:\n      y = 2", "x = 1\nif x:\n    y = 2"),
        (">>> if x:\n...     y = 2", "if x:\n    y = 2"),
    ],
)
def test_what_only_ipython_understands_is_skipped_line_for_line(cell, code):
    assert code_of(cell) == code


@pytest.mark.parametrize(
    "cell",
    [
        "x = (7\n% 2)",
        "x = [a\n  != b,\n  c\n  %d]",
        "x = 7 \\\n%y",
        'x = """\n%magic\n!ls\nwhy?\n"""',
        "x = '''it\\'''\n!ls'''",
        "x = 'a\\\n!b'",
        "x = '#(' + (a\n%b)",
        "x = a != b\nx %= 2\nx = a %b",
        "x = f'{a!r}' 'b = !c'",
        "x = '''\n%time y\n'''",
    ],
)
def test_python_that_looks_like_a_magic_is_untouched(cell):
    assert notebook_source("a.ipynb", [(1, cell)]).text == f"{cell}\n"
    assert code_of(f"{cell}\n!ls") == ast.unparse(ast.parse(cell))


@pytest.fixture
def source(tmp_path):
    return lambda text, name="work.ipynb": only(take(tmp_path, {name: text})).files[0]


def test_places_count_all_cells(source):
    words = {"cell_type": "markdown", "source": "def parse(card): ...", "metadata": {}}
    file = source(notebook(words, "", "%pwd\n\nx = '''", ["\n", *FOLDS.splitlines(True)]))
    line = file.text.splitlines().index("def max_of(numbers):") + 1
    assert file.place(line) == "work.ipynb, cell 4, line 2"
    assert "parse" not in file.text


def test_the_self_check_and_nbgraders_tests_are_left_out(source):
    def marked(code, **marks):
        return {"cell_type": "code", "source": code, "metadata": {"nbgrader": marks}}

    cells = ["# Self-check\ncheck()", marked("assert x", grade=True, solution=False)]
    assert source(notebook(*cells, marked(FOLDS, grade=True, solution=True))).text == FOLDS


@pytest.mark.parametrize(
    "document",
    [
        {"cells": [{"cell_type": "code", "source": FOLDS}]},
        {
            "cells": [
                {"cell_type": "code", "source": FOLDS, "metadata": None, "outputs": 7, "id": 1}
            ]
        },
        {"cells": [{"cell_type": "raw"}, {"cell_type": "code", "source": FOLDS}], "nbformat": 5},
        {
            "nbformat": 3,
            "metadata": {},
            "worksheets": [{"cells": [{"cell_type": "code", "input": [FOLDS], "outputs": []}]}],
        },
    ],
)
def test_notebooks_that_are_old_or_not_valid_are_read(source, document):
    assert source(json.dumps(document)).text == FOLDS


@pytest.mark.parametrize("name", ["work.ipynb.json", "work.ipynb.txt", "work.py", "work (1).IPYNB"])
def test_a_notebook_under_another_name_or_encoding(source, name):
    file = source(notebook(FOLDS.replace("\n", "\r\n"), PARSING).encode("utf-16"), name)
    assert (file.path, file.text) == ("work.ipynb", FOLDS + PARSING)
