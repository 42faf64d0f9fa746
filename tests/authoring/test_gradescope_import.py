"""Suites for gradescope_utils keep their points, and scoring that is not understood stops."""

import re

import pytest

from autograder import grade
from autograder.authoring.new.from_folder import draft_from_folder
from autograder.authoring.new.kit_folders import write_files as write_kit
from autograder.authoring.verify.handout_texts import texts_in
from autograder.base.errors import UsageError
from autograder.delivery.handout.files import handout_files
from autograder.exercise.kit import Kit
from tests.authoring.test_new_from import DOUBLE, TEST, handed_out, new
from tests.folders import write_files

SOLUTION = "def double(n):\n    return 2 * n\n\n\ndef half(n):\n    return n / 2\n"
SUITE = '''
import unittest
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
import work

CASES = [1, 2, 3, 4]

class Base(unittest.TestCase):
    def same(self, a, b):
        self.assertEqual(a, b)

class Tests(Base):
    @number("1.1")
    def test_files(self):
        """The file is there"""
        self.same(check_submitted_files(["work.py"], "/autograder/submission"), [])

    @weight(9)
    @number("1.2")
    @visibility("visible")
    def test_double(self):
        """Doubling two"""
        self.same(work.double(2), 4)

    @weight(1 / 3)
    @number("1.10")
    @hide_errors("Try zero")
    def test_zero(self):
        """Doubling 77 less 77"""
        self.same(work.double(0), 0)

    @partial_credit(len(CASES) * 2)
    @number("2")
    @visibility("hidden")
    def test_half(self, set_score=None):
        set_score(sum(2 for n in CASES if work.half(n) == n / 2))

    @partial_credit(5)
    @number("3")
    def test_steps(self, set_score=None):
        set_score(2)
        self.same(work.half(1), 0.5)
        set_score(5)

    @weight(50)
    @number("4")
    @unittest.skip("next year")
    def test_later(self):
        self.fail()

    @leaderboard("speed")
    def test_speed(self, set_leaderboard_value=None):
        set_leaderboard_value(1)
'''
FILES = {
    "solution/work.py": SOLUTION,
    "tests/test_work.py": SUITE,
    "run_tests.py": "JSONTestRunner(visibility='after_due_date').run(suite)\n",
}
WEIGHTED = "from gradescope_utils.autograder_utils.decorators import weight\n" + TEST


def test_each_test_has_its_points_title_and_visibility(tmp_path):
    draft = draft_from_folder(write_files(tmp_path, FILES), "Title")
    assert [(c.id, c.points, c.is_partial, c.visibility, c.judges) for c in draft.criteria] == [
        ("hidden_1_1", 0, False, "after_due_date", ["double", "half"]),
        ("double", 9, False, "visible", ["double"]),
        ("hidden_1_10", 1 / 3, False, "after_due_date", ["double"]),
        ("hidden_2", 8, True, "hidden", ["half"]),
        ("hidden_3", 5, True, "after_due_date", ["half"]),
    ]
    assert draft.criteria[1].title == "Doubling two" and "77" not in handed_out(draft)
    assert draft.faults == []


@pytest.mark.parametrize("layout", ['tests = ["', "tests = [  # [sic]\r\n  'x[1]',\r\n  \""])
def test_the_handout_names_no_hidden_test(tmp_path, layout):
    files = draft_from_folder(write_files(tmp_path / "source", FILES), "Title").files("ex")
    rubric = files["exercises"]["rubric.toml"]
    files["exercises"]["rubric.toml"] = rubric.replace('tests = ["', layout)
    write_kit("ex", tmp_path, files)
    handout = handout_files(Kit.at(tmp_path).exercise("ex"))
    texts = [text for path, content in handout.items() for _, text in texts_in(path, content)]
    assert "test_zero" in rubric
    assert not any(re.search(r'zero"|steps"|test_zero|test_half', text) for text in texts)
    assert handout["rubric.toml"].decode() == re.sub("(?m)^tests = .*\n", "", rubric)


@pytest.mark.slow
def test_a_class_gets_the_points_that_gradescope_gives(tmp_path):
    assert new(tmp_path, FILES) == 0
    class_ = {
        "right/work.py": SOLUTION,
        "rounds/work.py": SOLUTION.replace("/ 2", "// 2"),
        "squares/work.py": SOLUTION.replace("2 * n", "n + 2"),
        "idle/work.py": (tmp_path / "kit/exercises/ex/work.py").read_text(),
    }
    results = grade(write_files(tmp_path / "in", class_), kit=tmp_path / "kit", jobs=1)
    assert {g.id: [round(c.points, 3) for c in g.criteria] for g in results.grades} == {
        "right": [0, 9, 0.333, 8, 5],
        "rounds": [0, 9, 0.333, 4, 2],
        "squares": [0, 9, 0, 8, 5],
        "idle": [0] * 5,
    }


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (WEIGHTED.replace("def test", "@weight(-2)\ndef test"), "has the weight -2"),
        (f"import no_such_package\n{WEIGHTED}", "No module named 'no_such_package'"),
    ],
)
def test_a_suite_whose_points_cannot_be_kept_is_refused(test, cause, tmp_path):
    with pytest.raises(UsageError, match=cause):
        draft_from_folder(write_files(tmp_path, {"work.py": DOUBLE, "test_work.py": test}), "T")


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"test_work.py": TEST.replace("def", "@pytest.mark.points(3)\ndef")}, "mark.points"),
        ({"test_work.py": TEST.replace("def", "@task(points=3)\ndef")}, "`@task`"),
        ({"test_work.py": TEST.replace("def", "@weight(3)\ndef")}, "`@weight`"),
        ({"test_work.py": f"{TEST}    return 5\n"}, "test_two returns a result"),
        ({"run.py": "JSONTestRunner(post_processor=late)"}, "run.py, line 1, changes the scores"),
        ({"tests/q1.py": "test = {'points': 2, 'suites': []}"}, "OK format"),
        ({"more_checks.py": TEST}, "more_checks.py holds tests"),
        ({".github/classroom/autograding.json": "{}"}, "autograding.json gives points"),
    ],
)
def test_scoring_that_is_not_understood_is_named(files, named, tmp_path):
    folder = write_files(tmp_path, {"work.py": DOUBLE, "test_work.py": TEST} | files)
    (fault,) = draft_from_folder(folder, "Title").faults
    assert named in fault


@pytest.mark.slow
def test_such_an_import_exits_with_1(tmp_path, capsys):
    test = "import pytest\n" + TEST.replace("def", "@pytest.mark.points(3)\ndef")
    assert new(tmp_path, {"work.py": DOUBLE, "test_work.py": test}) == 1
    assert "`@pytest.mark.points`" in capsys.readouterr().out
