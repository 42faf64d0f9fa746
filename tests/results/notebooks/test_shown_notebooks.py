"""A notebook's written answers and outputs, on the feedback page and in `grade review`."""

import base64
import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from autograder.base.records import Submission
from autograder.exercise.kit import Kit
from autograder.exercise.model import Criterion
from autograder.intake import notebook_document
from autograder.intake.sources import read_notebook
from autograder.results.notebooks.cells import between_lines
from autograder.results.notebooks.safe_html import from_markdown
from autograder.results.publishing.marking import Marking
from tests.browser import browser, page  # noqa: F401
from tests.folders import write_files
from tests.results.publishing.runs import RUBRIC, page_of, publish
from tests.results.review.reviewing import Tab, keys, reviewing, tab_at

DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
RUNS = "document.title='ran'"
PLOT = (
    f'<svg xmlns="http://www.w3.org/2000/svg" width="200" height="80" onload="{RUNS}">'
    f'<script>{RUNS}</script><image href="https://pictures.invalid/a.png" width="9" height="9"/>'
    '<path d="M5 75L60 30L120 50L195 5" stroke="teal" fill="none" stroke-width="3"/></svg>'
)
HOSTILE = [
    f"<script>{RUNS}</script>",
    f'<img src="x" onerror="{RUNS}">',
    "![plot](https://pictures.invalid/b.png)",
    '<img srcset="//pictures.invalid/c.png" src="//pictures.invalid/c.png">',
    '<link rel="stylesheet" href="https://styles.invalid/a.css"><style>*{display:none}</style>',
    '<iframe src="https://pages.invalid/"></iframe><object data="https://pages.invalid/"></object>',
    '<meta http-equiv="refresh" content="0;url=https://pages.invalid/">',
    f"[click](javascript:{RUNS}) <a href='data:text/html,x'>me</a> <a href='/undo'>too</a>",
    '</div></section><form id="mark"><button data-key="y" class="primary">Save</button></form>',
    f"$\\text{{<img src=x onerror={RUNS}>}} \\href{{javascript:{RUNS}}}{{x}} \\style{{a:b}}{{y}}$",
    f'<math><mtext><table><mglyph><style><img src=x onerror="{RUNS}">',
    '<div style="position:fixed" hidden>x</div><video poster="https://pictures.invalid/d.png">',
]


def text(source, name="", **more):
    marks = {"grade_id": name, "grade": True, "solution": True, "points": 2} if name else {}
    return {"cell_type": "markdown", "source": source, "metadata": {"nbgrader": marks}, **more}


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [*outputs]}


def shown(form, content):
    return {"output_type": "display_data", "data": {form: content, "text/plain": "<Figure>"}}


def notebook(*cells):
    return read_notebook("hw", json.dumps({"cells": cells}).encode())


def html_of(*cells, **options):
    return "".join(between_lines(notebook(*cells), **options).values())


QUESTION = text("## Question 1\n\nWhy does the mean $\\bar{x}$ move?")
ANSWER = (
    "Ada Sample thinks that **one outlier** does it:\n\n$$\\bar{x} = \\frac{1}{n}\\sum_i x_i$$\n\n"
    "| hand | mean |\n|---|---|\n| low | 4 |\n\n![mine](attachment:my%20dot.png)"
)
WORK = notebook(
    QUESTION,
    text(ANSWER, "style", attachments={"my dot.png": {"image/png": DOT}}),
    code("plt.plot(means)", shown("image/svg+xml", PLOT), shown("image/png", DOT)),
    code("frame", shown("text/html", "<style>td{}</style><table><tr><td>17</td></tr></table>")),
    *(text(each) for each in HOSTILE),
    code("HTML(page)", *(shown("text/html", f"<table></table>{each}") for each in HOSTILE)),
)


@pytest.fixture
def out(tmp_path):
    model = text("### BEGIN SOLUTION\nIt is pulled by $x_n$, the joker.\n### END SOLUTION", "style")
    rubric = 'title = "T"\nnotebook = "hw.ipynb"\n[[criteria]]\nid = "style"\ntitle = "Why"\n'
    files = {
        "exercises/hw/rubric.toml": f'{rubric}check = "manual"\n',
        "solutions/hw/hw.ipynb": json.dumps({"cells": [QUESTION, model]}),
    }
    exercise = Kit.at(write_files(tmp_path / "kit", files)).exercise("hw")
    work = Submission("ada", "Ada Sample", (WORK,))
    publish(tmp_path / "out", work, rubric=replace(RUBRIC, notebook=exercise.notebook))
    return tmp_path / "out"


def assert_shown_and_inert(tab):
    assert tab.locator(".answer math mfrac").bounding_box()["height"] > 20
    assert tab.locator(".cell td").all_inner_texts() == ["low", "4", "17"]
    widths = "all => all.map(each => each.naturalWidth)"
    assert tab.eval_on_selector_all(".cell img", widths)[:3] == [1, 200, 1]
    assert tab.title() != "ran"
    assert (
        tab.locator(".cell :is(script, form, button, iframe, [id], [style], [href])").count() == 0
    )


def test_a_written_answer_with_a_formula_and_a_plot_is_marked(browser, out):  # noqa: F811
    with reviewing(out) as (_, address), tab_at(browser, address) as tab:
        keys(tab, "m")
        assert_shown_and_inert(tab)
        assert "one outlier" in tab.inner_text(".cell.marked")
        question, model = tab.locator(".from-author").all_inner_texts()
        assert "Why does the mean" in question and "the joker" in model and "BEGIN" not in model
        keys(tab, "1")
    assert Marking(out).grades()[0].criteria[2].points == 1


def test_the_feedback_page_shows_the_notebook_but_no_model_answer(page, out):  # noqa: F811
    page.goto((out / "feedback/ada.html").as_uri())
    assert_shown_and_inert(page)
    assert "Why does the mean" in page.inner_text("main") and "joker" not in page_of(out, "ada")


def test_hidden_names_are_hidden_in_written_answers_too(out):
    with Tab(out) as tab:
        screen = tab.get("/mark", "ada", criterion="style", hide="1")
    assert "one outlier" in screen and "Ada" not in screen and DOT in screen


@pytest.mark.parametrize("hostile", HOSTILE)
def test_nothing_depends_on_the_pages_policy(hostile):
    html = html_of(text(hostile), code("x", shown("text/html", f"<table></table>{hostile}")))
    tags = "".join(re.findall("<[^>]*>", html))
    assert not re.search(
        r"\.invalid|script|onerror|style|href|<(form|button|meta|iframe)",
        tags.replace("displaystyle", ""),
    )
    assert html.count("<div") == html.count("</div>")


def test_text_and_outputs_stand_between_the_right_lines():
    stream = {"output_type": "stream", "text": ["10%\r", "\x1b[1m100% <b>\n"]}
    file = notebook(text("first"), code("a = 1\nb = 2", stream), text("second"), code("c = 3"))
    parts = {line: re.sub("<.*?>", "", html).strip() for line, html in between_lines(file).items()}
    assert parts == {0: "first", 2: "100% &lt;b&gt;second"}


def test_an_answer_without_its_id_is_found_below_its_question():
    criterion = Criterion("why", "Why", "manual", question="Think.\n\nWhy?")
    html = html_of(text("Why?"), text("Because."), text("Next."), marking=criterion)
    assert re.findall(r'marked"><p>(\w+)', html) == ["Because"]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("It costs $5 or $6.", "It costs $5 or $6."),
        ("\\begin{align}a &= b\\\\ c &= d\\end{align}", "<mtable"),
        ("$$\\begin{aligned}a &= b\\end{aligned}$$", "<mtable"),
        ("$a_1 < b_2$", "<mo>&lt;</mo>"),
        ("$\\left( x^$", "<code>\\left( x^</code>"),
        ("$\\def\\a{\\a\\a}\\a$", "<code>"),
        ("<div>" * 20_000, "too large"),
    ],
)
def test_formulas_are_drawn_or_else_shown_as_typed(source, wanted):
    assert wanted in from_markdown(source)


def test_tags_that_are_left_open_do_not_multiply():
    source = "<p>" + "".join(f"<b x={n}>" for n in range(500)) + "<p>x" * 500
    assert len(from_markdown(source)) < 5 * len(source)


def test_a_pasted_picture_is_not_cut_like_text():
    picture = base64.b64encode(bytes(200_000)).decode()
    assert picture in html_of(text(f"![](data:image/png;base64,{picture})"))


def test_what_is_too_large_or_odd_is_left_out_and_the_code_stays(monkeypatch):
    monkeypatch.setattr(notebook_document, "NOTEBOOK_OUTPUT_BYTES", 150)
    odd = [None, 7, {"data": []}, {"data": {"image/png": '"><b>'}}, {"text": {}}]
    cells = [code("x = 1", *odd, *[shown("image/png", DOT)] * 2), *[text("word " * 9_000)] * 20]
    html = html_of(*cells)
    assert html.count(DOT) == 1 and "&lt;Figure&gt;" in html and "<b>" not in html
    assert "too long to show" in html and notebook(*cells).text == "x = 1\n"


def test_pages_of_modules_import_no_library_for_notebooks():
    code = "import sys, autograder.results.reports.pages; assert 'markdown_it' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
