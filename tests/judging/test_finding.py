"""Work is found however it is laid out, and a doubt is reported rather than guessed."""

import re

import pytest

from autograder.source.cells import notebook_source
from tests.kit import KIT, changed, criterion, grade_all, lost, reference

FILES = reference()
STUBS = {stub.path: stub.text for stub in KIT.exercise("twenty_one").stubs}
EXAMPLES = KIT.exercise("twenty_one").examples.text
OWN_IMPORT = rf"(?m)^from ({'|'.join(path[:-3] for path in FILES)}) import"
PARTS = [re.sub(f"{OWN_IMPORT}.*", "", text) for text in FILES.values()]
ONE_FILE = "\n".join(PARTS)
TASKS_ONLY = "\n".join(part for part in PARTS if "def test_" not in part)
WRONG_BUST = "def is_bust(value):\n    return value >= 21\n"
FOLDS = FILES["folds.py"]


def with_imports(replacement, folder=""):
    return {folder + path: re.sub(OWN_IMPORT, replacement, text) for path, text in FILES.items()}


def notebook(*cells):
    return {"work.ipynb": notebook_source("work.ipynb", enumerate(cells, 1))}


def with_max(body, above=""):
    return changed(folds=above + FOLDS.replace("return reduce(max, numbers)", body))


CASES = {
    "one_file_beside_the_stubs": (STUBS | {"homework.py": ONE_FILE}, ""),
    "tests_import_from_stubs_left_untouched": (
        STUBS | {"homework.py": TASKS_ONLY, "test_mine.py": FILES["test_mine.py"]},
        "",
    ),
    "tests_import_from_modules_not_handed_in": (
        {"homework.py": TASKS_ONLY, "test_mine.py": FILES["test_mine.py"]},
        "",
    ),
    "answers_below_the_stubs": ({path: STUBS[path] + FILES[path] for path in FILES}, ""),
    "answers_above_the_stubs": ({path: FILES[path] + STUBS[path] for path in FILES}, ""),
    "modules_pasted_with_their_imports": ({"all.py": "\n".join(FILES.values())}, ""),
    "relative_imports": (with_imports(r"from .\1 import"), ""),
    "package_imports": (with_imports(r"from src.game.\1 import", "src/game/"), ""),
    "star_imports": (with_imports(r"from \1 import *  #"), ""),
    "star_import_of_a_missing_module": (
        with_imports(r"from \1 import *  #") | {"folds.py": ""},
        "task1",
    ),
    "module_as_a_whole": (
        changed(
            hand_value=FILES["hand_value.py"]
            .replace("from folds import sum_of", "from . import folds")
            .replace("sum_of(", "folds.sum_of(")
        ),
        "",
    ),
    "stray_random_and_functools": (changed(random="1 / 0\n", functools="exit()\n"), ""),
    "helper_named_like_a_library": (
        with_max("return reduce(bigger, numbers)", "from numbers import bigger\n")
        | {"numbers.py": "def bigger(a, b):\n    return a if a > b else b\n"},
        "",
    ),
    "helper_named_max": (
        with_max("return reduce(max, numbers)", "def max(a, b):\n    return a if a > b else b\n"),
        "",
    ),
    "alias_used_under_its_first_name": (
        changed(
            folds=FOLDS.replace("def sum_of", "def total") + "\nsum_of = total\n",
            hand_value=FILES["hand_value.py"].replace("sum_of", "total"),
        ),
        "",
    ),
    "copy_of_sum_of_in_2c": (
        changed(hand_value=FILES["hand_value.py"].replace("from folds import sum_of", FOLDS)),
        "",
    ),
    "built_in_renamed_to_sum_of": (
        changed(
            hand_value=FILES["hand_value.py"].replace("from folds import sum_of", "sum_of = sum")
        ),
        "task2c",
    ),
    "forgotten_import_is_not_forgiven_by_follow_through": (
        changed(
            folds=None, hand_value=FILES["hand_value.py"].replace("from folds import sum_of", "")
        ),
        "task1 task2c currying",
    ),
    "tried_out_under_its_own_name": (
        changed(card_values=FILES["card_values.py"] + "values = values(11)\n"),
        "no_reassignment",
    ),
    "hangs_while_2d_is_defined": (
        changed(hand_value="def determine_hand_value(strategy):\n    while True: pass\n"),
        "task2c currying",
    ),
    "uncurried_2c_with_a_right_2d": (
        changed(
            hand_value="from card_values import values\nfrom folds import sum_of\n"
            "def determine_hand_value(strategy, hand):\n"
            "    return sum_of([strategy(values(card)) for card in hand])\n"
        ),
        "currying",
    ),
    "step_is_told_the_answer": (
        with_max("return reduce(lambda a, b: b if b == max(numbers) else a, numbers)"),
        "task1",
    ),
    "fold_only_collects": (
        with_max("return max(reduce(lambda a, b: [*a, b], numbers, []))"),
        "task1",
    ),
    "fold_takes_the_last_of_the_sorted": (
        with_max("return reduce(lambda _, b: b, sorted(numbers))"),
        "task1",
    ),
    "fold_over_positions": (
        with_max(
            "return numbers[reduce(lambda i, j: i if numbers[i] > numbers[j] else j,"
            " range(len(numbers)))]"
        ),
        "",
    ),
    "curried_right_fold": (
        with_max(
            "return fold(lambda a: lambda b: a if a > b else b)(numbers)",
            "fold = lambda f: lambda xs: f(xs[0])(fold(f)(xs[1:])) if xs[1:] else xs[0]\n",
        ),
        "",
    ),
    "examples_renamed": (
        changed(test_mine=EXAMPLES.replace("def test_", "def test_my_")),
        "has_tests",
    ),
    "examples_padded": (
        changed(test_mine=re.sub(r"(?m)^(def test_.*)$", r"\1\n    assert True", EXAMPLES)),
        "has_tests",
    ),
    "tests_added_to_the_examples": (
        changed(test_mine=None, test_examples=EXAMPLES + FILES["test_mine.py"]),
        "",
    ),
    "tests_in_every_style": (
        changed(
            conftest="import pytest\n@pytest.fixture\ndef values():\n    return [4, 5]\n",
            test_mine="import unittest, pytest, folds\nfrom bust import is_bust\n"
            "def test_fixture(values, tmp_path, capsys, caplog, monkeypatch):\n"
            "    assert folds.sum_of(values) == 9\n"
            "@pytest.mark.parametrize('f', [folds.max_of])\n"
            "def test_each(f):\n    assert f([3]) == 3\n"
            "@pytest.mark.parametrize('wrong', [1])\ndef test_uncollectable():\n    assert False\n"
            "def test_hangs():\n    while True: pass\n"
            "class Bust(unittest.TestCase):\n"
            "    def test_it(self):\n        with self.subTest():\n"
            "            self.assertTrue(is_bust(30))\n",
        ),
        "",
    ),
    "notebook_in_order": (notebook(*PARTS), ""),
    "notebook_upside_down": (notebook(*reversed(PARTS)), ""),
    "notebook_with_every_cell_twice": (notebook(*PARTS, *PARTS), ""),
    "notebook_corrected_later": (
        notebook(FOLDS.replace("reduce(max", "reduce(min"), *PARTS[1:], FOLDS),
        "",
    ),
    "notebook_spoilt_later": (notebook(*PARTS, WRONG_BUST), "task2c"),
    "notebook_with_a_stub_further_down": (notebook(*PARTS, STUBS["bust.py"]), ""),
    "same_work_twice": ({"one.py": ONE_FILE, "two.py": ONE_FILE}, ""),
    "older_version_elsewhere": (changed(draft=WRONG_BUST), ""),
}


@pytest.fixture(scope="module")
def grades():
    rivals = changed(bust=None, one=WRONG_BUST, two=FILES["bust.py"])
    later = changed(bust=WRONG_BUST, bust_final=FILES["bust.py"])
    class_ = {name: files for name, (files, _) in CASES.items()}
    return grade_all(class_ | {"rivals": rivals, "later": later})


@pytest.mark.parametrize("name", CASES)
def test_the_layout_changes_no_star(grades, name):
    grade = grades[name]
    messages = [result.message for result in grade.criteria if not result.earned]
    assert (lost(grade), grade.status) == (set(CASES[name][1].split()), "graded"), messages


def test_a_file_named_as_a_later_version_is_a_rival(grades):
    assert "bust.py, line 1 and in bust_final.py" in grades["later"].problem


def test_rival_definitions_that_differ_in_stars_need_attention(grades):
    grade = grades["rivals"]
    assert (grade.status, lost(grade)) == ("needs_attention", {"task2c"})
    assert criterion(grade, "task2c").earned is None
    assert "one.py, line 1 and in two.py" in grade.problem


def test_a_definition_that_was_passed_over_is_noted(grades):
    (note,) = grades["older_version_elsewhere"].notes
    assert (note.file, "bust.py" in note.message) == ("draft.py", True)


def test_a_finding_in_a_notebook_cites_cell_and_line():
    cells = notebook(*PARTS, "\ndef is_bust(value):\n    return value > limit\n")
    message = criterion(grade_all({"ada": cells})["ada"], "task2c").message
    assert message.endswith(f"(work.ipynb, cell {len(PARTS) + 1}, line 3)")
