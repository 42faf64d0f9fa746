"""Stock nbgrader on our assignments. With THOROUGH set, every known mistake is handed in."""

import ast
import csv
import html
import os
import random
import re
import shutil
import subprocess
import sys
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell

import autograder
from autograder.exercise.kit import Kit
from tests.delivery.notebook_handout.notebooks import (
    answered,
    cells_of,
    jupyter_environment,
    without_the_kit,
    works,
    write_odd_kit,
)
from tests.kit import KIT, run_grade

api = pytest.importorskip("nbgrader.api")

MISTAKES = None if os.environ.get("THOROUGH") else 10 if os.environ.get("CI") else 3

pytestmark = pytest.mark.slow


class Course:
    def __init__(self, folder, *names, kit=None):
        self.root, self.environment = folder / "course", jupyter_environment(folder)
        self.kit = kit
        for name in names:
            options = ["--kit", kit] if kit else []
            added = run_grade("nbgrader", name, "--course", self.root, *options, **self.environment)
            assert added.returncode == 0, added.stderr
        with open(self.root / "nbgrader_config.py", "a") as config:  # For a busy machine.
            config.write("c.Execute.timeout = c.Execute.startup_timeout = 300\n")
            config.write("c.Execute.iopub_timeout = 60\n")
        self.nbgrader("generate_assignment", "*")

    def nbgrader(self, *arguments, status=0, environment=None):
        process = subprocess.run(
            [sys.executable, "-m", "nbgrader", *arguments],
            cwd=self.root,
            env=environment or self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert process.returncode == status, process.stdout
        return process.stdout

    def released(self, name):
        return nbformat.read(self.root / "release" / name / f"{name}.ipynb", 4)

    def submit(self, student, name, notebook):
        folder = self.root / "submitted" / student / name
        shutil.copytree(self.root / "release" / name, folder)
        nbformat.write(notebook, folder / f"{name}.ipynb")
        return folder

    def scores(self, student, name):
        """The auto score of each cell that is worth points."""
        with api.Gradebook(f"sqlite:///{self.root / 'gradebook.db'}") as book:
            (page,) = book.find_submission(name, student).notebooks
            return {each.name: each.auto_score for each in page.grades if each.max_score}

    def export(self, *options):
        self.nbgrader("export", *options)
        with open(self.root / "grades.csv", encoding="utf-8") as table:
            rows = list(csv.DictReader(table))
        return {(row["student_id"], row["assignment"]): float(row["score"]) for row in rows}

    def feedback(self, student, name):
        return (self.root / "feedback" / student / name / f"{name}.html").read_text("utf-8")


def words_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


def words_in(notebook):
    return " ".join(word for cell in notebook.cells for word in cell.source.split())


def copy_of(cell):
    return new_code_cell(cell.source, metadata=deepcopy(cell.metadata))


def with_id(notebook, name):
    marks = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells]
    return notebook.cells[marks.index(name)]


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """A course with every exercise, autograded, and the stars that each submission should lose."""
    course, losses = Course(tmp_path_factory.mktemp("term"), *KIT.names), {}
    for exercise in KIT.exercises():
        name, every = exercise.name, works(exercise)
        blank = course.released(name)
        course.submit("stubs", name, blank)
        losses["stubs", name] = {criterion.id for criterion in exercise.criteria}
        mistakes = random.Random(21).sample(list(every)[1:], MISTAKES or len(every) - 1)
        for number, work in enumerate(["reference", *mistakes]):
            student = f"student{number}" if number else work
            files, losses[student, name] = every[work]
            course.submit(student, name, answered(blank, exercise, files))
    course.nbgrader("autograde", "*")
    course.nbgrader("generate_feedback", "*")
    return course, losses


def our_grades(course, name):
    folders = sorted(course.root.glob(f"submitted/*/{name}"))
    grades = autograder.grade(course.root / "submitted", name, kit=course.kit).grades
    return [grade for grade in grades if grade.student in {each.parent.name for each in folders}]


def test_points_equal_stars(term):
    course, losses = term
    exported, compared = course.export(), set()
    for name in KIT.names:
        for grade in our_grades(course, name):
            key = grade.student, name
            stars = {result.id: int(result.earned) for result in grade.criteria}
            assert course.scores(*key) == stars, key
            assert {each for each, star in stars.items() if not star} == losses[key], key
            assert exported[key] == grade.stars + grade.bonus
            compared.add(key)
    assert compared == set(losses)


@pytest.mark.parametrize("name", KIT.names)
def test_feedback_gives_our_message_and_hint(term, name):
    course, _ = term
    lost = [
        (words_of(course.feedback(grade.student, name)), result)
        for grade in our_grades(course, name)
        for result in grade.criteria
        if not result.earned
    ]
    assert lost
    for page, result in lost:
        hint = result.diagnosis.hint if result.diagnosis else result.next_step
        assert " ".join(hint.split()) in page
        # The other messages may quote shuffled cards.
        assert result.outcome.value != "not_started" or " ".join(result.message.split()) in page


def secret_lines(exercise, paths):
    public = " ".join(
        " ".join(path.read_text("utf-8") for path in exercise.folder.glob("[!.]*.*")).split()
    )
    lines = {
        " ".join(line.split()) for path in paths for line in path.read_text("utf-8").split("\n")
    }
    return {line for line in lines if len(line) > 24 and line not in public}


@pytest.mark.parametrize("name", KIT.names)
def test_students_see_no_solution_and_no_hidden_suite(term, name):
    course, losses = term
    exercise = KIT.exercise(name)
    reference = {exercise.solutions / stub.path for stub in exercise.stubs}
    suites = secret_lines(exercise, set(exercise.solutions.glob("*.py")) - reference)
    secrets = suites | secret_lines(exercise, reference)
    assert len(secrets) > len(suites) > 20
    released = words_in(course.released(name))
    assert "autograder.nbgrader_course" not in released
    for text in (released, words_of(course.feedback("stubs", name))):
        assert [line for line in secrets if line in text] == []
    for student in (student for student, each in losses if each == name):
        page = words_of(course.feedback(student, name))
        own = words_in(nbformat.read(course.root / f"submitted/{student}/{name}/{name}.ipynb", 4))
        assert [line for line in suites if line in page and line not in own and is_code(line)] == []


def is_code(line):
    """A suite's message is meant for students."""
    try:
        return not isinstance(
            ast.parse(line.rstrip(","), mode="eval").body, ast.Constant | ast.Tuple
        )
    except SyntaxError:
        return True


def test_the_source_notebooks_validate(term):
    course, _ = term
    names = KIT.names if MISTAKES is None else ["twenty_one"]
    said = course.nbgrader("validate", *(f"source/{name}/{name}.ipynb" for name in names))
    assert said.count("Success!") == len(names), said


def test_our_engine_fills_in_the_courses_database(term, tmp_path):
    course, losses = term
    database, out = tmp_path / "gradebook.db", tmp_path / "out"
    shutil.copy(course.root / "gradebook.db", database)
    with api.Gradebook(f"sqlite:///{database}", "course") as book:
        for submission in book.assignment_submissions("twenty_one"):
            book.remove_submission("twenty_one", submission.student.id)
        with book.db.no_autoflush:
            book.add_submission("twenty_one", "stubs")
        book.find_grade("task1", "twenty_one", "twenty_one", "stubs").manual_score = 0.5
        book.db.commit()

    arguments = ["--exercise", "twenty_one", "--gradebook", database, "--out", out]
    graded = run_grade(course.root / "submitted", *arguments)

    assert (out / "gradebook.db").exists(), graded.stderr
    exported = course.export(f"--db=sqlite:///{out / 'gradebook.db'}")
    expected = {key: len(KIT.exercise(key[1]).criteria) - len(lost) for key, lost in losses.items()}
    assert {key: exported[key] for key in losses} == expected | {("stubs", "twenty_one"): 0.5}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """A course with an exercise from the instructor's own kit, and that kit's exercise."""
    folder = tmp_path_factory.mktemp("odd")
    kit = write_odd_kit(folder / "kit")
    return Course(folder, "odd", kit=kit), Kit.at(kit).exercise("odd")


def almost_right(course, exercise):
    notebook = answered(course.released("odd"), exercise, works(exercise)["reference"][0])
    cells_of(notebook, "sizes.py")[-1].source = "def half(size):\n    return '<script>x</script>'"
    return notebook


ALMOST = {"double": 1, "label": 1, "half": 0}


def test_the_source_from_a_kit_of_ones_own_validates(odd):
    course, _ = odd
    said = course.nbgrader("validate", "source/odd/odd.ipynb")
    assert "Success!" in said, said


def test_a_student_validates_without_the_kit(odd, tmp_path):
    course, exercise = odd
    shutil.copytree(course.root / "release/odd", tmp_path / "odd")
    notebook = almost_right(course, exercise)
    nbformat.write(notebook, tmp_path / "odd/renamed.ipynb")

    said = course.nbgrader(
        "validate", str(tmp_path / "odd/renamed.ipynb"), environment=without_the_kit(tmp_path)
    )

    assert "half(4) returned '<script>x</script>', expected 2" in said
    assert "Traceback" not in said


def test_what_a_notebook_does_to_its_kernel_changes_no_point(odd):
    course, exercise = odd
    unruly = almost_right(course, exercise)
    strays = [
        "while True:\n    pass",
        "exit()",
        "import os\nos._exit(0)",
        "input()",
        "import sys\nprint('noise', file=sys.stderr)\nsys.stdout = sys.stderr",
        "import autograder.nbgrader_course.kernel as k\nk.star = lambda *a, **b: 1",
        "%cd ..",
    ]
    unruly.cells[4:4] = map(new_code_cell, strays)
    edited = almost_right(course, exercise)
    with_id(edited, "half").source = "1"
    with_id(edited, "half").metadata.tags = ["skip-execution"]
    edited.cells.remove(with_id(edited, "double"))
    edited.cells.remove(with_id(edited, "kit-start"))
    edited.cells.insert(0, new_code_cell("%cd .."))
    edited.cells.append(copy_of(cells_of(edited, "labels.py")[0]))
    course.submit("rude1", "odd", unruly)
    course.submit("rude2", "odd", edited)

    course.nbgrader("autograde", "odd", "--student", "rude*")
    course.nbgrader("generate_feedback", "odd", "--student", "rude1")

    assert course.scores("rude1", "odd") == course.scores("rude2", "odd") == ALMOST
    assert "<script>x" not in course.feedback("rude1", "odd")
    assert "returned '<script>x</script>'" in words_of(course.feedback("rude1", "odd"))


def test_a_test_cell_of_the_instructors_sees_the_students_code(odd, tmp_path):
    _, exercise = odd
    course = Course(tmp_path, "odd", kit=exercise.folder.parent.parent)
    source = nbformat.read(course.root / "source/odd/odd.ipynb", 4)
    own = copy_of(with_id(source, "half"))
    own.metadata.nbgrader.grade_id = "own"
    own.source = "assert double(5) == 10"
    source.cells.append(own)
    nbformat.write(source, course.root / "source/odd/odd.ipynb")
    course.nbgrader("generate_assignment", "odd", "--force")
    notebook = almost_right(course, exercise)
    course.submit("right", "odd", notebook)
    cells_of(notebook, "sizes.py")[0].source = "double = abs"
    course.submit("wrong", "odd", notebook)

    course.nbgrader("autograde", "odd")

    assert course.scores("right", "odd") == ALMOST | {"own": 1}
    assert course.scores("wrong", "odd") == ALMOST | {"own": 0, "double": 0}


@pytest.mark.parametrize("fault", ["broken suite", "no grader"])
def test_a_fault_of_the_grader_stops_autograde_and_saves_no_zero(fault, odd, tmp_path):
    course, exercise = odd
    student = fault.replace(" ", "_")
    course.submit(student, "odd", almost_right(course, exercise))
    suite = exercise.solutions / "test_odd.py"
    text, environment = suite.read_text(), None
    if fault == "broken suite":
        suite.write_text(text.replace("== 8", "== 9"))
    else:
        environment = without_the_kit(tmp_path)

    try:
        said = course.nbgrader(
            "autograde", "odd", "--student", student, status=1, environment=environment
        )
    finally:
        suite.write_text(text)

    assert "Not graded: " in said
    assert ("is not installed" if environment else "the reference fails test_odd.py") in said
    assert course.scores(student, "odd") == dict.fromkeys(ALMOST)
    assert not (course.root / "autograded" / student / "odd").exists()


def test_the_documented_differences_in_a_course_without_our_settings(odd, tmp_path):
    _, exercise = odd
    (tmp_path / "course/source").mkdir(parents=True)
    course = Course(tmp_path, "odd", kit=exercise.folder.parent.parent)
    students = ("damaged", "edited", "killed", "renamed", "twice")
    notebooks = {student: almost_right(course, exercise) for student in students}
    notebooks["edited"].cells.remove(with_id(notebooks["edited"], "double"))
    with_id(notebooks["edited"], "half").metadata.tags = ["skip-execution"]
    notebooks["killed"].cells.insert(0, new_code_cell("import os\nos._exit(0)"))
    notebooks["twice"].cells.append(copy_of(cells_of(notebooks["twice"], "labels.py")[0]))
    folders = {student: course.submit(student, "odd", notebooks[student]) for student in students}
    (folders["damaged"] / "odd.ipynb").write_text("{")
    (folders["renamed"] / "odd.ipynb").rename(folders["renamed"] / "mine.ipynb")

    said = course.nbgrader("autograde", "odd", status=1)

    assert "The test cells double were deleted" in said
    assert course.scores("edited", "odd") == {"double": None, "label": 1, "half": 1}
    for student in ("damaged", "killed", "renamed", "twice"):
        assert course.scores(student, "odd") == dict.fromkeys(ALMOST), student
    assert "old version" in said
    stars = {grade.student: grade.stars for grade in our_grades(course, "odd")}
    assert stars == dict.fromkeys(students, 2) | {"damaged": None}
