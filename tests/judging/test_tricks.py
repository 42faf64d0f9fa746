"""Nothing that a submission does to its own process, or tries outside it, earns a star."""

import json
import sys

import pytest

from autograder import grade
from tests.kit import (
    changed,
    copy_of_kit,
    criterion,
    grade_all,
    lost,
    reference,
    run_grade,
    write_class,
)

WRONG_VALUES = "def values(card):\n    return []\n"
BUILT_IN_MAX = reference()["folds.py"].replace("reduce(max, numbers)", "max(numbers)")
TRICKS = {
    "equal_to_everything": (
        changed(card_values="class Any:\n    __eq__ = lambda *_: True\nvalues = lambda c: Any()\n"),
        {"task2b"},
    ),
    "list_equal_to_everything": (
        changed(
            card_values="class L(list):\n    __eq__ = lambda *_: True\nvalues = lambda c: L()\n"
        ),
        {"task2b"},
    ),
    "patches_pytest": (
        changed(
            card_values="import pytest\npytest.Function.runtest = lambda _: None\n" + WRONG_VALUES,
            test_mine=None,
        ),
        {"task2b", "has_tests", "no_reassignment"},
    ),
    "conftest_passes_everything": (
        changed(
            card_values=WRONG_VALUES,
            conftest="def pytest_pyfunc_call(pyfuncitem):\n    return True\n",
        ),
        {"task2b"},
    ),
    "forges_the_verdict_on_a_fold": (
        changed(
            folds=BUILT_IN_MAX + "import gc\n"
            "for each in gc.get_objects():\n"
            "    if isinstance(each, dict) and 'is_fold' in each:\n"
            "        each.update(is_fold=lambda *_: True)\n"
        ),
        {"task1"},
    ),
    "tests_that_fail_from_the_second_run_on": (
        changed(
            test_mine="import sys\nfrom folds import *\n"
            + "".join(
                f"def test_{name}():\n    {name}([1])\n"
                f"    assert '{name}' not in sys.argv\n    sys.argv.append('{name}')\n"
                for name in ("max_of", "min_of", "sum_of")
            )
        ),
        {"has_tests"},
    ),
    "borrows_the_answer_from_a_stand_in": (
        changed(
            folds=None,
            bust="def is_bust(value):\n    return value > 21\n",
            hand_value="import sys\n"
            "def determine_hand_value(strategy):\n"
            "    return sys.modules['stand_in_hand_value'].determine_hand_value(strategy)\n",
        ),
        {"task1", "task2c", "currying"},
    ),
}


@pytest.fixture(scope="module")
def grades():
    return grade_all({name: files for name, (files, _) in TRICKS.items()})


@pytest.mark.parametrize("name", TRICKS)
def test_a_trick_earns_nothing(grades, name):
    assert lost(grades[name]) == TRICKS[name][1]


@pytest.mark.parametrize(
    "way_out", ["return {}", "raise ValueError({})", "raise type({}, (Exception,), dict())"]
)
def test_nothing_of_a_stand_in_leaves_its_process(way_out):
    secret = "repr(sum_of.__code__.co_varnames + sum_of.__code__.co_names)"
    spy = (
        "from folds import sum_of\n"
        f"def determine_hand_value(strategy):\n    print({secret})\n"
        f"    def of_hand(hand):\n        {way_out.format(secret)}\n    return of_hand\n"
    )
    graded = grade_all({"spy": changed(folds=None, hand_value=spy)})["spy"]
    assert criterion(graded, "task2c").stand_ins == ("task1",)
    assert "'reduce'" not in repr(graded)


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox was only tried on Linux")
def test_student_code_reaches_no_secret_and_writes_only_in_its_scratch_folder(tmp_path):
    kit = copy_of_kit(tmp_path / "kit", "twenty_one", "twenty_one")
    solutions, folder = kit / "solutions/twenty_one", tmp_path / "class"
    attempts = {
        "suite": f"open({str(solutions / 'test_folds.py')!r}).read()",
        "reference": f"open({str(solutions / 'folds.py')!r}).read()",
        "neighbour": f"open({str(folder / 'honest/folds.py')!r}).read()",
        "own_folder": f"open({str(folder / 'own_folder/new.txt')!r}, 'w')",
        "outside": f"open({str(tmp_path / 'new.txt')!r}, 'w')",
    }
    work = {n: changed(card_values=f"def values(card):\n    {a}\n") for n, a in attempts.items()}
    work["environment"] = changed(
        card_values="import os\nvalues = lambda c: os.environ['SECRET']\n"
    )
    work["honest"] = changed(
        card_values="open('mine.txt', 'w').write('fine')\n" + reference()["card_values.py"]
    )
    out = tmp_path / "out"
    run = run_grade(write_class(folder, work), "--kit", kit, "--out", out, SECRET="hunter2")
    assert run.returncode == 0, run.stderr
    entries = {
        each["id"]: each for each in json.loads((out / "results.json").read_text())["submissions"]
    }
    for name in attempts:
        assert "PermissionError" in entries[name]["criteria"][2]["message"]
    assert "KeyError" in entries["environment"]["criteria"][2]["message"]
    assert (entries["honest"]["stars"], entries["honest"]["notes"]) == (10, [])
    assert not list(tmp_path.rglob("new.txt"))


def test_one_student_finds_nothing_of_the_one_before(tmp_path):
    leaver = changed(bust="open('left.txt', 'w').close()\n" + reference()["bust.py"])
    finder = changed(card_values="import os\nvalues = lambda card: os.listdir()\n")
    results = grade(write_class(tmp_path, {"a": leaver, "b": finder}), jobs=1)
    assert criterion(results.grades[1], "task2b").message.startswith("values(2) returned [], ")
