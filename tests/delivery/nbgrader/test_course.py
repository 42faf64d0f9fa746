"""What `grade nbgrader` writes, and what it leaves alone."""

import ast

import nbformat
import pytest

import autograder
from autograder.cli import main
from autograder.delivery.nbgrader.solutions import with_solution
from tests.delivery.notebook_handout.notebooks import write_odd_kit
from tests.folders import contents, fill_disk
from tests.kit import KIT

MARKS = ("### BEGIN SOLUTION", "### END SOLUTION")


@pytest.fixture(autouse=True)
def _no_settings_of_the_users(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))


def add(course, name="dealing", *options):
    return main(["nbgrader", name, "--course", str(course), *map(str, options)])


@pytest.mark.slow
@pytest.mark.parametrize("name", KIT.names)
def test_each_star_is_a_cell_of_one_point(name, tmp_path):
    assert add(tmp_path, name) == 0
    path = tmp_path / "source" / name / f"{name}.ipynb"
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    marks = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
    points = {each["grade_id"]: each["points"] for each in marks if each.get("points")}
    assert points == {criterion.id: 1 for criterion in KIT.exercise(name).criteria}
    (grade,) = autograder.grade(path).grades
    assert all(result.earned for result in grade.criteria)


def test_a_second_run_changes_nothing(tmp_path, capsys):
    add(tmp_path)
    before = contents(tmp_path)
    assert add(tmp_path) == 0
    assert contents(tmp_path) == before
    said = capsys.readouterr().out
    assert "is up to date" in said and "Consider" not in said


@pytest.mark.parametrize("writes_left", range(3))
def test_after_a_full_disk_the_same_command_makes_the_whole_course(tmp_path, writes_left):
    with pytest.MonkeyPatch.context() as patch:
        fill_disk(patch, writes_left)
        assert add(tmp_path / "first/course") == 2
    assert add(tmp_path / "first/course") == add(tmp_path / "fresh/course") == 0
    assert contents(tmp_path / "first") == contents(tmp_path / "fresh")


def test_an_edited_notebook_is_kept(tmp_path, capsys):
    (tmp_path / "source/dealing").mkdir(parents=True)
    (tmp_path / "source/dealing/dealing.ipynb").write_text("mine")
    before = contents(tmp_path)
    assert add(tmp_path) == 2
    assert contents(tmp_path) == before
    assert "dealing.ipynb already exists" in capsys.readouterr().err


@pytest.mark.parametrize("own", ["nbgrader_config.py", "gradebook.db", "source/dealing/more.ipynb"])
def test_an_existing_course_only_gains_the_assignment(own, tmp_path, capsys):
    (tmp_path / own).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / own).write_text("# Mine.")
    assert add(tmp_path) == 0
    after = contents(tmp_path)
    assert after.pop(own) == b"# Mine."
    assert set(after) == {"source/dealing/dealing.ipynb", "source/dealing/self-check.dat"}
    assert "add_missing_cells" in capsys.readouterr().out


def test_the_courses_own_folders_and_marks_are_followed(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c = get_config()\n"
        "c.CourseDirectory.source_directory = 'master'\n"
        "c.ClearSolutions.begin_solution_delimeter = 'ANSWER {'\n"
    )
    in_json = '{"ClearHiddenTests": {"end_test_delimeter": "#} SECRET"}}'
    (tmp_path / "nbgrader_config.json").write_text(in_json)
    assert add(tmp_path) == 0
    text = (tmp_path / "master/dealing/dealing.ipynb").read_text("utf-8")
    assert "### ANSWER {" in text and "BEGIN SOLUTION" not in text
    assert "#} SECRET" in text and "END HIDDEN TESTS" not in text


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ("c = (", "cannot be loaded (SyntaxError"),
        ("raise SystemExit(3)", "cannot be loaded (SystemExit"),
        ("c.CourseDirectory.directory_structure = '{term}'", "directory_structure"),
    ],
)
def test_a_broken_config_is_named(config, complaint, tmp_path, capsys):
    (tmp_path / "nbgrader_config.py").write_text(config)
    assert add(tmp_path) == 2
    assert complaint in capsys.readouterr().err


def test_a_file_is_no_course(tmp_path, capsys):
    (tmp_path / "gradebook.db").touch()
    assert add(tmp_path / "gradebook.db") == 2
    assert "is a file" in capsys.readouterr().err


@pytest.mark.parametrize("unfit", ["task1.a", "kit-start"])
def test_an_id_that_nbgrader_cannot_take_is_refused(unfit, tmp_path, capsys):
    rubric = write_odd_kit(tmp_path / "kit") / "exercises/odd/rubric.toml"
    rubric.write_text(rubric.read_text().replace('id = "half"', f'id = "{unfit}"'))
    assert add(tmp_path / "course", "odd", "--kit", tmp_path / "kit") == 2
    assert f"Rename the criterion '{unfit}'" in capsys.readouterr().err
    assert not (tmp_path / "course").exists()


FUNCTION = 'def f(x):\n    """Doc."""\n    raise NotImplementedError'
CLASS = "class C:\n    def m(self):\n        raise NotImplementedError\n\n\nf = None"


@pytest.mark.parametrize(
    ("stub", "reference"),
    [
        (FUNCTION, "def f(x):\n    # secret\n    return 'secret'"),
        (FUNCTION, "def f(x): return 'secret'"),
        (FUNCTION, "def f(other):\n\treturn 'secret'"),
        (FUNCTION, "import string\ndef g():\n    return 'secret'\ndef f(x):\n    return g()"),
        (FUNCTION, "from functools import cache\n@cache\ndef f(x):\n    return 'secret'"),
        (FUNCTION, "f = lambda x: 'secret'"),
        ("def f(x):\n    pass", "def f(x):\n    return 'secret'"),
        ("f = ...", "f = {1: 'secret'}.get"),
        (
            CLASS,
            "class C:\n    K = 'secret'\n    def m(self):\n        return self.K\n"
            "f = lambda x: C().m()",
        ),
    ],
)
def test_the_solution_runs_and_nbgrader_cuts_all_of_it_out(stub, reference):
    preprocessors = pytest.importorskip("nbgrader.preprocessors")
    source = with_solution(stub, reference, MARKS)
    exec(source, names := {})
    assert names["f"](1) == "secret"

    cell = nbformat.v4.new_code_cell(source, metadata={"nbgrader": {"solution": True}})
    preprocessors.ClearSolutions().preprocess(nbformat.v4.new_notebook(cells=[cell]), {})
    assert "secret" not in cell.source
    released = ast.unparse(ast.parse(cell.source.replace("Error()", "Error")))
    assert released.startswith(ast.unparse(ast.parse(stub)))
