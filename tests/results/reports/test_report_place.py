"""The class report keeps its place, on the screen and on paper."""

import io
from dataclasses import replace

import pytest
from pypdf import PdfReader

from autograder.base.records import Person
from tests.results.reports.samples import grade, results, write

NAMES = ("Łukasz Sample", "Søren Sample", "Ann O’Sample", "Eva Groß", "İpek Işık")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    grades = [grade(f"s{number}", ("***", "-**", "--*")[number % 3]) for number in range(120)]
    grades[:5] = [replace(each, student=name) for each, name in zip(grades, NAMES, strict=False)]
    twins = [grade(f"ada-{number}", people=(Person(1, "Ada Sample"),)) for number in (41, 42)]
    write(out, results(*grades, *twins, grade("cy", "???", problem="The zip is damaged.")))
    return (out / "report.html").as_uri()


def names(page):
    return page.locator("tbody tr:not([hidden]) th").all_inner_texts()


def test_back_and_reload_restore_sort_filter_search_and_scroll(page, report):
    page.goto(report)
    page.dblclick("thead >> text=Student")
    page.click("thead >> text=Stars")
    page.select_option("#only", label="Did not earn task1")
    page.fill("#search", "s1")
    before = names(page)
    assert before[:2] == ["S119", "S116"] and len(before) == 22
    link = page.locator("tbody tr:not([hidden]) a").last
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    page.wait_for_url("**/feedback/*")
    for come_back in (page.go_back, page.reload):
        come_back()
        assert names(page) == before
        assert page.input_value("#search") == "s1"
        assert page.inner_text("#only :checked") == "Did not earn task1"
        assert page.inner_text("[aria-sort=ascending]") == "Stars"
        page.wait_for_function(
            "([a, top]) => Math.abs(a.getBoundingClientRect().y - top) < 2",
            arg=[link.element_handle(), top],
        )


def test_search_finds_reasons_and_letters_without_their_strokes(page, report):
    page.goto(report)
    typed = ("lukasz", "soren", "o'sample", "gross", "ipek isik", "zip damaged")
    for words, name in zip(typed, (*NAMES, "Cy"), strict=True):
        page.fill("#search", words)
        assert names(page) == [name]
    page.fill("#search", "fold starts")
    assert len(names(page)) == 80


@pytest.mark.parametrize("width", [1200, 360])
def test_headings_stay_in_view(page, report, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(report)
    page.locator("tbody tr").nth(80).scroll_into_view_if_needed()
    assert 0 <= page.locator("thead th").first.bounding_box()["y"] < 350
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_headings_print_on_every_page(page, report):
    page.goto(report)
    sheets = [each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages]
    with_rows = [text for text in sheets if "/2 +1" in text]
    assert len(with_rows) >= 3
    assert all("Remarks" in text and "Student" in text for text in with_rows)
    assert sum(text.count("/2 +1") for text in with_rows) == 122


def test_the_pages_of_namesakes_differ(page, report):
    seen = []
    for number in (41, 42):
        page.goto(report)
        page.click(f"tbody >> text=Ada Sample (ada-{number})")
        assert f"ada-{number}" in page.inner_text("header")
        seen.append(page.title())
    assert seen == ["Ada Sample (ada-41): Sample", "Ada Sample (ada-42): Sample"]


def test_the_first_stop_of_the_keyboard_leads_to_the_search(page, report):
    page.goto(report)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.id") == "search"


def test_a_print_names_its_filter(page, report):
    page.goto(report)
    page.select_option("#only", label="Needs attention")
    page.fill("#search", "ada")
    text = "".join(each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages)
    assert "Needs attention · Search: “ada”" in text
