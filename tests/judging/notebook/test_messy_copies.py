"""Copies that lost their metadata or became scripts, and work that meets a limit of the grader."""

import json

import pytest

import autograder
from autograder.delivery.handout.files import handout_files
from autograder.exercise.kit import Kit
from tests.folders import write_files
from tests.judging.notebook.notebooks import cell, graded, imported, notebook, points_of, source

CELLS = [
    ("text", "t1", "## Twelve\n\nSet `result`."),
    ("answer", "a1", "result = 6 * 2"),
    (1, "q1", "### BEGIN HIDDEN TESTS\nassert result == 12\n### END HIDDEN TESTS"),
    ("text", "t2", "## Shouting"),
    ("given", "g2", "words = ['a', 'b']"),
    ("answer", "a2", "result = [word.upper() for word in words]"),
    (1, "q2", "assert result == ['A', 'B']"),
    ("text", "t3", "## One more"),
    ("given", "g3", "words = ['x']"),
    ("answer", "a3", "words.append('y')"),
    (1, "q3", "assert words.pop() == 'y'\nassert words == ['x']"),
]
ANSWERS = {name: text for kind, name, text in CELLS if kind == "answer"}
ASK = None


def as_notebook(cells):
    return "hw.ipynb", json.dumps(notebook(cells))


def bare(cells):
    return as_notebook(each | {"metadata": {}, "id": ""} for each in cells)


def moved(cells):
    first = [each for each in cells if each["id"] in ("t1", "a1", "q1")]
    return bare([*(each for each in cells if each not in first), *first])


def as_raw_cell(cells):
    return as_notebook(
        each | {"cell_type": "raw"} if each["id"] == "a1" else each for each in cells
    )


def script(code, text):
    def saved(cells):
        parts = ((code if e["cell_type"] == "code" else text)(e["source"]) for e in cells)
        return "hw.py", "\n\n".join(["# coding: utf-8", *parts]) + "\n"

    return saved


def commented(text):
    return "\n".join(f"# {line}" for line in text.split("\n"))


jupyter = script("# In[1]:\n\n\n{}\n".format, commented)
vs_code = script("# %%\n{}".format, lambda text: f"# %% [markdown]\n{commented(text)}")
colab = script(str, '"""{}\n"""'.format)

STUDENTS = {
    "jupyter_script": (jupyter, {}, [1, 1, 1]),
    "vs_code_script": (vs_code, {}, [1, 1, 1]),
    "colab_script": (colab, {}, [1, 1, 1]),
    "script_with_a_wrong_answer": (jupyter, {"a2": "result = []"}, [1, 0, 1]),
    "script_with_a_gap": (colab, {"a1": "raise NotImplementedError()"}, [0, 1, 1]),
    "script_with_a_syntax_error": (colab, {"a2": "result = ["}, [1, 0, 1]),
    "moves_a_question": (moved, {}, [1, 1, 1]),
    "edits_a_test": (bare, {"q3": "assert words.pop() == 'y'\nprint()\nassert words"}, [1, 1, 1]),
    "edits_a_locked_cell": (bare, {"g2": "words = ['a', 'b', 'c']"}, [1, 1, 1]),
    "bends_a_locked_cell": (bare, {"g2": "words = ['A', 'B']", "a2": "result = words"}, [1, 0, 1]),
    "makes_an_answer_raw": (as_raw_cell, {}, [1, 1, 1]),
    "comments_on_a_check": (as_notebook, {"a1": "# Self-check of mine\nresult = 12"}, [1, 1, 1]),
    "times_a_list": (as_notebook, {"a2": "result = %time [*'AB']"}, [1, 1, 1]),
    "lists_files_and_errs": (as_notebook, {"a1": "!date\nresult = 1"}, [0, 1, 1]),
    "raises_its_own_error": (as_notebook, {"a1": "raise PermissionError('No.')"}, [0, 1, 1]),
    "makes_a_folder": (as_notebook, {"a1": "!mkdir o\nopen('o/f', 'w')\nresult = 12"}, [ASK, 1, 1]),
    "reads_a_command": (as_notebook, {"a1": "out = !echo 12\nresult = int(out[0])"}, [ASK, 1, 1]),
    "reads_from_above": (as_notebook, {"a1": "result = int(open('../n.txt').read())"}, [ASK, 1, 1]),
    "installs_times_and_errs": (
        as_notebook,
        {"a1": "%%time\n!pip install 'x>=1'\n!ls -l | head\nresult = int(open('no.txt').read())"},
        [0, 1, 1],
    ),
    "saves_a_large_array": (
        as_notebook,
        {
            "a1": "import numpy\nnumpy.save('a', numpy.ones(1_200_000))\nresult = 12",
            "a2": "result = ['A', 'B'][: numpy.load('a.npy').size]",
            "a3": "words.append('z')",
        },
        [ASK, ASK, 0],
    ),
    "uses_a_pool": (
        as_notebook,
        {"a2": "from multiprocessing import Pool\nresult = Pool(2).map(str.upper, words)"},
        [1, ASK, 1],
    ),
    "mounts_a_drive_and_errs": (
        lambda cells: as_notebook([cell("plain", "d", "from google.colab import drive"), *cells]),
        {"a1": "result = 1"},
        [0, 1, 1],
    ),
}


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    folder = tmp_path_factory.mktemp("messy")
    kit = imported(folder, CELLS)
    handout = json.loads(handout_files(Kit.at(kit).exercise("hw"))["hw.ipynb"])["cells"]
    for name, (saved, edits, _) in STUDENTS.items():
        own = ANSWERS | edits
        cells = [e | {"source": own.get(e["id"], "".join(e["source"]))} for e in handout]
        write_files(folder / "class" / name, dict([saved(cells)]))
    results = autograder.grade(folder / "class", "hw", kit=kit, jobs=1, take_as="class")
    return {grade.student: grade for grade in results.grades}


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDENTS)
def test_each_copy_gets_its_points_or_a_question(grades, name):
    assert points_of(grades[name]) == STUDENTS[name][2]


@pytest.mark.slow
def test_the_self_check_does_not_run_in_a_script(grades):
    assert not grades["jupyter_script"].notes and not grades["colab_script"].notes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("n = open('../data/n.txt').read()", "opens ../data/n.txt, but the grader has only"),
        ("%%bash\necho 1 > n.txt", "the shell command `%%bash`"),
        ("import multiprocessing\nn = multiprocessing.Pool(1)", "the sandbox does not allow"),
    ],
)
def test_the_author_is_told_which_limit_the_solution_meets(tmp_path, given, cause):
    cells = [("given", "g", given), ("answer", "a", "x = n"), (1, "t", "assert x")]
    assert cause in graded(tmp_path, cells, {"ada": {}})["ada"].problem


@pytest.mark.slow
def test_what_a_kernel_skips_or_keeps_local_changes_no_variable(tmp_path):
    pytest.importorskip("IPython")
    cells = [CELLS[1], ("plain", "skip", "result = 1"), ("plain", "time", "%%timeit\nresult = 2")]
    kit, document = imported(tmp_path, [*cells, CELLS[2]]), source([*cells, CELLS[2]])
    document["cells"][1]["metadata"]["tags"] = ["skip-execution"]
    write_files(kit, {"solutions/hw/hw.ipynb": json.dumps(document)})
    (grade,) = autograder.grade(kit / "solutions/hw/hw.ipynb", kit=kit, jobs=1).grades
    assert points_of(grade) == [1]


@pytest.mark.slow
def test_a_test_cell_earns_nothing_on_a_check_that_did_not_run(tmp_path):
    checks = ["!pytest", "!pip install x && pytest", "!rm a; pytest", "get_ipython().system('x')"]
    others = ["!ls", "!pip install pytest > /dev/null 2>&1", "!rm -f out.txt"]
    tests = [(1, f"t{n}", f"{line}\nassert x == 1") for n, line in enumerate(checks + others)]
    students = {"right": {}, "wrong": {"answers": {"a": "x = 2"}}}
    grades = graded(tmp_path, [("answer", "a", "x = 1"), *tests], students)
    assert points_of(grades["right"]) == [ASK] * len(checks) + [1] * len(others)
    assert points_of(grades["wrong"]) == [0] * len(tests)
    assert "(!pytest)" in grades["right"].problem
