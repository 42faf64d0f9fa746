"""One submission or a class, and for which exercise."""

from pathlib import Path

import pytest

from autograder import grade
from autograder.base.errors import UsageError
from autograder.intake.reading import read
from tests.folders import write_files
from tests.intake.downloads import notebook, under, zipped
from tests.intake.samples import (
    EXERCISES,
    FOLDS,
    OTHER_FOLDS,
    PARSING,
    PDF,
    SOLVED,
    STUBS,
    TWENTY_ONE,
    only,
    problems,
    students,
    take,
    texts,
)

WORK = {"folds.py": FOLDS}
DEALING = "def draw(num, deck):\n    return []\n\ndef calc_score(hand):\n    return 0, 0\n"


@pytest.mark.parametrize(
    "files",
    [
        SOLVED,
        STUBS,
        {"src/folds.py": FOLDS, "tests/test_folds.py": "", "docs/essay.pdf": PDF},
        {"task1/folds.py": FOLDS, "task2/parsing.py": PARSING},
        {"folds.py": FOLDS, "folds (2).py": OTHER_FOLDS},
        {"folds.py": FOLDS, "folds_v2.py": OTHER_FOLDS, "my_folds.py": FOLDS},
        {"work/folds.py": FOLDS, "backup/folds.py": OTHER_FOLDS, "work copy/folds.py": FOLDS},
        {"folds.py": FOLDS, "v1/folds.py": OTHER_FOLDS, "v2/folds.py": OTHER_FOLDS},
        {"twenty_one/folds.py": FOLDS, "submission.zip": zipped(WORK)},
        {**STUBS, "lovelace.py": FOLDS},
        {**SOLVED, "lovelace.ipynb": notebook(FOLDS)},
        {"lovelace.py": FOLDS, "lovelace.ipynb": notebook(FOLDS), "lovelace.pdf": PDF},
        {"folds.py": FOLDS, "foo.py": "values = list()\n", "bar.py": "values = set()\n"},
        {"engine/folds.py": FOLDS, "dealer/parsing.py": f"import engine.folds\n{PARSING}"},
        {"task_1_101_max.py": FOLDS, "task_2_102_parse.py": PARSING},
        {"ada_2026_12_25.py": FOLDS},
        {"folds.py": FOLDS, "photo_20261225_101010_a.jpg": "", "photo_20261226_101011_a.jpg": ""},
        {"folds.py": FOLDS, "x/photo_20261225_101010_a.jpg": "", "x/photo_20261226_101_a.jpg": ""},
    ],
    ids=lambda files: " ".join(list(files)[-3:]),
)
def test_one_students_folder_is_one_submission(tmp_path, files):
    intake = take(tmp_path / "ada", files)
    assert (intake.is_class, intake.description) == (False, "Read ada as one submission.")
    assert (only(intake).id, only(intake).student, only(intake).problem) == ("ada", "ada", "")


@pytest.mark.parametrize(
    "files",
    [
        {"ada/folds.py": FOLDS, "bob/folds.py": FOLDS},
        {"ada/folds.py": FOLDS, "bob/parsing.py": PARSING},
        {"ada/folds.py": FOLDS, **under("bob", STUBS)},
        {"ada/folds.py": FOLDS, "bob/essay.pdf": PDF},
        {"ada/folds.py": FOLDS, "bob/": ""},
        {"ada.py": FOLDS, "bob.ipynb": notebook(FOLDS)},
        {"ada.py": SOLVED["folds.py"], "bob.py": STUBS["folds.py"]},
        {"ada.zip": zipped(WORK), "bob.rar": b"Rar!"},
        {"ada/.git/HEAD": "", "ada/src/folds.py": FOLDS, "bob.py": FOLDS},
        {"week 3/all/ada/folds.py": FOLDS, "week 3/all/bob/parsing.py": PARSING},
        {"all.zip": zipped({"ada/folds.py": FOLDS, "bob.zip": zipped(WORK)})},
        {"ada/monday/folds.py": FOLDS, "ada/friday/folds.py": OTHER_FOLDS, "bob/folds.py": FOLDS},
        {"ada_folds.py": FOLDS, "ada_parsing.py": PARSING, "bob.py": FOLDS},
        {"ada.pdf": PDF, "bob.pdf": PDF},
    ],
    ids=" ".join,
)
def test_a_folder_of_students_is_a_class(tmp_path, files):
    intake = take(tmp_path / "lab", files)
    assert intake.description == "Read lab as a class of 2 submissions."
    assert (intake.is_class, students(intake), intake.ledger.strays) == (True, ["ada", "bob"], ())


def test_folders_with_common_names_are_a_class_if_they_answer_one_task(tmp_path):
    files = {
        "solution/folds.py": FOLDS,
        "modules/folds.py": FOLDS,
        "notebook.ipynb": notebook(FOLDS),
    }
    intake = take(tmp_path, files)
    assert (students(intake), intake.ledger.strays) == (
        ["modules", "solution"],
        ("notebook.ipynb",),
    )


def test_sections_are_one_class(tmp_path):
    names = ("monday/ada", "monday/bob", "friday/ada", "friday/cy")
    intake = take(tmp_path, {f"{name}/folds.py": FOLDS for name in names})
    assert students(intake) == ["ada", "ada", "bob", "cy"]
    assert len({each.id for each in intake.submissions}) == 4


def test_files_of_nobody_are_listed_and_a_lone_document_needs_attention(tmp_path):
    loose = {"roster.csv": "", "syllabus.pdf": PDF, "folds.py": FOLDS, "cy.pdf": PDF}
    intake = take(tmp_path, {"ada/folds.py": FOLDS, "bob/folds.py": FOLDS, **loose})
    assert intake.ledger.strays == ("folds.py", "roster.csv", "syllabus.pdf")
    assert problems(intake) == {"cy": "There is no Python file or notebook, only cy.pdf."}


def test_several_paths(tmp_path):
    files = {"ada/folds.py": FOLDS, "ada/parsing.py": PARSING, "bob/parsing.py": PARSING}
    assert students(take(tmp_path, files, "bob", "ada", "ada")) == ["ada", "bob"]
    together = only(take(tmp_path, files, "ada/folds.py", "ada/parsing.py"))
    assert (together.student, list(texts(together))) == ("ada", ["folds.py", "parsing.py"])


def test_paths_of_one_name_are_told_apart(tmp_path):
    files = {f"{name}/ps1/folds.py": FOLDS for name in ("ada", "bob")}
    assert students(take(tmp_path, files, "ada/ps1", "bob/ps1")) == ["ada", "bob"]
    files = {"a/cy/folds.py": FOLDS, "b/cy/folds.py": OTHER_FOLDS}
    namesakes = take(tmp_path, files, "a/cy", "b/cy")
    assert students(namesakes) == ["cy", "cy"]
    assert namesakes.submissions == take(tmp_path, files, "b/cy", "a/cy").submissions


def test_the_path_may_be_a_dot(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path / "ada", WORK))
    assert only(read([Path(".")], EXERCISES)).student == "ada"


def test_the_user_can_settle_it(tmp_path):
    twice = {"ada.py": FOLDS, "bob.py": OTHER_FOLDS}
    assert len(only(take(tmp_path / "a", twice, take_as="single")).files) == 2
    once = {"ada.py": FOLDS, "bob.py": PARSING}
    assert students(take(tmp_path / "b", once, take_as="class")) == ["ada", "bob"]
    alone = take(tmp_path / "c", {"ada/twenty_one/folds.py": FOLDS}, take_as="class")
    assert (alone.is_class, students(alone)) == (True, ["ada"])


def test_a_misspelt_way_to_settle_it_is_refused(tmp_path):
    with pytest.raises(UsageError, match="take_as must be"):
        grade(write_files(tmp_path, WORK), take_as="Class")


def test_the_only_student_in_a_class_folder_keeps_their_name(tmp_path):
    assert only(take(tmp_path / "submissions", {"ada/folds.py": FOLDS})).student == "ada"


def test_output_and_the_instructors_files_are_never_read(tmp_path):
    earlier = {"results.json": "{}", "grades.csv": "", "feedback/ada.html": "", "book.csv": ""}
    files = {"ada/folds.py": FOLDS, "bob/folds.py": FOLDS, "out/notes.txt": "", "book.csv": ""}
    leave_out = [tmp_path / "out", tmp_path / "book.csv"]
    for paths in ((), ("ada", "bob", "out", "book.csv", "last week")):
        intake = take(tmp_path, files | under("last week", earlier), *paths, leave_out=leave_out)
        assert (students(intake), intake.ledger.strays) == (["ada", "bob"], ())


def test_a_student_who_graded_or_made_an_environment_in_their_folder_stays(tmp_path):
    files = under("ada", {**WORK, "results.json": "", "grades.csv": ""})
    files |= under("bob", {**WORK, "pyvenv.cfg": "", "bin/tool.py": ""})
    assert [texts(each) for each in take(tmp_path, files).submissions] == [WORK, WORK]


@pytest.mark.parametrize("files", [{"ada/": ""}, {"ada/notes.txt": "", "ada/.git/x.py": FOLDS}])
@pytest.mark.parametrize("take_as", [None, "single"])
def test_a_folder_with_nothing_to_grade_is_refused(tmp_path, files, take_as):
    with pytest.raises(UsageError, match="nothing to grade in ada"):
        take(tmp_path, files, "ada", take_as=take_as)


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Cannot read .*nowhere"):
        take(tmp_path, {}, "nowhere")


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.name)
def test_an_untouched_handout_tells_its_exercise(tmp_path, exercise):
    intake = take(tmp_path, {file.path: file.text for file in exercise.handout_files})
    assert (intake.exercise, intake.is_class, problems(intake)) == (exercise, False, {})


def test_names_in_any_spelling_tell_the_exercise(tmp_path):
    assert take(tmp_path, {"a.py": "def parseAll(cards):\n    return []\n"}).exercise == TWENTY_ONE


def test_finished_work_outweighs_the_stubs_of_another_exercise(tmp_path):
    assert take(tmp_path, {**STUBS, "mine.py": DEALING}).exercise.name == "dealing"


def test_work_that_tells_no_exercise_asks_for_one(tmp_path):
    with pytest.raises(UsageError, match="--exercise"):
        take(tmp_path, {"hello.py": "print('hello')\n"})
    assert only(read([tmp_path], [TWENTY_ONE])).problem == ""


def test_a_tie_between_exercises_is_not_guessed(tmp_path):
    with pytest.raises(UsageError, match="fits dealing and twenty_one equally well"):
        take(tmp_path, {"ada/folds.py": FOLDS, "bob/dealing.py": DEALING})


def test_work_for_another_exercise_needs_attention(tmp_path):
    files = {"ada/folds.py": FOLDS, "bob/folds.py": FOLDS, "cy/mine.py": DEALING}
    files |= {
        "dee/folds.py": SOLVED["folds.py"],
        "dee/dealing.py": DEALING,
        "eve/a.py": "def main(): print()",
    }
    assert problems(take(tmp_path, files)) == {
        "cy": "This is work for dealing, not for twenty_one."
    }


def test_an_id_stays_when_a_namesake_joins(tmp_path):
    before = take(tmp_path, {"ada/folds.py": FOLDS, "Bob Sample/folds.py": FOLDS})
    after = take(tmp_path, {"ada.py": OTHER_FOLDS})
    assert [each.id for each in before.submissions] == ["ada", "Bob_Sample"]
    assert set(before.submissions) < set(after.submissions)
