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


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name != "list")) for name in CASES]
)
def test_the_second_task_is_judged_on_its_own_code(tmp_path, name):
    shared, reference, checks, (first_slip, second_slip) = CASES[name]
    suites = {
        f"test_{task}.py": f"import work\nfrom work import *\ndef test(monkeypatch): {check}\n"
        for task, check in zip(("first", "second"), checks, strict=True)
    }
    public = {"rubric.toml": RUBRIC, "test_examples.py": "", "README.md": "# Two tasks\n"}
    write_files(tmp_path / "exercises/two", {"work.py": shared + STUBS} | public)
    write_files(tmp_path / "solutions/two", {"work.py": shared + reference} | suites)
    one_slip = shared + reference.replace(*first_slip)
    students = {"one": {"work.py": one_slip}, "both": {"work.py": one_slip.replace(*second_slip)}}
    results, _ = graded(Kit.at(tmp_path).exercise("two"), students)
    stars = {name: [each.earned for each in own.values()] for name, own in results.items()}
    assert stars == {"one": [False, True], "both": [False, False]}
