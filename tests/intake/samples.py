"""Small pieces of work for the built-in exercises, and a short way to read them."""

from autograder.intake.reading import read
from tests.folders import write_files
from tests.kit import KIT, reference, stubs

EXERCISES = KIT.exercises()
TWENTY_ONE = KIT.exercise("twenty_one")
STUBS, SOLVED = stubs(), reference()

FOLDS = "def max_of(numbers):\n    return max(numbers)\n"
OTHER_FOLDS = "def max_of(numbers):\n    return sorted(numbers)[-1]\n"
PARSING = "def parse(card):\n    return int(card)\n"
TESTS = "def test_max():\n    assert max_of([1, 2]) == 2\n"
PDF = b"%PDF-1.7\n"


def take(folder, files, *paths, **options):
    """Write the files, and read `paths` within the folder, or else the folder itself."""
    write_files(folder, files)
    return read([folder / path for path in paths] or [folder], EXERCISES, **options)


def only(intake):
    (submission,) = intake.submissions
    return submission


def texts(submission):
    return {file.path: file.text for file in submission.files}


def students(intake):
    return [submission.student for submission in intake.submissions]


def problems(intake):
    return {each.student: each.problem for each in intake.submissions if each.problem}


def open_questions(intake):
    return [(each.kind, each.path) for each in intake.ledger.open_questions]
