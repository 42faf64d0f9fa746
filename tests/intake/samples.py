"""Small pieces of work for the built-in exercises, and a short way to read them."""

from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import read_reference
from autograder.intake import read
from tests.intake.downloads import write_files

EXERCISES = Kit.at().exercises()
TWENTY_ONE = next(exercise for exercise in EXERCISES if exercise.name == "twenty_one")
STUBS = {file.path: file.text for file in TWENTY_ONE.stubs}
SOLVED = {file.path: file.text for file in read_reference(TWENTY_ONE)}

FOLDS = "def max_of(numbers):\n    return max(numbers)\n"
OTHER_FOLDS = "def max_of(numbers):\n    return sorted(numbers)[-1]\n"
PARSING = "def parse(card):\n    return int(card)\n"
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
