"""Time costs a star only where one call of the student's does not end."""

import sys
from dataclasses import replace
from textwrap import indent

import pytest

from autograder import Outcome
from autograder.base.errors import UsageError
from autograder.base.records import Attachment, SourceFile, Submission
from autograder.exercise.kit import Kit
from autograder.judging.pool import Pool
from tests.judging.crossing.oracle import Case, graded, write_exercise
from tests.kit import KIT, changed, copy_of_kit, criterion, lost, reference

pytestmark = pytest.mark.slow

QUICK = replace(KIT.exercise("twenty_one"), seconds=0.1)
RIGHT = "return [1, 11] if card == 11 else [card]"
BURN = (
    "import time\ndef burn(seconds):\n    end = time.process_time() + seconds\n"
    "    while time.process_time() < end: sum(range(9999))\n"
)


def grade_class(work, exercise=QUICK):
    submissions = [
        Submission(name, name, tuple(SourceFile(*each) for each in files.items()))
        for name, files in work.items()
    ]
    with Pool(exercise, 1) as pool:
        return {grade.id: grade for _, grade in pool.grade(submissions)}


def with_values(body, after=""):
    return changed(card_values=f"def values(card):\n{indent(body, '    ')}\n{after}\n")


GROWING = "import itertools\ndef hang():\n    for _ in itertools.count(): pass\n"
STUCK = "def hang():\n    while True: pass\n"
NEEDS_ACE = "return [1, ACE] if card == ACE else [card]"
SOUND = reference()["test_mine.py"]
TABLE = """import pytest
from bust import is_bust
from folds import max_of, min_of
@pytest.mark.parametrize("n", range(100_000), ids=map(str, range(100_000)))
def test_max(n): assert max_of([n, -1]) == n
@pytest.mark.parametrize("a", range(300))
@pytest.mark.parametrize("b", range(300))
@pytest.mark.parametrize("c", range(300))
def test_min(a, b, c): assert min_of([a, b, c]) == min(a, b, c)
@pytest.fixture(params=range(100_000))
def value(request): return request.param
def test_bust(value): assert is_bust(value) == (value > 21)
"""


def hanging_tests(count):
    return GROWING + "".join(f"def test_hangs_{n}(): hang()\n" for n in range(count))


SOUND_WORK = {
    "many_stuck_statements": with_values(NEEDS_ACE, STUCK + "hang()\n" * 9 + "ACE = abs(11)"),
    "many_hung_statements": with_values(
        NEEDS_ACE, GROWING + "print(hang())\n" * 30 + "ACE = abs(11)"
    ),
    "hung_tests_first": changed(test_mine=hanging_tests(5) + SOUND),
    "many_hung_tests_last": changed(test_mine=SOUND + hanging_tests(30)),
    "a_test_hangs_on_one_broken_version": changed(
        test_mine="from bust import is_bust\nfrom folds import max_of, min_of\n"
        "def test_bust(): assert is_bust(22)\ndef test_min(): assert min_of([1, 2]) == 1\n"
        "def test_max():\n    while max_of([1, 2]) > 9: pass\n    assert max_of([1, 2]) == 2\n"
    ),
}
UNSURE_WORK = {
    "task2b": with_values(
        NEEDS_ACE, GROWING + "hang()\n" * 9 + "def ace(): return 11\nACE = ace()"
    ),
    "has_tests": changed(test_mine=hanging_tests(13) + SOUND),
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] if "hung" in name else []) for name in SOUND_WORK],
)
def test_what_hangs_takes_no_star_from_sound_code(name):
    assert lost(grade_class({name: SOUND_WORK[name]})[name]) == set()


@pytest.mark.slow
def test_what_is_not_tried_for_the_hangs_before_it_is_left_to_the_instructor():
    for star, grade in grade_class(UNSURE_WORK).items():
        assert criterion(grade, star).outcome is Outcome.GRADER_ERROR
        assert "tried" in grade.problem
        assert False not in [result.earned for result in grade.criteria]


def test_a_huge_table_of_cases_keeps_the_star():
    grades = grade_class({"ada": changed(test_mine=TABLE)}, KIT.exercise("twenty_one"))
    assert lost(grades["ada"]) == set()


@pytest.mark.slow
def test_calls_that_are_too_slow_only_together_are_left_to_the_instructor():
    optimal = reference()["optimal.py"].replace("determine_optimal_hand_value", "fast") + BURN
    optimal += "def determine_optimal_hand_value(hand): return burn(0.06) or fast(hand)\n"
    grade = grade_class({"ada": changed(optimal=optimal)})["ada"]
    assert (lost(grade), criterion(grade, "bonus").earned) == ({"bonus"}, None)
    assert "Raise `seconds`" in grade.problem


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "import threading\nthreading.Event().wait()",
        pytest.param(
            "import signal\nsignal.pthread_sigmask(0, signal.valid_signals())\nwhile True: pass",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="Windows masks no signals"),
        ),
    ],
)
def test_a_call_that_no_timer_ends_is_timed_out(body):
    grade = grade_class({"ada": with_values(body)})["ada"]
    assert (lost(grade), criterion(grade, "task2b").outcome) == ({"task2b"}, Outcome.TIMED_OUT)


def test_a_criterion_may_have_more_seconds_than_the_exercise():
    work = {
        "ada": with_values(
            f"once(0.4)\n{RIGHT}", BURN + "import functools\nonce = functools.cache(burn)"
        )
    }
    assert criterion(grade_class(work)["ada"], "task2b").outcome is Outcome.TIMED_OUT
    criteria = [replace(c, seconds=1) if c.id == "task2b" else c for c in QUICK.criteria]
    grade = grade_class(work, replace(QUICK, criteria=tuple(criteria)))["ada"]
    assert criterion(grade, "task2b").earned


@pytest.mark.parametrize("fixture", ["", "tmp_path"], ids=["apart", "together"])
def test_a_default_limit_that_is_tight_for_the_reference_takes_no_star(tmp_path, fixture):
    def burning(seconds):
        return f"{BURN}def double(n):\n    burn({seconds})\n    return 2 * n\n"

    suite = f"from work import double\ndef test_two({fixture}): assert double(2) == 4\n"
    cases = {
        "slow": Case("double", burning(1), (), suite),
        "quick": Case(
            "twice", "def twice(n): return 2 * n\n", (), suite.replace("double", "twice")
        ),
    }
    work = {"slow.py": burning(3), "quick.py": burning(3).replace("double", "twice")}
    results, _ = graded(write_exercise(tmp_path, cases), {"ada": work})
    slow, quick = results["ada"]["slow"], results["ada"]["quick"]
    assert slow.earned is None and "Raise `seconds`" in slow.message
    assert quick.outcome is Outcome.TIMED_OUT


def test_the_rubric_gives_the_seconds(tmp_path):
    rubric = copy_of_kit(tmp_path, "twenty_one", "mine") / "exercises/mine/rubric.toml"
    text = rubric.read_text(encoding="utf-8")
    own = text.replace('id = "task2b"', 'id = "task2b"\nseconds = 10')
    rubric.write_text(f"seconds = 0.5\n{own}", encoding="utf-8")
    exercise = Kit.at(tmp_path).exercise("mine")
    ids = ("task1", "task2b", "has_tests")
    assert [exercise.seconds_for(exercise.criterion(each)) for each in ids] == [0.5, 10, 10]
    for wrong in ("0", "-1", '"5"', "true", "nan", "1e9"):
        rubric.write_text(f"seconds = {wrong}\n{text}", encoding="utf-8")
        with pytest.raises(UsageError, match="`seconds` must be a number"):
            Kit.at(tmp_path).exercise("mine")


def test_data_files_whose_names_clash_cost_nothing():
    paths = ("games.txt/games.txt", "a/notes.txt", "notes.txt", "b/a")
    data = tuple(Attachment(path, path.encode()) for path in paths)
    check = "".join(f"assert open({path!r}).read() == {path!r}\n" for path in paths)
    files = tuple(SourceFile(*each) for each in with_values(check + RIGHT).items())
    with Pool(QUICK, 1) as pool:
        [(_, grade)] = pool.grade([Submission("ada", "ada", files, data)])
    assert lost(grade) == set()
