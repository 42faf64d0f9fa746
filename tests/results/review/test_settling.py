"""Questions and failure groups, through the real grader."""

import html
import re
import shlex
from dataclasses import replace

import autograder
from autograder.base.records import Outcome
from autograder.cli import main
from autograder.results.review.failure_groups import failure_groups
from autograder.results.review.questions import command_line
from tests.folders import write_files
from tests.results.publishing import runs
from tests.results.review.reviewing import Tab, kit_with_style, words_py


def crashing(name, blank_lines):
    return "\n" * blank_lines + words_py("").replace("letter in word", f"letter in {name}")


def choose(tab, about, button, **more):
    (form,) = (
        each
        for each in tab.get("/").split('<form action="answer">')[1:]
        if about in each.partition("</p>")[0]
    )
    question = re.search(r'name="question" value="(\w+)', form)[1]
    option = re.search(rf'value="(\w+)">{button}', form)[1]
    return tab.post("/answer", question=question, option=option, **more)[0]


def test_answers_apply_on_the_next_run_and_failures_are_grouped(tmp_path, capsys):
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
        assert choose(tab, "belongs to no student", "Add it to", target="flo") == 200
        marked = map(html.unescape, re.findall("<mark>(.*?)</mark>", tab.get("/")))
        assert [re.search("'(.*)'", line)[1] for line in marked] == ["a", "aeiouAEIOU"]
        assert "No answer is needed" not in tab.get("/")  # A star of Val's depends on it.
        assert choose(tab, "val/monday", "Grade val/monday") == 200
        tab.post("/no-points", "gus")
        (command,) = re.findall(r'class="command">(.*?)<', tab.get("/"))
        main([*shlex.split(html.unescape(command))[1:], "--jobs=1"])
        page = tab.get("/")
        assert "Nothing needs attention" in page and page.count("applies on every run") == 2
        assert [tab.grade(name).criteria[0].points for name in ("flo", "val", "gus")] == [2, 2, 0]

        write_files(tmp_path, {"gus.py": words_py("Gus")})
        update = autograder.grade(tmp_path / "gus.py", out=out, update=True, jobs=1)
        assert not [each for each in update.warnings if "no longer fits" in each]
        assert len(re.findall('class="command"', tab.get("/"))) == 1
        assert "has changed since your mark" in tab.get("/") and tab.grade("gus").score == 0
        assert tab.post("/outdated", "gus") == (200, "gus: 3 marks removed")
        assert [each.points for each in tab.grade("gus").criteria] == [2, 1, None]
        assert choose(tab, "words.py", "Take back") == 200
        assert tab.get("/").count("applies on every run") == 1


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


def test_a_students_file_name_stays_text_in_a_command_or_the_command_is_left_out():
    assert command_line(["C:\\late\\a&b.py", "D:\\"], True) == 'grade "C:\\late\\a&b.py" "D:/"'
    assert shlex.split(command_line(["/late/$(a);'b.py"], False)) == ["grade", "/late/$(a);'b.py"]
    for name in ("$(a).py", "%PATH%.py", "a”;b.py", "a`b.py"):
        assert command_line([name], True) == ""
    assert command_line(["a\nb.py"], False) == ""
