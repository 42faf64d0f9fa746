"""One exercise with what ordinary suites use, in each of the ways that it can reach students."""

import json
import subprocess
import sys
import zipfile

import nbformat
import pytest

from autograder.authoring.verify.audit import audit
from tests.authoring.kits import Draft
from tests.delivery.notebook_handout.notebooks import cells_of, jupyter_environment
from tests.folders import write_files

pytest.importorskip("pandas")
pytestmark = pytest.mark.slow

TASKS = {  # Each with its lines for the rubric, its answer and its test.
    "LIMIT": ("", "LIMIT = 21", "def test_limit():\n    assert work.LIMIT == 21"),
    "Bust": (
        "",
        "class Bust(ValueError):\n    pass",
        "class Errors(unittest.TestCase):\n    def test_bust(self):\n"
        "        self.assertTrue(issubclass(work.Bust, ValueError))",
    ),
    "save": (
        "seconds = 5",
        "def save(path):\n    path.write_text(open('data/word.txt').read())",
        "def test_save(tmp_path):\n    work.save(tmp_path / 'a')\n"
        "    assert (tmp_path / 'a').read_text() == 'ace'",
    ),
    "total": (
        'forbid = ["loops", "call sum"]\nrequire = ["recursion"]',
        "def total(cards):\n    return cards[0] + total(cards[1:]) if cards else 0",
        "def test_total():\n    assert work.total([1, 2]) == 3",
    ),
    "doubled": (
        "",
        "def doubled(frame):\n    return (frame * 2).to_numpy()",
        "def test_doubled():\n"
        "    assert (work.doubled(pd.DataFrame([1])) == np.array([[2]])).all()",
    ),
}
HEAD = "import unittest\nimport numpy as np\nimport pandas as pd\nimport pytest\nimport work\n"
ANSWER = "\n\n".join(answer for _, answer, _ in TASKS.values()) + "\n"
BREAKS_A_RULE = ANSWER.replace("cards[0] + total(cards[1:]) if cards else 0", "sum(cards)")


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    rubric, sheet, examples, suite = 'title = "All"\nstubs = ["work.py"]\n', "# All\n", HEAD, HEAD
    for number, (name, (keys, _, test)) in enumerate(TASKS.items(), 1):
        rubric += (
            f'[[criteria]]\nid = "{name}"\ntask = "{number}"\ntitle = "{name}"\nhint = "Try."\n'
        )
        rubric += f'suite = "work_test.py"\njudges = ["{name}"]\n{keys}\n'
        rubric += f'tests = ["test_{name.lower()}"]\n'
        sheet += f"## Task {number}: {name}\n"
        examples += f'@pytest.mark.criterion("{name}")\n{test}\n'
        suite += f"{test}\n"
    calls = ("save(path)", "total(cards)", "doubled(frame)")
    stub = "\n\n".join(f"def {call}:\n    raise NotImplementedError" for call in calls) + "\n"
    public = {"rubric.toml": rubric, "README.md": sheet, "test_examples.py": examples}
    root = tmp_path_factory.mktemp("kit")
    write_files(root / "exercises/all", public | {"work.py": stub, "data/word.txt": "ace"})
    write_files(root / "solutions/all", {"work.py": ANSWER, "work_test.py": suite})
    return Draft(root, "all")


def answered(notebook):
    first, *others = cells_of(notebook, "work.py")
    first.source = BREAKS_A_RULE
    for cell in others:
        cell.source = ""
    return notebook


def test_the_audit_finds_no_fault(draft):
    assert [
        each.problems for each in audit(draft.exercise, 1, is_quick=True) if each.problems
    ] == []


def test_a_handout(draft, tmp_path):
    assert draft.run("handout", "all", "--out", tmp_path) == 0
    (check,) = tmp_path.rglob("check.py")
    check.with_name("work.py").write_text(BREAKS_A_RULE)
    ran = subprocess.run([sys.executable, check], cwd=check.parent, capture_output=True, text=True)
    assert "4 of 5" in ran.stdout and "sum" in ran.stdout, ran.stdout


def test_a_notebook_handout(draft, tmp_path, monkeypatch):
    client = pytest.importorskip("nbclient")
    assert draft.run("handout", "all", "--out", tmp_path, "--notebook") == 0
    (path,) = tmp_path.rglob("*.ipynb")
    nbformat.write(notebook := answered(nbformat.read(path, 4)), path)
    environment = jupyter_environment(tmp_path)
    client.NotebookClient(notebook, timeout=120).execute(cwd=path.parent, env=environment)
    shown = json.dumps([cell for cell in notebook.cells if cell.cell_type == "code"][-1].outputs)
    assert "4 of 5" in shown, shown


def test_gradescope_installs_what_the_suite_imports(draft, tmp_path):
    assert draft.run("gradescope", "all", "--out", tmp_path / "a.zip") == 0
    with zipfile.ZipFile(tmp_path / "a.zip") as bundle:
        assert bundle.read("requirements.txt").split()[-2:] == [b"numpy", b"pandas"]
        bundle.extractall(tmp_path)
    command = [sys.executable, "-m", "autograder.delivery.gradescope.trial"]
    assert subprocess.run(command, cwd=tmp_path).returncode == 0


def test_nbgrader(draft, tmp_path):
    from tests.delivery.nbgrader.test_commands import Course

    course = Course(tmp_path, "all", kit=draft.root)
    course.submit("ada", "all", answered(course.released("all")))
    course.nbgrader("autograde", "all")
    assert course.scores("ada", "all") == dict.fromkeys(TASKS, 1) | {"total": 0}
