"""Generated classes: everyone appears once or the status is not 0, and no grade goes astray."""

import csv
import io
import random
import re

import pytest

from autograder.base.records import Results
from autograder.intake.reading import read
from tests.folders import write_files
from tests.intake import downloads
from tests.intake.downloads import MESSES, SITES, under, zipped
from tests.intake.samples import PARSING, PDF, TESTS, TWENTY_ONE
from tests.results.gradebooks.books import fill, graded, saved

NAMES = [
    *("Ada Sample", "Bob Sample", "Inés Núñez", "Zoë O'Example", "Tomi Not-Real", "Анна Пример"),
    *("Борис Пример", "李 明", "花子 見本", "علي مثال", "सीता नमूना", "Hà Lê", "May Friday"),
]
# Each gives a student's files from their work. These may cost a question, but never a student.
ODD_WORK = {
    "versions": lambda work: under("alpha", work) | under("beta", work) | under("gamma", work),
    "days": lambda work: under("monday", work) | under("2026-03-10", work),
    "in an environment": lambda work: {"pyvenv.cfg": "", **under("Scripts", work)},
    "only an environment": lambda work: {"pyvenv.cfg": "", "Lib/site-packages/six.py": ""},
    "hidden": lambda work: {"notes.txt": "", **under(".work", work)},
    "empty": lambda work: {"folds.py": ""},
    "document": lambda work: {"essay.pdf": PDF},
    "only tests": lambda work: {"test_mine.py": TESTS},
}


def work_of(number):
    """The number marks the work as that student's, and serves as its stars."""
    folds = f"def max_of(numbers):\n    return {number}\n"
    return {"folds.py": folds, "parsing.py": PARSING, "test_mine.py": TESTS}


def loose_files(person, files, _earlier):
    return {f"{person.name}_{name}".replace("_test_mine", "_tests"): files[name] for name in files}


def repositories(person, files, _earlier):
    return under(f"twenty_one-{person.username}", {**files, ".git/HEAD": ""})


LAYOUTS = {**SITES, "loose files": loose_files, "repositories": repositories}


def make_class(chance, layout, is_ordinary):
    """The people, and the files of the input."""
    people = downloads.roster(chance.sample(NAMES, chance.randint(4, 7)))
    by_email = people[-1] if not is_ordinary and chance.random() < 0.4 else None
    files = {}
    for number, person in enumerate(people, 1):
        work = work_of(number)
        messes = MESSES if is_ordinary or chance.random() < 0.8 else ODD_WORK
        own = work if layout == "loose files" else chance.choice([*messes.values()])(work)
        if person is not by_email:
            # After a Brightspace upload without a module, the earlier one rightly counts.
            has_module = messes is MESSES or any("folds" in name for name in own)
            earlier = downloads._spoiled(work) if has_module and chance.random() < 0.3 else {}
            files |= LAYOUTS[layout](person, own, earlier)
    if layout == "gradescope":
        metadata = downloads._gradescope_metadata([each for each in people if each is not by_email])
        files["assignment_77_export/submission_metadata.yml"] = metadata
    files |= chance.choice([{}, {".DS_Store": ""}, {"roster.csv": "", "syllabus.pdf": PDF}])
    files = chance.choice(
        [
            files,
            under("week 3", files),
            {"download.zip": zipped(files)},
            {"download.zip": zipped(files), **under("download", files)},
            under("first", files) | under("second", files),
        ]
    )
    if by_email:
        place = chance.choice(["{}", "{} by email", "late/{}", ".{}"]).format(by_email.name)
        files |= under(place, work_of(len(people)))
    return people, files


def numbers_in(submission):
    found = (re.search(r"def max_of.*\n +return (.*)", file.text) for file in submission.files)
    return {each[1] for each in found if each}


def gradebook(layout, people):
    """One that suits the layout. The grades go into the fourth column."""
    if layout.startswith("moodle"):
        header = ["Identifier", "Full name", "Status", "Grade", "Maximum Grade"]
        rows = [[f"Participant {each.number}", each.name, "", "", "10", "-"] for each in people]
        return saved([[*header, "Last modified (grade)"], *rows])
    if layout == "canvas":
        header = [["Student", "ID", "Section", "Lab (7)"], ["Points Possible", "", "", "10"]]
        return saved([*header, *([each.name, each.number, "A", ""] for each in people)])
    header = ["Last Name", "First Name", "Username", "Lab [Total Pts: 10 Score] |7"]
    if layout == "brightspace":
        header[3] = "Lab Points Grade <Numeric MaxPoints:10>"
    return saved([header, *([*each.name.split()[::-1], each.username, ""] for each in people)])


def check(folder, layout, seed, is_ordinary):
    chance = random.Random(f"{layout} {seed}")
    people, files = make_class(chance, layout, is_ordinary)
    intake = read([write_files(folder, files)], [TWENTY_ONE])
    grades = []
    for each in intake.submissions:
        is_judged = not (each.problem or each.doubt)
        numbers = numbers_in(each) if is_judged else {""}
        assert len(numbers) == 1 and "not" not in min(numbers), (seed, each, list(files))
        stars = int(min(numbers)) if is_judged else None
        grades.append(graded(each.student, stars, each.origin, id=each.id))
    stars = sorted(grade.stars for grade in grades if grade.stars)
    asks = Results("", "", tuple(grades), ledger=intake.ledger).needs_attention
    assert len(set(stars)) == len(stars), (seed, list(files))
    assert asks or stars == list(range(1, len(people) + 1)), (seed, list(files))
    assert not (asks and is_ordinary), (seed, intake.ledger.open_questions, list(files))

    filled = fill(gradebook(layout, people), grades)
    rows = list(csv.reader(io.StringIO(filled.files[0][1].decode())))[-len(people) :]
    for number, row in enumerate(rows, 1):
        assert row[3] == str(number) or (not row[3] and (asks or filled.needs_attention)), seed
    assert not (filled.needs_attention and is_ordinary), (seed, filled.warnings)


@pytest.mark.parametrize("is_ordinary", [True, False], ids=["ordinary mess", "odd work"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 24), marks=pytest.mark.slow)])
def test_everyone_appears_once_with_their_own_grade_or_the_grader_asks(
    tmp_path, seeds, layout, is_ordinary
):
    for seed in seeds:
        check(tmp_path / str(seed) / "lab", layout, seed, is_ordinary)
