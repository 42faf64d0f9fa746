"""Drive `grade review`: through Flask's test client, or as a process with a browser."""

import re
import subprocess
import time
from contextlib import contextmanager

from autograder.cli import main
from autograder.grading.steps import regrade
from autograder.results.review.marked_class import key_for
from autograder.results.review.open_folder import OpenFolder
from autograder.results.review.web_app import make_app
from tests.kit import GRADE

ORIGIN = "http://127.0.0.1:8000"
STYLE = '\n[[criteria]]\nid = "style"\ntitle = "Clear names"\ncheck = "manual"\npoints = 4\n'


class Tab:
    """It listens on no port. Its posts carry the version that it saw last."""

    def __init__(self, out, regrade=regrade):
        self.folder = OpenFolder(out, regrade)
        self.client = make_app(self.folder, "secret", 8000).test_client()
        self.get("/")

    def get(self, path, student=None, **query):
        query |= {"token": "secret", "student": key_for(student) if student else ""}
        response = self.client.get(path, base_url=ORIGIN, query_string=query)
        assert response.status_code == 200, response.text
        if seen := re.search(r'data-seen="(\d+)"', response.text):
            self.seen = seen[1]
        return response.text

    def post(self, path, *students, criterion="style", hide="", **form):
        form |= {"seen": self.seen}
        form.setdefault("student", [self.folder.marked.by_id[s].form_value for s in students])
        response = self.client.post(
            path,
            base_url=ORIGIN,
            query_string={"token": "secret", "criterion": criterion, "hide": hide},
            headers={"Origin": ORIGIN},
            data=form,
        )
        self.get("/exchange")
        return response.status_code, response.json.get("message") or response.json["question"]

    def regraded(self):
        """The Attention screen, once the answers are applied."""
        while self.folder.background.grading:
            time.sleep(0.02)
        return self.get("/")

    def grade(self, student):
        return self.folder.marked.by_id[student].grade

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.folder.close()


@contextmanager
def reviewing(out, grade=GRADE):
    """Gives the process and its address."""
    command = [*grade, "review", str(out), "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())
            assert address, server.stderr.read()
            yield server, address[0]
        finally:
            server.kill()


@contextmanager
def tab_at(browser, address, **options):
    """A script's error, a breach of the policy or a request to another address fails the test."""
    context = browser.new_context(**options)
    tab, faults, origin = context.new_page(), [], address[: address.rindex("/") + 1]
    tab.on("pageerror", faults.append)
    tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    tab.on("request", lambda each: each.url.startswith(origin) or faults.append(each.url))
    tab.goto(address)
    yield tab
    context.close()
    assert faults == []


def settled(tab):
    tab.wait_for_selector("body:not([aria-busy=true])", timeout=120_000)


def keys(tab, typed):
    """As fast as the browser takes them, without waiting for the app."""
    tab.keyboard.type(typed)
    settled(tab)


def kit_with_style(root):
    """The starter exercise, which is quick to grade, with `style` in the place of `has_tests`."""
    assert main(["new", "words", "--kit", str(root)]) == 0
    rubric = root / "exercises/words/rubric.toml"
    text = rubric.read_text(encoding="utf-8").rpartition("[[criteria]]")[0]
    rubric.write_text(text + STYLE, encoding="utf-8")
    return root


def words_py(name, vowels="aeiouAEIOU"):
    return (
        f"# By {name}\ndef count_vowels(word):\n"
        f"    return sum(letter in {vowels!r} for letter in word)\n\n"
        "def most_vowels(words):\n    return max(words, key=count_vowels)\n"
    )
