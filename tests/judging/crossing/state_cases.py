"""Suites with state. Each passes only if it is fresh, and its wrong answer spoils what it can."""

from tests.judging.crossing.oracle import Case

GIVEN = {
    "stock.py": "SHELF = [1, 2]\n\nclass Box:\n    def __init__(self):\n        self.size = 1\n"
}
HELPER = {"helper.py": "ROW = [1, 2]\n"}
HELPERS = HELPER | {
    "late_helper.py": "ROW = [1, 2]\n",
    "conftest.py": (
        "import pytest\nROW = [1, 2]\n\n@pytest.fixture\ndef from_conftest():\n    return ROW\n\n"
        "@pytest.fixture(scope='session')\ndef for_the_session():\n    return [1, 2]\n"
    ),
}
# Where a list can be kept: the suite's top, how a test gets at the list, and its fixtures.
KEPT = {
    "in_global": ("ROW = [1, 2]", "ROW", ""),
    "in_nested": ("DATA = {'a': ([1, 2],)}", "DATA['a'][0]", ""),
    "in_parameter": ("@pytest.mark.parametrize('row', iter([[1, 2]]))", "row", "row"),
    "in_class": ("class Data:\n    row = [1, 2]", "Data.row", ""),
    "in_slot": ("class D:\n    __slots__ = ['row']\nd = D()\nd.row = [1, 2]", "d.row", ""),
    "in_default": ("def get(row=[1, 2]):\n    return row", "get()", ""),
    "in_closure": ("get = (lambda row: lambda: row)([1, 2])", "get()", ""),
    "in_cache": ("import functools\nget = functools.lru_cache(lambda: [1, 2])", "get()", ""),
    "in_partial": ("import functools\nget = functools.partial(lambda r: r, [1, 2])", "get()", ""),
    "in_table": (
        "from autograder.testing import table\nT = table([[1, 2]], len)",
        "T.calls[0][0]",
        "",
    ),
    "in_helper": ("import helper", "helper.ROW", ""),
    "in_late_helper": ("", "__import__('late_helper').ROW", ""),
    "in_given": ("from stock import SHELF", "SHELF", ""),
    "in_conftest": ("", "from_conftest", "from_conftest"),
    "in_session": ("", "for_the_session", "for_the_session"),
    "in_module": ("@pytest.fixture(scope='module')\ndef row():\n    return [1, 2]", "row", "row"),
    "in_random": (
        "import random\nR = random.Random(1)\nFIRST = random.Random(1).random()",
        "[1, 2] if R.random() == FIRST else []",
        "",
    ),
    "in_environment": (
        "import os\ndef get():\n    os.environ['N'] = os.getenv('N', '') + '1'\n"
        "    return [len(os.environ['N']), 2]",
        "get()",
        "",
    ),
}
# These cannot be put back.
USED_UP = {
    "in_iterator": ("ROWS = zip([1], [2])", "list(next(ROWS))", ""),
    "in_generator": ("ROWS = ([n, 2] for n in [1])", "next(ROWS)", ""),
    "in_stream": ("import io\nTEXT = io.StringIO('12')", "[*map(int, TEXT.read())]", ""),
    "in_warm_cache": (
        "import functools\nget = functools.cache(lambda: [1, 2])\nget()",
        "get()",
        "",
    ),
}


def _case(name, top, row, fixtures):
    return Case(
        f"pop_{name}",
        f"def pop_{name}(row):\n    return row.pop()\n",
        ("row.pop()", "row.clear()"),
        f"from work import pop_{name}\n{top}\ndef test_pops({fixtures}):\n"
        f"    row = {row}\n    assert pop_{name}(row) == 2 and row == [1]\n",
    )


ANY_STATE = {name: _case(name, *parts) for name, parts in (KEPT | USED_UP).items()} | {
    "across_tests": Case(
        "count",
        "def count(seen):\n    seen.append(len(seen))\n",
        ("len(seen)", "0"),
        """
        from work import count
        calls = 0

        @pytest.fixture(scope="module")
        def seen():
            return []

        class TestCounts:
            @pytest.mark.parametrize("n", [1, 2])
            def test_goes_on(self, seen, n):
                global calls
                calls += 1
                assert not hasattr(self, "used")
                self.used = count(seen)
                assert (seen, calls) == (list(range(n)), n)
        """,
    ),
    "rows": Case(
        "grid",
        "def grid(n):\n    return [[0] * n for _ in range(n)]\n",
        ("[[0] * n for _ in range(n)]", "[[0] * n] * n"),
        """
        from work import grid
        def test_rows_are_apart():
            rows = grid(2)
            rows[0][0] = 1
            assert rows[1] == [0, 0]
        """,
    ),
    "kept_list": Case(
        "Shelf",
        """
        class Shelf:
            def __init__(self, *, books):
                self.books = books
            def add(self, book):
                self.books["new"].append(book)
            def last(self):
                return self.books["new"][-1]
        """,
        ("= books", "= {'new': list(books['new'])}"),
        """
        from work import Shelf
        def test_shares_its_list():
            new, book = [], ("Emma", 1815)
            shelf = Shelf(books={"new": new})
            shelf.add(book)
            assert new == [book]
            new.append("Ulysses")
            assert shelf.last() == "Ulysses"
        """,
    ),
    "cycles": Case(
        "ring is_first",
        """
        def ring():
            node = {"value": 1}
            node["next"] = [node]
            return node
        def is_first(a, b):
            return a is b[0]
        """,
        ("[node]", "[{'next': node}, node]"),
        """
        from work import ring, is_first
        def test_closes():
            node = ring()
            assert is_first(node, node["next"]) and node["next"][0] is node
        """,
    ),
    "at_import": Case(
        "Size LIMIT fits",
        """
        from enum import Enum
        LIMIT = 3
        class Size(Enum):
            SMALL, LARGE = 1, 9
        def fits(size):
            return size.value <= LIMIT
        """,
        ("LIMIT = 3", "LIMIT = 4"),
        """
        from work import LIMIT, Size, fits
        try:
            from work import extra
        except ImportError:
            extra = None
        @pytest.mark.skipif(extra is None, reason="an optional task")
        def test_extra():
            assert extra()
        class TestSizes:
            DOUBLE = 2 * LIMIT
            @pytest.mark.parametrize(("size", "does"), [(Size.SMALL, True), (Size(9), False)])
            def test_fits(self, size, does):
                assert fits(size) is does and self.DOUBLE == 6
        """,
    ),
}
# Those within the closed list, whose state the grader puts back for each student.
_RESTORED = """in_global in_nested in_parameter in_class in_default in_closure in_partial in_helper
    rows kept_list"""
RESTORED = {name: ANY_STATE[name] for name in _RESTORED.split()} | {
    "in_random": _case(
        "in_random",
        "from random import Random\nR = Random(1)\nFIRST = Random(1).random()",
        "[1, 2] if R.random() == FIRST else []",
        "",
    )
}
