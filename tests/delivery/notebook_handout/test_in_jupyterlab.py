"""The notebook handout in JupyterLab, which tells the kernel which cell is which."""

import json
import subprocess
import sys
import time

import pytest

from autograder.delivery.handout.notebook import notebook_bytes
from autograder.exercise.kit import Kit
from tests.browser import browser  # noqa: F401
from tests.delivery.notebook_handout.notebooks import jupyter_environment, write_odd_kit

pytest.importorskip("jupyterlab")

PATIENCE = 180  # Seconds, for a busy machine.

pytestmark = pytest.mark.slow


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab on `tmp_path/work`, with `{}` for a file's name."""
    (tmp_path / "work").mkdir()
    settings = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": 0,
        "ServerApp.allow_root": True,
        "ServerApp.root_dir": tmp_path / "work",
        "LabApp.expose_app_in_browser": True,
        "LabApp.news_url": "",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    options = [f"--{name}={value}" for name, value in settings.items()]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", "--no-browser", *options],
        env=jupyter_environment(tmp_path),
        stderr=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + PATIENCE
        while not list(tmp_path.glob("*/jpserver-*-open.html")):
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)
        about = json.loads(next(tmp_path.glob("*/jpserver-*.json")).read_text())
        yield f"{about['url']}lab/tree/{{}}?token={about['token']}"
    finally:
        server.terminate()
        server.wait()


class Notebook:
    def __init__(self, page, address):
        self.page = page
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        self.wait_until("panel?.sessionContext?.session?.kernel?.status == 'idle'")

    def wait_until(self, condition):
        self.page.wait_for_function(
            f"() => {{ const panel = window.jupyterapp?.shell.currentWidget; return {condition} }}"
        )

    def select(self, text):
        """Make the first cell that holds `text` the active one."""
        self.page.evaluate(
            """text => {
                const book = jupyterapp.shell.currentWidget.content;
                book.activeCellIndex = book.widgets.findIndex(
                    cell => cell.model.sharedModel.source.includes(text));
            }""",
            text,
        )

    def do(self, command):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", command)

    def run(self, text, new_source=None):
        self.select(text)
        if new_source:
            cell = "jupyterapp.shell.currentWidget.content.activeCell"
            self.page.evaluate(f"text => {{ {cell}.model.sharedModel.source = text }}", new_source)
        self.do("notebook:run-cell")
        return self.page.locator(".jp-Cell.jp-mod-active .jp-OutputArea-output")


def test_the_check_follows_edits_that_are_not_saved(browser, lab, tmp_path):  # noqa: F811
    exercise = Kit.at(write_odd_kit(tmp_path / "kit")).exercise("odd")
    (tmp_path / "work/odd.ipynb").write_bytes(notebook_bytes(exercise))
    notebook = Notebook(browser.new_page(), lab.format("odd.ipynb"))
    assert "is ready" in notebook.run("# Self-check set-up").inner_text()
    assert notebook.run("def label", "import units\nunits.UNIT").inner_text().strip() == "'cm'"

    notebook.run("def double", "def double(size):\n    return '<i>$x$</i>'")
    shown = notebook.run("self_check('10')")
    assert "double(4) returned '<i>$x$</i>', expected 8" in shown.inner_text()
    assert "Think of" not in shown.inner_text()
    shown.get_by_text("Hint 1 of 1").click()
    assert "Think of <b>two</b>." in shown.inner_text()

    notebook.run("def double", "def double(size):\n    return 2 * size")
    assert "★ Task 10" in notebook.run("self_check('10')").inner_text()

    notebook.select("def double")
    notebook.do("notebook:delete-cell")
    assert "☆ Task 10" in notebook.run("self_check('10')").inner_text()
