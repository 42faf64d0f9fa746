"""What the grader lacks is a question for the instructor. A student's slip is not."""

import sys
from functools import cache

import pytest

from tests.kit import changed, grade_all, reference

USES_IT = "def is_bust(value):\n    tools.show(value)\n    return value > 21\n"
RIGHT = "def is_bust(value):\n    return value > 21\n"
ABSENT = "zebra_tables"
INSTALL = f"Install {ABSENT}"
# The text of bust.py, and what task2c says: a cure, or whether it is earned.
CASES = {
    "package": (f"import {ABSENT} as tools\n{USES_IT}", INSTALL),
    "star": (f"from {ABSENT}.all import *\n{USES_IT}", INSTALL),
    "inside": (RIGHT.replace("    return", f"    import {ABSENT}\n    return"), INSTALL),
    "second": (RIGHT.replace("    return", f"    import os, {ABSENT}\n    return"), INSTALL),
    "decorator": (f"from {ABSENT} import checked\n@checked\n{RIGHT}", INSTALL),
    "value": (f"import {ABSENT}\nMOST = {ABSENT}.one(21)\n{RIGHT.replace('21', 'MOST')}", INSTALL),
    "unused_method": (
        f"from {ABSENT} import checked\nclass Tools:\n    show = id\n    @checked\n"
        f"    def other(self): pass\n{USES_IT.replace('tools', 'Tools')}",
        INSTALL,
    ),
    "unused": (f"import {ABSENT}\n{RIGHT}", True),
    "annotation": (f"import {ABSENT}\n{RIGHT.replace('value)', f'value: {ABSENT}.Int)')}", True),
    "wrong_anyway": (
        f"import {ABSENT}\ndef is_bust(v):\n    return {ABSENT}.big(v) if v > 9999 else v > 20\n",
        False,
    ),
    "fallback": (
        f"try:\n    from {ABSENT} import show\nexcept ImportError:\n    show = abs\n"
        "def is_bust(value):\n    return show(value) > limit\n",
        False,
    ),
    "misspelt": (f"import funtools as tools\n{USES_IT}", False),
    "misspelt_own": (f"import card_value as tools\n{USES_IT}", False),
    "not_handed_in": (f"import helpers as tools\n{USES_IT}", False),
    "syntax_error": (RIGHT.replace(":", ""), False),
}
if sys.version_info < (3, 14):
    NEWER = "Grade with Python 3.14"
    CASES |= {
        "syntax": (RIGHT.replace("    return", '    t"{value}"\n    return'), NEWER),
        "helper": ('def show(v): t"{v}"\n' + USES_IT.replace("tools.", ""), NEWER),
        "unused_helper": ('def show(v): t"{v}"\n' + RIGHT, True),
        "name": (f"import operator as tools\n{USES_IT.replace('show', 'is_none')}", NEWER),
        "imported": (
            "from operator import is_none\n" + USES_IT.replace("tools.show", "is_none"),
            NEWER,
        ),
        "no_such_name": (f"import operator as tools\n{USES_IT}", False),
    }


@cache
def grades():
    work = {name: changed(bust=text) for name, (text, _) in CASES.items()}
    tests = reference()["test_mine.py"].replace("    assert ", f"    {ABSENT}.show()\n    assert ")
    work["tests"] = changed(test_mine=f"import {ABSENT}\n{tests}")
    return grade_all(work, jobs=1)


def unearned(name):
    return {result.id: result for result in grades()[name].criteria if not result.earned}


@pytest.mark.parametrize("name", CASES)
def test_only_the_star_that_is_touched_is_left_open(name):
    expected, results = CASES[name][1], unearned(name)
    assert list(results) == ([] if expected is True else ["task2c"])
    if expected is False:
        assert results["task2c"].earned is False
    elif expected is not True:
        assert results["task2c"].outcome == "grader_error"
        assert expected in grades()[name].problem


def test_a_package_in_the_tests_leaves_only_their_star_open():
    assert {name: each.earned for name, each in unearned("tests").items()} == {"has_tests": None}
