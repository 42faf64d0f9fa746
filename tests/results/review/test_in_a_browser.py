"""Marking as an instructor does it, in Chromium."""

import csv
from dataclasses import replace

import pytest

import autograder
from autograder.base.records import Cell, SourceFile, Submission
from autograder.exercise.kit import Kit
from autograder.results.publishing.marking import Marking
from autograder.results.reports.folder import OutputFolder
from autograder.results.reports.results_file import read_results
from tests.browser import browser  # noqa: F401
from tests.folders import write_files
from tests.intake.downloads import zipped
from tests.results.publishing.runs import CODE, overrides_file, page_of, publish, scores, work
from tests.results.review.reviewing import (
    keys,
    kit_with_style,
    reviewing,
    settled,
    tab_at,
    words_py,
)

HOSTILE = "</title></textarea>\"'><script>document.title=1</script><img src=x>{{7*7}}"


def style_points(out):
    return [grade.criteria[2].points for grade in Marking(out).grades()]


def click(tab, selector, **options):
    tab.click(selector, **options)
    settled(tab)


def test_keyboard_mouse_undo_and_a_second_tab(browser, tmp_path):  # noqa: F811
    publish(tmp_path, *map(work, ("ada", "bob", "cy", "di")))
    with reviewing(tmp_path) as (_, address), tab_at(browser, address) as tab:
        keys(tab, "m2rToo terse\n0.5\nap7\n")
        assert style_points(tmp_path) == [2, 0.5, 0.5, None]
        assert tab.inner_text("#message") == "Give style from 0 to 2 points."
        tab.keyboard.press("Escape")
        keys(tab, "u")
        tab.reload()
        click(tab, "#undo")
        assert (tab.inner_text("h1").strip(), style_points(tmp_path)) == ("Bob", [2, *[None] * 3])
        click(tab, "[aria-label='Give 1 of 2 points']", click_count=2, delay=150)
        assert style_points(tmp_path) == [2, 1, None, None]

        tab.click("[aria-label='Comment on line 2']")
        keys(tab, "Why zero?")
        click(tab, "#next")
        assert "Save or cancel" in tab.inner_text("#message")
        click(tab, "text=Save comment")
        keys(tab, "jcwhy")
        tab.keyboard.press("ArrowDown")
        keys(tab, "\n\n")
        comments = [[(c.text, c.line) for c in g.comments] for g in Marking(tmp_path).grades()]
        assert comments == [[], [], [("Why zero?", 2)], [("Why zero?", 0)]]

        tab.fill("#points", "2")
        with tab_at(browser, tab.url) as other:
            keys(other, "n")
            tab.press("#points", "Enter")
            settled(tab)
            assert "another tab" in tab.inner_text("#message") and style_points(tmp_path)[3] == 0
            click(tab, "#mark .primary")
            other.wait_for_selector("#verdict:has-text('2/2')")

        keys(tab, "i")
        tab.go_back()
        tab.wait_for_selector("h1:has-text('Student')")
        settled(tab)
        assert "Ada" not in tab.content() and "hide=1" in tab.url


def test_what_was_typed_or_unticked_is_never_lost(browser, tmp_path):  # noqa: F811
    publish(tmp_path, *map(work, ("ada", "bob", "cy", "di", "ed")))
    with reviewing(tmp_path) as (_, address), tab_at(browser, address) as tab:
        keys(tab, "mrToo terse")
        tab.keyboard.press("Escape")
        keys(tab, "1.5\n")
        ada = Marking(tmp_path).grades()[0].criteria[2]
        assert (ada.points, ada.override.reason) == (1.5, "Too terse")

        tab.fill("#reason", "For Bob")
        click(tab, "#next")
        assert tab.input_value("#reason") == "" and "not saved" in tab.inner_text("#unsaved")
        keys(tab, "cFor Cy")
        tab.go_back()
        tab.wait_for_selector("h1:has-text('Bob')")
        assert tab.input_value("#reason") == "For Bob" and tab.is_hidden("#comment")
        keys(tab, "2")
        assert tab.input_value("#text") == "For Cy" and tab.is_hidden("#unsaved")
        keys(tab, "\n")
        _, bob, cy, *_ = Marking(tmp_path).grades()
        assert (bob.criteria[2].override.reason, cy.comments[0].text) == ("For Bob", "For Cy")

        keys(tab, "[g")
        tab.uncheck("[aria-label='Include Bob']")
        tab.uncheck("[aria-label='Include Di']")
        keys(tab, "0.5\n")
        marks = [grade.criteria[1].override for grade in Marking(tmp_path).grades()]
        assert [each and each.points for each in marks] == [0.5, None, 0.5, None, 0.5]

        tab.check("#tick-all")
        keys(tab, "1.5\n")
        assert "Ada, Cy, Ed" in tab.inner_text("#ask")
        click(tab, "text=Mark only the others")
        points = [grade.criteria[1].points for grade in Marking(tmp_path).grades()]
        assert points == [0.5, 1.5, 0.5, 1.5, 0.5]

        keys(tab, "e")
        rows = [f"{name},task2,,4" for name in ("ada", "bob", "cy")]
        tab.set_input_files("#files", overrides_file(tmp_path / "ta.csv", *rows))
        click(tab, "button:text-is('Import')")
        click(tab, "text=Use the imported mark", click_count=2, delay=200)
        points = [grade.criteria[1].points for grade in Marking(tmp_path).grades()]
        assert points == [4, 1.5, 0.5, 1.5, 0.5]


def test_a_messy_class_is_settled_with_no_terminal(browser, tmp_path):  # noqa: F811
    kit, out = kit_with_style(tmp_path / "kit"), tmp_path / "out"
    files = {
        "ada/words.py": words_py("Ada"),
        "bob/words.py": "",
        "cy/words.py": "",
        "di/words.py": "",
        "val.zip": zipped({"words.py": words_py("Val", "a")}),
        "val (2).zip": zipped({"words.py": words_py("Val")}),
        "homework.py": words_py("Cy"),
    }
    download = write_files(tmp_path / "class", files)
    assert autograder.grade(download, out=out, kit=kit, jobs=1).needs_attention
    with reviewing(out) as (_, address), tab_at(browser, address) as tab:
        assert "By Cy" in tab.inner_text(".question:has-text('homework.py')")
        tab.fill("[aria-label=Student]", "cy")
        with OutputFolder(out, wait=60):  # The regrade waits, so it cannot end unseen.
            keys(tab, "\n")
            assert "Grading again" in tab.inner_text("#status") and tab.is_visible("#grading")
        tab.wait_for_selector("#problems:not(:has(a:text-is('cy')))", timeout=120_000)
        click(tab, "text=Grade val (2).zip")
        assert tab.locator("#questions").count() == 0
        tab.wait_for_selector("#grading", state="hidden", timeout=120_000)
        settled(tab)
        click(tab, "text=Give no points for the rest", click_count=2, delay=200)
        assert tab.locator("#problems a:not(.button)").all_inner_texts() == ["di"]
        click(tab, "text=Give no points for the rest")
        click(tab, "text=Mark 3 by hand")
        keys(tab, "432t")
        assert tab.inner_text("h1").startswith("Nothing needs attention")
        tab.wait_for_selector("#status:has-text('up to date')", timeout=120_000)
    results = read_results(out)
    assert scores(results) == {"ada": 6, "bob": 0, "cy": 5, "di": 0, "val": 4}
    assert not results.needs_attention


@pytest.mark.slow
def test_longer_numbers_notebook_lines_and_part_of_a_group(browser, tmp_path):  # noqa: F811
    notebook = SourceFile("n.ipynb", CODE, (Cell(2, 1), Cell(5, 3)))
    publish(tmp_path, Submission("ada", "Ada", (notebook,)), work("bob"), points={"task2": 20})
    with reviewing(tmp_path) as (_, address), tab_at(browser, address) as tab:
        keys(tab, "m1.2\n")
        assert style_points(tmp_path) == [1.2, None]
        tab.select_option("#criterion", "task2")
        settled(tab)
        keys(tab, "12\ng")
        tab.uncheck("[aria-label='Include Bob']")
        click(tab, "#targets >> text=Ada")
        keys(tab, "ym")
        tab.click("h3:text('Cell 5') + .line button")
        keys(tab, "Hree\n")
        tab.click("#code >> text=Edit")
        tab.fill("#text", "Here")
        keys(tab, "\n")
    ada, bob = Marking(tmp_path).grades()
    assert (ada.criteria[1].points, bob.criteria[1].points) == (20, 12)
    assert [(each.text, each.place) for each in ada.comments] == [
        ("Here", "n.ipynb, cell 5, line 1")
    ]


@pytest.mark.slow
def test_a_students_text_stays_text_and_fits_a_phone(browser, tmp_path):  # noqa: F811
    text = f"{HOSTILE}\u202e{'w' * 200}"
    publish(tmp_path, Submission("eve", text, (SourceFile(text, f"{text}\n{CODE}"),)))
    phone = {"width": 360, "height": 700}
    with reviewing(tmp_path) as (_, address), tab_at(browser, address, viewport=phone) as tab:
        keys(tab, "ml\n")
        tab.fill("#text", text)
        keys(tab, "\n")
        assert HOSTILE in tab.inner_text("#code .comment") and HOSTILE in tab.inner_text(".line")
        for key in ("", "[g", "t", "e"):
            keys(tab, key)
            assert tab.locator("body img, body script").count() == 0
            assert "\u202e" not in tab.inner_text("body")
            assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def copied_class(folder, out, kit, size, gradebook):
    """Grade two students, and publish their verdicts for all. Every tenth forgets the capitals."""
    names = [f"s{number:04}" for number in range(size)]
    code = {n: words_py(n, "aeiou" + "AEIOU" * (not n.endswith("0"))) for n in names}
    write_files(folder, {f"{name}/words.py": text for name, text in code.items()})
    rows = (f'"Sample, {n}",{at},{n},Section {at % 4},\n' for at, n in enumerate(names, 4000))
    head = "Student,ID,SIS Login ID,Section,Words (7)\n    Points Possible,,,,6\n"
    gradebook.write_text(head + "".join(rows), encoding="utf-8")
    two = autograder.grade([folder / name for name in names[:2]], kit=kit, jobs=1, take_as="class")
    verdicts = {n: replace(two.grades[not n.endswith("0")], id=n, student=n) for n in names}
    submissions = [Submission(n, n, (SourceFile("words.py", code[n]),)) for n in names]
    rubric, judge = Kit.at(kit).exercise("words"), lambda each: verdicts[each.id]
    publish(out, *submissions, rubric=rubric, judge=judge, kit=kit, gradebook=gradebook)
    return names


@pytest.mark.slow
def test_a_class_of_200_keeps_every_mark_through_a_kill_and_a_regrade(browser, tmp_path):  # noqa: F811
    kit, out, book = kit_with_style(tmp_path / "kit"), tmp_path / "out", tmp_path / "book.csv"
    names = copied_class(tmp_path / "class", out, kit, 200, book)
    points = [number * 7 % 5 for number in range(200)]
    with reviewing(out) as (server, address), tab_at(browser, address) as tab:
        keys(tab, "ml")
        tab.keyboard.press("ArrowDown")
        keys(tab, "\nA good name\n")
        keys(tab, "".join(map(str, points)))
        assert "200 of 200" in tab.inner_text("#progress")
        keys(tab, "]gcRemember the capitals\nh")
        assert tab.inner_text("#message").startswith("20 students: 0.5 of 1 point")
        server.kill()
        server.wait()
        keys(tab, "y")
        assert "Not done" in tab.inner_text("#message")

    results = autograder.grade(tmp_path / "class", out=out, kit=kit, gradebook=book)

    assert not results.needs_attention
    rows = list(csv.reader((out / "book.csv").read_text(encoding="utf-8-sig").splitlines()))[2:]
    for name, given, row in zip(names, points, rows, strict=True):
        page, is_in_group = page_of(out, name), name.endswith("0")
        assert f"instructor gave {given} of 4 points" in page
        assert ("Remember the capitals" in page) == ("gave 0.5 of 1" in page) == is_in_group
        assert ("A good name" in page) == (name == names[0])
        assert (row[2], float(row[-1])) == (name, given + 2 - is_in_group / 2)
    assert [(each.line, each.code_changed) for each in results.grades[0].comments] == [
        (2, False),
        (3, False),
    ]
