"""Otter's master notebooks keep their points and their secrets."""

import json

import pytest

from autograder import grade
from autograder.authoring.new.otter import answers, cases
from autograder.cli import main
from autograder.exercise.kit import Kit
from tests.authoring.test_new_from import new
from tests.folders import write_files


def cell(kind, source, shows=None, prints=None):
    outputs = [{"output_type": "stream", "name": "stdout", "text": [prints]}] * bool(prints)
    outputs += [{"output_type": "execute_result", "data": {"text/plain": [shows]}}] * bool(shows)
    return {"cell_type": kind, "source": source, "metadata": {}, "outputs": outputs}


def block(name, *cells, settings=""):
    return [cell("raw", f"# BEGIN {name}\n{settings}"), *cells, cell("raw", f"# END {name}")]


def question(settings, text, answer, *tests):
    inside = [*block("SOLUTION", answer), *(block("TESTS", *tests) if tests else ())]
    return block("QUESTION", cell("markdown", text), *inside, settings=settings)


def config(settings):
    return f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n'


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


HALF = "def half(n):\n    # BEGIN SOLUTION\n    return n // 2\n    # END SOLUTION"
GREET = "def greet(name):\n    print('Hi', name) # SOLUTION\n    return len(name) # SOLUTION"
ROLL = "random.seed(7) # SEED\nroll = random.randrange(1000) # SOLUTION"
TEXTS = ["## Halving", "**Question 2.** Greet.", "Roll a die.", "Why is it fair?"]
SETTINGS = "files: [deck.txt]\nautograder_files: [key.txt]\ngenerate: {seed: 7}"
MASTER = [
    cell("markdown", f"```otter\n# ASSIGNMENT CONFIG\n{SETTINGS}\n```"),
    cell("code", "import random\nimport otter\nlimit = 3 # IGNORE"),
    cell("markdown", "## Ignore ##\nA note to the staff."),
    *question(
        "name: q1\npoints: 6",
        TEXTS[0],
        cell("code", HALF),
        cell("code", "half(4)", "2"),
        cell("code", config("points: 3\nfailure_message: Round down.") + "half(3) == 1", "True"),
        cell("code", "# HIDDEN\nhalf = half(8642)\nhalf", "4321"),
    ),
    *question(
        "name: q2\nall_or_nothing: true\npoints: 2",
        TEXTS[1],
        cell("code", GREET),
        cell("code", "greet('Ada')", "3", "Hi Ada\n"),
        cell("code", "assert half(2) == 1 and callable(greet)"),
    ),
    *question(
        "name: q3",
        TEXTS[2],
        cell("code", ROLL),
        cell("code", config("hidden: true") + "roll == int(open('key.txt').read())", "True"),
    ),
    *question("name: q4\nmanual: true\npoints: 1.5", TEXTS[3], cell("markdown", "Symmetry.")),
]
FILES = {"hw.ipynb": notebook(*MASTER), "deck.txt": "A K Q", "key.txt": "331"}


def handed_in(half=HALF, greet=GREET):
    """As `otter assign` releases it: with no ids, and with cells that call Otter."""
    cells = [cell("code", "import otter\ngrader = otter.Notebook('hw.ipynb')")]
    cells.append(cell("code", "import otter\nimport random"))
    for number, code in enumerate([half, greet, "roll = random.randrange(1000)"]):
        check = cell("code", f"grader.check('q{number + 1}')")
        cells += [cell("markdown", f"{TEXTS[number]}\n\n_Points:_ 1"), cell("code", code), check]
    return notebook(*cells, cell("markdown", TEXTS[3]), cell("markdown", "It is."))


def test_points_titles_and_secrets_are_kept_and_otters_release_is_graded(tmp_path):
    assert new(tmp_path, FILES) == 0
    exercise = Kit.at(tmp_path / "kit").exercise("ex")
    assert [
        (each.id, each.points, exercise.has_example(each)) for each in exercise.criteria[:3]
    ] == [
        ("q1", 6, True),
        ("q2", 2, True),
        ("q3", 1, False),
    ]
    assert (exercise.criteria[0].title, exercise.criteria[3].points) == ("Halving", 1.5)
    assert main(["handout", "ex", "--kit", str(tmp_path / "kit"), "--out", str(tmp_path)]) == 0
    given = {path.name: path.read_text() for path in tmp_path.glob("ex/*.*")}
    secrets = ("// 2", "8642", "len(name)", "randrange", "Symmetry", "staff", "seed(", "limit =")
    assert [each for each in secrets if each in given["hw.ipynb"]] == []
    assert "deck.txt" in given and "key.txt" not in given and "roll = ..." in given["hw.ipynb"]

    class_ = {
        "right/hw.ipynb": handed_in(),
        "floats/hw.ipynb": handed_in(half=HALF.replace("n // 2", "n // 2 * 1.0")),
        "rounds_up/hw.ipynb": handed_in(half=HALF.replace("n // 2", "-(-n // 2)")),
        "idle/hw.ipynb": handed_in("", "").replace("random.randrange(1000)", "..."),
        "silent/hw.ipynb": handed_in(greet=GREET.replace("print", "max")),
    }
    results = grade(write_files(tmp_path / "in", class_), "ex", kit=tmp_path / "kit", jobs=1)
    grades = {each.id: each.criteria for each in results.grades}
    assert {name: [each.points for each in own] for name, own in grades.items()} == {
        "right": [6, 2, 1, None],
        "floats": [3, 2, 1, None],
        "rounds_up": [3, 2, 1, None],
        "idle": [0, 0, 0, None],
        "silent": [6, 0, 1, None],
    }
    assert "Round down." in grades["rounds_up"][0].message
    assert "half(4)" in grades["floats"][0].message


def test_a_test_may_be_a_function_of_the_notebooks_names():
    text = "def test_it(half, env, absent):\n    assert half(env['n']) == 2 and absent is None\n"
    case = cases.read_case(f"{text}\ntest_it(half, globals(), None) # IGNORE", [], is_doctest=False)
    for code in (cases.public_text([case]), cases.graded_text([case], [1], False)):
        exec(code, {"half": lambda n: n // 2, "n": 4})
        with pytest.raises(AssertionError):
            exec(code, {"half": lambda n: n, "n": 4})


@pytest.mark.parametrize(
    ("total", "own", "points"),
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [0, None], [0, 1]),
        (None, [2, None], [2, 0]),
        (5, [1, None, None], [1, 2, 2]),
        (5, [1, 1], [1, 1]),
        ([3, 4], [1, None], [3, 4]),
        ({"each": 2}, [None, None], [2, 2]),
    ],
)
def test_points_are_shared_by_otters_rules(total, own, points):
    assert cases.points_of(total, [cases.Case([], [], False, each) for each in own]) == points


@pytest.mark.parametrize(
    ("written", "given"),
    [
        ("a, b = 1, 2 # SOLUTION", "a, b = ..."),
        ("rows['x'] = rows[0] == 1  # SOLUTION", "rows['x'] = ..."),
        ("rows[0] = cards[secret] = 1 # SOLUTION", "rows[0] = ..."),
        ("    total == 4 # SOLUTION", "    ..."),
        ('f() # SOLUTION NO PROMPT\n""" # BEGIN PROMPT\nf(...)\n""" # END PROMPT', "f(...)"),
        ("# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\nx", "x"),
    ],
)
def test_answers_are_cut(written, given):
    assert answers.for_students(written) == given


ANSWER, CHECK = cell("code", HALF), cell("code", "half(4) == 2", "True")
ONE = question("name: q1", "Halve.", ANSWER, CHECK)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (ONE[:-1], "lacks an `# END QUESTION`"),
        (ONE[1:], "cell 2, has a `# BEGIN SOLUTION` where Otter does not allow it"),
        (question("points: 1", "A", ANSWER, CHECK), "without a name"),
        (question("name: [", "A", ANSWER, CHECK), "not valid YAML"),
        (question("name: a\npoints: many", "A", ANSWER, CHECK), "points are not understood"),
        (question("name: a", "A", ANSWER, cell("code", "half(4) == 2")), "without a stored output"),
        (
            question("name: a", "A", cell("code", "# BEGIN SOLUTION"), CHECK),
            "without an `# END SOLUTION`",
        ),
        ([cell("markdown", "```\nBEGIN QUESTION\nname: q1\n```")], "old format"),
        ([cell("raw", "# ASSIGNMENT CONFIG\nfiles: [gone.csv]"), *ONE], "names gone.csv"),
    ],
)
def test_a_master_that_is_not_understood_is_refused(cells, cause, tmp_path, capsys):
    assert new(tmp_path, {"hw.ipynb": notebook(*cells)}) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "kit").exists()


def test_a_setting_that_changes_the_scores_is_named(tmp_path, capsys):
    settings = cell("raw", "# ASSIGNMENT CONFIG\ngenerate: {points_possible: 100}")
    assert new(tmp_path, {"hw.ipynb": notebook(settings, *ONE)}) == 1
    assert "`points_possible`" in capsys.readouterr().out
