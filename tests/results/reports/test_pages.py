import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.input_ledger import InputLedger, Question
from autograder.base.records import (
    Cell,
    Diagnosis,
    Finding,
    Origin,
    Override,
    SourceFile,
    Submission,
)
from autograder.results.reports.highlight import highlight
from autograder.results.reports.pages import feedback_page
from autograder.results.reports.summary import common_mistakes, pass_rates, star_counts
from tests.results.reports.samples import CODE, MESSAGE, criterion, grade, results, write

FINDING = Finding("`best` is bound again.", "folds.py", 3, "folds.py, line 3", "Use `reduce`.")
HOSTILE = "</title></script>\"'><script>alert(1)</script><img src=x onerror=alert(2)>{{7*7}}"
CLASS = results(
    grade("zoe", "-**", student="Zoë", origin=Origin(site_id="4711", late=True)),
    grade("ada"),
    grade("cy", "???", problem="The zip is damaged."),
    grade("bob", "---"),
)


def visit(page, path):
    page.goto(path.as_uri())


def names(page):
    return page.locator("tbody tr:not([hidden]) th").all_inner_texts()


def page_of(*files, findings=()):
    ada = grade("ada", criteria=(criterion("task1", "-", findings=findings),))
    return feedback_page(ada, Submission("ada", "Ada", files), "Sample")


@given(st.lists(st.sampled_from([*"\"'\\\n#<&> f1.", '"""', "def ", "if", "&lt;"])).map("".join))
def test_highlighting_keeps_the_text_and_closes_each_line(source):
    bare = [re.sub(r'<span class="\w">([^<>]*)</span>', r"\1", line) for line in highlight(source)]
    assert "<" not in "".join(bare)
    assert html.unescape("\n".join(bare)) == source


def test_highlighting_knows_python():
    source = 'def f(x1):\n    """if\n    \' # """\n    return r"\\"#", 2.5  # "no'
    assert re.findall(r'class="(\w)">([^<]*)', "".join(highlight(source))) == [
        *[("k", "def"), ("f", "f"), ("s", '"""if'), ("s", '    \' # """')],
        *[("k", "return"), ("s", 'r"\\"#"'), ("m", "2.5"), ("c", '# "no')],
    ]


def test_a_huge_file_is_cut_short_but_keeps_its_findings_and_its_neighbours():
    huge = SourceFile("big.py", "x = 1\n" * 99_999 + "needle = 2\n" + "y" * 10**6)
    content = page_of(huge, CODE, findings=(Finding("Here.", "big.py", 100_000),))
    assert len(content) < 200_000
    assert 'data-n="100000" id="f0-100000" class="marked">needle' in content
    assert "lines left out" in content and "max_of</span>" in content


def test_a_finding_outside_the_files_is_still_told():
    content = page_of(CODE, findings=(Finding("Far.", "folds.py", 99), Finding("Gone.", "x.py", 1)))
    assert "Far." in content and "Gone." in content and 'href="#' not in content


def test_a_grader_error_shows_no_failure_and_nothing_of_the_suite():
    ada = grade("ada", "?**", problem="The suite is broken.")
    content = feedback_page(ada, Submission("ada", "Ada"), "Sample")
    assert "not a lost star" in content
    assert "To work on" not in content and "suite is broken" not in content


def test_the_summary_leaves_out_what_was_not_judged():
    assert star_counts(CLASS.grades) == [1, 1, 1]
    assert [(rate.earned, rate.judged) for rate in pass_rates(CLASS.grades)][0] == (1, 3)
    assert pass_rates([*[grade("a")] * 999, grade("b", "---")])[0].percent == 99


def test_mistakes_group_by_id_and_count_each_student_once():
    def misspelt(name):
        lost = criterion("task1", "-", diagnosis=Diagnosis("typo", "A misspelt name", name))
        return grade(name, criteria=(lost,))

    typo, from_zero = common_mistakes([grade("bob", "---"), misspelt("cy"), misspelt("di")])
    assert (typo.hint, [each.id for each in typo.grades]) == ("", ["cy", "di"])
    assert [each.id for each in from_zero.grades] == ["bob"]


def test_the_report_leads_with_attention_and_links_to_each_student(page, tmp_path):
    write(tmp_path, CLASS)
    visit(page, tmp_path / "report.html")
    assert "Cy: The zip is damaged." in page.locator("main > *").first.inner_text()
    assert page.locator("#stars svg").first.get_attribute("aria-label") == "1 student with 0 stars"
    assert page.locator("#rates b").all_inner_texts() == ["33%", "67%", "67%"]
    assert page.locator("#mistakes a").all_inner_texts() == ["Zoë", "Bob"]
    page.click("tbody >> text=Zoë")
    assert page.inner_text("h1") == "Zoë"
    assert MESSAGE in page.inner_text(".lost")
    assert not re.search(r"\b(Ada|Bob|Cy)\b|report\.html", page.content())


def test_the_table_sorts_and_filters(page, tmp_path):
    write(tmp_path, CLASS)
    visit(page, tmp_path / "report.html")
    for heading, order in [
        ("Student", ["Ada", "Bob", "Cy", "Zoë"]),
        ("Stars", ["Cy", "Bob", "Zoë", "Ada"]),
        ("Stars", ["Ada", "Zoë", "Bob", "Cy"]),
        ("task2", ["Cy", "Bob", "Ada", "Zoë"]),
    ]:
        page.click(f"thead >> text={heading}")
        assert names(page) == order
    for words in ("ZOE", "4711", "late"):
        page.fill("#search", words)
        assert names(page) == ["Zoë"]
    page.fill("#search", "")
    page.select_option("#only", label="Did not earn task1")
    assert (names(page), page.inner_text("#shown")) == (["Bob", "Zoë"], "2 of 4 shown")
    page.select_option("#only", label="Needs attention")
    assert names(page) == ["Cy"]


@pytest.mark.slow
def test_the_report_works_with_2000_students(page, tmp_path):
    grades = (grade(f"s{number}", "*-*" if number % 2 else "***") for number in range(2000))
    write(tmp_path, results(*grades), files=())
    visit(page, tmp_path / "report.html")
    page.dblclick("thead >> text=Student")
    assert (names(page)[0], page.inner_text("#shown")) == ("S1999", "500 of 2000 shown")
    page.fill("#search", "s199")
    assert names(page) == [*(f"S{number}" for number in range(1999, 1989, -1)), "S199"]
    page.fill("#search", "")
    page.click("text=Show the other 1500")
    assert page.inner_text("#shown") == "2000 of 2000 shown"


def test_findings_stand_under_their_lines_and_cells_count_from_one(page, tmp_path):
    notebook = SourceFile("n.ipynb", "a = '''\nb = 2\nb = 3\n", (Cell(2, 1), Cell(5, 2)))
    findings = (FINDING, Finding("Again.", "n.ipynb", 3, notebook.place(3)))
    ada = grade("ada", criteria=(criterion("task1", "-", findings=findings),))
    write(tmp_path, results(ada), files=(CODE, notebook))
    visit(page, tmp_path / "feedback/ada.html")
    assert page.locator(".marked").all_inner_texts() == ["    best = 1", "b = 3"]
    assert page.locator(".code:has(.marked) + aside code").all_inner_texts() == ["best", "reduce"]
    assert page.locator(".file h3").all_inner_texts() == ["Cell 2", "Cell 5"]
    page.click("text=n.ipynb, cell 5, line 2")
    assert page.get_attribute(":target", "data-n") == "2"
    assert page.inner_text(":target .m") == "3"


@pytest.mark.parametrize("name", ["report.html", "feedback/eve #1%.html"])
def test_student_text_stays_text_and_fits_a_phone(page, tmp_path, name):
    text = f"{HOSTILE} `{HOSTILE}` \udc80\u202e" + "w" * 300
    finding = Finding(text, text, 1, text, text)
    fields = {"message": text, "findings": (finding,), "override": Override(text, True)}
    lost = criterion("task1", "-", title=text, diagnosis=Diagnosis(text, text, text), **fields)
    about = {"student": text, "problem": text, "origin": Origin(site_id=text)}
    eve = grade("eve #1%", criteria=(lost, criterion("task2", "?")), notes=(finding,), **about)
    write(tmp_path, results(eve, strays=(text,), warnings=(text,)), files=(SourceFile(text, text),))
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, tmp_path / "report.html")
    if name != "report.html":
        page.click("tbody a")
    assert page.url == (tmp_path / name).as_uri()
    assert HOSTILE in page.inner_text("main") and "\u202e" not in page.content()
    assert page.locator("img, script").count() == (name == "report.html")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("name", ["report.html", "feedback/ada.html"])
def test_a_dark_screen_still_prints_on_white(page, tmp_path, name):
    write(tmp_path, CLASS)
    visit(page, tmp_path / name)
    background = "getComputedStyle(document.body).backgroundColor"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) == "rgb(20, 24, 26)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"


def test_a_file_of_nobodys_is_listed_once(tmp_path):
    ledger = InputLedger(questions=(Question("which_student", "sent.py", "Whose is sent.py?", ()),))
    write(tmp_path, results(grade("ada"), strays=("sent.py", "roster.csv"), ledger=ledger))
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (report.count("sent.py"), report.count("roster.csv")) == (1, 1)
