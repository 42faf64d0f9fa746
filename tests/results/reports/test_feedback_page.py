"""A student's page in a browser, on a desk and on a phone."""

import pytest

from autograder.base.records import Finding, SourceFile, TraceRow
from autograder.results.reports.results_file import read_results
from tests.results.reports.samples import criterion, grade, results, write

LONG = "return max(" + ", ".join(f"numbers[{n}]" for n in range(24)) + ")"
FILE = SourceFile("folds.py", f"def max_of(numbers):\n    if numbers:\n        {LONG}\n")
TRACE = (
    TraceRow("numbers = ['<img src=x>']", "def max_of(numbers):", "folds.py", 1, "line 1"),
    TraceRow("3 more rounds"),
    TraceRow("returns " + "9" * 150, LONG[:90], "folds.py", 3, "line 3"),
)
MARK = Finding("The call returned `0` here.", "folds.py", 3, "folds.py, line 3")
ADA = grade(
    "ada",
    criteria=(
        criterion("task1", "-", trace=TRACE, findings=(MARK,)),
        criterion("task2", "?", findings=(Finding("It uses icecream, which is not installed."),)),
    ),
)
# Where each row of a wrapped line begins, leading spaces aside.
STARTS = """line => {
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT), rows = new Map();
    for (let node; node = walker.nextNode();) for (let at = 0; at < node.length; at++) {
        const range = new Range();
        range.setStart(node, at);
        range.setEnd(node, at + 1);
        const box = range.getBoundingClientRect(), row = Math.round(box.top);
        if (node.data[at] !== " " && !rows.has(row)) rows.set(row, box.left);
    }
    return [...rows.values()];
}"""


def test_a_trace_is_stored_whole(tmp_path):
    write(tmp_path, results(ADA), files=(FILE,))
    assert read_results(tmp_path).grades[0].criteria[0].trace == TRACE


@pytest.mark.parametrize("width", [1200, 360])
def test_the_trace_fits_and_wrapped_code_keeps_its_indentation(page, tmp_path, width):
    write(tmp_path, results(ADA), files=(FILE,))
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((tmp_path / "feedback" / "ada.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert "'<img src=x>'" in page.inner_text(".trace") and "3 more rounds" in page.inner_text(
        ".trace"
    )
    assert "icecream" in page.inner_text(".attention")
    page.click(".findings a")
    first, *others = page.locator(":target").evaluate(STARTS)
    assert others and all(left > first for left in others)
