"""A rubric with points, partial credit and a manual criterion, wherever it is judged."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest

from autograder.base.errors import UsageError
from autograder.delivery.gradescope.bundle_settings import BundleSettings
from autograder.delivery.gradescope.results import results_json
from autograder.delivery.selfcheck.progress import progress_of
from autograder.delivery.selfcheck.screen import progress_lines
from autograder.exercise.kit import Kit
from tests.judging.crossing.oracle import Case, graded, write_exercise
from tests.kit import grade_all, run_grade

WORDS = Path(__file__).parents[1] / "compatibility/format_1/kit"
STYLE = '\n[[criteria]]\nid = "style"\ntitle = "Clear names"\ncheck = "manual"\npoints = 2\n'
COUNT = "def count_vowels(word):\n    return sum(c in 'aeiouAEIOU' for c in word)\n"
MOST = "def most_vowels(words):\n    {}\n    return max({}, key=count_vowels)\n"
# Asking for input without end is a time-out that costs no time.
ASK = "def ask():\n    try:\n        input()\n    except EOFError:\n        pass\n"
WORK = {
    "right": COUNT + MOST.format("pass", "words"),
    "last_of_equals": COUNT + MOST.format("pass", "words[::-1]"),
    "follows_through": "def count_vowels(word):\n    return 0\n"
    + MOST.format("pass", "words[::-1]"),
    "hangs_on_the_first": COUNT + MOST.format("while len(words) == 1: ask()", "words"),
    "always_hangs": COUNT + MOST.format("while True: ask()", "words"),
    "not_started": COUNT,
}


def kit_with(folder, keys="points = 2.5\npartial = true", more=STYLE):
    rubric = shutil.copytree(WORDS, folder) / "exercises/words/rubric.toml"
    rubric.write_text(
        rubric.read_text().replace('id = "richest"', f'id = "richest"\n{keys}') + more
    )
    return Kit.at(folder)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    return kit_with(tmp_path_factory.mktemp("points") / "kit")


@pytest.fixture(scope="module")
def grades(kit):
    return grade_all(
        {name: {"words.py": ASK + code} for name, code in WORK.items()}, "words", 1, kit
    )


def test_points_are_in_proportion_to_the_tests_passed_and_the_star_needs_all(grades):
    assert {name: (g.criteria[1].earned, g.criteria[1].points) for name, g in grades.items()} == {
        "right": (True, 2.5),
        "last_of_equals": (False, 1.5),
        "follows_through": (False, 1.5),
        "hangs_on_the_first": (False, 2),
        "always_hangs": (False, 0),
        "not_started": (False, 0),
    }
    assert grades["always_hangs"].criteria[1].outcome == "timed_out"


@pytest.mark.slow
def test_time_outs_cost_only_their_own_tests_and_too_many_are_a_question(tmp_path):
    suite = "from work import same\n@pytest.mark.parametrize('n', range(24))\n"
    suite += "def test_same(n):\n    assert same(n) == n\n"
    cases = {"it": Case("same", "def same(n):\n    return n\n", (), suite)}
    exercise = write_exercise(tmp_path, cases, "seconds = 0.1")
    (partial,) = (replace(each, is_partial=True, points=24) for each in exercise.criteria)
    hangs = ASK + "def same(n):\n    i = 0\n    while n < {}: {}\n    return n\n"
    work = {"six": (6, "i += 1"), "many": (22, "i += 1"), "stopped_early": (22, "ask()")}
    students = {name: {"it.py": hangs.format(*how)} for name, how in work.items()}
    results, _ = graded(replace(exercise, criteria=(partial,)), students)
    assert (results["six"]["it"].points, results["stopped_early"]["it"].points) == (18, 2)
    assert results["many"]["it"].outcome == "grader_error"
    assert "the last 4 were not run" in results["many"]["it"].message


def test_a_manual_criterion_waits_and_is_no_problem(grades):
    right = grades["right"]
    assert (right.score, right.points_possible, right.problem) == (None, 6.5, "")
    assert ([each.id for each in right.unmarked], right.unjudged) == (["style"], ())


def test_gradescope_gets_the_points_that_the_grader_can_give(kit, grades):
    settings = BundleSettings("words", "visible", 0)
    results = json.loads(results_json(grades["last_of_equals"], kit.exercise("words"), settings))
    points = [(test.get("score"), test.get("max_score")) for test in results["tests"]]
    assert (results["score"], points) == (2.5, [(1, 1), (1.5, 2.5), (0, 1), (None, None)])
    assert "NEEDS ATTENTION" not in results["output"] and "Clear names" in results["output"]


def test_the_self_check_tells_the_worth_and_does_not_wait_for_a_mark(kit, grades):
    exercise = kit.exercise("words")
    progress = progress_of(exercise, grades["right"])
    text = "\n".join(line.text for line in progress_lines(exercise, progress, "*-"))
    assert "worth 2.5 points with partial credit" in text and "marks by hand: Clear names" in text
    assert len(progress.statuses) == 3


@pytest.mark.slow
def test_the_audit_passes_and_nbgrader_gets_the_points_and_a_task(kit, tmp_path):
    audit = run_grade("verify", "--kit", kit.root, "--jobs", 1)
    assert audit.returncode == 0, audit.stdout
    assert run_grade("nbgrader", "words", "--kit", kit.root, "--course", tmp_path).returncode == 0
    cells = nbformat.read(tmp_path / "source/words/words.ipynb", 4).cells
    marks = {m.grade_id: m for cell in cells if (m := cell.metadata.get("nbgrader"))}
    assert (marks["richest"].points, marks["style"].points, marks["style"].task) == (2.5, 2, True)


@pytest.mark.parametrize(
    ("keys", "more", "words"),
    [
        *((f"points = {bad}", "", "must be a number") for bad in ("-1", "nan", "true", '"2"')),
        ("partial = 1", "", "true or false"),
        ("", f"{STYLE}partial = true", 'only with check = "suite"'),
    ],
)
def test_a_wrong_key_is_named(tmp_path, keys, more, words):
    with pytest.raises(UsageError, match=words):
        kit_with(tmp_path / "kit", keys, more).exercise("words")
