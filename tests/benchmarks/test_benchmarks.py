import ast
import json
import random
import sys
from itertools import product

import nbformat
import pytest

import autograder
from autograder.base.records import SourceFile
from autograder.source.pieces import parse
from benchmarks import classes, parts, tables
from benchmarks.assertions import ASSERTIONS
from benchmarks.own_wording import in_own_words
from benchmarks.timing import BenchmarkError
from benchmarks.tools import OURS, PEERS, Graded, Tool, nbgrader_source

VERDICTS = {("ada", task): task != "bonus" for task in ASSERTIONS}


def failed_in_a_notebook(files):
    names, failed = {}, set()
    for cell in classes.answer_cells(files):
        exec(cell, names)
    for task, code in ASSERTIONS.items():
        try:
            exec(code, names)
        except (AssertionError, NotImplementedError, TypeError):
            failed.add(task)
    return failed


def test_the_assertions_pass_the_reference_and_fail_the_stubs():
    assert failed_in_a_notebook(classes.REFERENCE) == set()
    assert failed_in_a_notebook(classes.EXERCISE.stubs) == set(ASSERTIONS)


def test_every_criterion_that_is_judged_by_values_has_assertions():
    with_suite = {each.id for each in classes.EXERCISE.criteria if each.check == "suite"}
    assert with_suite - set(ASSERTIONS) == {"partial_application"}


def test_tidying_changes_habits_and_keeps_mistakes():
    text = 'def isBust(myValue):\n    return myValue >= 21\n\ninput("Press Enter")\n'
    (file,) = classes.tidied([SourceFile("bust.py", text)])
    assert file.text == "def is_bust(myValue):\n    return myValue >= 21\n\n"


def test_each_submission_fills_the_answer_cells_in_a_way_of_its_own():
    notebooks = {tuple(classes.answer_cells(files)) for files in classes.sample(60).values()}
    assert len(notebooks) == 60
    assert {len(cells) for cells in notebooks} == {len(classes.EXERCISE.stubs)}
    for cells in notebooks:
        assert not any(word in "".join(cells) for word in ("from folds", "isBust", "input("))


def test_no_two_submissions_have_the_same_code():
    def code(files):
        return tuple(ast.dump(each) for file in files for each in parse(file).statements)

    assert len({code(files) for files in classes.sample(60).values()}) == 60


@pytest.mark.parametrize("seed", range(5))
def test_own_words_leave_right_work_right(seed):
    chance = random.Random(seed)
    files = [in_own_words(file, chance) for file in classes.REFERENCE]
    assert failed_in_a_notebook(files) == set()
    assert not any(autograder.find_reassignments(file.text) for file in files)


def test_the_nbgrader_source_is_a_notebook_with_a_point_for_each_task():
    source = nbformat.reads(json.dumps(nbgrader_source()), as_version=4)
    nbformat.validate(source)
    graded = [cell.metadata.nbgrader for cell in source.cells if cell.metadata.nbgrader.grade]
    assert {each.grade_id: each.points for each in graded} == dict.fromkeys(ASSERTIONS, 1)


def test_the_endless_loop_replaces_one_function():
    (file,) = set(classes.with_endless_loop(classes.REFERENCE)) - set(classes.REFERENCE)
    assert file.text.endswith("def sum_of(numbers):\n    n = 0\n    while n >= 0:\n        pass\n")
    assert file.text.count("def sum_of") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark pins commands to a core")
def test_the_pytest_loop_grades_modules_and_single_files(tmp_path):
    text = "\n".join(classes.answer_cells(classes.REFERENCE)) + "\ndef is_bust(n): return n > 20\n"
    students = {"ada": classes.REFERENCE, "bo": [SourceFile("homework.py", text)]}
    verdicts = PEERS["pytest"].grade(students, tmp_path).verdicts
    assert len(verdicts) == 2 * len(ASSERTIONS)
    failed = {key for key, passed in verdicts.items() if not passed}
    assert failed == {("bo", "task2c"), ("bo", "task2e"), ("bo", "bonus")}


def test_a_tool_that_does_not_grade_is_refused(tmp_path):
    idle = Tool("Idle", (), lambda students, folder: Graded(0.01, {}))
    with pytest.raises(BenchmarkError, match="Idle does not pass the reference"):
        parts.warm_up(idle, tmp_path)
    with pytest.raises(BenchmarkError, match="Idle gave no verdict"):
        parts.same_class([idle], 2, 1, tmp_path)


def test_a_peer_is_held_against_the_runs_before_and_after_it(tmp_path):
    def tool(title, times, **options):
        def grade(students, folder):
            return Graded(times.pop(0), dict.fromkeys(product(students, ASSERTIONS), True))

        return Tool(title, (), grade, **options)

    tools = [tool("Ours", [1, 3, 1, 5]), tool("Peer", [8, 9]), tool("Slow", [20], is_slow=True)]
    assert [each.ratios for each in parts.same_class(tools, 2, 2, tmp_path)] == [[], [4, 3], [10]]


def test_the_comparison_gives_a_ratio_only_for_a_peer_that_agrees():
    graded = [
        tables.Timed(OURS, [1], [], VERDICTS),
        tables.Timed(PEERS["pytest"], [4, 3, 6], [4, 3, 6], VERDICTS),
        tables.Timed(PEERS["nbgrader"], [14], [14], dict.fromkeys(VERDICTS, True)),
        tables.Timed(PEERS["otter"], [0.5], [0.5], dict.fromkeys(VERDICTS, False)),
    ]
    assert tables.comparison(10, graded).splitlines()[2:] == [
        "| `grade` | 1.0 s | 100 ms |  |  |  |",
        "| pytest loop | 4.0 s (3.0 to 6.0 in 3 runs) | 400 ms | 4.00× (3.00 to 6.00 in 3 runs)"
        " | at least 3.5×: met | 8 of 8 (100.0%) |",
        "| nbgrader | 14.0 s | 1,400 ms | 14.00× | at least 20×: **missed** | 7 of 8 (87.5%) |",
        "| Otter | 0.5 s | 50 ms | not comparable |  | 1 of 8 (12.5%) |",
    ]


@pytest.mark.parametrize(("value", "verdict"), [(3, "met"), (3.01, "**missed**")])
def test_a_figure_is_held_against_its_ceiling(value, verdict):
    table = tables.figures([tables.Figure("Cold", "once", value, "×", at_most=3)])
    assert table.endswith(f"| Cold | once | {value:.2f}× | at most 3×: {verdict} |")
