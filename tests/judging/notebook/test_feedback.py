"""What a student is told about a lost test cell, and when the instructor is asked instead."""

import json

import pytest

import autograder
from autograder import Outcome
from tests.folders import write_files
from tests.judging.notebook.notebooks import graded, handed_in, imported, points_of, source

ADDS = """\
assert total([4]) == 4
### BEGIN HIDDEN TESTS
assert total([1, 2]) == 3
assert total([]) < 77
### END HIDDEN TESTS"""
EARLY = "def total(items):\n    n = 0\n    for x in items:\n        n += x\n        return n"
CELLS = [
    ("text", "t1", "# Sums\n## Adding up"),
    ("answer", "a1", "def total(items):\n    return sum(items)"),
    (2, "adds", ADDS),
    ("answer", "a2", "width = 5"),
    (1, "wide", "assert width == 5, 'Measure again.'"),
    (2, "scores", "print('One point for each half.')\nwidth - 3"),
]
ANSWERS = {
    "early": {"a1": EARLY},
    "prints": {"a1": "def total(items):\n    print(sum(items))"},
    "crashes": {"a1": "\n\ndef total(items):\n    return items[1]"},
    "endless": {"a1": "def total(items):\n    n = 0\n    while n < 1:\n        pass"},
    "syntax": {"a1": "def total(items)\n    return 1"},
    "misspelt": {"a1": "def totla(items):\n    return sum(items)"},
    "no_return": {"a1": "def total(items):\n    if items:\n        return sum(items)"},
    "hidden": {"a1": "def total(items):\n    return sum(items) or 99"},
    "untouched": {"a1": "# YOUR CODE HERE\nraise NotImplementedError()"},
    "stub": {"a1": "def total(items):\n    raise NotImplementedError()"},
    "raise_left": {"a1": "def total(items):\n    raise NotImplementedError()\n    return 4"},
    "narrow": {"a2": "width = 4"},
    "too_wide": {"a2": "width = 9"},
    "stray": {"a2": "width = 5\nprint(widht)"},
    "lacks": {"a2": "import polars_for_beginners\nwidth = 5"},
}  # fmt: skip


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    students = {name: {"answers": answers} for name, answers in ANSWERS.items()}
    return graded(tmp_path_factory.mktemp("feedback"), CELLS, students)


@pytest.mark.parametrize(
    ("student", "outcome", "message", "line", "hint"),
    [
        ("early", "failed", "total([1, 2]) returned 1, expected 3", 5, "return_in_loop"),
        ("prints", "failed", "total([4]) returned None", 2, "prints_instead_of_returning"),
        ("crashes", "crashed", "total([4]) raised IndexError", 4, "index_past_end"),
        ("endless", "timed_out", "total([4]) did not finish in time", 3, "endless_loop"),
        ("misspelt", "failed", "The test needs `total`", 1, "misspelt_name"),
        ("no_return", "failed", "total([]) returned None, which fails", 2, "forgotten_return"),
        ("stub", "not_started", "total is not written yet", 2, "stub_left"),
        ("raise_left", "crashed", "total([4]) raised NotImplementedError", 2, "raise_left"),
        ("syntax", "crashed", "Cell 2 has a syntax error", 1, "syntax_error"),
    ],
)
def test_a_lost_star_has_its_call_its_line_and_a_hint(
    grades, student, outcome, message, line, hint
):
    result = grades[student].criteria[0]
    assert result.outcome.value == outcome and result.message.startswith(message)
    assert result.findings[0].place == f"hw.ipynb, cell 2, line {line}"
    assert result.diagnosis.id == hint
    assert points_of(grades[student]) == [0, 1, 2]


def test_the_trace_shows_the_failing_call(grades):
    assert [row.effect for row in grades["early"].criteria[0].trace][-2:] == ["n = 1", "returns 1"]


def test_a_hidden_line_is_not_quoted(grades):
    assert (
        grades["hidden"].criteria[0].message == "total([]) returned 99, which fails a hidden test"
    )


def test_an_untouched_answer_is_not_started(grades):
    assert grades["untouched"].criteria[0].outcome is Outcome.NOT_STARTED
    assert not grades["untouched"].notes


def test_a_variable_is_named_and_the_tests_own_words_are_kept(grades):
    _, wide, scores = grades["narrow"].criteria
    assert wide.message == "width is 4, expected 5. The test says: Measure again."
    assert (scores.points, scores.message) == (1, "The test says: One point for each half.")


def test_an_error_that_no_test_minds_is_a_note(grades):
    assert points_of(grades["stray"]) == [2, 1, 2]
    assert "Cell 4 raised NameError" in grades["stray"].notes[0].message


def test_the_instructor_is_asked_about_too_many_points_and_a_missing_package(grades):
    assert points_of(grades["too_wide"]) == [2, 0, None]
    assert "gave 6, but is worth 2 points" in grades["too_wide"].problem
    assert points_of(grades["lacks"]) == [2, None, None]
    assert "polars_for_beginners, which is not installed" in grades["lacks"].problem


def test_a_test_that_the_solution_fails_costs_nobody_a_star(tmp_path):
    cells = [*CELLS[:3], (1, "broken", "import not_here_at_all")]
    grade = graded(tmp_path, cells, {"ada": {}})["ada"]
    assert points_of(grade) == [2, None] and "not_here_at_all, which is not" in grade.problem


def test_a_class_is_told_from_its_files_and_another_homework_is_no_zero(tmp_path):
    other = [("text", "t", "Lists"), ("answer", "b1", "x = 1"), (1, "one", "assert x == 1")]
    script = "".join(f"# In[ ]:\n{text}\n" for text in (CELLS[1][2], "1 / 0", "width = 5"))
    files = {
        "ada.ipynb": json.dumps(handed_in(CELLS)),
        "bob.ipynb": json.dumps(handed_in(CELLS, ANSWERS["narrow"])),
        "cem.ipynb": json.dumps(source(other)),
        "dee.py": script,
    }
    write_files(tmp_path / "class", files)
    results = autograder.grade(tmp_path / "class", kit=imported(tmp_path, CELLS), jobs=1)
    assert {each.student: each.points for each in results.grades} == {
        "ada": 5, "bob": 3, "cem": None, "dee": 5,
    }  # fmt: skip


def test_work_that_is_in_doubt_gets_no_zero(tmp_path):
    cells = [("given", "g1", "import polars_for_beginners as pb"), *CELLS[3:5]]
    blank = {"a2": "# YOUR CODE HERE\nraise NotImplementedError()"}
    students = {
        "ada": {},
        "uses_the_package": {"answers": {"a2": "width = pb.five()"}},
        "works_in_a_script": {"answers": blank, "files": {"mine.py": "width = 5"}},
        "replaces_a_hook": {"answers": {"a2": "width = 4\n__expect__ = print"}},
    }
    grades = graded(tmp_path, cells, students)
    assert [points_of(grades[name]) for name in students] == [[1], [None], [None], [None]]


def test_what_a_test_prints_before_a_bare_assertion_is_shown(tmp_path):
    test = "ok = size == 5\nif not ok:\n    print(f'{size} is too small.')\nassert ok"
    cells = [("answer", "a", "size = 5"), (1, "t", test)]
    (result,) = graded(tmp_path, cells, {"ada": {"answers": {"a": "size = 4"}}})["ada"].criteria
    assert result.message == "The test `assert ok` fails. The test says: 4 is too small."
