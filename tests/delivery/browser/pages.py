"""A student at the page, and an exercise such as an instructor writes for week one."""

import os
from functools import cache

from autograder.base.errors import UsageError
from autograder.delivery.browser.page import page_bytes
from autograder.delivery.browser.runtime import cache_folder, runtime_files
from autograder.exercise.kit import Kit
from tests.browser import _unavailable
from tests.folders import write_files

GREET = 'name = input("Name? ")\nprint(f"Hello, {name}!")\n'
SAVE = (
    "import logging\n\n\ndef save(path):\n    item = input()\n    if not item:\n"
    '        logging.warning("empty")\n    path.write_text(item)\n'
)
_SCRIPT_TEST = """\
import pytest
from autograder.testing import run_script

@pytest.mark.criterion("greet")
def test_greets():
    assert run_script("greet.py", typed=["Ada"]).output == "Name? Hello, Ada!\\n"
"""
_FIXTURE_TESTS = """\
import subprocess, sys
from orders import save

@pytest.mark.criterion("greet")
def test_ends_well():
    subprocess.run([sys.executable, "greet.py"], input=b"Bob", capture_output=True, check=True)

@pytest.mark.criterion("save")
def test_saves(monkeypatch, tmp_path):
    monkeypatch.setattr("builtins.input", lambda: "tea")
    save(tmp_path / "order.txt")
    assert (tmp_path / "order.txt").read_text() == "tea"

@pytest.mark.criterion("save")
def test_warns(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr("builtins.input", lambda: "")
    save(tmp_path / "order.txt")
    assert "empty" in caplog.text
"""
_CRITERION = (
    '[[criteria]]\nid = "{0}"\ntitle = "It can {0}"\nsuite = "test_it.py"\njudges = ["{1}"]\n'
)


def own_exercise(root, *, together=False, **more):
    """A script and, `together`, a function whose tests need pytest's fixtures."""
    stubs = {"greet.py": '"""Greet the user."""\n'}
    answers, suite, criteria = (
        {"greet.py": GREET},
        _SCRIPT_TEST,
        _CRITERION.format("greet", "greet.py"),
    )
    if together:
        stubs["orders.py"] = "def save(path):\n    raise NotImplementedError\n"
        answers["orders.py"] = SAVE
        suite, criteria = suite + _FIXTURE_TESTS, criteria + _CRITERION.format("save", "save")
    runs = "together" if together else "apart"
    rubric = f'title = "Week one"\nruns = "{runs}"\nstubs = {list(stubs)}\n{criteria}'
    given = {"rubric.toml": rubric, "README.md": "# Week one\n", "test_examples.py": suite}
    write_files(root / "exercises/week_one", stubs | given | more)
    write_files(root / "solutions/week_one", answers | {"test_it.py": suite})
    return Kit.at(root).exercise("week_one")


@cache
def local_runtime():
    """Tests fetch nothing. `.ci/run` makes a copy, and any `grade handout --browser` a cache."""
    folder = os.environ.get("GRADE_BROWSER_RUNTIME") or str(cache_folder())
    try:
        runtime_files(folder)
    except UsageError:
        _unavailable("No runtime: run `grade handout twenty_one --out DIR --browser` once.")
    return folder


def write_page(exercise, folder):
    path = folder / f"{exercise.name}.html"
    path.write_bytes(page_bytes(exercise, local_runtime()))
    return path


class Student:
    def __init__(self, page, path):
        self.page = page
        page.set_default_timeout(60_000)
        page.goto(path.as_uri())
        page.wait_for_selector(".cm-content")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def show(self, tab):
        self.page.get_by_role("tab", name=tab).first.click()

    def write(self, file, text):
        self.page.locator("#tabs").get_by_text(file, exact=True).click()
        self.page.click(".cm-content")
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def code(self):
        return "\n".join(self.page.locator(".cm-line").all_text_contents())

    def wait(self):
        self.page.wait_for_function("""async () => {
            await new Promise((resolve) => setTimeout(resolve, 50));
            const stop = document.getElementById("stop");
            while (!stop.disabled) await new Promise((resolve) => setTimeout(resolve, 20));
            return true;
        }""")

    def check(self):
        self.wait()
        self.press("Check")
        self.wait()
        return self.text("results")

    def text(self, element):
        return self.page.inner_text(f"#{element}")

    def type(self, line):
        self.page.fill("#typed", line)
        self.page.press("#typed", "Enter")

    def evaluate(self, source):
        """What the REPL answers."""
        self.show("Console")
        self.type(source)
        self.wait()
        return self.text("output").rpartition(f">>> {source}\n")[2].removesuffix("Step through it")

    def progress(self, files):
        """The page's check of other work, without the typing."""
        script = """async (files) => {
            const storage = await import("page/storage.js");
            for (const name of storage.work().keys()) storage.save(name, null);
            for (const name in files) storage.save(name, files[name]);
            (await import("page/editor.js")).refresh();
            return (await import("page/checking.js")).ask("check");
        }"""
        self.wait()
        return self.page.evaluate(script, files)
