"""Each item of the input ends as a student's work, as clutter or as a question."""

import pytest

from autograder.base.errors import UsageError
from autograder.base.input_ledger import Answer
from autograder.intake.wildcards import expand_wildcards
from tests.folders import write_files
from tests.intake.downloads import notebook, under, zipped
from tests.intake.samples import (
    FOLDS,
    OTHER_FOLDS,
    PARSING,
    PDF,
    SOLVED,
    STUBS,
    TESTS,
    only,
    open_questions,
    problems,
    students,
    take,
    texts,
)

WORK, OTHER = {"folds.py": FOLDS}, {"folds.py": OTHER_FOLDS}
BOB = under("bob", WORK)
TWO = under("ada", WORK) | BOB
OUTPUT = {"results.json": "{}", "grades.csv": "", "feedback/ada.html": ""}
DOWNLOADS = {
    "moodle": under("Ada_1_assignsubmission_file", WORK)
    | under("Bob_2_assignsubmission_file", WORK),
    "canvas": {"ada_11_901_folds.py": FOLDS, "bob_12_902_folds.py": FOLDS},
    "blackboard": {f"L_{n}_attempt_2026-03-09-21-14-05_folds.py": FOLDS for n in ("ada", "bob")},
    "brightspace": {f"{n} - Mar 9, 2026 914 PM/folds.py": FOLDS for n in ("1-5 - A", "2-5 - B")},
    "gradescope": {"submission_metadata.yml": "", **under("submission_1", WORK)},
}


def versions(*names):
    return {f"{name}/folds.py": f"{FOLDS}# {name}\n" for name in names}


@pytest.mark.parametrize(
    "files",
    [
        under("ada", versions("monday", "tuesday", "wednesday", "thursday")) | BOB,
        under("ada", versions("monday", "friday")) | under("bob", versions("monday", "friday")),
        under("ada", versions("2026-03-09", "mar 10", "attempt 3", "ada_v4")) | BOB,
        under("ada", versions("hw", "project")) | under("bob", versions("bob", "bob final")),
        under("ada", versions("v1", "v2")) | {"bob/essay.pdf": PDF},
        {"ada.py": FOLDS, "test_ada.py": TESTS, "bob.py": FOLDS, "Bob_tests.py": TESTS},
        {"ada_part1.py": FOLDS, "ada_part2.py": PARSING, "ada report.pdf": PDF, "bob.py": FOLDS},
        {"ada.py": FOLDS, "ada.ipynb": notebook(FOLDS), "bob.py": FOLDS},
        {**TWO, "ada_test.py": TESTS, "bob.zip": zipped(WORK), "bob (2).zip": zipped(WORK)},
        {**TWO, "venv/pyvenv.cfg": "", "venv/bin/tool.py": "def parse(text):\n    return 1\n"},
        {**TWO, **under("marking/hw1", OUTPUT), **under(".ipynb_checkpoints", WORK)},
        {**TWO, **under("twenty_one", STUBS), "data/deck.csv": "", "roster.csv": ""},
        {"ada.py": FOLDS, "bob.py": FOLDS, "TestBob.py": TESTS, "tests/test_ada.py": TESTS},
        {**TWO, **under("handout", STUBS), "hw3_starter.zip": zipped(STUBS)},
        {**TWO, **under("before regrading", {**OUTPUT, "feedback/bob.html": ""})},
        under("ada", WORK) | under("late", BOB),
        under("Section 1/ada", WORK) | under("Section 2", BOB),
        under("ada", WORK) | {"by email/bob.py": FOLDS},
        {**under("first", TWO), **under("second", TWO)},
        {**under("lab", TWO), "lab.zip": zipped(TWO)},
    ],
    ids=lambda files: " ".join(list(files)[::2]),
)
def test_nobody_appears_who_is_not_in_the_class(tmp_path, files):
    intake = take(tmp_path / "in", files)
    assert (students(intake), open_questions(intake)) == (["ada", "bob"], [])
    assert set(problems(intake)) == ({"bob"} if "bob/essay.pdf" in files else set())


@pytest.mark.parametrize(
    ("adas", "bobs"),
    [(["laptop", "uni"], ["home", "school"]), ("12", "12"), ("123456789", "1"), ("abcd", ".")],
)
def test_versions_that_could_be_students_are_a_question(tmp_path, adas, bobs):
    intake = take(tmp_path, under("ada", versions(*adas)) | under("bob", versions(*bobs)))
    assert students(intake) == ["ada", "bob"]
    assert open_questions(intake)[0] == ("one_or_several", "ada")


@pytest.mark.parametrize("path", ["Team {}/folds.py", "Team {}.py", "Team {}/ann/folds.py"])
def test_the_stub_of_another_exercise_does_not_make_teams_one_student(tmp_path, path):
    intake = take(tmp_path / "dl", {path.format(n): f"{FOLDS}# {n}\n" for n in "1234"})
    assert students(intake) == ["Team 1", "Team 2", "Team 3", "Team 4"]


def test_numbered_folders_are_not_copies_of_a_stub_of_that_name(tmp_path):
    team = "class Team:\n    def __init__(self, name):\n        self.name = name\n"
    intake = take(tmp_path / "dl", {f"Team {n}/team.py": f"{team}# {n}\n" for n in "12"})
    assert (intake.exercise.name, students(intake)) == ("classes", ["Team 1", "Team 2"])


def test_loose_tests_go_with_their_module(tmp_path):
    files = {"ada.py": FOLDS, "test_ada.py": TESTS, "bob.py": FOLDS, "test_zed.py": TESTS}
    intake = take(tmp_path, files)
    assert list(texts(intake.submissions[0])) == ["ada.py", "test_ada.py"]
    assert open_questions(intake) == [("which_student", "test_zed.py")]


def test_a_version_is_shown_with_its_tests(tmp_path):
    intake = take(tmp_path, BOB | under("ada", versions("v1", "v2") | {"v2/test_mine.py": TESTS}))
    assert [file.path for file in intake.versions["ada/v2"]] == ["folds.py", "test_mine.py"]


def test_loose_work_with_an_odd_ending_is_a_question_and_an_index_is_not(tmp_path):
    odd = {"cy.phy": FOLDS, "di.ipnyb": notebook(FOLDS), "ed.html": "<html>"}
    intake = take(tmp_path, TWO | odd | {"index.html": "<html>", "New folder/.keep": ""})
    assert [each.id for each in intake.submissions] == ["ada", "bob"]
    assert open_questions(intake) == [("which_student", name) for name in odd]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"cy/pyvenv.cfg": "", "cy/Lib/site-packages/six.py": ""},
            "never graded were handed in: Lib, pyvenv.cfg",
        ),
        ({"cy/.venv/pyvenv.cfg": "", "cy/.git/HEAD": ""}, "never graded"),
        ({"cy/conda-meta/history": ""}, "never graded"),
        ({"cy/pyvenv.cfg": "", "cy/Scripts/folds.py": FOLDS}, "in cy/Scripts/folds.py"),
        ({"cy/parsing.py": PARSING, "cy/.work/folds.py": FOLDS}, "in cy/.work/folds.py"),
        (under("cy", STUBS | under(".ipynb_checkpoints", WORK)), "work was skipped"),
        (under("cy", {**STUBS, "pyvenv.cfg": "", "lib/folds.py": FOLDS}), "in cy/lib/folds.py"),
        (under("cy", {**STUBS, "mine.txt": FOLDS}), "in cy/mine.txt"),
        (under("cy", {**STUBS, "mine.txt": FOLDS.encode("utf-16")}), "in cy/mine.txt"),
        (under("cy", {**STUBS, "folds.py.bak": FOLDS}), "in cy/folds.py.bak"),
        (under("cy", {**STUBS, "answers.md": FOLDS}), "in cy/answers.md"),
        (under("cy", {**STUBS, "folds.phy": FOLDS}), "in cy/folds.phy"),
        (under("cy", {**STUBS, "work.ipnyb": notebook(FOLDS)}), "in cy/work.ipnyb"),
        (under("cy", {**STUBS, "work.html": "<html>"}), "may be in work.html"),
        (under("cy", {**STUBS, "folds.py.lnk": "L"}), "may be in folds.py.lnk"),
        (under("cy", OUTPUT), "never graded"),
        (under("cy/grades", OUTPUT), "never graded were handed in: grades"),
        ({"cy/folds.py": bytes(12)}, "only NUL bytes"),
        ({"cy/folds.py": ""}, "There is no code in folds.py"),
        ({"cy.py": "\n"}, "There is no code in cy.py"),
        (under("cy", SOLVED | {"folds.py": ""}), "There is no code in folds.py"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_student_with_nothing_to_judge_needs_attention(tmp_path, files, cause):
    found = problems(take(tmp_path, TWO | files))
    assert list(found) == ["cy"] and cause in found["cy"]


@pytest.mark.parametrize("bob", [{"bob.py": ""}, {"bob.pdf": PDF}, {"bob/pyvenv.cfg": ""}])
def test_in_a_class_of_two_the_one_without_work_stays(tmp_path, bob):
    assert list(problems(take(tmp_path / "submissions", {"ada.py": FOLDS, **bob}))) == ["bob"]


@pytest.mark.parametrize("site", DOWNLOADS)
@pytest.mark.parametrize(
    "extra",
    [
        under("cy by email", WORK),
        WORK,
        {"cy.rar": b"Rar!"},
        {"cy.pdf": PDF},
        {"cy.txt": FOLDS},
        {".cy.zip.icloud": ""},
        {"cy.zip.crdownload": ""},
        {".cy/a.py": FOLDS},
    ],
    ids=" ".join,
)
def test_work_beside_a_download_is_a_question(tmp_path, site, extra):
    intake = take(tmp_path, DOWNLOADS[site] | extra | {"syllabus.pdf": PDF})
    name = next(iter(extra)).partition("/")[0]
    assert open_questions(intake) == [("which_student", name)]
    assert set(intake.ledger.strays) == {name, "syllabus.pdf"}


def test_beside_a_zipped_download_only_a_new_name_is_a_new_student(tmp_path):
    files = {"all.zip": zipped(DOWNLOADS["canvas"]), **versions("ada by email", "cy")}
    intake = take(tmp_path, files)
    assert students(intake) == ["ada", "bob", "cy"]
    assert open_questions(intake) == [("which_student", "ada by email")]


def test_work_outside_nbgraders_assignment_is_a_question(tmp_path):
    files = {f"{name}/twenty_one/folds.py": FOLDS for name in ("ada", "bob", "cy", "dee")}
    files |= {"ada/warm_up/a.py": "", "bob/folds.py": OTHER_FOLDS, "cy/again/folds.py": FOLDS}
    intake = take(tmp_path / "submitted", files)
    assert [path for _, path in open_questions(intake)] == ["bob/folds.py", "cy/again"]
    assert intake.ledger.clutter_by_reason == {"another assignment": ["ada/warm_up"]}


def test_late_students_in_a_folder_of_their_own_are_students(tmp_path):
    intake = take(tmp_path, TWO | under("late", versions("cy", "dee")))
    assert students(intake) == ["ada", "bob", "cy", "dee"]


def test_one_student_in_a_folder_beside_a_class_is_a_student(tmp_path):
    intake = take(tmp_path, under("Section 1", TWO) | under("late/cy", WORK))
    assert (students(intake), open_questions(intake)) == (["ada", "bob", "cy"], [])


@pytest.mark.parametrize("names", [["Hà", "Hạ"], ["team_1_2", "team_12"]])
def test_names_that_are_only_alike_stay_apart_with_the_same_work(tmp_path, names):
    assert sorted(students(take(tmp_path, {f"{n}.py": FOLDS for n in names}))) == sorted(names)


def test_a_late_folder_may_hold_another_version(tmp_path):
    intake = take(tmp_path, TWO | under("late work/bob", OTHER))
    assert (students(intake), open_questions(intake)) == (
        ["ada", "bob"],
        [("which_version", "bob")],
    )
    assert only(take(tmp_path, {}, "late work")).id == "bob"


def test_the_ledger_counts_the_files_and_names_the_clutter(tmp_path):
    files = TWO | {"ada/notes.txt": "", "ada/__pycache__/a.pyc": "", "book.csv": "", "a.txt": ""}
    ledger = take(tmp_path, files, leave_out=[tmp_path / "book.csv"]).ledger
    assert (
        ledger.summary == "3 files matched to students, 1 item matched no student, 2 items skipped."
    )
    assert [each.path for each in ledger.clutter] == ["ada/__pycache__", "book.csv"]


@pytest.mark.parametrize("out", ["ada", "ada/src"])
def test_the_output_may_not_go_where_work_lies(tmp_path, out):
    files = under("ada/src", WORK) | BOB | under("cy", WORK)
    with pytest.raises(UsageError, match="choose another --out"):
        take(tmp_path, files, leave_out=[tmp_path / out])
    intake = take(tmp_path, under(out, OUTPUT), leave_out=[tmp_path / out])
    assert open_questions(intake) or "ada/src/folds.py" in problems(intake)["ada"]


@pytest.mark.parametrize("name", ["homework.py", "solution.py", "hw3 final.ipynb", "Untitled.py"])
@pytest.mark.parametrize("others", [TWO, {"ada.py": FOLDS, "bob.py": FOLDS}])
def test_a_loose_file_that_names_nobody_is_a_question(tmp_path, name, others):
    intake = take(tmp_path, others | {name: notebook(FOLDS) if "ipynb" in name else FOLDS})
    assert (students(intake), open_questions(intake)) == (["ada", "bob"], [("which_student", name)])


def test_files_that_name_nobody_are_versions_unless_they_are_a_whole_class(tmp_path):
    intake = take(tmp_path / "ada", {"homework.py": FOLDS, "solution.py": OTHER_FOLDS})
    assert (only(intake).id, intake.ledger.questions[0].kind) == ("ada", "which_version")
    intake = take(tmp_path / "in", {f"solution{number}.py": FOLDS for number in range(1, 6)})
    assert (len(intake.submissions), open_questions(intake)) == (5, [])


def test_the_instructor_says_whose_an_item_is(tmp_path):
    (question,) = take(tmp_path, DOWNLOADS["canvas"] | {"extra.py": PARSING}).ledger.questions

    def answered(*answer):
        intake = take(tmp_path, {}, answers={question.key: Answer(*answer)})
        return intake, (open_questions(intake), [each.path for each in intake.ledger.answered])

    settled = ([], ["extra.py"])
    intake, left = answered("give_to", "ada-11")
    assert (list(texts(intake.submissions[0])), left) == (["extra.py", "folds.py"], settled)
    intake, left = answered("own_student", "Cy Sample")
    assert (students(intake), left) == (["ada", "bob", "Cy Sample"], settled)
    intake, left = answered("ignore")
    assert (intake.ledger.clutter[0].path, left) == ("extra.py", settled)
    assert answered("give_to", "nobody")[1] == ([("which_student", "extra.py")], [])


def test_an_answer_follows_the_content_and_not_the_name(tmp_path):
    (question,) = take(tmp_path / "first", TWO | WORK).ledger.questions
    answers = {question.key: Answer("ignore")}
    renamed = take(tmp_path / "renamed", TWO | {"homework.py": FOLDS}, answers=answers)
    assert (open_questions(renamed), texts(renamed.submissions[0])) == ([], WORK)
    changed = take(tmp_path / "changed", TWO | OTHER, answers=answers)
    assert open_questions(changed) == [("which_student", "folds.py")]
    twice = take(tmp_path / "twice", TWO | WORK | {"homework.py": FOLDS}, answers=answers)
    assert open_questions(twice) == [("which_student", "homework.py")]
    assert texts(only(take(tmp_path / "cy", WORK, answers=answers))) == WORK


def test_a_chosen_version_is_found_by_its_content_and_only_for_its_student(tmp_path):
    first = {"v1/folds.py": FOLDS, "v2/folds.py": OTHER_FOLDS}
    adas, bobs = take(tmp_path, under("ada", first) | under("bob", first)).ledger.questions
    answers = {adas.key: adas.options[0]}
    swapped = take(tmp_path, under("ada/v2", WORK) | under("ada/v1", OTHER), answers=answers)
    assert (texts(swapped.submissions[0]), swapped.ledger.questions) == (WORK, (bobs,))
    resubmitted = take(tmp_path, {"ada/v1/folds.py": f"{FOLDS}# new"}, answers=answers)
    assert (len(resubmitted.ledger.questions), resubmitted.ledger.answered) == (2, ())


def test_work_that_is_given_to_a_student_may_be_another_version(tmp_path):
    (whose,) = take(tmp_path, DOWNLOADS["canvas"] | under("a mail", OTHER)).ledger.questions
    answers = {whose.key: Answer("give_to", "ada-11")}
    (question,) = take(tmp_path, {}, answers=answers).ledger.open_questions
    assert (question.kind, question.submission) == ("which_version", "ada-11")
    answers[question.key] = next(each for each in question.options if each.target == "a mail")
    ada, _ = take(tmp_path, {}, answers=answers).submissions
    assert (texts(ada), ada.origin.site_id) == (OTHER, "11")


@pytest.mark.parametrize(
    ("files", "kind", "names"),
    [
        (under("smith", versions("cy", "dee")), "one_or_several", ["bob", "cy", "dee"]),
        (versions("cy", "cy (2)"), "which_version", ["bob", "cy", "cy"]),
    ],
)
def test_each_option_settles_its_question(tmp_path, files, kind, names):
    (question,) = take(tmp_path, BOB | files).ledger.open_questions
    assert question.kind == kind
    for option in question.options:
        intake = take(tmp_path, {}, answers={question.key: option})
        assert (open_questions(intake), problems(intake)) == ([], {})
        if option.action == "grade_version":
            chosen = files[f"{option.target}/folds.py"]
            assert texts(intake.submissions[1]) == {"folds.py": chosen}
        assert (students(intake) == names) == (option.action == "separate")


def test_a_version_within_a_folder_can_be_chosen(tmp_path):
    files = versions("monday", "friday")
    (question,) = take(tmp_path / "ada", files).ledger.questions
    assert not question.needs_answer
    answers = {question.key: next(each for each in question.options if each.target == "friday")}
    assert texts(only(take(tmp_path / "ada", {}, answers=answers))) == {
        "folds.py": files["friday/folds.py"]
    }


def test_namesakes_side_by_side_are_both_graded_and_a_question(tmp_path):
    intake = take(tmp_path, TWO | {"ada.zip": zipped(OTHER)})
    assert (students(intake), problems(intake)) == (["ada", "ada", "bob"], {})
    assert "but may be one" in intake.ledger.unowned_work[0]
    settled = take(tmp_path, {}, answers={intake.ledger.questions[0].key: Answer("separate")})
    assert (settled.submissions, open_questions(settled)) == (intake.submissions, [])


def test_wildcards_are_expanded_unless_the_path_exists(tmp_path):
    folder = write_files(tmp_path / "lab [1]", {"ada.py": "", "bob.py": "", "cy.txt": ""})
    assert expand_wildcards([folder / "*.py"]) == [folder / "ada.py", folder / "bob.py"]
    assert expand_wildcards([folder, folder / "c?.txt"]) == [folder, folder / "cy.txt"]
    with pytest.raises(UsageError, match="Nothing matches"):
        expand_wildcards([folder / "*.zip"])


@pytest.mark.skipif("os.name != 'posix'", reason="Windows allows no ? in a name")
def test_a_name_with_a_wildcard_in_it_is_taken_as_it_is(tmp_path):
    write_files(tmp_path, {"why?.py": "", "whys.py": ""})
    assert expand_wildcards([tmp_path / "why?.py"]) == [tmp_path / "why?.py"]
