"""`grade new --from` an nbgrader source notebook: it is faithful, or it stops."""

import json

import pytest

from autograder.authoring.new.from_notebook import draft_from_notebook
from autograder.base.errors import UsageError
from autograder.cli import main
from autograder.delivery.handout.files import handout_files
from autograder.exercise.kit import Kit
from tests.authoring.sources import BESIDE_THE_NOTEBOOK, NOTEBOOK, cell, write_notebook
from tests.folders import write_files

ANSWER = cell("x = 6 * 7", "a", solution=True)
TEST = cell("assert x == 42", "t", grade=True, points=1)
SECRETS = ("sum(values)", "7001", "sorted", "2 * each", "outliers", "axes", "alone")


def drafted(tmp_path, cells, files=()):
    write_files(tmp_path, dict(files))
    return draft_from_notebook(write_notebook(tmp_path / "source/ps1/ps1.ipynb", cells), "ex")


def new(tmp_path, cells, files=()):
    write_files(tmp_path / "source/ps1", dict(files))
    notebook = write_notebook(tmp_path / "source/ps1/ps1.ipynb", cells)
    return main(["new", "ex", "--kit", str(tmp_path / "kit"), "--from", str(notebook)])


def release(tmp_path):
    return "\n".join(each.text for each in Kit.at(tmp_path / "kit").exercise("ex").notebook.cells)


def test_a_notebook_keeps_its_points_and_its_secrets(tmp_path):
    assert new(tmp_path, NOTEBOOK, BESIDE_THE_NOTEBOOK) == 0
    exercise = Kit.at(tmp_path / "kit").exercise("ex")
    assert [(each.id, each.points, each.check) for each in exercise.criteria] == [
        ("mean-test", 2.5, "cell"),
        ("cell-0a1b", 1, "cell"),
        ("doubled", 1, "cell"),
        ("why", 3, "manual"),
        ("plot", 2, "manual"),
    ]
    assert exercise.title == "Scores"
    assert exercise.criteria[1].title == "Now the best, and how far it lies above the mean"
    files = handout_files(exercise)
    assert {"ps1.ipynb", "scores.txt", "rounding.py", "nose/tools.py"} <= files.keys()
    assert "notes.txt" not in files
    text = release(tmp_path)
    assert [each for each in SECRETS if each in text] == []
    assert "Draw it." in text and "YOUR ANSWER HERE" in text
    assert [exercise.has_example(each) for each in exercise.criteria[:3]] == [True, False, True]


def test_the_courses_own_markers_header_and_time_limit(tmp_path):
    config = """\
import a_plugin_that_is_not_here
c.ClearSolutions.begin_solution_delimeter = "DEBUT"
c.ClearSolutions.end_solution_delimeter = "FIN"
c.ClearHiddenTests.begin_test_delimeter = "CACHER"
c.ClearHiddenTests.end_test_delimeter = "MONTRER"
c.IncludeHeaderFooter.header = "header.ipynb"
c.Execute.timeout = 60
"""
    write_files(tmp_path, {"nbgrader_config.py": config})
    write_notebook(tmp_path / "header.ipynb", [cell("BASE = 7")])
    answer = cell("def f():\n    # DEBUT\n    return 6 * BASE\n    # FIN", "a", solution=True)
    test = cell("f()\n# CACHER\nassert f() == 42\n# MONTRER", "t", grade=True, points=1)
    assert new(tmp_path, [answer, test]) == 0
    stub = "def f():\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    assert release(tmp_path) == f"BASE = 7\n{stub}\nf()"
    assert Kit.at(tmp_path / "kit").exercise("ex").seconds == 60


OWN = {"begin_test_delimeter": "CACHER", "end_test_delimeter": "MONTRER"}
ASSIGNED = "".join(f"c.ClearHiddenTests.{key} = {value!r}\n" for key, value in OWN.items())
MARKED = [ANSWER, cell("assert x\n# CACHER\nassert x == 42\n# MONTRER", "t", grade=True, points=1)]


@pytest.mark.parametrize(
    "files",
    [
        {"nbgrader_config.json": json.dumps({"version": 1, "ClearHiddenTests": OWN})},
        {"nbgrader_config.py": "load_subconfig('more.py')", "more.py": ASSIGNED},
        {"nbgrader_config.py": f"{ASSIGNED}c.Execute.timeout = -1"},
        {
            "nbgrader_config.py": ASSIGNED.replace("CACHER", "OLD"),
            "nbgrader_config.json": json.dumps({"ClearHiddenTests": OWN}),
        },
    ],
)
def test_markers_are_read_wherever_nbgrader_reads_them(tmp_path, files):
    draft = drafted(tmp_path, MARKED, files)
    assert draft.settings["markers.hidden_tests"] == ["CACHER", "MONTRER"]


@pytest.mark.parametrize(
    "files",
    [
        {"nbgrader_config.py": f"c.ClearHiddenTests.update({OWN})"},
        {"nbgrader_config.py": "c['ClearHiddenTests']['begin_test_delimeter'] = 'CACHER'"},
        {"nbgrader_config.py": "c.ClearHiddenTests.begin_test_delimeter = WORD"},
        {"nbgrader_config.json": "[]"},
    ],
)
def test_markers_that_cannot_be_read_stop_the_import(tmp_path, files):
    with pytest.raises(UsageError, match=r"nbgrader_config.* be read"):
        drafted(tmp_path, MARKED, files)


def test_comments_that_hide_nothing_are_not_taken_for_markers(tmp_path):
    text = "# BEGIN PUBLIC TESTS\n# Start timing\nassert x == 42\n# End timing\n# END PUBLIC TESTS"
    assert drafted(tmp_path, [ANSWER, cell(text, "t", grade=True, points=1)]).faults == []


def test_old_metadata_is_understood(tmp_path):
    def old(text, **marks):
        return {"cell_type": "code", "input": text, "metadata": {"nbgrader": marks}, "outputs": []}

    cells = [
        old("x = 1", solution=True),
        old("assert x", grade=True, points="1.5"),
        old("assert x", grade=True, grade_id="one test", points=""),
        old("assert x", grade=True, grade_id="one test", points=2),
    ]
    document = {"nbformat": 3, "metadata": {}, "worksheets": [{"cells": cells}]}
    write_files(tmp_path, {"old.ipynb": json.dumps(document)})
    criteria = draft_from_notebook(tmp_path / "old.ipynb", "ex").criteria
    assert [(c.id, c.points) for c in criteria] == [
        ("cell-2", 1.5),
        ("one_test", 0),
        ("one_test-4", 2),
    ]


def test_only_files_that_give_nothing_away_are_handed_out(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\nimport model\nopen('right.csv')\n### END HIDDEN TESTS"
    cells = [
        cell("See [the next](ps2.ipynb), and ![](img/map.png)", kind="markdown"),
        cell("days = [open(f'day{n}.csv') for n in (1, 2)]\nimport tools"),
        cell("table.to_csv(\n    'out.csv')", "a", solution=True),
        cell(f"open('out.csv')\n{hidden}", "t", grade=True, points=1),
    ]
    names = "day1.csv day2.csv img/map.png img/answer.png out.csv right.csv model.py deep.txt"
    files = dict.fromkeys(names.split(), "") | {"tools.py": "open('deep.txt')"}
    files["ps2.ipynb"] = json.dumps({"cells": [ANSWER]})
    draft = drafted(tmp_path, cells, {f"source/ps1/{name}": text for name, text in files.items()})
    assert set(draft.public) == {"day1.csv", "day2.csv", "img/map.png", "tools.py", "deep.txt"}
    assert set(draft.hidden) == {"ps1.ipynb", "right.csv", "model.py"}


@pytest.mark.parametrize(
    ("given", "answer", "hidden_test", "kept"),
    [
        ("open(join('data', 'in.csv'))", "", "", "data/expected.csv"),
        ("open(join('data', 'in.csv'))", "", "open('data/sorted.csv')", "data/sorted.csv"),
        ("open(f'data/{name}.csv')", "", "open('data/sorted.csv')", "data/sorted.csv"),
        ("# Write your model.", "from model import f", "", "model.py"),
        ("", "%run more/first.py", "", "more/first.py"),
        ("", "# %load more/first.py", "", "more/first.py"),
        ("", "x = 1  # See key.txt", "", "key.txt"),
        ("", "Image('plot.png')", "", "plot.png"),
    ],
)
def test_a_file_that_may_hold_answers_stays_hidden(tmp_path, given, answer, hidden_test, kept):
    hidden = f"### BEGIN HIDDEN TESTS\n{hidden_test}\n### END HIDDEN TESTS"
    cells = [
        cell("Fit a model with the `tools` module.", kind="markdown"),
        cell(given),
        cell(f"import tools\nopen('data/in.csv')\n{answer}", "a", solution=True),
        cell(hidden, "t", grade=True, points=1),
    ]
    files = {f"source/ps1/{name}": "" for name in ("data/in.csv", "tools.py", kept)}
    draft = drafted(tmp_path, cells, files)
    assert set(draft.public) == {"data/in.csv", "tools.py"} and kept in draft.hidden


def test_a_set_of_pictures_and_a_package_that_the_text_names_are_handed_out(tmp_path):
    text = cell("Sort the cats with `tools`.", kind="markdown")
    answer = cell("import tools\nglob('cats/*.png')", "a", solution=True)
    names = {"cats/1.png", "tools/__init__.py", "tools/order.py"}
    draft = drafted(tmp_path, [text, answer, TEST], {f"source/ps1/{name}": "" for name in names})
    assert set(draft.public) == names


def test_outputs_attachments_and_tests_in_a_manual_cell_are_cut(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\nassert x > 40404\n### END HIDDEN TESTS"
    solution = "### BEGIN SOLUTION\ny = 1\n### END SOLUTION"
    shown = {"output_type": "stream", "name": "stdout", "text": "40404"}
    cells = [
        ANSWER,
        cell("print(x)") | {"outputs": [shown]},
        TEST,
        cell(f"{solution}\n{hidden}", "m", grade=True, solution=True, points=1)
        | {"outputs": [shown]},
        cell("![](attachment:a.png)", "w", "markdown", grade=True, solution=True, points=1)
        | {"attachments": {"a.png": {"image/png": "40404"}}},
        cell("# begin hidden test\nassert x != 40404\n# end hidden test\nx + 0;", "u", grade=True),
        cell("# BEGIN\xa0HIDDEN_TESTS\nx < 40404\n# END\xa0HIDDEN_TESTS", "v", grade=True),
    ]
    assert new(tmp_path, cells) == 0
    assert "40404" not in json.dumps(Kit.at(tmp_path / "kit").exercise("ex").notebook.release())


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([ANSWER, cell("assert x", "t", grade=True, points="two")], "cell 2 has 'two' as its"),
        ([ANSWER, cell("# START SECRET\nassert x", "t", grade=True)], "`# START SECRET`"),
        ([ANSWER, cell("# BEGIN HIDEN TESTS", "t", grade=True)], "misspelt"),
        ([ANSWER, cell("# begin hidden tests (2 points)", "t", grade=True)], "misspelt"),
        ([ANSWER, cell("# HIDDEN TESTS BEGIN", "t", grade=True)], "misspelt"),
        ([ANSWER, cell("## BEGIN GRADING\nx\n## END GRADING", "t", grade=True)], "of your course"),
        ([ANSWER, cell("# STAFF_START\nx\n# STAFF_STOP", "t", grade=True)], "`# STAFF_START`"),
        ([ANSWER, TEST, cell("# BEGIN SOLUTON")], "misspelt"),
        ([ANSWER, cell("assert x\n### END HIDDEN TESTS", "t", grade=True)], "misspelt or unpaired"),
        ([cell("# BEGIN SOLUTION\n# END SOLUTION", "t", grade=True)], "is a test cell, but"),
    ],
)
def test_what_is_not_understood_is_named(tmp_path, cells, cause):
    with pytest.raises(UsageError, match=cause):
        drafted(tmp_path, cells)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (cell("assert 1 + 1 == 2", "free", grade=True, points=2), "`free` gives 2 points"),
        (cell("assert x == 41", "u", grade=True), "the solution fails cell 3, line 1. x is 42"),
        (cell("x - 41", "u", grade=True, points=2), "The test gave 1 as its points"),
        (cell("### BEGIN HIDDEN TESTS\nassert x\n### END HIDDEN TESTS"), "is not a graded cell"),
        (cell("assert x\n!pytest", "u", grade=True, points=1), "does not run (!pytest)"),
        (cell("import helper"), "helper.py, which students cannot get"),
    ],
)
def test_a_draft_that_would_grade_wrongly_says_why(tmp_path, capsys, more, cause):
    helper = {"helper.py": "### BEGIN SOLUTION\nx = 1\n### END SOLUTION"}
    assert new(tmp_path, [ANSWER, TEST, more], helper) == 1
    assert cause in capsys.readouterr().out


@pytest.mark.slow
def test_a_tutorial_without_points_is_graded_in_stars(tmp_path):
    assert new(tmp_path, [ANSWER, cell("assert x == 42", "t", grade=True, points=0)]) == 0
    work, out = tmp_path / "source/ps1/ps1.ipynb", tmp_path / "out"
    assert main([str(work), "--kit", str(tmp_path / "kit"), "--out", str(out)]) == 0
    (grade,) = json.loads((out / "results.json").read_bytes())["submissions"]
    assert (grade["stars"], grade["score"]) == (1, 0)


@pytest.mark.slow
def test_a_test_that_the_untouched_notebook_passes_is_named_and_stops_the_import(tmp_path, capsys):
    free = cell("assert 1 + 1 == 2", "free", grade=True, points=0.5)
    assert new(tmp_path, [ANSWER, TEST, free]) == 1
    said = capsys.readouterr().out
    assert "1. The notebook as it is handed out earns points" in said
    assert "`free` gives 0.5 points" in said and "earn nothing" not in said
    exercise = Kit.at(tmp_path / "kit").exercise("ex")
    assert (exercise.points_possible, exercise.seconds) == (1.5, 30)


@pytest.mark.parametrize("name", ['n + ".txt"', 'f"{n}.txt"', '"%s.txt" % n', '"*.txt"'])
def test_a_file_whose_name_is_put_together_comes_along(tmp_path, name):
    files = {"source/ps1/dutch.txt": "", "source/ps1/marks.csv": ""}
    draft = drafted(tmp_path, [cell(f"read({name})\nsave(n + '.csv')"), ANSWER, TEST], files)
    assert [*draft.public] == ["dutch.txt"]


@pytest.mark.slow
@pytest.mark.parametrize(("more", "status"), [("", 0), ("\nx = len(join('a', 'b')) * 14", 1)])
def test_an_import_that_a_given_module_has_too_is_no_leak(tmp_path, more, status):
    code = f"from os.path import join, split{more}"
    cells = [cell("import helper"), cell(code, "i", solution=True), ANSWER, TEST]
    assert new(tmp_path, cells, {"helper.py": code}) == status


def test_a_hint_is_no_title(tmp_path):
    texts = [cell(each, "", "markdown") for each in ("Find the answer.", "*Hint:* Multiply.")]
    assert drafted(tmp_path, [*texts, ANSWER, TEST]).criteria[0].title == "Find the answer"
