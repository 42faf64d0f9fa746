"""Hints and traces do not depend on how an instructor writes a test."""

import pytest

from autograder.exercise.kit import Kit
from tests.kit import criterion, grade_all, write_files

TESTS = {
    "own_words": 'assert apply(abs, [-71, 72]) == [71, 72], "Apply it to all"',
    "another_value": 'apply(abs, [-71, 72])\n    assert 1 == 2, "Something else"',
    "function": "assert apply(lambda n: n + 1, [1, 2]) == [2, 3]",
    "spy": "seen = []\n    assert apply(lambda n: seen.append(n) or n, [1, 2]) == [1, 2]",
}
RUBRIC = 'title = "Apply"\nstubs = ["work.py"]\n' + "".join(
    f'[[criteria]]\nid = "{name}"\ntask = "1"\ntitle = "It applies"\nhints = ["Go on."]\n'
    f'suite = "test_{name}.py"\njudges = ["apply"]\n'
    for name in TESTS
)
HEAD = "def apply(f, items):\n"
WORK = {
    "early": HEAD + "    for each in items:\n        return [f(each)]\n        return []\n",
    "chained": HEAD + "    return items.sort().pop()\n",
}


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    home = tmp_path_factory.mktemp("kit")
    stub = HEAD + "    raise NotImplementedError\n"
    handout = {"rubric.toml": RUBRIC, "work.py": stub, "README.md": "", "test_examples.py": ""}
    suites = {
        f"test_{name}.py": f"from work import apply\ndef test_it():\n    {body}\n"
        for name, body in TESTS.items()
    }
    write_files(home / "exercises/apply", handout)
    write_files(
        home / "solutions/apply", suites | {"work.py": HEAD + "    return [*map(f, items)]"}
    )
    work = {name: {"work.py": code} for name, code in WORK.items()}
    return grade_all(work, "apply", jobs=1, kit=Kit.at(home))


def test_a_tests_own_words_keep_the_hint_and_the_lines_but_hide_the_values(grades):
    result = criterion(grades["early"], "own_words")
    assert result.message == "Apply it to all"
    assert result.diagnosis.id == "return_in_loop"
    assert [(row.line, row.effect) for row in result.trace] == [(1, ""), (2, ""), (3, "returns")]


def test_own_words_about_another_value_get_no_hint_about_the_call(grades):
    assert criterion(grades["early"], "another_value").diagnosis is None


def test_a_call_that_takes_a_function_is_traced_unless_that_may_remember(grades):
    assert criterion(grades["early"], "function").trace[-1].effect == "returns [2]"
    assert not criterion(grades["early"], "spy").trace


def test_a_return_that_cannot_be_reached_is_not_blamed(grades):
    assert "line 3 " in criterion(grades["early"], "function").diagnosis.hint


def test_in_a_chain_of_calls_the_first_none_is_blamed(grades):
    assert "`items.sort()` at" in criterion(grades["chained"], "function").diagnosis.hint
