"""A suite runs apart only if all that it uses is on the closed list, and the report says why."""

import builtins
import json
import keyword
import sys
from dataclasses import replace

import pytest

from autograder.base.records import SourceFile, Submission
from autograder.judging.apart import closed_list
from autograder.judging.pool import Pool
from autograder.judging.way import way_for
from tests.judging.crossing.oracle import Case, graded, write_exercise
from tests.kit import KIT, grade_all, reference, run_grade, write_class

RIGHT = """LIMIT = 3
class Refused(Exception):
    pass
class Box:
    def __init__(self):
        self.size = 1
def double(n):
    return 2 * n
"""
TEST = "from work import double\ndef test_it():\n    assert double(2) == 4\n"
LISTED = [
    TEST,
    "import work\ndef test(): assert work.double(2) == pytest.approx(4)",
    "from work import *\ndef test(capsys): assert Box().size and not capsys.readouterr().out",
    "@pytest.mark.parametrize('input, id', [(1, 2)])\ndef test(input, id): assert input < id",
    "@pytest.fixture\ndef row(): return [1]\nclass TestIt:\n def test(self, row): row.sort()",
    "import math\ndef test(): assert type(math.pi).__name__\nif __name__ == '__main__': main()",
]
UNLISTED = {
    "import numpy as np": "imports numpy",
    "import os.path": "imports os.path",
    "from random import seed": "imports seed from random",
    "import random\nrandom.seed(1)": "uses random.seed",
    "import time": "imports time",
    "from work import LIMIT": "imports LIMIT from it",
    "from work import Refused": "imports Refused from it",
    "import work\nwork.double = abs": "uses it.double",
    "import work\nNAMES = [work]": "uses it",
    "from . import more": "imports from its own package",
    "def test():\n    import math": "uses an import inside a block",
    "def test(tmp_path): pass": "uses the fixture tmp_path",
    "def test(of_a_plugin): pass": "uses the fixture of_a_plugin",
    "@pytest.fixture\ndef own(monkeypatch): pass": "uses the fixture monkeypatch",
    "@pytest.fixture(scope='module')\ndef own(): pass": "uses a fixture with scope",
    "@pytest.mark.xfail\ndef test(): pass": "uses pytest.mark.xfail",
    "def test(): pytest.warns()": "uses pytest.warns",
    "def setup_function(): pass": "uses setup_function",
    "async def test(): pass": "uses async def",
    "def test(f=1): pass": "uses the fixture f",
    "def look(f): return f.__doc__": "uses the attribute __doc__",
    "def look(f): return f.gi_frame": "uses the attribute gi_frame",
    "def look(f): return getattr(f, '__code__')": "uses the attribute __code__",
    "def look(f): return type(f) == int": "uses type",
    "def look(a, b): return a is b": "uses `is` on a value that may be a copy",
    "def look(caught): return caught.type": "uses the attribute type",
    "def look(box): del box[0]": "uses del",
    "HERE = __file__": "uses __file__",
}


def exercise_with(root, suite, rubric="", **files):
    cases = {"it": Case("double Box LIMIT Refused", RIGHT, (), suite)}
    return write_exercise(root, cases, rubric, **files)


@pytest.fixture(scope="module")
def way_of(tmp_path_factory):
    exercise = exercise_with(tmp_path_factory.mktemp("kit"), "")

    def way(suite):
        text = "import pytest\n" + suite.replace("work", "it")
        (exercise.solutions / "test_it.py").write_text(text)
        return way_for(exercise)

    return way


@pytest.mark.parametrize("suite", LISTED)
def test_a_suite_within_the_list_runs_apart(way_of, suite):
    assert not way_of(suite).is_together, way_of(suite).reason


@pytest.mark.parametrize("suite", UNLISTED)
def test_anything_else_runs_together_and_is_named_with_its_line(way_of, suite):
    is_together, reason = way_of(suite)
    assert is_together and reason.startswith("test_it.py, line ")
    assert reason.endswith(f", {UNLISTED[suite]}")


def test_every_other_module_and_built_in_means_together(way_of):
    modules = sys.stdlib_module_names - closed_list.LIBRARIES.keys()
    names = set(dir(builtins)) - closed_list.BUILT_INS - {*keyword.kwlist, "__debug__"}
    suites = [*(f"import {name}" for name in modules), *(f"USED = {name}" for name in names)]
    assert [suite for suite in suites if not way_of(suite).is_together] == []


@pytest.mark.parametrize(
    ("hidden", "reason"),
    [
        ({"conftest.py": ""}, "the suites have a conftest.py"),
        ({"helper.py": "import os"}, "helper.py, line 1, imports os"),
        (
            {"pytest.ini": "[pytest]\nfilterwarnings = error"},
            "pytest's settings include filterwarnings",
        ),
    ],
)
def test_what_a_suite_relies_on_is_read_too(tmp_path, hidden, reason):
    exercise = exercise_with(tmp_path, f"import helper\n{TEST}", hidden={"helper.py": ""} | hidden)
    assert way_for(exercise) == (True, reason)


@pytest.mark.parametrize("name", ["twenty_one", "dealing", "classes"])
def test_the_shipped_exercises_run_apart(name):
    assert "ran apart" in grade_all({"ada": reference(name)}, name)["ada"].how_tests_ran
    assert not way_for(replace(KIT.exercise(name), solutions=None)).is_together


def grades_of(exercise, *texts):
    work = (Submission("ada", "ada", (SourceFile("it.py", text),)) for text in texts)
    with Pool(exercise, 1) as pool:
        return [*map(pool.grade_one, work)], "".join(pool.warnings)


@pytest.mark.parametrize(
    ("top", "reason"),
    [
        ("ROWS = iter([1])", "a suite keeps a list_iterator from one student to the next"),
        ("from work import double\nFOUR = double(2)", "test_it.py uses the student's code while"),
        ("from shop import SOLD", "the given shop.py holds SOLD, which can change"),
        ("def test_lazily(): double(iter([]))", "a test hands a list_iterator to the student's"),
    ],
)
@pytest.mark.slow
def test_what_only_a_run_shows_means_together_too(tmp_path, top, reason):
    suite = f"{top}\n{TEST}".replace(
        "double(iter([]))", "pytest.raises(TypeError, double, iter([]))"
    )
    (grade,), _ = grades_of(exercise_with(tmp_path, suite, given={"shop.py": "SOLD = []"}), RIGHT)
    assert grade.stars == 1 and f"together with the student's code, because {reason}" in (
        grade.how_tests_ran
    )


PURSE = """class Purse:
    coins = 0
    def __iadd__(self, coins):
        self.coins += coins
        return self
    def __enter__(self):
        self.coins += 2
    def __exit__(self, *error): pass
"""


@pytest.mark.parametrize(("use", "method"), [("purse += 2", "iadd"), ("with purse: pass", "enter")])
def test_a_special_method_that_is_not_forwarded_means_together(tmp_path, use, method):
    suite = f"from work import Purse\ndef test():\n    purse = Purse()\n    {use}\n"
    cases = {"it": Case("Purse", PURSE, (), f"{suite}    assert purse.coins == 2")}
    grades, _ = grades_of(write_exercise(tmp_path, cases), PURSE, PURSE.replace("+=", "-="))
    assert [grade.stars for grade in grades] == [1, 0]
    assert f"because a test uses the method __{method}__" in grades[0].how_tests_ran


AS_FRACTION = "import fractions\n" + RIGHT.replace("2 * n", "fractions.Fraction(2 * n)")


def test_where_apart_is_demanded_a_value_that_cannot_cross_is_a_question(tmp_path):
    exercise = exercise_with(tmp_path, TEST, 'runs = "apart"')
    (plain, unusual), _ = grades_of(exercise, RIGHT, AS_FRACTION)
    assert (plain.stars, unusual.stars) == (1, None)
    assert 'Take `runs = "apart"` out' in unusual.problem and "apart" in unusual.how_tests_ran


def test_a_value_that_cannot_cross_reopens_no_verdict_that_was_reached_apart(tmp_path):
    """The second function is right only in a process that has the suite in it."""
    halves = "from work import half\ndef test(): assert half(8) == 4"
    cases = {
        "it": Case("double", RIGHT, (), TEST),
        "more": Case("half", "def half(n): return n / 2", (), halves),
    }
    sly = "import os\ndef half(n): return 4 * os.path.exists('test_more.py')"
    work = {"ada": {"it.py": AS_FRACTION, "more.py": sly}}
    results, _ = graded(write_exercise(tmp_path, cases), work, way="together")
    assert [each.earned for each in results["ada"].values()] == [True, False]


def test_a_demand_that_cannot_be_met_judges_nobody_and_fails_the_audit(tmp_path):
    exercise = exercise_with(tmp_path, f"import os\n{TEST}", 'runs = "apart"')
    (grade,), warnings = grades_of(exercise, RIGHT)
    assert grade.stars is None and "test_it.py, line 2, imports os" in warnings
    audit = run_grade("verify", "cases", "--kit", tmp_path)
    assert audit.returncode == 1 and "line 2, imports os" in " ".join(audit.stdout.split())


def test_the_report_says_how_the_class_ran_and_who_went_otherwise(tmp_path):
    exercise_with(tmp_path / "kit", TEST)
    work = {"ada": {"it.py": RIGHT}, "bob": {"it.py": RIGHT}, "cy": {"it.py": AS_FRACTION}}
    folder, out = write_class(tmp_path / "class", work), tmp_path / "out"
    done = run_grade(folder, "--kit", tmp_path / "kit", "--exercise", "cases", "--out", out)
    for text in (done.stdout, (out / "report.html").read_text("utf-8")):
        assert "The tests ran apart" in text and "cy: The tests ran together" in text
    entries = json.loads((out / "results.json").read_bytes())["submissions"]
    assert [(e["stars"], "together" in e["how_tests_ran"]) for e in entries] == [
        (1, False),
        (1, False),
        (1, True),
    ]
