"""From a site's download of thirty students to its gradebook, with the real grader."""

import zipfile
from dataclasses import dataclass

import pytest

import autograder
from autograder.results.reports import terminal
from tests.intake import downloads
from tests.intake.samples import SOLVED, STUBS
from tests.results.gradebooks.books import SITES, Student, rows_of, saved, warning

pytestmark = pytest.mark.slow

WORKS = {name: SOLVED if n % 10 == 0 else STUBS for n, name in enumerate(downloads.NAMES)}
PEOPLE = downloads.roster(WORKS)


@dataclass(frozen=True)
class Enrolled(Student):
    username: str

    @property
    def login(self):
        return self.username


def enrolled(person, site):
    number = person.number - (730 if site == "moodle" else 4100)
    return Enrolled(number, *person.name.split(" ", 1), person.username)


@pytest.mark.parametrize("site", SITES)
def test_a_download_fills_in_its_sites_gradebook(site, tmp_path, capsys):
    students = [enrolled(person, site) for person in PEOPLE]
    roster = [*students, Enrolled(99, "Absent", "Madeup", "absent")]
    book, out = tmp_path / "export.csv", tmp_path / "out"
    book.write_bytes(saved(rows_of(site, roster, {}), bom="\ufeff"))

    results = autograder.grade([downloads.write(site, WORKS, tmp_path)], out=out, gradebook=book)

    points = {student: 20 if WORKS[student.name] is SOLVED else 0 for student in students}
    assert (out / "export.csv").read_bytes() == saved(rows_of(site, roster, points), bom="\ufeff")
    assert "Absent" in warning(results, "without a submission")
    terminal.show(autograder.read_results(out), out)
    assert f"Upload:   {out / 'export.csv'}" in capsys.readouterr().out
    if site == "moodle":
        with zipfile.ZipFile(out / "moodle-feedback.zip") as archive:
            for grade in results.grades:
                page = (out / "feedback" / f"{grade.id}.html").read_bytes()
                assert archive.read(f"{grade.origin.prefix}/feedback.html") == page


@pytest.mark.slow
def test_an_nbgrader_course_fills_in_its_database(tmp_path):
    api = pytest.importorskip("nbgrader.api")
    utils = pytest.importorskip("nbgrader.utils")
    course, out = downloads.write("nbgrader", WORKS, tmp_path, unpacked=True), tmp_path / "out"
    api.Gradebook(f"sqlite:///{course / 'gradebook.db'}").close()

    autograder.grade([course / "submitted"], out=out, gradebook=course / "gradebook.db")

    with api.Gradebook(f"sqlite:///{out / 'gradebook.db'}") as book:
        for person in PEOPLE:
            submission = book.find_submission(downloads.ASSIGNMENT, person.username)
            stamp = course / "submitted" / person.username / downloads.ASSIGNMENT / "timestamp.txt"
            assert submission.score == (11 if WORKS[person.name] is SOLVED else 0)
            assert submission.timestamp == utils.parse_utc(stamp.read_text())
