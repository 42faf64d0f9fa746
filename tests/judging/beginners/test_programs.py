"""General hints on tasks that have no known mistakes: true of the program, or not given."""

import re
from pathlib import Path

import pytest

from autograder.exercise.kit import Kit
from tests.kit import criterion, grade_all

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
KIT = Kit.at(HERE / "kit")
UNTYPED = {"{no-break space}": "\xa0", **{f"{{{mark}}}": mark * 7 for mark in "<=>"}}


def read(name):
    text = (HERE / f"{name}.txt").read_text("utf-8")
    for written, meant in UNTYPED.items():
        text = text.replace(written, meant)
    _, *parts = re.split(r"^== (\w+):(.*)\n", text, flags=re.M)
    entries = zip(parts[::3], map(str.split, parts[1::3]), parts[2::3], strict=True)
    return {f"{name}_{number}": entry for number, entry in enumerate(entries)}


PROGRAMS = read("programs") | read("look_alikes")


@pytest.fixture(scope="module")
def results():
    work = {name: {"basics.py": code} for name, (_, _, code) in PROGRAMS.items()}
    grades = grade_all(work, "basics", jobs=1, kit=KIT)
    return {name: criterion(grades[name], task) for name, (task, _, _) in PROGRAMS.items()}


def test_each_program_loses_its_star_on_a_line_of_its_own(results):
    assert [name for name, each in results.items() if each.earned is not False] == []
    assert [name for name, each in results.items() if not any(f.line for f in each.findings)] == []


def test_no_hint_is_false(results):
    given = {name: each.diagnosis.id for name, each in results.items() if each.diagnosis}
    assert {name: hint for name, hint in given.items() if hint not in PROGRAMS[name][1]} == {}


def test_each_program_with_a_general_mistake_gets_a_hint(results):
    labelled = [name for name, (_, hints, _) in PROGRAMS.items() if hints]
    assert len(read("programs")) == 100
    assert sum(name.startswith("programs") for name in labelled) >= 50
    assert [name for name in labelled if not results[name].diagnosis] == []


def test_the_tasks_own_advice_never_follows_a_crash_or_a_time_out(results):
    stopped = [each for each in results.values() if each.outcome in ("crashed", "timed_out")]
    assert stopped
    assert not any(each.next_step for each in stopped)
