"""A mistake in one task costs no later star, also where the tasks share a class or a variable."""

from typing import NamedTuple

import pytest

from autograder.exercise.kit import Kit
from tests.folders import write_files
from tests.judging.crossing.oracle import graded

RUBRIC = """title = "Two tasks"
stubs = ["work.py"]
[[criteria]]
id = "first"
title = "First"
suite = "test_first.py"
judges = ["first"]
[[criteria]]
id = "second"
title = "Second"
suite = "test_second.py"
judges = ["second"]
builds_on = ["first"]
"""
STUBS = (
    "def first(x):\n    raise NotImplementedError\ndef second(x):\n    raise NotImplementedError\n"
)


class Tasks(NamedTuple):
    """`shared` is finished in the stub. Each slip spoils the task of the same position."""

    shared: str
    reference: str
    checks: tuple[str, str]
    slips: tuple[tuple[str, str], tuple[str, str]]


CASES = {
    "record": Tasks(
        "from dataclasses import dataclass\n@dataclass\nclass Card:\n    rank: int\n",
        "def first(x): return Card(int(x))\ndef second(x): return [first(c) for c in x]\n",
        ("assert first('1') == Card(1)", "assert second('12') == [Card(1), Card(2)]"),
        (("int(x)", "x"), ("in x]", "in x[1:]]")),
    ),
    "exception": Tasks(
        "class Bust(Exception):\n    pass\n",
        "def first(x):\n    if x > 21: raise Bust\n    return x\n"
        "def second(x):\n    try: return first(x)\n    except Bust: return 0\n",
        ("assert first(21) == 21", "assert (second(21), second(22)) == (21, 0)"),
        (("> 21", ">= 21"), ("return 0", "return 1")),
    ),
    "enum": Tasks(
        "from enum import Enum\nclass Suit(Enum):\n    HEARTS = 1\n    SPADES = 2\n",
        "def first(x): return Suit(x)\ndef second(x): return first(x) is Suit.HEARTS\n",
        ("assert first(1) is Suit.HEARTS", "assert second(1) and not second(2)"),
        (("Suit(x)", "Suit(2)"), ("is Suit", "is not Suit")),
    ),
    "list": Tasks(
        "pile = []\n",
        "def first(x): pile.append(x)\ndef second(x):\n    if x < 0: first(x)\n",
        (
            "pile.clear(); first(1); assert pile == [1]",
            "pile.clear(); second(1); assert pile == []",
        ),
        (("append(x)", "append(str(x))"), ("x < 0", "x > 0")),
    ),
    "counter": Tasks(
        "dealt = 0\n",
        "def first(x):\n    global dealt\n    dealt += x\ndef second(x): first(x); first(x)\n",
        (
            "work.dealt = 0; first(2); assert work.dealt == 2",
            "work.dealt = 0; second(2); assert work.dealt == 4",
        ),
        (("+= x", "+= 1"), ("; first(x)", "")),
    ),
    "patched_constant": Tasks(
        "LIMIT = 21\n",
        "def first(x): return x > LIMIT\ndef second(x): return [c for c in x if first(c)]\n",
        (
            "assert first(22) and not first(21)",
            "monkeypatch.setattr(work, 'LIMIT', 1); assert second([1, 2]) == [2]",
        ),
        (("x > LIMIT", "x >= LIMIT"), ("if first", "if not first")),
    ),
}


def two_tasks(root, shared, reference, suites, rubric=RUBRIC):
    public = {"rubric.toml": rubric, "test_examples.py": "", "README.md": "# Two tasks\n"}
    write_files(root / "exercises/two", {"work.py": shared + STUBS} | public)
    write_files(root / "solutions/two", {"work.py": shared + reference} | suites)
    return Kit.at(root).exercise("two")


def stars_of(exercise, students):
    results, _ = graded(exercise, students)
    return {name: [each.earned for each in own.values()] for name, own in results.items()}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name != "list")) for name in CASES]
)
def test_the_second_task_is_judged_on_its_own_code(tmp_path, name):
    shared, reference, checks, (first_slip, second_slip) = CASES[name]
    suites = {
        f"test_{task}.py": f"import work\nfrom work import *\ndef test(monkeypatch): {check}\n"
        for task, check in zip(("first", "second"), checks, strict=True)
    }
    exercise = two_tasks(tmp_path, shared, reference, suites)
    one_slip = shared + reference.replace(*first_slip)
    students = {"one": {"work.py": one_slip}, "both": {"work.py": one_slip.replace(*second_slip)}}
    assert stars_of(exercise, students) == {"one": [False, True], "both": [False, False]}


BY_PATH = """import importlib.util, pathlib, runpy, types
FILE = pathlib.Path(__file__).with_name("work.py")
def spec():
    found = importlib.util.spec_from_file_location("student", FILE)
    module = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module
def run_path(): return types.SimpleNamespace(**runpy.run_path(str(FILE)))
def run_module(): return types.SimpleNamespace(**runpy.run_module("work"))
def read():
    exec(FILE.read_text(), vars(module := types.ModuleType("student")))
    return module
"""
SQUARES = "def first(x):\n    return x * x\ndef second(x):\n    return sum(map(first, x))\n"
SLOW_WAYS = [
    pytest.param(way, marks=pytest.mark.slow) for way in ("run_path", "run_module", "read")
]


@pytest.mark.parametrize("way", ["spec", *SLOW_WAYS])
def test_a_suite_may_load_the_file_by_itself(tmp_path, way):
    suites = {
        "test_first.py": f"{BY_PATH}def test(): assert {way}().first(3) == 9",
        "test_second.py": f"{BY_PATH}def test(): assert {way}().second([3, 4]) == 25",
    }
    one_slip = SQUARES.replace("x * x", "x + x")
    work = {"one": one_slip, "both": one_slip.replace("sum", "max")}
    wanted = {"one": [False, True], "both": [False, False]}
    if way == "spec":
        record = "import dataclasses\n@dataclasses.dataclass\nclass Card:\n    rank: int\n"
        work["messy"] = record + SQUARES.replace("second", "Second") + "print(first(input()))\n"
        wanted["messy"] = [True, True]
    students = {name: {"work.py": code} for name, code in work.items()}
    assert stars_of(two_tasks(tmp_path, "", SQUARES, suites), students) == wanted


def test_a_patch_reaches_work_that_is_split_over_two_files(tmp_path):
    suites = {
        "test_first.py": "import work\ndef test(): assert work.first(3) == 9",
        "test_second.py": "import work\ndef test(monkeypatch):\n"
        "    monkeypatch.setattr(work, 'first', abs)\n    assert work.second([-3]) == 3",
    }
    first, second = SQUARES.split("def second")
    split = {"q1.py": first, "q2.py": f"from q1 import first\ndef second{second}"}
    alone = split | {"q2.py": "def second(x):\n    return sum(n * n for n in x)\n"}
    stars = stars_of(two_tasks(tmp_path, "", SQUARES, suites), {"split": split, "alone": alone})
    assert stars == {"split": [True, True], "alone": [True, False]}


LEFTOVERS = {
    "variable": ("RANKS = [2, 1]\ndef first(x): return RANKS.pop(0)", "assert first(0) == 1"),
    "default": ("def first(x, seen=[]):\n    seen.append(x)\n    return 0", "assert first(0) == 1"),
    "argument": ("def first(x): return x.pop()", "assert first(CARDS) == 0"),
    "patch": ("def first(x): return 0", "work.second = id; assert first(0); work.second = second"),
}


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (n != "variable")) for n in LEFTOVERS]
)
def test_what_one_task_leaves_behind_costs_no_other_star(tmp_path, name):
    wrong, check = LEFTOVERS[name]
    imports = "import work\nfrom cards import CARDS\nfrom work import first, second\n"
    suites = {
        "cards.py": "CARDS = [5]",
        "test_first.py": f"{imports}def test(): {check}",
        "test_second.py": f"{imports}def test(): assert work.second(CARDS) == 5",
    }
    right = "def first(x): return 0 if x else 1\ndef second(x): return x[0]\n"
    depends = {"variable": "RANKS[0] + 3", "default": "5 + len(first.__defaults__[0])"}
    code = f"{wrong}\ndef second(x): return {depends.get(name, 'x[0]')}\n"
    exercise = two_tasks(tmp_path, "", right, suites, RUBRIC.partition("builds_on")[0])
    assert stars_of(exercise, {"ada": {"work.py": code}}) == {"ada": [False, True]}


def test_an_approximate_answer_is_shown_and_understood(tmp_path):
    suites = {
        "test_first.py": "from work import first\ndef test(tmp_path): assert first(3) == 9",
        "test_second.py": "from pytest import approx\nfrom work import second\n"
        "def test(): assert second([3, 4]) == approx(25)",
    }
    work = {
        "both": SQUARES.replace("x * x", "x + x").replace("sum", "max"),
        "prints": SQUARES.replace("return sum(map(first, x))", "print(sum(map(first, x)))"),
    }
    students = {name: {"work.py": code} for name, code in work.items()}
    results, _ = graded(two_tasks(tmp_path, "", SQUARES, suites), students)
    assert "second([3, 4]) returned 16, expected 25 ± " in results["both"]["second"].message
    assert results["prints"]["second"].diagnosis.id == "prints_instead_of_returning"


def test_a_suite_that_needs_a_fresh_start_gives_one_to_every_student(tmp_path):
    imports = "from cards import CARDS\nfrom work import first, second\n"
    suites = {
        "cards.py": "CARDS = [5]",
        "test_first.py": f"{imports}def test(): assert first([CARDS.pop()]) == 5",
        "test_second.py": f"{imports}def test(): assert second(CARDS) == 5",
    }
    reference = "def first(x): return x.pop()\ndef second(x): return x[0]\n"
    students = {"ada": {"work.py": reference.replace("x.pop()", "x[0]")}}
    assert stars_of(two_tasks(tmp_path, "", reference, suites), students) == {"ada": [True, True]}


@pytest.mark.parametrize("fixture", ["", pytest.param("tmp_path", marks=pytest.mark.slow)])
def test_within_one_file_a_test_sees_what_the_earlier_ones_did(tmp_path, fixture):
    suite = f"""import pytest
from work import first, second
@pytest.mark.criterion("first")
def test_adds({fixture}): assert first(1) == [1]
@pytest.mark.criterion("second")
def test_clears(): assert second(0) == []
"""
    reference = "def first(x): PILE.append(x); return PILE\n"
    reference += "def second(x): PILE.clear(); return PILE\n"
    rubric = RUBRIC.partition("builds_on")[0].replace("test_second", "test_first")
    exercise = two_tasks(tmp_path, "PILE = []\n", reference, {"test_first.py": suite}, rubric)
    students = {"ada": {"work.py": "PILE = []\n" + reference.replace("PILE.clear(); ", "")}}
    assert stars_of(exercise, students) == {"ada": [True, False]}
