import json
import random
import re
from dataclasses import replace

import pytest

from autograder.base.records import Origin, Person, SourceFile, Submission
from autograder.results.publishing.writing import republish
from autograder.results.similarity.comparison import Comparison
from autograder.results.similarity.ranking import MOST_PAIRS
from benchmarks.classes import EXERCISE, sample
from benchmarks.disguises import disguised
from benchmarks.varied_styles import honest, varied_class
from tests.judging.beginners.test_programs import KIT, PROGRAMS
from tests.results.publishing.runs import page_of, publish


def submissions(work):
    return [Submission(name, name, tuple(files)) for name, files in work.items()]


def one_file_each(codes):
    return submissions({f"s{n}": [SourceFile("a.py", code)] for n, code in enumerate(codes)})


def pairs(work, exercise=EXERCISE):
    return [match.pair.ids for match in Comparison(exercise).matches(work)]


@pytest.mark.parametrize("seed", range(2))
def test_disguised_copies_and_a_ring_of_three_rank_first(seed):
    work = varied_class(99, 5, seed)
    work["third"] = disguised(work["student0"][0].text, EXERCISE.targets, random.Random(seed))
    ring = {("copy0", "third"), ("student0", "third")}
    expected = {(f"copy{n}", f"student{n}") for n in range(5)} | ring
    assert set(pairs(submissions(work))[:8]) >= expected
    assert pairs(submissions(work)) == pairs(submissions(work)[::-1])


@pytest.mark.parametrize("size", [3, 4, 7, 10, 40])
def test_short_honest_answers_and_the_obvious_solution_list_nobody(size):
    assert pairs(submissions(sample(size))) == []
    short = [code for task, _, code in PROGRAMS.values() if task == "search"]
    assert pairs(one_file_each(short[:size]), KIT.exercise("basics")) == []


def test_what_many_share_is_no_evidence():
    chance = random.Random(1)
    codes = [honest(chance) for _ in range(21)]
    assert pairs(one_file_each([*codes, codes[0]])) == [("s0", "s21")]
    assert pairs(one_file_each([*codes, *[codes[0]] * 9])) == []


def test_what_the_handout_gave_is_no_evidence():
    chance = random.Random(1)
    codes = [honest(chance) for _ in range(21)]
    exercise = replace(EXERCISE, given=(SourceFile("given.py", f"# Given\n{codes[0]}"),))
    assert pairs(one_file_each([*codes, codes[0]]), exercise) == []


def test_members_of_one_group_are_no_pair():
    work = submissions(varied_class(30, 1, 0))
    assert pairs(work) == [("copy0", "student0")]
    for shared in ({"origin": Origin(group="Team 1")}, {"people": (Person(1, "Ada Sample"),)}):
        assert pairs([replace(work[0], **shared), *work[1:-1], replace(work[-1], **shared)]) == []


def test_the_list_is_bounded():
    assert len(pairs(submissions(varied_class(140, 70, 0)))) == MOST_PAIRS


def test_odd_code_is_compared_without_an_error():
    deep, huge = "x = " + "1+" * 900 + "1\nprint(x)", f"print(0x{'f' * 9000}, '\\ud800')"
    assert pairs(one_file_each(["", "def (", "\0", deep, huge, "print(1)\n" * 20_000])) == []


def test_the_pairs_outlast_marks_and_updates_and_reach_no_student(tmp_path):
    work = submissions(varied_class(30, 1, 0))
    code = work[0].files[0].text.replace("(xs):", "(xs):  # <script>alert(1)</script>")
    work[0] = replace(work[0], files=(SourceFile("<b>.py", code),))
    first = publish(tmp_path, *work).similar
    stored = json.loads((tmp_path / "results.json").read_bytes())["similar"]
    assert stored == [{"ids": ["copy0", "student0"], "score": first[0].score}]
    page = (tmp_path / "similar.html").read_text("utf-8")
    assert 'class="marked"' in page
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<b>", page)
    assert "similar.html" in (tmp_path / "report.html").read_text("utf-8")
    assert not re.search("similar|student0", page_of(tmp_path, "copy0"))
    assert republish(tmp_path).similar == first
    assert (tmp_path / "similar.html").read_text("utf-8") == page
    assert publish(tmp_path, work[5], update=True).similar == first
    own = replace(work[-1], files=(SourceFile("a.py", "print(1)"),))
    assert publish(tmp_path, own, update=True).similar == ()
    assert not (tmp_path / "similar.html").exists()
