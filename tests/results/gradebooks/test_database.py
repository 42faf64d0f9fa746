import csv
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import pytest

from autograder.base.errors import UsageError
from autograder.base.records import Origin, Person, Submission
from autograder.results.gradebooks.opening import open_gradebook
from tests.results.gradebooks.books import (
    CLASS,
    CRITERIA,
    EXERCISE,
    fill_file,
    graded,
    in_points,
    page,
    warning,
)

api = pytest.importorskip("nbgrader.api")

NAME = "twenty_one"


def opened(path):
    return api.Gradebook(f"sqlite:///{path}", "cards101")


def handed_in(student, stars, assignment=NAME, attempt="", **options):
    origin = Origin("nbgrader", student, attempt=attempt, assignment=assignment)
    return graded(student, stars, origin, **options)


def save(filled, folder):
    ((name, data),) = filled.files
    folder.mkdir()
    (folder / name).write_bytes(data)
    return folder / name


@pytest.fixture(scope="module")
def course_database(tmp_path_factory):
    """Our assignment and another; Ada has manual grades in both, and Bo has handed in nothing."""
    path = tmp_path_factory.mktemp("course") / "gradebook.db"
    with opened(path) as book:
        for name, cells in ((NAME, [criterion.id for criterion in CRITERIA]), ("essay", ["q1"])):
            book.add_assignment(name)
            book.add_notebook(name, name)
            for cell in cells:
                book.add_grade_cell(cell, name, name, max_score=1, cell_type="code")
        book.add_grade_cell("examples", NAME, NAME, max_score=0, cell_type="code")
        book.add_solution_cell("answer", NAME, NAME)
        book.add_student("ada", first_name="Ada", last_name="Sample")
        book.add_student("bo", first_name="Bo", last_name="Sample", email="bo@example.edu")
        with book.db.no_autoflush:
            book.add_submission(NAME, "ada")
            book.add_submission("essay", "ada")
        book.find_grade("q1", "essay", "essay", "ada").manual_score = 0.75
        book.find_grade("task10", NAME, NAME, "ada").manual_score = 0.5
        book.find_grade("task1", NAME, NAME, "ada").extra_credit = 2
        book.find_comment("answer", NAME, NAME, "ada").manual_comment = "Neat."
        book.db.commit()
    return path


@pytest.fixture
def database(course_database, tmp_path):
    return shutil.copyfile(course_database, tmp_path / "gradebook.db")


@pytest.mark.slow
def test_nbgraders_export_and_formgrader_show_thirty_students_stars(database, tmp_path):
    from nbgrader.apps.api import NbGraderAPI
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

    before, course = database.read_bytes(), tmp_path / "copy"
    grades = [handed_in(s.login, s.number % 11, bonus=s.number % 2 == 1) for s in CLASS]
    expected = {grade.student: grade.stars + grade.bonus for grade in grades}
    save(fill_file(database, grades), course)
    assert database.read_bytes() == before

    subprocess.run([sys.executable, "-m", "nbgrader", "export"], cwd=course, check=True)
    with (course / "grades.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == NAME]
    scores = {row["student_id"]: float(row["score"]) for row in rows}
    assert scores == {**expected, "ada": 0.5, "bo": 0}

    for student in expected:
        for step in ("submitted", "autograded"):
            (course / step / student / NAME).mkdir(parents=True)
    config = Config({"Exchange": {"root": str(tmp_path)}})
    formgrader = NbGraderAPI(CourseDirectory(root=str(course), course_id="cards101"), config=config)
    shown = [row for row in formgrader.get_submissions(NAME) if row["student"] != "ada"]
    assert {row["student"]: row["score"] for row in shown} == expected
    assert not any(row["needs_manual_grade"] for row in shown)


def test_the_database_library_prints_no_warnings(database, recwarn):
    filled = fill_file(database, [handed_in("bo", 7)])
    assert not [found for found in recwarn if found.category.__name__ == "SAWarning"]
    assert warning(filled, "autograded/")


def test_manual_work_and_other_assignments_stay(database, tmp_path):
    filled = fill_file(database, [handed_in("ada", 7, attempt="2026-03-09T21:14:05+01:00")])
    with opened(save(filled, tmp_path / "copy")) as book:
        submission = book.find_submission(NAME, "ada")
        assert submission.score == 7 + 0.5 + 2
        assert submission.timestamp == datetime(2026, 3, 9, 20, 14, 5)
        assert not submission.needs_manual_grade
        assert book.find_comment("answer", NAME, NAME, "ada").comment == "Neat."
        assert book.find_submission("essay", "ada").score == 0.75
        assert book.find_submission("essay", "ada").needs_manual_grade
        assert [course.id for course in book.db.query(api.Course)] == ["cards101"]
    assert "task10" in warning(filled, "manual score")
    assert "Bo Sample" in warning(filled, "without a submission")


def test_a_timestamp_is_exactly_that_of_the_courses_file(database, tmp_path):
    folder = tmp_path / "submitted" / "bo" / NAME
    folder.mkdir(parents=True)
    (folder / "timestamp.txt").write_text("2026-03-09 21:14:05.123456 UTC")
    grades = [
        handed_in("bo", 7, attempt="2026-03-09T21:14:05+00:00"),
        handed_in("cy", 7, attempt="2026-13-45T21:14:05"),
    ]
    with opened(save(fill_file(database, grades), tmp_path / "copy")) as book:
        times = [book.find_submission(NAME, student).timestamp for student in ("bo", "cy")]
    assert times == [datetime(2026, 3, 9, 21, 14, 5, 123456), None]


def test_what_needs_attention_gets_no_score(database, tmp_path):
    filled = fill_file(database, [handed_in("bo", None), handed_in("cy", None)])
    with opened(save(filled, tmp_path / "copy")) as book:
        assert [s.student.id for s in book.assignment_submissions(NAME)] == ["ada"]
        assert len(book.students) == 2


def test_other_submissions_find_their_students_or_are_added(database, tmp_path):
    grades = [graded("B. S.", 4, Origin("gradescope", "S2", "bo@example.edu")), graded("cy", 6)]
    with opened(save(fill_file(database, grades), tmp_path / "copy")) as book:
        assert [book.find_submission(NAME, student).score for student in ("bo", "cy")] == [4, 6]


@pytest.mark.parametrize(
    ("folder", "column", "name"), [("ps1", None, "ps1"), ("ps1", "ps2", "ps2")]
)
def test_a_missing_assignment_is_added(database, tmp_path, folder, column, name):
    filled = fill_file(database, [handed_in("bo", 7, folder)], column=column)
    with opened(save(filled, tmp_path / "copy")) as book:
        submission = book.find_submission(name, "bo")
        assert (submission.score, submission.max_score) == (7, 11)
    assert name in warning(filled, "Added the assignment")


def test_an_assignment_without_cells_gets_ours_also_for_earlier_submissions(database, tmp_path):
    with opened(database) as book:
        book.add_assignment("ps1")
        with book.db.no_autoflush:
            book.add_submission("ps1", "bo")
    with opened(save(fill_file(database, [handed_in("bo", 7, "ps1")]), tmp_path / "copy")) as book:
        assert book.find_submission("ps1", "bo").score == 7


def test_changes_that_are_still_in_the_write_ahead_log_are_copied(database, tmp_path):
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("UPDATE comment SET manual_comment = 'Just now.'")
        connection.commit()
        filled = fill_file(database, [handed_in("bo", 7)])
    with opened(save(filled, tmp_path / "copy")) as book:
        assert book.find_comment("answer", NAME, NAME, "ada").comment == "Just now."
        assert book.find_submission(NAME, "bo").score == 7


def test_an_assignment_with_other_cells_is_refused(database):
    with pytest.raises(UsageError, match="'essay' .* no test cell task1, task2"):
        fill_file(database, [handed_in("ada", 7)], column="essay")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:5000],
        lambda data: data.replace(b"UNIQUE", b"UNIQ\xb5E"),
        lambda data: data.replace(b"GradeCell", b"GradeCzll"),
    ],
)
def test_a_damaged_database_is_refused(database, damage):
    database.write_bytes(damage(database.read_bytes()))
    with pytest.raises(UsageError, match="not a database that nbgrader can use"):
        fill_file(database, [])


def test_another_programs_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as connection:
        connection.execute("CREATE TABLE songs (title)")
    with pytest.raises(UsageError, match="not a database that nbgrader can use"):
        fill_file(tmp_path / "other.db", [])


def test_without_nbgrader_the_message_says_how_to_install_it(database, monkeypatch):
    monkeypatch.setitem(sys.modules, "nbgrader.api", None)
    with pytest.raises(UsageError, match=r"pip install \"\.\[notebooks\]\""):
        fill_file(database, [])


def test_points_a_penalty_and_unmarked_work(database, tmp_path):
    grades = [
        in_points(handed_in("bo", 7), 2.5, penalty=1.4, penalty_reason="Late."),
        in_points(handed_in("cy", 7), None),
        in_points(handed_in("di", 7), 2.5, penalty=None),
    ]
    filled = fill_file(database, grades)
    with opened(save(filled, tmp_path / "copy")) as book:
        bo, cy = (book.find_submission(NAME, student) for student in ("bo", "cy"))
        assert (bo.score, bo.late_submission_penalty, bo.max_score) == (9.5, 1.4, 15)
        assert cy.needs_manual_grade and not bo.needs_manual_grade
        assert book.find_grade("task10", NAME, NAME, "cy").auto_score is None
        assert "di" not in [student.id for student in book.students]
    assert "cy, task10" in warning(filled, "Not marked yet")


def test_a_manual_criterion_is_a_task_cell_and_every_member_gets_the_score(database, tmp_path):
    manual = replace(CRITERIA[9], check="manual", points=5)
    exercise = replace(EXERCISE, criteria=(*CRITERIA[:9], manual, CRITERIA[10]))
    named = {"team": [Person(1, "Ada Sample"), Person(2, "bo")]}
    opened_book = open_gradebook(
        database, exercise, [Submission("team", "team")], column="ps1", named=named
    )
    filled = opened_book.fill([in_points(graded("team", 7), 2.5)], page)
    with opened(save(filled, tmp_path / "copy")) as book:
        assert [book.find_submission("ps1", each).score for each in ("ada", "bo")] == [9.5, 9.5]
        assert book.find_submission("ps1", "bo").task_score == 2.5


def test_a_zones_name_is_not_taken_for_utc(database, tmp_path):
    origin = Origin("nbgrader", "bo", attempt="2026-01-09T21:00:00", zone="America/Chicago")
    copy = save(fill_file(database, [graded("bo", 7, origin)]), tmp_path / "copy")
    people = open_gradebook(copy, EXERCISE, []).people
    assert [each.handed_in for each in people] == ["", "2026-01-10T03:00:00+00:00"]
