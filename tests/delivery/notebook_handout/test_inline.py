"""The check cells: which cells count, and what they show in a kernel that lacks the kit."""

from html.parser import HTMLParser

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.errors import UsageError
from autograder.delivery.handout.notebook import notebook_bytes
from autograder.delivery.selfcheck.inline_report import answer
from autograder.delivery.selfcheck.kernel_cells import CodeCell, SavedNotebook, current
from autograder.exercise.mistakes import read_reference
from autograder.exercise.rubric import read_exercise
from benchmarks.classes import answer_cells
from tests.delivery.notebook_handout.notebooks import answered, without_the_kit, works
from tests.kit import KIT

TWENTY_ONE = read_exercise(KIT.exercise("twenty_one").folder, None)


@given(
    st.lists(st.tuples(st.sampled_from(["x = 1", "x += 1", "def f(): 0"]), st.sampled_from("abc")))
)
def test_a_cell_with_an_id_counts_once_as_it_was_last_run(history):
    runs = [CodeCell(number, *each) for number, each in enumerate(history)]
    last = {run.cell_id: run for run in runs}
    assert sorted(current(runs, SavedNotebook()), key=runs.index) == sorted(
        last.values(), key=runs.index
    )


@pytest.mark.parametrize(
    ("sources", "kept"),
    [
        (["def f():\n    x += 1", "def f():\n    return 1"], [1]),
        (["def f(:", "def f(): 0"], [1]),
        (["def f(): 0\ndef g(): 0", "def g(): 1"], [0, 1]),
        (["# a.py\ndef helper(): 0\ndef f(): 0", "# a.py\ndef f(): 1"], [1]),
        (["# a.py\ndef f(): 0\nx = f()", "# a.py\ndef g(): 0\nx = g()"], [0, 1]),
        (["low, high = 1, 11", "low, high = 1, 10", "low == 1"], [1]),
        (["import random", "total: int = 0", "total += 1", "print(total)"], [0, 1]),
        (["A = 1", "B = A", "A = 1"], [2, 1]),
        (["B = A", "A = 1", "B = A"], [1, 2]),
        (["class T: a = 1", "class T(T): b = 2"], [0, 1]),
        (["import random\ndef f(): 0", "def f(): 1"], [0, 1]),
    ],
)
def test_without_ids_a_cell_counts_while_it_holds_a_last_definition(sources, kept):
    runs = [CodeCell(*each) for each in enumerate(sources)]
    assert [run.number for run in current(runs, SavedNotebook())] == kept


def test_a_students_text_stays_text():
    code = "def values(card):\n    raise ValueError('<img src=x> `<b>` $a$ \\x1b[2J')"
    shown = answer(TWENTY_ONE, [CodeCell(7, code)], "2b", SavedNotebook())
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(shown["html"])
    assert "img" not in tags
    assert "&lt;img src=x&gt; `&lt;b&gt;` $a$" in shown["html"]
    assert "\x1b" not in shown["html"] + shown["text"]
    assert "cell 7, line 2" in shown["text"]
    assert "Hint 2 of" in shown["html"]
    assert not shown["passed"]


def test_an_unknown_task_is_refused():
    with pytest.raises(UsageError, match="There is no task '9'; choose 1, 2A"):
        answer(TWENTY_ONE, [], "9", SavedNotebook())


@pytest.mark.slow
def test_a_kernel_without_the_kit_checks_unsaved_work_and_plays_the_game(tmp_path):
    nbclient = pytest.importorskip("nbclient")
    exercise = KIT.exercise("classes")
    blank = nbformat.reads(notebook_bytes(exercise).decode(), 4)
    finished = answered(blank, exercise, works(exercise)["reference"][0])
    code = [cell.source for cell in finished.cells if cell.cell_type == "code"]
    set_up, *answers = [each for each in code if "\nself_check(" not in each]
    play = "\n".join([answers.pop(), answers.pop()]).replace("# self_check", "self_check")
    sources = [
        answers[0].replace("return self.", "return not self."),  # Before the set-up.
        set_up,
        "self_check('1A')",
        *answers,
        set_up,
        "self_check()",
        f"import builtins\nbuiltins.input = lambda question: 'n'\n{play}",  # It lasts one cell.
        "import autograder",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])

    with pytest.MonkeyPatch.context() as patch:
        for name, value in without_the_kit(tmp_path).items():
            patch.setenv(name, value)
        nbclient.execute(notebook, tmp_path, kernel_name="python3", allow_errors=True)

    outputs = [cell.outputs for cell in notebook.cells]
    assert "☆ Task 1A" in outputs[2][0].data["text/plain"]
    assert "returned False, expected" in outputs[2][0].data["text/html"]
    assert "8 of 8 stars" in outputs[-3][0].data["text/plain"]
    played = "".join(each.get("text") or each.evalue for each in outputs[-2])
    assert "Player's hand contains 2 cards" in played and "Player ['" in played, played
    assert outputs[-1][0].ename == "ModuleNotFoundError"
    assert list(tmp_path.glob("*.*")) == []


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_task_waits_on_a_cell_that_was_never_run(is_saved):
    cells = answer_cells(read_reference(KIT.exercise("twenty_one")))
    runs = [CodeCell(number, cells[number].rstrip()) for number in range(1, 5)]
    unrun = CodeCell(0, TWENTY_ONE.stubs[0].text.rstrip())
    said = answer(TWENTY_ONE, runs, "2C", SavedNotebook((unrun, *runs) * is_saved))["text"].split(
        "\n"
    )
    assert said[0].startswith("The cell with `def max_of(") and said[0].endswith("Run it.")
    assert [line.endswith("(waiting on Task 1)") for line in said[1:3]] == [True, True]
