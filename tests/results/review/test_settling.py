"""Questions and failure groups, through the real grader."""

import html
import re
import threading
from dataclasses import replace

import pytest

import autograder
from autograder.base.errors import UsageError
from autograder.base.records import Outcome
from autograder.results.reports.results_file import read_results
from autograder.results.review.failure_groups import failure_groups
from tests.folders import write_files
from tests.kit import reference
from tests.results.publishing import runs
from tests.results.review.reviewing import Tab, kit_with_style, words_py


def crashing(name, blank_lines):
    return "\n" * blank_lines + words_py("").replace("letter in word", f"letter in {name}")


def choose(tab, about, button, **more):
    cards = tab.get("/").split('<li class="question">')[1:]
    (card,) = (each for each in cards if about in each.partition("</p>")[0])
    (form,) = (each for each in card.partition("</li>")[0].split("<form")[1:] if button in each)
    fields = dict(re.findall(r'name="(question|option)" value="(\w+)', form))
    return tab.post("/answer", **fields, **more)[0]


def test_answers_apply_at_once_and_failures_are_grouped(tmp_path):
    kit, out = kit_with_style(tmp_path / "my kit"), tmp_path / "out"
    files = {
        "ada/words.py": words_py("Ada", "aeiou"),
        "bob/words.py": "\n\n" + words_py("Bob", "uoiea"),
        "cy/words.py": words_py("Cy", "AEIOU"),
        "di/words.py": crashing("text", 0),
        "ed/words.py": crashing("letters", 3),
        "flo/answers.pdf": "%PDF-1.4",
        "gus/answers.pdf": "%PDF-1.4",
        "val/monday/words.py": words_py("Val"),
        "val/friday/words.py": words_py("Val", "a"),
        "words.py": words_py("Flo"),
    }
    write_files(tmp_path / "class", files)
    autograder.grade(tmp_path / "class", out=out, kit=kit, jobs=1, points={"vowels": 2})
    with Tab(out) as tab:
        students = [tab.folder.marked.by_id[name] for name in ("ada", "bob", "cy", "di", "ed")]
        groups = [[e.grade.id for e in g.members] for g in failure_groups(students, "vowels")]
        assert sorted(groups) == [["ada", "bob"], ["cy"], ["di", "ed"]]
        assert students[3].results["vowels"].message != students[4].results["vowels"].message
        tab.post("/comment", "ada", "bob", criterion="vowels", text="Capitals", where_it_fails=1)
        assert [tab.grade(name).comments[0].line for name in ("ada", "bob")] == [3, 5]

        assert choose(tab, "belongs to no student", "Add it to", target="nobody") == 400
        assert "By Flo" in tab.get("/")  # The loose file's code is shown.
        assert choose(tab, "belongs to no student", "Add it to", target="flo") == 200
        marked = map(html.unescape, re.findall("<mark>(.*?)</mark>", tab.get("/")))
        assert [re.search("'(.*)'", line)[1] for line in marked] == ["a", "aeiouAEIOU"]
        assert "No answer is needed" not in tab.get("/")  # A star of Val's depends on it.
        assert choose(tab, "val/monday", "Grade val/monday") == 200
        tab.post("/no-points", "gus")
        page = tab.regraded()
        assert "7 still to mark by hand" in page and page.count("Take back") == 2
        assert [tab.grade(name).criteria[0].points for name in ("flo", "val", "gus")] == [2, 2, 0]

        write_files(tmp_path, {"gus.py": words_py("Gus")})
        autograder.grade(tmp_path / "gus.py", out=out, update=True, jobs=1)
        assert choose(tab, "You gave gus 0 points", "Keep those marks") == 200
        assert "has changed since your mark" in tab.regraded() and tab.grade("gus").score == 0
        assert tab.post("/outdated", "gus") == (200, "gus: 3 marks removed")
        assert [each.points for each in tab.grade("gus").criteria] == [2, 1, None]
        flos = re.findall(r'name="question" value="(\w+)">Take back', page)[-1]
        assert tab.post("/remove-answer", question=flos)[0] == 200
        assert "belongs to no student" in tab.regraded() and tab.grade("flo").problem


@pytest.fixture
def loose_file(tmp_path):
    files = {"ada/dealing.py": runs.CODE, "bob/dealing.py": runs.CODE}
    write_files(tmp_path / "class", files | {"homework.py": reference("dealing")["dealing.py"]})
    with runs.made_up_verdicts(runs.RUBRIC, runs.verdict):
        autograder.grade(tmp_path / "class", "sample", out=tmp_path / "out", take_as="class")
        yield tmp_path / "out"


def test_undo_takes_back_an_answer_and_not_the_mark_before_it(loose_file):
    with Tab(loose_file) as tab:
        tab.post("/points", "ada", points="1")
        assert choose(tab, "homework.py", "new student", target="ADA") == 400
        assert choose(tab, "homework.py", "new student", target="Cy Sample") == 200
        assert "belongs to no student" not in tab.regraded() and tab.grade("Cy_Sample")
        assert tab.post("/undo")[1] == "Undone: homework.py: Grade it as a new student: Cy Sample"
        assert "belongs to no student" in tab.regraded()
    assert runs.scores(read_results(loose_file)) == {"ada": 5, "bob": None}


def test_a_file_is_added_only_to_work_that_came_with_it(loose_file, tmp_path):
    write_files(tmp_path, {"cy.py": runs.CODE})
    autograder.grade(tmp_path / "cy.py", out=loose_file, update=True)
    with Tab(loose_file) as tab:
        assert choose(tab, "homework.py", "Add it to", target="cy") == 400
        assert choose(tab, "homework.py", "Add it to", target="bob") == 200


def test_a_regrade_shows_its_progress_and_one_that_failed_is_tried_again(loose_file):
    may_end = threading.Event()

    def failing(out, on_progress):
        on_progress(1, 3)
        may_end.wait()
        raise UsageError("The kit is gone.")

    with pytest.raises(UsageError, match="kit is gone"), Tab(loose_file, failing) as tab:
        choose(tab, "homework.py", "Ignore it")
        while "Grading again: 1 of 3" not in tab.get("/state"):
            pass
        assert tab.post("/points", "ada", points="1")[0] == 200
        may_end.set()
        assert "The kit is gone." in tab.regraded() and "Try again" in tab.get("/")
    assert runs.scores(results := read_results(loose_file))["ada"] == 5 and results.strays
    with Tab(loose_file):
        pass
    assert not read_results(loose_file).strays


def test_no_points_leaves_the_marks_by_hand_of_partly_judged_work(tmp_path, monkeypatch):
    def partly_judged(work, whole=runs.verdict):
        first, *rest = whole(work).criteria
        first = replace(first, earned=None, outcome=Outcome.GRADER_ERROR)
        return replace(whole(work), criteria=(first, *rest))

    monkeypatch.setattr(runs, "verdict", partly_judged)
    runs.publish(tmp_path)
    with Tab(tmp_path) as tab:
        assert tab.post("/no-points", "ada")[0] == 200
        assert [each.points for each in tab.grade("ada").criteria] == [0, 3, None, 1]
