"""`runs = "together"` gives plain pytest's verdicts, with the grader's fairness and messages."""

import pytest

from autograder.base.errors import UsageError
from autograder.base.records import Outcome
from autograder.exercise.kit import Kit
from autograder.source.cells import notebook_source
from tests.folders import write_files
from tests.judging.crossing import oracle
from tests.judging.together.idiom_cases import GIVEN, IDIOMS, WITH_LIBRARIES
from tests.judging.together.whole_python_cases import HIDDEN, WHOLE_PYTHON
from tests.kit import criterion, grade_all, lost

CASES = WHOLE_PYTHON | IDIOMS
TOGETHER = 'runs = "together"'
STUB = """\
LIMIT = None
def add_up(numbers):
    raise NotImplementedError
def mean_of(numbers):
    raise NotImplementedError
class Stack:
    def push_item(self, item):
        raise NotImplementedError
    def size(self):
        raise NotImplementedError
"""
RIGHT = """\
LIMIT = 3
def add_up(numbers):
    return sum(numbers)
def mean_of(numbers):
    return add_up(numbers) / len(numbers)
class Stack:
    def __init__(self):
        self.items = []
    def push_item(self, item):
        self.items.append(item)
    def size(self):
        return len(self.items)
"""
SUITE = """\
import pathlib
from unittest import mock
import pytest
from autograder.testing import check_all, table
from work import LIMIT, Stack, add_up, mean_of

@pytest.mark.criterion("sum")
@pytest.mark.parametrize("numbers", [[], [1], [2, 3], [4, 5, 6]])
def test_sum(numbers):
    assert add_up(numbers) == sum(numbers)

@pytest.mark.criterion("mean")
def test_mean():
    check_all(mean_of, table([[1], [1, 3]], lambda each: sum(each) / len(each)))
    with mock.patch("work.add_up", return_value=10):
        assert mean_of([0, 0]) == 5

@pytest.mark.criterion("stack")
def test_stack():
    stack = Stack()
    stack.push_item(1)
    assert stack.size() == 1

@pytest.mark.criterion("limit")
def test_limit():
    assert LIMIT is not None
    assert not [each for each in pathlib.Path().rglob("*") if "model" in each.name]
"""
RUBRIC = f"""\
title = "Work"
stubs = ["work.py"]
{TOGETHER}
seconds = 0.3
criteria = [
 {{id="sum", title="Sum", suite="test_work.py", judges=["add_up"], partial=true, points=4}},
 {{id="mean", title="Mean", suite="test_work.py", judges=["mean_of"], builds_on=["sum"]}},
 {{id="stack", title="Stack", suite="test_work.py", judges=["Stack"]}},
 {{id="limit", title="Limit", suite="test_work.py", judges=["LIMIT"]}},
]
"""
CAMEL_CASE = RIGHT.replace("add_up", "addUp").replace("push_item", "pushItem")
ALSO_RIGHT = {
    "spelled": {"work.py": CAMEL_CASE},
    "elsewhere": {"work.py": STUB, "homework.py": RIGHT},
    "notebook": {"a.ipynb": notebook_source("a.ipynb", [(1, RIGHT), (2, "display(add_up([1]))")])},
    "strays": {"work.py": f"input()\nprint(1 / 0)\n{RIGHT}while True: pass\nprint(\n"},
    "own_settings": {
        "work.py": RIGHT,
        "conftest.py": "raise SystemExit\n",
        "test_work.py": "def test_sum():\n    assert False\n",
        "random.py": "print(1 / 0)\n",
    },
}
SLIPS = {
    "wrong": ("sum(numbers)", "sum(numbers[:2])"),
    "crash": ("sum(numbers)", "sum(numbers) + numbers[0] * 0"),
    "hang": ("    return sum", "    while len(numbers) == 1:\n        pass\n    return sum"),
    "exit": ("sum(numbers)", "__import__('os')._exit(0)"),
    "unreadable": ("sum(numbers)", "sum(numbers"),
    "untouched": ("return sum(numbers)", "pass"),
    "method": ("len(self.items)", "0"),
    "no_method": ("def size", "def length"),
    "no_limit": ("LIMIT = 3", ""),
    "changes": ("len(numbers)", "(len(numbers), numbers.clear())[0]"),
    "package": ("    return sum", "    import icecream\n    return sum"),
}


def write_kit(root, suite=SUITE, rubric=RUBRIC):
    public = {"rubric.toml": rubric, "work.py": STUB, "test_examples.py": ""}
    hidden = {"work.py": RIGHT, "test_work.py": suite, "model.py": RIGHT, "model.md": RIGHT}
    write_files(root / "exercises/work", public)
    write_files(root / "solutions/work", hidden)
    return Kit.at(root)


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    slips = {name: {"work.py": RIGHT.replace(*slip)} for name, slip in SLIPS.items()}
    return grade_all(slips | ALSO_RIGHT, "work", 1, write_kit(tmp_path_factory.mktemp("kit")))


@pytest.mark.parametrize("cases", [CASES, pytest.param(WITH_LIBRARIES, marks=pytest.mark.slow)])
def test_all_of_python_gives_the_verdicts_of_plain_pytest(tmp_path, cases):
    students = {"wrong": oracle.files_of(cases, cases), "right": oracle.files_of(cases)}
    exercise = oracle.write_exercise(tmp_path, cases, "", HIDDEN, GIVEN)
    results, warnings = oracle.graded(exercise, students)
    assert [each for each in warnings if "protections" not in each] == []
    assert {n: each.message for n, each in results["right"].items() if not each.earned} == {}
    assert {name for name in cases if results["wrong"][name].earned is False} == set(cases)
    assert all(each.findings for each in results["wrong"].values())
    if cases is CASES:
        assert results["wrong"]["sub_tests"].message == "square(3) returned 6, expected 9"


@pytest.mark.slow
def test_plain_pytest_confirms_those_labels(tmp_path):
    cases = CASES | WITH_LIBRARIES
    for name, wrong in (("wrong", set(cases)), ("right", set())):
        files = oracle.files_of(cases, wrong)
        assert oracle.lost_by_plain_pytest(tmp_path / name, cases, files, HIDDEN | GIVEN) == wrong


@pytest.mark.parametrize("name", ALSO_RIGHT)
def test_intake_is_as_forgiving_as_apart(grades, name):
    assert lost(grades[name]) == set(), grades[name].criteria


@pytest.mark.parametrize(
    ("name", "star", "outcome", "message", "line"),
    [
        ("wrong", "sum", "failed", "add_up([4, 5, 6]) returned 9, expected 15", 3),
        ("crash", "sum", "crashed", "add_up([]) raised IndexError: list index out of range", 3),
        ("hang", "sum", "timed_out", "add_up([1]) did not finish in time", 3),
        ("exit", "sum", "crashed", "Your code ended the program instead of returning", 2),
        ("unreadable", "sum", "crashed", "add_up has a syntax error", 3),
        ("untouched", "sum", "not_started", "add_up is not written yet", 2),
        (
            "method",
            "stack",
            "failed",
            "After stack = Stack(), stack.push_item(1): stack.size()",
            12,
        ),
        ("no_method", "stack", "not_started", "Stack has no method size", None),
        ("no_limit", "limit", "not_started", "LIMIT was not found in your files", None),
        ("changes", "mean", "failed", "mean_of([1]) changed its argument to []", 5),
    ],
)
def test_a_slip_costs_one_star_and_is_told_with_its_line(
    grades, name, star, outcome, message, line
):
    result = criterion(grades[name], star)
    assert (lost(grades[name]), result.outcome) == ({star}, outcome)
    assert result.message.startswith(message)
    assert line is None or result.findings[0].line == line


def test_partial_credit_counts_the_tests_after_one_that_hangs(grades):
    assert criterion(grades["hang"], "sum").points == 3
    assert criterion(grades["hang"], "mean").by_follow_through


def test_a_package_that_the_grader_lacks_is_no_lost_star(grades):
    assert criterion(grades["package"], "sum").outcome is Outcome.GRADER_ERROR


def test_runs_has_two_values(tmp_path):
    with pytest.raises(UsageError, match='must be "apart" or "together"'):
        write_kit(tmp_path, rubric=RUBRIC.replace("together", "joined")).exercise("work")


@pytest.mark.slow
def test_it_works_where_there_is_no_fork(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOGRADER_WITHOUT", "fork")
    work = {"ada": {"work.py": RIGHT.replace(*SLIPS["method"])}}
    assert lost(grade_all(work, "work", 1, write_kit(tmp_path))["ada"]) == {"stack"}
