"""A student goes back and forth in a notebook, and the check says what `grade` would."""

import re
import time

import nbformat
import pytest

import autograder
from autograder.delivery.handout.notebook import notebook_bytes
from tests.delivery.notebook_handout.notebooks import answered, jupyter_environment, works
from tests.kit import KIT, criterion, reference

manager = pytest.importorskip("jupyter_client.manager")
pytestmark = pytest.mark.slow

TEAM = reference("classes")["team.py"].partition("\n\n\n")[2]
WRONG_TEAM = TEAM.replace("return self.city", "return self.name")


class Editor:
    """What JupyterLab does with a kernel. Other editors send no ids."""

    def __init__(self, client, path, sends_ids):
        self.client, self.path, self.sends_ids = client, path, sends_ids
        self.cells = {}

    def run(self, name, source=None):
        self.cells[name] = source or self.cells[name]
        metadata = {"cellId": name} if self.sends_ids else {}
        request = {"code": self.cells[name], "silent": False, "store_history": True}
        message = self.client.session.msg("execute_request", request, metadata=metadata)
        self.client.shell_channel.send(message)
        shown = []
        while True:
            reply = self.client.get_iopub_msg(timeout=120)
            if reply["parent_header"].get("msg_id") != message["header"]["msg_id"]:
                continue
            if reply["content"].get("execution_state") == "idle":
                return shown
            assert reply["msg_type"] != "error" or name != "check", reply["content"]
            if "data" in reply["content"]:
                shown.append(reply["content"]["data"]["text/plain"])
                self.last_html = reply["content"]["data"].get("text/html")

    def check(self, task=""):
        return self.run("check", f"# Self-check\nself_check({task!r})")[-1]

    def save(self):
        cells = [nbformat.v4.new_code_cell(text, id=name) for name, text in self.cells.items()]
        time.sleep(0.03)  # A file's clock is coarse.
        nbformat.write(nbformat.v4.new_notebook(cells=cells), self.path)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    started, client = manager.start_new_kernel(
        startup_timeout=120, cwd=str(folder), env=jupyter_environment(folder)
    )
    handout = nbformat.reads(notebook_bytes(KIT.exercise("classes")).decode(), 4)
    yield client, folder, next(cell.source for cell in handout.cells if cell.cell_type == "code")
    client.stop_channels()
    started.shutdown_kernel()


@pytest.fixture(params=[True, False], ids=["ids", "no ids"])
def editor(request, kernel):
    client, folder, set_up = kernel
    editor = Editor(client, folder / "my work.ipynb", request.param)
    editor.path.unlink(missing_ok=True)
    editor.run("set-up", set_up)
    editor.run("forget", "get_ipython().self_check_log.runs.clear()")
    del editor.cells["forget"]
    return editor


def test_a_cell_that_is_run_again_keeps_its_place(editor):
    editor.run("team", TEAM)
    editor.run("try", "otters = Team('Otters', 2024, 'Lakeside')")
    editor.run("team", f"{TEAM}# Done.")
    assert "NameError" not in editor.check()


def test_of_two_cells_with_one_class_the_lower_counts_as_it_does_for_the_grader(editor):
    editor.run("upper", TEAM)
    editor.run("lower", WRONG_TEAM)
    editor.run("upper")
    editor.save()
    (grade,) = autograder.grade(editor.path, "classes", jobs=1).grades
    assert criterion(grade, "team").earned is False
    assert editor.check("1A").startswith("☆ Task 1A")

    del editor.cells["lower"]
    editor.cells["lower-again"] = "class Team(Team):\n    pass"
    editor.run("upper")
    editor.run("lower-again")
    editor.save()
    assert editor.check("1A").startswith("★ Task 1A")


def test_the_kernel_and_the_saved_file_are_compared(editor):
    editor.cells |= {"team": WRONG_TEAM, "later": "class Deck:\n    size = 52"}
    editor.save()
    editor.run("team", TEAM)
    assert "], but have not saved since" in editor.check("1A")

    editor.cells["team"] = WRONG_TEAM
    editor.save()
    first, second, *_ = editor.check().split("\n")
    assert "was edited after it was run" in first
    assert second == "The cell with `class Deck:` has not been run yet. Run it."


def test_the_check_shows_that_it_is_working_during_an_endless_loop(editor):
    editor.run("team", TEAM.replace("return self.city", "while True: pass"))
    working, answer = editor.run("check", "self_check('1A')")
    assert working.startswith("Checking ...")
    assert "took too long" in answer


def test_cells_are_numbered_as_in_the_feedback_and_hints_show_no_backticks(editor):
    editor.cells["first"] = "size = 1"
    editor.run("team", WRONG_TEAM)
    editor.save()
    (grade,) = autograder.grade(editor.path, "classes", jobs=1).grades
    place = criterion(grade, "team").findings[0].place.partition(", ")[2]
    said = editor.check("1A")
    assert place.startswith("cell 3, line") and place in said
    assert "Cell 3, counted from the top, is the one with [" in said
    assert "<code>get_city</code>" in editor.last_html and "`" not in editor.last_html


@pytest.mark.parametrize("name", ["twenty_one", "classes"])
def test_with_an_earlier_cell_left_unrun_no_star_of_the_graders_reads_as_lost(name, tmp_path):
    exercise = KIT.exercise(name)
    blank = nbformat.reads(notebook_bytes(exercise).decode(), 4)
    notebook = answered(blank, exercise, works(exercise)["reference"][0])
    set_up, *code = (cell for cell in notebook.cells if cell.cell_type == "code")
    answers = [cell for cell in code if re.match(r"# \w+\.py\n", cell.source)]
    started, client = manager.start_new_kernel(
        startup_timeout=120, cwd=str(tmp_path), env=jupyter_environment(tmp_path)
    )
    try:
        editor = Editor(client, tmp_path / "work.ipynb", sends_ids=True)
        nbformat.write(notebook, editor.path)
        (grade,) = autograder.grade(editor.path, name, jobs=1).grades
        assert grade.stars == grade.possible
        editor.run(set_up.id, set_up.source)
        for unrun in answers[:-1]:
            editor.run("forget", "get_ipython().self_check_log.runs.clear()")
            for cell in (each for each in answers if each is not unrun):
                editor.run(cell.id, cell.source)
            said = editor.check()
            assert not re.search(r"crashed|not earned yet|stand_ins", said), said
            assert said.count("has not been run yet") == 1, said
    finally:
        client.stop_channels()
        started.shutdown_kernel()
