"""A lost star shows what the student's own code did, and nothing else."""

import sys
import tempfile

import pytest

from autograder.base.records import Submission
from autograder.base.result_text import explain, trace_lines, unjudged_reasons
from autograder.source.cells import notebook_source
from tests.kit import changed, criterion, grade_all, lost, reference

FOLDS = reference()["folds.py"]
HAND = "from card_values import values\nfrom folds import sum_of\n\n"
COMMAS = "from folds import *\n" + "".join(
    f"def test_{name}():\n    assert {name}_of([1, 2]), 2\n" for name in ("max", "min", "sum")
)


def values(*lines, **others):
    body = "".join(f"    {line}\n" for line in lines)
    return changed(card_values=f"def values(card):\n{body}", **others)


CELLS = [(1, "x = 1"), (3, "def values(card):\n    ways = [card]\n    return ways * 2")]
TWENTY_ONE = {
    "long_loop": values("total = 0", "for n in range(50):", "    total += n", "return [total]"),
    "huge_loop": values("for n in range(5000):", "    pass", "return [n]"),
    "no_return": values("if card == 11:", "    return [1, 11]"),
    "objects": values(
        "class Loud:",
        "    def __repr__(self): raise SystemExit",
        "seen = [Loud(), object(), lambda: 0, {'b', 'a'}]",
        "return []",
    ),
    "random": values("import random", "pick = random.random()", "return []"),
    "path": values("import os", "here = os.getcwd() + '/x'", "from os import nothing"),
    "notebook": changed(card_values=None) | {"w.ipynb": notebook_source("w.ipynb", CELLS)},
    "changes": changed(
        folds=FOLDS + "\ndef sum_of(n):\n    m = n\n    n.append(0)\n    return sum(m)\n"
    ),
    "with_stand_in": values(
        "return 'no'",
        hand_value=HAND + "def determine_hand_value(f):\n    def of(hand):\n"
        "        seen = values(hand[0])\n        return seen[0] + 1\n    return of\n",
    ),
    "looks_inside": values(
        "return 'no'",
        hand_value=HAND + "def determine_hand_value(f):\n    def of(hand):\n"
        "        seen = values(hand[0]), values.__code__\n"
        "        return seen[0][0] + 1\n    return of\n",
    ),
    "misuses_stand_in": changed(
        folds=FOLDS + "\ndef sum_of(n):\n    return 0\n",
        hand_value=HAND + "def determine_hand_value(f):\n    return lambda hand: sum_of(7)\n",
    ),
    "misuses_right_code": changed(
        hand_value=HAND + "def determine_hand_value(f):\n    return lambda hand: sum_of(7)\n"
    ),
    "hides_import": changed(
        hand_value=HAND + "def determine_hand_value(f):\n    def of(hand):\n"
        "        values = [values(card) for card in hand]\n    return of\n"
    ),
    "failed_import": changed(folds=FOLDS.replace("import reduce", "import reduse") + "1 / 0\n"),
    "commas": changed(test_mine=COMMAS),
    "comma_after_name": changed(
        test_mine=COMMAS.replace("assert", "got =").replace("), 2", ")\n    assert got, 2")
    ),
    "test_hangs": changed(test_mine="def test_waits():\n    while True:\n        pass\n"),
    "finally": values("try:", "    return [][0]", "finally:", "    card = 0"),
    "forges": values("import sys", "sys.settrace(None)", "return []"),
    "rivals": changed(
        bust=None, one="def is_bust(v):\n    return v > 21\n", two="def is_bust(v):\n    return 0\n"
    ),
}
TEAM, CARD, HAND_CLASS = (
    reference("classes")[f"{n}.py"] for n in ("team", "card", "blackjack_hand")
)
INIT, REST = TEAM.split("    def get_name", 1)
CLASSES = {
    "state": changed("classes", team=TEAM.replace("self.wins / games", "self.losses / games")),
    "subtracts": changed("classes", team=TEAM.replace("self.losses += 1", "self.wins -= 1")),
    "inside_init": changed(
        "classes",
        team=INIT
        + f"    def get_name{REST}".replace("\n    ", "\n        ").replace(
            "    def", "        def", 1
        ),
    ),
    "returns_error": changed("classes", card=CARD.replace("raise ValueError", "return ValueError")),
    "own_attribute": changed(
        "classes",
        card=CARD.replace("Diamonds", "Dimonds").replace(
            "self.suit = suit", "self.suit = suit; self.v = self.get_value()"
        ),
        blackjack_hand=HAND_CLASS.replace("card.get_value()", "card.v"),
    ),
}


@pytest.fixture(scope="module")
def grades():
    twice = {f"{name} again": TWENTY_ONE[name] for name in ("objects", "random", "path")}
    return grade_all(TWENTY_ONE | twice, jobs=1) | grade_all(CLASSES, "classes", jobs=1)


def rows(result):
    return [(row.line, row.effect) for row in result.trace]


def marks(result):
    return [(finding.place, finding.message) for finding in result.findings]


def test_a_long_loop_is_folded_and_the_return_is_marked(grades):
    result = criterion(grades["long_loop"], "task2b")
    assert rows(result) == [
        (1, "card = 2"),
        (2, "total = 0"),
        (3, "n = 0"),
        (4, ""),
        (3, "n = 1"),
        (4, "total = 1"),
        (0, "47 more rounds"),
        (3, "n = 49"),
        (4, "total = 1225"),
        (3, "no more items"),
        (5, "returns [1225]"),
    ]
    assert marks(result) == [("card_values.py, line 5", "`values` returned `[1225]` here.")]
    assert trace_lines(result)[-1].split() == [
        "line",
        "5",
        "return",
        "[total]",
        "returns",
        "[1225]",
    ]


def test_past_the_cap_the_return_is_still_marked(grades):
    result = criterion(grades["huge_loop"], "task2b")
    assert len(result.trace) < 20 and result.trace[-1].effect == "and so on"
    assert marks(result) == [("card_values.py, line 4", "`values` returned `[4999]` here.")]


def test_an_end_without_a_return_is_marked(grades):
    result = criterion(grades["no_return"], "task2b")
    assert rows(result)[1:] == [(2, "false"), (0, "ends without a return, so it returns None")]
    assert result.findings[0].line == 2


def test_the_line_that_changes_an_argument_is_marked(grades):
    (finding,) = criterion(grades["changes"], "task1").findings
    assert finding.line == FOLDS.count("\n") + 4


def test_a_notebooks_lines_are_named_by_their_cell(grades):
    result = criterion(grades["notebook"], "task2b")
    assert result.findings[0].place == "w.ipynb, cell 3, line 3"
    assert result.trace[1].line_name == "cell 3, line 2"


def test_an_object_is_rebuilt_by_the_calls_that_led_up_to_the_failure(grades):
    result = criterion(grades["state"], "team_record")
    assert "self.wins = 1" in result.trace[0].effect
    assert result.trace[-1].effect == "returns 0.0"


@pytest.mark.parametrize("name", ["objects", "random", "path"])
def test_feedback_is_the_same_on_every_run(grades, name):
    assert grades[name].criteria == grades[f"{name} again"].criteria
    result = criterion(grades[name], "task2b")
    assert result.findings
    assert bool(result.trace) == (name != "random")
    assert not any(each in repr(result) for each in ("0x", sys.base_prefix, tempfile.gettempdir()))


def test_a_run_with_a_stand_in_says_so_and_shows_only_the_student_s_lines(grades):
    result = criterion(grades["with_stand_in"], "task2c")
    assert result.message.endswith("This ran with the grader's own `values` in place of yours")
    assert rows(result) == [(5, "hand = [2]"), (6, "seen = [2]"), (7, "returns 3")]
    assert marks(result) == [("hand_value.py, line 7", "`of` returned `3` here.")]


def test_no_value_is_shown_of_code_that_could_look_inside_a_stand_in(grades):
    result = criterion(grades["looks_inside"], "task2c")
    assert result.stand_ins and not result.trace
    assert marks(result) == [("hand_value.py, line 7", "`of` returned its answer here.")]


def test_code_that_switches_the_tracer_off_keeps_its_stars_and_its_line(grades):
    assert lost(grades["forges"]) == {"task2b"}
    assert criterion(grades["forges"], "task2b").findings[0].line


def test_an_error_inside_right_code_is_marked_where_that_is_called(grades):
    result = criterion(grades["misuses_right_code"], "task2c")
    assert result.message.endswith("(hand_value.py, line 5)")
    assert "inside `sum_of`" in result.findings[0].advice
    assert not result.next_step


@pytest.mark.parametrize(
    ("name", "star", "mistake"),
    [
        ("misuses_stand_in", "task2c", "stand_in"),
        ("own_attribute", "hand", "stand_in"),
        ("hides_import", "task2c", "hidden_function"),
        ("commas", "has_tests", "assert_with_comma"),
        ("comma_after_name", "has_tests", "assert_with_comma"),
        ("inside_init", "team", "misplaced_definition"),
        ("returns_error", "card", "returns_error"),
        ("subtracts", "team_record", None),
    ],
)
def test_a_hint_is_true_of_the_code(grades, name, star, mistake):
    result = criterion(grades[name], star)
    assert result.outcome in ("failed", "crashed")
    assert (result.diagnosis and result.diagnosis.id) == mistake, explain(result)


def test_each_weak_test_is_named_and_marked(grades):
    findings = criterion(grades["commas"], "has_tests").findings
    assert [(each.line, each.message.split()[0]) for each in findings] == [
        (3, "test_max"),
        (5, "test_min"),
        (7, "test_sum"),
    ]


def test_an_error_that_passes_through_finally_is_no_return(grades):
    effects = [row.effect for row in criterion(grades["finally"], "task2b").trace]
    assert effects[-1].endswith("raises IndexError")


def test_a_test_that_hangs_is_marked(grades):
    result = criterion(grades["test_hangs"], "has_tests")
    assert marks(result) == [("test_mine.py, line 1", "test_waits hung or crashed.")]


def test_a_failed_import_stands_with_the_star_that_it_cost(grades):
    grade = grades["failed_import"]
    assert any("ImportError" in each.message for each in criterion(grade, "task1").findings)
    assert ["ZeroDivisionError" in note.message for note in grade.notes] == [True]


def test_a_partly_judged_student_is_given_the_reason(grades):
    (reason,) = unjudged_reasons(grades["rivals"], Submission("rivals", "rivals"))
    assert "one.py" in reason and "two.py" in reason
