import io
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.console import say
from autograder.base.records import Finding, Origin, Override, Person
from autograder.base.result_text import NOT_JUDGED, explain, printable
from autograder.results.reports.progress import progress
from autograder.results.reports.terminal import show
from tests.results.reports.samples import MESSAGE, criterion, grade, results

FINDING = Finding("`best` is bound again.", "folds.py", 3, "folds.py, line 3", "Use a new name.")
HOSTILE = "\x1b]0;title\x07\x1b[2J[bold red]:smile:\u202e\udc80\r\nEve"


class Stream(io.TextIOWrapper):
    def __init__(self, is_terminal=False, encoding="utf-8"):
        super().__init__(io.BytesIO(), encoding, newline="")
        self.is_terminal = is_terminal

    def isatty(self):
        return self.is_terminal

    def fileno(self):
        return 1

    def shown(self):
        self.flush()
        return self.buffer.getvalue().decode(self.encoding)


@pytest.fixture(autouse=True)
def colour_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")


def shown(run, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdout", stream := Stream(**options))
        show(run, Path("grades"))
    return stream.shown()


@given(st.text(st.characters(exclude_categories=())))
def test_printable_text_has_no_controls_and_encodes(text):
    result = printable(text)
    assert {unicodedata.category(letter) for letter in result}.isdisjoint({"Cc", "Cs", "Zl", "Zp"})
    assert printable(result) == result


def test_printable_keeps_names_shows_tricks_and_cuts_short():
    assert printable("Zoë 李 علی\u200cرضا") == "Zoë 李 علی\u200cرضا"
    assert printable("a\x1b\u202e\udc80\n") == r"a\x1b\u202e\udc80\n"
    assert printable("x" * 10**6).endswith("x... (998,000 more characters)")


def test_a_lost_star_is_explained():
    assert explain(criterion("task1", "-", findings=(FINDING,), next_step="Unused.")) == [
        MESSAGE,
        "Hint: Start from `numbers[0]`.",
        "folds.py, line 3: `best` is bound again.",
        "  Use a new name.",
    ]
    undiagnosed = criterion("task1", "-", diagnosis=None, next_step="Try one card.")
    assert explain(undiagnosed) == [MESSAGE, "Next step: Try one card."]


def test_an_earned_star_needs_words_only_by_follow_through_or_override():
    assert explain(criterion("task2")) == []
    (line,) = explain(criterion("task2", stand_ins=("task1",)))
    assert "follow-through" in line and "task1" in line
    settled = criterion("task1", "?", earned=True, override=Override("Read it", None))
    assert explain(settled) == ["Override: the instructor awarded this star. Reason: Read it"]


def test_a_grader_error_is_not_the_students_failure():
    assert explain(criterion("task1", "?", next_step="Try harder.")) == [NOT_JUDGED]
    output = shown(results(grade("ada", "?**"), is_class=False))
    assert "not fully judged" in output and "The suite is broken." in output
    assert "☆" not in output


@pytest.mark.parametrize("message", ["x" * 10**6, "x\n" * 10**5], ids=["long", "tall"])
def test_a_huge_explanation_is_cut_short(message):
    lines = explain(criterion("task1", "-", message=message, findings=(FINDING,) * 999))
    assert len("\n".join(lines)) < 4000
    assert lines[-1] == "... and 979 more."


def test_one_student_gets_stars_reasons_and_notes():
    ada = grade("ada", "-**", notes=(Finding("A stray input() was skipped."),))
    output = shown(results(ada, is_class=False))
    assert output.startswith("Ada, Sample: 1 of 2 stars + 1 bonus\n")
    places = [output.index(part) for part in (MESSAGE, "Hint:", "★ task2", "stray", "ada.html")]
    assert places == sorted(places)


def test_a_class_gets_a_table_and_what_needs_attention():
    run = results(
        grade("ada", "-**", origin=Origin(late=True)),
        grade("ada-2", "???", student="Ada", problem="The zip is damaged."),
        strays=("stray.txt",),
        warnings=("No sandbox.",),
        changes=("Cy: new",),
    )
    output = shown(run)
    assert "Ada (ada)      1/2  ☆★ +★  late\nAda (ada-2)      -  ?? +?  needs attention\n" in output
    for part in ("Ada (ada-2): The zip is damaged.", "stray.txt", "No sandbox.", "Cy: new"):
        assert part in output


@pytest.mark.parametrize("is_class", [True, False])
@pytest.mark.parametrize("is_terminal", [True, False])
def test_student_text_stays_text(is_class, is_terminal):
    lost = criterion("task1", "-", message=HOSTILE, findings=(Finding(HOSTILE, HOSTILE),))
    eve = grade("eve", student=HOSTILE, criteria=(lost,), notes=(Finding(HOSTILE),))
    output = shown(results(eve, is_class=is_class, strays=(HOSTILE,)), is_terminal=is_terminal)
    uncoloured = re.sub(r"\x1b\[[\d;]*m", "", output)
    assert uncoloured.replace("\n", "").isprintable()
    assert r"\x1b[2J[bold red]:smile:\u202e\udc80" in uncoloured
    assert "\nEve" not in uncoloured


@pytest.mark.skipif(sys.platform == "win32", reason="an old console takes colour by system calls")
def test_colour_needs_a_terminal_and_no_objection(monkeypatch):
    run = results(grade("ada"))
    assert "\x1b[" in shown(run, is_terminal=True)
    monkeypatch.setenv("NO_COLOR", "1")
    assert shown(run, is_terminal=True) == shown(run)
    assert "\x1b" not in shown(run)


def test_a_terminal_gets_prose_wrapped_and_rows_whole():
    output = shown(results(grade("x" * 150), warnings=("word " * 30,)), is_terminal=True)
    assert f"  {' '.join(['word'] * 19)}\n    word" in output
    assert f"{'X'.ljust(150, 'x')}    2/2" in output


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_console_without_stars(encoding):
    output = shown(results(grade("li", "-**", student="李")), encoding=encoding)
    assert "\\u674e" in output and "-* +*" in output


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_bar_shows_only_on_a_terminal(monkeypatch, is_terminal):
    monkeypatch.setattr(sys, "stderr", stream := Stream(is_terminal))
    with progress() as on_progress:
        for done in range(3):
            on_progress(done, 2)
    assert "2/2" in stream.shown() if is_terminal else stream.shown() == ""


def test_say_is_one_safe_line(capsys):
    say("a\n\x1b[2J", error=True)
    assert capsys.readouterr() == ("", "a\\n\\x1b[2J\n")


def test_a_closed_pipe_is_no_error_and_a_pipe_needs_no_progress_bar():
    code = (
        "import sys; from autograder.base.console import say;"
        "sys.stdin.read(); say('x'); say('y'); assert 'tqdm' not in sys.modules"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        process.stdout.close()
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(("stars", "is_open"), [("*-*", False), ("*?*", True)])
def test_it_points_to_the_review_only_if_something_is_open(capsys, stars, is_open):
    show(results(grade("ada", stars), grade("bob")), Path("grades"))
    assert ("`grade review`" in capsys.readouterr().out) == is_open


def test_a_criterion_that_is_listed_after_the_bonus_does_not_look_like_one():
    late = grade("ada", criteria=(criterion("task1"), criterion("bonus"), criterion("task2", "-")))
    assert "★☆ +★\n" in shown(results(late)).replace("\r", "")


def test_a_row_says_section_once():
    sections = {"ada": "A", "bob": "Section B"}
    grades = [grade(name, people=(Person(1, section=each),)) for name, each in sections.items()]
    assert re.findall(r"(?i)section.*", shown(results(*grades))) == ["section A", "Section B"]
