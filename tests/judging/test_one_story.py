"""With mistakes that the exercise does not know, nothing that is said points elsewhere."""

import pytest

from tests.judging.crossing.oracle import Case, files_of, graded, write_exercise
from tests.judging.test_true_feedback import edited
from tests.kit import criterion, grade_all

WORK = {
    "twenty_one": {
        "unrelated": edited("twenty_one", "bust", "value > ", "value > 1 + ")
        | {"folds.py": "from functools import reduce\ndef sum_of(ns): return 0\n"},
        "wrong_total": edited("twenty_one", "hand_value", "in hand", "in range(len(hand))"),
        "silent_step": edited(
            "twenty_one",
            "folds",
            "reduce(max,",
            "reduce(step,",
            "def max_of",
            "def step(a, b):\n    max(a, b)\ndef max_of",
        ),
    },
    "dealing": {
        "earlier_slip": edited(
            "dealing",
            "dealing",
            '    return " ".join',
            '    for card in cards:\n        return str(card)\n    return " ".join',
            "format_cards(deck)",
            "len(deck)",
        ),
        "comment": edited("dealing", "dealing", "def main", "# Keep the signature.\ndef main"),
        "no_f": edited("dealing", "dealing", 'f"Possible', '"Possible'),
        "scores_the_deck": edited("dealing", "dealing", "= calc_score(hand)", "= calc_score(deck)"),
    },
    "classes": {
        "refuses_all": edited("classes", "card", "rank not in LEGAL_RANKS", "rank"),
        "camel_case": edited("classes", "team", "get_wins", "getWins", "wins = 0", "wins = 1"),
        "shows_a_game": edited("classes", "team", "{self.wins} wins", "{self.won_game()} wins"),
    },
}


@pytest.fixture(scope="module")
def grades():
    return {k: v for name, work in WORK.items() for k, v in grade_all(work, name, jobs=1).items()}


@pytest.mark.parametrize(
    ("name", "star", "hint"),
    [
        ("silent_step", "task1", "forgotten_return"),
        ("no_f", "main", "forgotten_f"),
        ("earlier_slip", "main", None),  # Not the early `return` of `format_cards`.
        ("scores_the_deck", "main", None),  # Its two scores are not equal.
        ("shows_a_game", "team", None),  # `won_game` is not to return anything.
    ],
)
def test_a_hint_is_about_the_cause_or_is_not_given(grades, name, star, hint):
    result = criterion(grades[name], star)
    assert (result.earned, result.diagnosis and result.diagnosis.id) == (False, hint)


def test_a_method_is_shown_as_the_student_spells_it(grades):
    assert ").getWins() returned 1, expected 0" in criterion(grades["camel_case"], "team").message


def test_a_word_in_a_comment_does_not_change_how_the_tests_run(grades):
    assert "ran apart" in grades["comment"].how_tests_ran


def test_no_second_mistake_is_guessed_in_the_function_that_failed(grades):
    findings = criterion(grades["refuses_all"], "card").findings
    assert [each.message.partition(":")[0] for each in findings] == ["ValueError"]


def test_a_stand_in_that_the_call_does_not_use_is_not_named(grades):
    assert (
        criterion(grades["unrelated"], "task2c").message
        == "is_bust(22) returned False, expected True"
    )


def test_two_stars_that_are_lost_to_one_call_have_one_next_step(grades):
    totals, form = (criterion(grades["wrong_total"], each) for each in ("task2c", "currying"))
    assert totals.next_step == form.next_step != ""


@pytest.mark.parametrize("way", ["apart", "together"])
def test_a_message_names_the_part_that_failed(tmp_path, way):
    suite = "from work import *\ndef test_it():\n    assert {}\n".format
    box = "class Box:\n    def __init__(self): self.size = 0\n    def __bool__(self): return True\n"
    cases = {
        "both": Case("f", "def f(n): return n", ("n n", "n 2"), suite("f(1) == 1 and f(2) == 2")),
        "long": Case("g", "def g(ns): return 1", ("1", "2"), suite("g([*range(9000)]) == 1")),
        "made": Case("Box", box, ("True", "False"), suite("Box()")),
    }
    exercise = write_exercise(tmp_path, cases, f'runs = "{way}"')
    results, _ = graded(exercise, {"ada": files_of(cases, cases)}, way=way)
    messages = {name: result.message for name, result in results["ada"].items()}
    assert messages["both"] == "f(1) returned 2, expected 1"
    assert messages["long"].endswith("returned 2, expected 1")
    assert messages["made"] == 'After Box(): your code fails the check "it"'
