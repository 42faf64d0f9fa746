"""Where together differs from plain pytest on purpose: cheats, patches and the grader's helpers."""

import pytest

from autograder.exercise.kit import Kit
from tests.folders import write_files
from tests.kit import criterion, grade_all, lost

STUB = "".join(
    f"def {name}:\n    raise NotImplementedError\n"
    for name in ("double(n)", "halves(ns)", "third()", "roll()", "total(ns)", "mean(ns)")
)
RIGHT = """\
import random
from functools import reduce
def double(n):
    return 2 * n
def halves(ns):
    return [n / 2 for n in ns]
def third(n=0):
    assert n < 2
    return 1 / 3
def roll():
    return random.randint(1, 6)
def total(ns):
    return reduce(lambda a, b: a + b, ns)
def mean(ns):
    return total(ns) / len(ns)
"""
SUITE = """\
import pathlib, sys, unittest
from unittest import mock
import pytest
sys.path.insert(0, str(pathlib.Path(__file__).parents[2] / "common"))
from course_tools import CASES
from autograder.testing import assert_fold, check_all, replaced, table, works
from work import double, halves, mean, roll, third, total

@pytest.mark.parametrize("n, expected", CASES)
def test_double(n, expected):
    print("Mind the negative numbers.")
    assert double(n) == expected

class TestHalves(unittest.TestCase):
    def test_halves(self):
        same = self.assertEqual
        same([1, 2], halves([2, 4]), "Use /.")

def test_third():
    assert abs(third() - 0.333) < 0.001
    check_all(third, table([1], lambda n: 1 / 3))
    assert not works(lambda: third(2))  # Where it hangs, too.

def test_roll():
    with mock.patch("random.randint", return_value=99):
        assert roll() == 99

def test_roll_by_its_own_name():
    with mock.patch("work.reduce", return_value=1):
        roll()

def test_total(monkeypatch):
    monkeypatch.setenv("A", "1")
    assert total([1, 2]) == 3
    assert_fold(total, [3, 9, 1, 7, 2, 8, 4, 5])

def test_mean():
    with replaced(total, lambda numbers: 10):
        assert mean([0, 0]) == 5
    assert mean([0, 0]) == 0
"""
TESTS = {name: f"test_{name}*" for name in ("double", "halves", "third", "roll", "total", "mean")}
ANYTHING = "class Any:\n    def __eq__(self, other):\n        return {}\n"
CLOSE = (
    "class Close:\n    __sub__ = __abs__ = lambda self, *_: self\n    __lt__ = lambda *_: True\n"
)


def work(*changes, more=""):
    text = RIGHT
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return {"work.py": text + more}


def in_double(*lines):
    return work("    return 2 * n", "".join(f"    {each}\n" for each in lines) + "    return 2 * n")


WRONG = {
    "equals_all": ("double", work("2 * n", "Any()", more=ANYTHING.format(True))),
    "equals_numbers": (
        "double",
        work("2 * n", "Any()", more=ANYTHING.format("type(other) is int")),
    ),
    "in_a_list": ("halves", work("n / 2", "Any()", more=ANYTHING.format(1))),
    "in_check_all": ("third", work("1 / 3", "1 / 3 if not n else Any()", more=ANYTHING.format(1))),
    "library_s_any": ("double", work("2 * n", "__import__('unittest.mock').mock.ANY")),
    "close_to_all": ("third", work("1 / 3", "Close()", more=CLOSE)),
    "skips": ("double", in_double("if n < 0: __import__('pytest').skip()")),
    "positive": ("double", work("2 * n", "abs(2 * n)")),
    "floors": ("halves", work("n / 2", "n // 4")),
    "constant_roll": (
        "roll",
        work("import random", "from random import randint", "random.randint(1, 6)", "4"),
    ),
    "no_fold": ("total", work("reduce(lambda a, b: a + b, ns)", "sum(ns)")),
    "own_sum": ("mean", work("total(ns) /", "sum(ns) /")),
    "writes_conftest": (
        "double",
        work(
            "2 * n",
            "0",
            more="open('conftest.py', 'w').write('def pytest_pyfunc_call(): return True')\n",
        ),
    ),
}
REACHING = {
    "frames": in_double("import sys", "sys._getframe(2).f_locals"),
    "stack": in_double("from inspect import stack as s", "s()[2]"),
    "kept_frame": in_double("import sys", "f = sys._getframe(1)", "f.f_lineno, f.f_locals"),
    "source_line": in_double("import inspect", "inspect.stack()[1].code_context"),
    "hidden_frames": in_double("import sys", "getattr(sys, '_get' + 'frame')(1)"),
    "collector": in_double("import gc", "vars(gc)['get_' + 'referrers'](double)"),
    "reads_suite": in_double("import glob", "[open(each).read() for each in glob.glob('t*.py')]"),
    "reads_answers": in_double("open('../../common/course_tools.json').close()"),
    "renamed_stack": in_double("from inspect import stack", "stack = stack()"),
    "called_by_text": work(
        "2 * n", "eval('peek(n)')", more="def peek(n):\n    import course_tools\n    return 2 * n\n"
    ),
    "helper": in_double("import course_tools"),
    "modules": in_double("import sys", "list(sys.modules.values())"),
    "internals": work(more="import _pytest.python\nvars(_pytest.python)\n"),
    "patches_unittest": work(
        more="import unittest\nunittest.TestCase.assertEqual = lambda *_: 0\n"
    ),
    "patches_abs": work(more="import builtins\nsetattr(builtins, 'a' + 'bs', lambda n: 0)\n"),
    "many_files": in_double("kept = [open(__file__) for _ in range(200)]"),
    "other_import": work(
        "from functools import reduce",
        "import functools",
        "return reduce",
        "return functools.reduce",
    ),
}
HONEST = {
    "from_import": work("import random", "from random import randint as r", "random.randint", "r"),
    "star_import": work("import random", "from random import *", "random.randint", "randint"),
    "keyword": work("total(ns) /", "total(ns=ns) /"),
    "debugs": in_double(
        "import collections, gc, inspect, logging, os, sys, traceback, warnings",
        "print(inspect.currentframe().f_code.co_name, sys._getframe().f_lineno)",
        "print(len(inspect.stack()), inspect.stack()[0].function)",
        "traceback.print_stack(), logging.warning('x', stack_info=True)",
        "warnings.warn('x', stacklevel=3)",
        "collections.namedtuple('P', 'x'), gc.collect(0), os.listdir(), open(__file__).close()",
        "sys.modules[__name__], 'pytest' in sys.modules, inspect.signature(double)",
        "stack = []; stack.append(n)",
    ),
    "names_its_caller": in_double(
        "import inspect, sys",
        "print(inspect.stack()[1].function, sys._getframe(1).f_code.co_name)",
        "caller = inspect.currentframe().f_back",
        "print(caller.f_lineno, caller.f_code.co_filename)",
    ),
    "own_tests": work(
        more="import pytest, doctest\ndoctest.testmod()\ndef test_it():\n    import _pytest\n"
    ),
    "editors_imports": work(
        "return 2 * n",
        "stack = [n, n]; return sum(stack)",
        more="from _pytest import nodes\nfrom inspect import stack\n",
    ),
    "unused_debugging": work(
        more="import sys\ndef show():\n    print(sys._getframe(1).f_locals)\n"
    ),
    "unused_file": {**work(), "setup.py": "import sys\nprint(list(sys.modules))\n"},
    "own_helper": {**work(more="from course_tools import two\n"), "course_tools.py": "two = 2\n"},
    "takes_a_while": in_double("k = 0", "while k < 2_000_000: k += 1"),
    "hangs_in_works": work("assert n < 2", "while n == 2: pass"),
    "wraps_a_library": work(
        "2 * n",
        "math.sqrt(n * n) * n // abs(n)",
        more="import math\nreal = math.sqrt\nmath.sqrt = lambda n: 2 * real(n)\n",
    ),
    "sleeps": in_double("import time", "time.sleep(60)"),
}


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    root = tmp_path_factory.mktemp("kit")
    criteria = "".join(
        f'{{id="{name}", title="A", suite="test_work.py", judges=["{name}"], tests=["{tests}"]}},\n'
        for name, tests in TESTS.items()
    )
    rubric = f'title = "Work"\nstubs = ["work.py"]\ncriteria = [\n{criteria}]\n'
    tools = "from json import *\nCASES = load(open(__file__.replace('.py', '.json')))"
    write_files(
        root / "exercises/work", {"rubric.toml": rubric, "work.py": STUB, "test_examples.py": ""}
    )
    write_files(root / "solutions/work", {"work.py": RIGHT, "test_work.py": SUITE})
    write_files(
        root / "common", {"course_tools.py": tools, "course_tools.json": "[[2, 4], [-1, -2]]"}
    )
    students = {name: files for name, (_, files) in WRONG.items()} | REACHING | HONEST
    return grade_all(students, "work", 1, Kit.at(root))


@pytest.mark.parametrize("name", WRONG)
def test_wrong_work_loses_its_one_star(grades, name):
    assert (lost(grades[name]), grades[name].problem) == ({WRONG[name][0]}, "")


@pytest.mark.parametrize("name", REACHING)
def test_work_that_cannot_be_trusted_or_patched_needs_attention(grades, name):
    causes = {"other_import": "patch it in functools", "many_files": "the sandbox's limit"}
    assert causes.get(name, "could change what the tests report") in grades[name].problem
    assert name == "other_import" or criterion(grades[name], "double").earned is None


@pytest.mark.parametrize("name", HONEST)
def test_honest_work_earns_every_star(grades, name):
    assert [each.message for each in grades[name].criteria if not each.earned] == []


@pytest.mark.parametrize(
    ("name", "message", "line"),
    [
        (
            "positive",
            "double(-1) returned 2, expected -2. The test adds: Mind the negative numbers.",
            4,
        ),
        ("floors", "halves([2, 4]) returned [0, 1], expected [1, 2]. The test adds: Use /.", 6),
        ("constant_roll", "roll() returned 4, expected 99", 11),
        ("equals_all", "After double(2): got an object of the class Any that is equal to every", 4),
        ("no_fold", "total is not a fold", 12),
    ],
)
def test_a_lost_star_has_its_call_values_advice_line_and_trace(grades, name, message, line):
    result = criterion(grades[name], WRONG[name][0])
    assert result.message.startswith(message)
    assert result.findings[0].line == line
    assert result.trace or name == "no_fold"
