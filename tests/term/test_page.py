"""`term.html` in a browser."""

import shutil
import sys

import pytest

from tests.browser import browser, page  # noqa: F401
from tests.folders import write_files
from tests.results.review.reviewing import keys, reviewing, tab_at
from tests.term.terms import NAMES, hand_in, homework, run_term, table, write_term

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term")
    hand_in(folder, "one", ada=2, bob=2, cy=2, di=1, eve=2, fay=2)
    hand_in(folder, "two", ada=2, bob=2, di=1, eve=2, fay=2)
    hand_in(folder, "three", ada=2, bob=0, di=1, fay=2)
    people = f'submission,student\nfay,"={MARKUP}"\n'
    write_files(folder, {"downloads/three/eve/essay.pdf": "%PDF", "people.csv": people})
    rules = 'people = "people.csv"\nslip_days = 1'
    write_term(folder, rules, *(homework(name, ada=1) for name in NAMES))
    assert run_term(folder) == 1
    return folder / "grades/term.html"


@pytest.fixture
def tab(page, report):  # noqa: F811
    page.goto(report.as_uri())
    return page


def names(tab):
    return tab.locator("tbody th:visible").all_inner_texts()


def test_it_leads_with_what_waits_and_then_who_is_behind(tab):
    sections = tab.locator("main > section").evaluate_all("all => all.map(each => each.id)")
    assert sections == ["attention", "behind", "homeworks", "mistakes", "students"]
    assert "eve: There is no Python file" in tab.inner_text("#attention")
    assert tab.locator("#behind li a").all_inner_texts() == ["cy", "bob"]
    assert "2 homeworks missing" in tab.inner_text("#behind")
    assert "Fell from 100% to 0% in Homework three" in tab.inner_text("#behind")
    assert "More than once: di" in tab.inner_text("#mistakes")


def test_the_table_sorts_filters_and_leads_to_a_student_and_their_feedback(tab):
    tab.get_by_role("button", name="Total").click()
    assert names(tab)[:4] == ["eve", "cy", "di", "bob"]
    tab.select_option("#only", label="With missing work")
    assert names(tab) == ["cy"]
    tab.select_option("#only", label="No slip days left")
    tab.locator("tbody th:visible a").click()
    assert tab.inner_text("h1") == "ada"
    tab.get_by_role("link", name="Feedback").first.click()
    assert "1 slip day used" in tab.inner_text("body")


def test_a_name_stays_text(tab, report):
    assert f"={MARKUP}" in names(tab)
    assert f"'={MARKUP}" in report.with_suffix(".csv").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_review_reaches_each_homework_and_its_marks_reach_the_total(browser, report, tmp_path):  # noqa: F811
    folder = shutil.copytree(report.parents[1], tmp_path / "term")
    with reviewing(folder / "grades") as (server, address), tab_at(browser, address) as tab:
        assert "Homework three" in tab.text_content("#homeworks summary")  # It has a question.
        tab.click("#homeworks summary")
        tab.click("#homeworks >> text=/^one$/")
        tab.wait_for_url("**/one/**")
        keys(tab, "m0")
        server.terminate()
        out, errors = server.communicate()
        assert (errors, server.returncode) == ("", 0) and "Waiting for you" in out
    assert [table(folder)["ada"][each] for each in ("one", "total")] == ["50", "83.33"]
