"""What the self-check says of work with one slip, where `grade` would take exactly one star."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import pytest

from autograder.base.records import SourceFile, Submission
from autograder.delivery.selfcheck.checking import check_work
from autograder.delivery.selfcheck.progress import State
from autograder.delivery.selfcheck.screen import progress_lines
from autograder.judging.pool import Pool
from tests.delivery.handout.student import exercise
from tests.kit import reference, stubs

SUM = ("folds.py", "numbers, 0)", "numbers, numbers[0])")
LATER = {"task2c", "currying", "task2d", "partial_application", "task2e", "bonus"}


@pytest.fixture(scope="module")
def check():
    """Check the reference after some edits. Gives the states of the open stars, and the page."""
    with ExitStack() as stack:

        @cache
        def pool_of(name):
            handed_out = replace(exercise(name), solutions=None)
            return stack.enter_context(Pool(handed_out, 1)), handed_out

        def run(name, *edits, **modules):
            files = reference(name) | {f"{stem}.py": text for stem, text in modules.items()}
            for path, old, new in edits:
                assert old in files[path]
                files[path] = files[path].replace(old, new)
            pool, handed_out = pool_of(name)
            sources = tuple(SourceFile(*each) for each in files.items())
            progress = check_work(pool.grade_one, handed_out, Submission("you", "you", sources))
            states = {e.criterion.id: e.state for e in progress.statuses if not e.looks_earned}
            page = "\n".join(line.text for line in progress_lines(handed_out, progress, "*-"))
            return states, page

        yield run


@pytest.mark.parametrize(
    "folds",
    [
        reference()["folds.py"].replace(*SUM[1:]),
        reference()["folds.py"].replace("def sum_of(numbers: list[int]) -> int:", "def sum_of(n)"),
        reference()["folds.py"].replace("def sum_of", "def total"),
        stubs()["folds.py"],
    ],
    ids=["wrong", "syntax error", "missing", "not started"],
)
def test_later_tasks_are_tried_with_pythons_own_sum(check, folds):
    states, page = check("twenty_one", folds=folds)
    assert set(states) - {"has_tests"} == {"task1"}
    assert "(tried with Python's own functions for Task 1)" in page


def test_a_later_slip_shows_beside_an_earlier_one(check):
    states, _ = check("twenty_one", SUM, ("best_hand.py", "else high", "else 0"))
    assert (states["task1"], states["task2e"]) == (State.LOST, State.LOST)


def test_a_task_does_not_wait_on_one_that_it_never_uses(check):
    states, _ = check("twenty_one", ("bust.py", "> 21", "> 22"), parsing=stubs()["parsing.py"])
    assert (states["task2a"], states["task2c"]) == (State.NOT_STARTED, State.LOST)


def test_a_task_that_is_not_started_says_so(check):
    states, page = check("twenty_one", **{p[:-3]: text for p, text in stubs().items()})
    assert {states[star] for star in LATER} == {State.NOT_STARTED}
    assert "Waiting:" not in page


def test_waiting_is_counted_and_explained(check):
    wrong = "def values(card):\n    return [2]\n"
    states, page = check("twenty_one", card_values=wrong, parsing=stubs()["parsing.py"])
    assert {star for star, state in states.items() if state is State.WAITING} == LATER
    assert "3 of 10 stars so far, and 6 waiting" in page
    assert "Waiting: fix Task 2B first. Later tasks use it" in page


def test_a_right_test_of_a_wrong_function_is_not_blamed(check):
    right = {p[:-3]: text for p, text in reference().items() if p != "test_mine.py"}
    right["bust"] = "def is_bust(value):\n    return 21 < value < 99\n"
    test = "from bust import is_bust\ndef test_far_over():\n    assert is_bust(100)\n"
    _, page = check("twenty_one", **right, test_mine=test)
    assert "test_far_over fails on your own code" in page
    assert "fails on right code" not in page


SWAPS = """for _ in range(5):
            at = random.randrange(len(self.cards))
            self.cards[at], self.cards[0] = self.cards[0], self.cards[at]"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "edit", "star", "words"),
    [
        ("classes", ("team.py", "return self.wins\n", "return self.losses\n"), "team", "get_wins"),
        ("classes", ("team.py", "self.losses += 1", "self.losses = 1"), "team_record", "1 losses"),
        ("classes", ("card.py", "if rank not", "if str(rank).upper() not"), "card", "'q'"),
        ("classes", ("deck.py", "random.shuffle(self.cards)", SWAPS), "deck", "mix"),
        ("classes", ("deck.py", "import random", "import random; random.seed(1)"), "deck", "run"),
        (
            "dealing",
            ("dealing.py", "random.shuffle(cards)", "random.shuffle(cards); cards[51]"),
            "shuffle",
            "IndexError",
        ),
        ("dealing", ("dealing.py", "in cards)", "in cards if card.face)"), "output", "1C 0C 1C"),
        ("twenty_one", ("optimal.py", "11 in hand", "0 < hand.count(11) < 5"), "bonus", "21"),
    ],
)
def test_a_broken_rule_of_the_sheet_is_noticed_at_its_own_task(check, name, edit, star, words):
    states, page = check(name, edit)
    states.pop("has_tests", None)
    assert states == {star: State.LOST}
    assert words in page.split("\n\n")[2]
