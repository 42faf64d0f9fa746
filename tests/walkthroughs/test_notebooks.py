"""The walkthroughs are valid, run from top to bottom, and keep the homework unsolved."""

import ast
import html
import json
import re
import runpy
import shutil
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest

import autograder
from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import read_reference

FOLDER = Path(__file__).resolve().parents[2] / "notebooks"
FOR_CLASS = sorted(FOLDER.glob("[1-4]*.ipynb"))
WITH_ANSWERS = sorted(FOLDER.glob("after_deadline/*.ipynb"))
NOTEBOOKS = [*sorted(FOLDER.glob("*.ipynb")), *WITH_ANSWERS]
EXERCISES = Kit.at(None).exercises()

every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
every_class = pytest.mark.parametrize("path", FOR_CLASS, ids=lambda path: path.stem)
every_answer = pytest.mark.parametrize("path", WITH_ANSWERS, ids=lambda path: path.stem)


def read(path):
    return nbformat.read(path, as_version=nbformat.NO_CONVERT)


def code_of(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def python_of(cell):
    return re.sub(r"\A%%.*\n", "", cell.source)


def visible_text(cell):
    parts = [cell.source]
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        markup = re.sub(r"<[^>]*>", "", data.get("text/html", ""))
        parts += [output.get("text", ""), data.get("text/plain", ""), html.unescape(markup)]
    return "\n".join(parts)


def shapes(source):
    """The body of each function that is more than trivial, with its own names numbered."""
    for function in ast.walk(ast.parse(source)):
        if isinstance(function, ast.FunctionDef):
            body = function.body[bool(ast.get_docstring(function)) :]
            dump, names = "".join(map(ast.dump, body)), {}
            if sum(1 for statement in body for _ in ast.walk(statement)) > 12:
                yield re.sub(
                    r"(?:id|arg|attr)='(\w+)'",
                    lambda name, names=names: str(names.setdefault(name[1], len(names))),
                    dump,
                )


def answers():
    """The reference's modules, each with the stub that it fills in."""
    for exercise in EXERCISES:
        for reference, stub in zip(read_reference(exercise), exercise.stubs, strict=True):
            if not stub.path.startswith("test_"):
                yield reference.text, stub.text


def given_away(cells):
    """The lines of a reference that the cells show, and the functions that they copy."""
    shown = "\n".join(map(visible_text, cells))
    own_shapes = {shape for cell in code_of(cells) for shape in shapes(python_of(cell))}
    for reference, stub in answers():
        lines = (line.strip() for line in reference.splitlines() if "import " not in line)
        yield from (line for line in lines if len(line) > 24 and line not in stub and line in shown)
        yield from own_shapes.intersection(shapes(reference))


def test_the_readme_lists_every_walkthrough():
    listed = re.findall(r"\(([\w/]+\.ipynb)\)", (FOLDER / "README.md").read_text(encoding="utf-8"))
    assert listed == [path.relative_to(FOLDER).as_posix() for path in NOTEBOOKS]
    assert len(listed) == 9


@every_notebook
def test_it_is_valid_and_reads_well_unrun(path):
    nbformat.validate(json.loads(path.read_text(encoding="utf-8")))
    cells = code_of(read(path).cells)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    pictures = sum("image/svg+xml" in output.get("data", {}) for output in outputs)
    assert pictures >= (1 if path in WITH_ANSWERS else 2)
    for output in outputs:
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        assert not any("widget" in kind for kind in output.get("data", {}))
    for cell in cells:
        assert not re.search(r"/(tmp|home|root|work|Users)/| at 0x", visible_text(cell))


@every_notebook
def test_cells_fit_a_projector_and_each_answer_follows_a_question(path):
    cells = read(path).cells
    assert max(len(cell.source.splitlines()) for cell in code_of(cells)) <= 14
    for before, cell in pairwise(cells[2:]):
        if cell.get("outputs") and before.cell_type == "markdown":
            assert "?" in before.source, before.source


@every_notebook
@pytest.mark.slow
def test_it_runs_in_a_real_kernel_and_each_cell_is_safe_to_run_twice(path, load):
    notebook = read(path)
    notebook.cells = [
        nbformat.v4.new_code_cell(cell.source) for cell in code_of(notebook.cells) for _ in "12"
    ]
    load("refresh").run(notebook, path.parent)
    for first, second in zip(notebook.cells[::2], notebook.cells[1::2], strict=True):
        assert visible_text(first) == visible_text(second)
        assert all(output.get("name") != "stderr" for output in first.outputs), first.outputs
        # Once saved, a widget would show "model not found" in the next kernel.
        assert not any("widget" in kind for o in first.outputs for kind in o.get("data", {}))


@every_answer
def test_each_model_answer_stays_behind_a_click(path):
    cells = read(path).cells
    for output in (output for cell in code_of(cells) for output in cell.outputs):
        if markup := output.get("data", {}).get("text/html"):
            output.data["text/html"] = re.sub(r"(?s)<details>.*</details>", "", markup)
    assert not list(given_away(cells))


@every_notebook
def test_no_workaround_for_the_grader_and_no_raw_backtick_is_shown(path):
    for output in (output for cell in code_of(read(path).cells) for output in cell.outputs):
        shown = re.sub(r"<[^>]*>", "", output.get("data", {}).get("text/html", ""))
        assert not re.search("`|hand=None|LEGAL_RANKS = LEGAL_RANKS", shown)


@every_class
def test_a_class_notebook_holds_no_graded_answer(path):
    cells = read(path).cells
    assert not list(given_away(cells))
    assert not any(re.search("use_reference|solutions/", cell.source) for cell in cells)


@every_answer
def test_the_search_for_answers_finds_those_after_the_deadline(path):
    assert list(given_away(read(path).cells))


def test_the_search_for_answers_sees_through_renaming():
    reference = (FOLDER.parent / "solutions/dealing/dealing.py").read_text(encoding="utf-8")
    draw = next(node for node in ast.parse(reference).body if getattr(node, "name", "") == "draw")
    disguised = re.sub(r"\b(draw|num|deck|count)\b", r"my_\1", ast.unparse(draw))
    assert list(given_away([nbformat.v4.new_code_cell(disguised)]))


def test_no_module_beside_the_notebooks_copies_an_answer():
    modules = [path.read_text(encoding="utf-8") for path in FOLDER.glob("*.py")]
    assert not list(given_away([nbformat.v4.new_code_cell(text) for text in modules]))


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.name)
def test_handing_in_the_class_notebooks_earns_no_star(exercise, tmp_path):
    cells = [cell for path in FOR_CLASS for cell in code_of(read(path).cells)]
    (tmp_path / "notes.py").write_text("\n\n".join(map(python_of, cells)), encoding="utf-8")
    (tmp_path / exercise.stubs[0].path).write_text(exercise.stubs[0].text, encoding="utf-8")
    (grade,) = autograder.grade(tmp_path, exercise.name, take_as="single").grades
    assert (grade.stars, grade.bonus) == (0, 0)


def test_the_walkthrough_on_reassignment_breaks_its_own_rule_only_to_show_why():
    cells = code_of(read(FOR_CLASS[0]).cells)
    source = "\n\n".join(cell.source for cell in cells if not cell.source.startswith("%%check"))
    (cautionary_tale,) = autograder.find_reassignments(source)
    assert source.splitlines()[cautionary_tale.line - 1].strip() == "ace = 1"


def test_a_copy_of_the_folder_finds_the_kit(tmp_path):
    shutil.copy(FOLDER / "course.py", tmp_path)
    source = runpy.run_path(str(tmp_path / "course.py"))["source"]
    assert source("exercises/classes/team.py", "Team").startswith("class Team")
