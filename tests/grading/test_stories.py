"""What an instructor does over some days, and the scores that must come of it."""

import shutil
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest

from autograder.base.input_ledger import Answer
from autograder.base.records import Finding
from autograder.grading.steps import regrade
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.publishing.writing import republish
from autograder.results.review.importing import read_import
from autograder.results.review.marked_class import MarkedClass
from autograder.results.store.database import Store
from autograder.results.store.saved_runs import outlines
from tests.folders import contents
from tests.grading.course import ON_TIME, Course, code, judged_by_its_text
from tests.results.publishing.runs import without_workers
from tests.results.review.reviewing import Tab

ADAS_STAR = "student,criterion,earned\nada,b,yes\n"
CYS_ZERO = "id,task,earned\ncy,a,no\ncy,b,no\n"
BOOK = "Student,ID,SIS Login ID,Section,hw1 (9)\nPoints Possible,,,,2\nAda Sample,41,ada,A,\n"


@pytest.fixture
def real_course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    course = Course(tmp_path)
    course.put({"class/ada/hw1.py": 1, "class/bob/hw1.py": 0, "mail/bob.py": 2})
    course.put({"marks.csv": ADAS_STAR, "policy.toml": ON_TIME})
    return course


@pytest.fixture
def course(real_course):
    real_course.judged = []

    def judge(work, exercise):
        real_course.judged.append(work.id)
        return judged_by_its_text(work, exercise)

    with without_workers(judge):
        yield real_course


@pytest.mark.parametrize(
    ("calls", "ada", "bob"),
    [
        (["class", "mail/bob.py --update"], 1, 2),
        (["class", "mail/bob.py --update", "class"], 1, 2),
        (["class", "mail/bob.py --update", "--out grades"], 1, 2),
        (["class", "mail/bob.py --update", "class --forget updates"], 1, 0),
        (["class", "mail/bob.py --update", "--forget updates"], 1, 0),
        (["class --overrides marks.csv", "class"], 2, 0),
        (["class --overrides marks.csv --points a=3", "class --forget overrides"], 3, 0),
        (["class --points a=3", "--points b=5", "--forget points --points b=2"], 1, 0),
        (["class --drop a", "class"], 0, 0),
        (["class --drop a", "class --points a=2"], 2, 0),
        (["class --drop a", "--forget drop"], 1, 0),
    ],
)
def test_a_run_changes_only_what_it_is_given(course, calls, ada, bob):
    assert [course.run(call) for call in calls] == [0] * len(calls)
    assert course.scores == {"ada": ada, "bob": bob}


def test_one_line_says_what_is_remembered(course, capsys):
    course.run("class --overrides marks.csv --points a=3")
    course.run("mail/bob.py --update")
    (course.root / "marks.csv").unlink()
    capsys.readouterr()
    course.run("class --drop b")
    (line,) = (each for each in capsys.readouterr().out.split("\n") if "Remembered" in each)
    assert "--overrides marks.csv (it is gone" in line and "--points a=3, 1 update (bob)" in line
    assert "--drop" not in line


def test_remembered_files_are_read_again_or_else_their_copies(course, tmp_path, monkeypatch):
    late = ON_TIME.replace('bob = "2020-03-09', 'ada = "2020-03-10')
    course.put({"policy.toml": late, "book.csv": BOOK, "who.csv": "folder,student\nada,41\n"})
    course.run("class --policy policy.toml --gradebook book.csv --people who.csv")
    assert course.scores["ada"] == 0
    course.put({"policy.toml": late + '[extensions]\nada = "2020-03-11 12:00Z"\n'})
    course.run("class/bob --update")
    assert course.scores["ada"] == 1
    before = course.results.grades
    for name in ("policy.toml", "book.csv", "who.csv"):
        (tmp_path / name).unlink()
    shutil.rmtree("class")
    monkeypatch.chdir("mail")
    course.run("--out ../grades --fresh", kit="")
    monkeypatch.chdir(tmp_path)
    assert course.results.grades == before
    assert (course.out / "book.csv").read_text().endswith("A,1\n")
    assert course.run("--forget gradebook --forget people --forget policy") == 0
    assert not (course.out / "book.csv").exists() and not course.results.grades[0].penalty_reason


def test_a_wrong_call_changes_nothing_and_names_the_remembered_cause(course, capsys):
    course.run("class --overrides marks.csv")
    before = contents(course.out)
    assert course.run("class --policy none.toml") == 2
    assert course.run("class --forget marks") == 2
    course.put({"marks.csv": ADAS_STAR.replace("ada", "nobody")})
    capsys.readouterr()
    assert course.run("class") == 2
    assert "remembers --overrides marks.csv: see --forget" in capsys.readouterr().err
    assert contents(course.out) == before
    assert course.run("--out elsewhere") == 2 and not (course.root / "elsewhere").exists()


def test_remembered_files_may_name_a_student_who_has_left(course):
    course.put({"class/cy/hw1.py": 2, "class/di/hw1.py": 2, "who.csv": "folder,student\nada,A\n"})
    course.run("class --overrides marks.csv --policy policy.toml --people who.csv")
    for name in ("ada", "bob"):
        shutil.move(f"class/{name}", name)
    assert course.run("class") == 0 and course.scores == {"cy": 2, "di": 2}
    shutil.move("ada", "class")
    assert course.run("class") == 0 and course.scores["ada"] == 2


def test_an_assistants_export_may_name_a_student_who_has_left(course):
    course.run("class")
    course.mark("ada", "b", True)
    theirs = Marking(course.out).export() + b"bob,a,yes\r\n"
    shutil.move("class/ada", "ada")
    course.run("class --class")
    found = read_import(MarkedClass(course.out), [("kim.csv", theirs)])
    assert ([mark.student for mark in found.new], found.known) == (["bob"], 1)


def test_a_second_exercise_takes_no_decision_of_the_first_and_loses_none(course):
    course.put({"two/ada/hw2.py": 0, "two/bob/hw2.py": 1})
    course.run("class --overrides marks.csv --points a=3")
    course.run("mail/bob.py --update")
    course.mark("bob", "a", False)
    assert course.run("two") == 0 and course.scores == {"ada": 0, "bob": 1}
    course.judged.clear()
    assert course.run("--exercise hw1", kit="") == 0 and course.scores == {"ada": 4, "bob": 1}
    assert course.judged == []
    course.put({"hw2/ada.py": 2})
    assert course.run("hw2/ada.py --update", kit="") == 0 and course.scores == {"ada": 2, "bob": 1}
    assert course.run("class", kit="") == 0 and course.scores == {"ada": 4, "bob": 1}
    names = {path.name for run in outlines(Store(course.out)).values() for path in run.paths}
    assert names == {"class", "two", "bob.py", "ada.py", "marks.csv"}


def test_a_run_that_changes_nothing_writes_nothing_to_the_store(course):
    course.run("class --overrides marks.csv")
    before = contents(course.out)
    course.run("class")
    course.run("--out grades")
    assert contents(course.out) == before


@pytest.mark.parametrize(("option", "score"), [(0, 1), (1, 2)])
def test_new_work_on_the_site_after_an_update_is_a_question(course, option, score):
    course.run("class")
    course.run("mail/bob.py --update")
    course.put({"class/bob/hw1.py": 1})
    assert course.run("class") == course.run("class") == 1 and course.scores["bob"] is None
    course.answer("bob", option)
    assert course.run("class") == 0 and course.scores["bob"] == score
    course.put({"class/bob/hw1.py": code(0, note="Once more")})
    assert course.run("class") == 1
    assert course.run("mail/bob.py --update") == course.run("class") == 0
    assert course.scores["bob"] == 2


def test_an_update_from_the_students_own_place_is_no_second_version(course):
    course.run("class --policy policy.toml")
    course.put({"class/bob/hw1.py": 1})
    assert course.run("class/bob --update") == 0
    course.put({"class/bob/hw1.py": 2})
    assert course.run("class") == 0 and course.scores["bob"] == 2


def test_a_student_who_emailed_and_then_used_the_site_is_there_once(course):
    course.put({"dl/Ada Sample_731_assignsubmission_file/hw1.py": 1, "mail/Cy Sample.py": 2})
    course.run("dl")
    course.run("'mail/Cy Sample.py' --update")
    course.put({"dl/Cy Sample_732_assignsubmission_file/hw1.py": 0})
    assert course.run("dl") == course.run("dl") == 1
    assert course.scores == {"Ada_Sample-731": 1, "Cy_Sample-732": None}
    course.answer("Cy_Sample-732", 1)
    assert course.scores["Cy_Sample-732"] == 2


@pytest.mark.parametrize("cure", ["a time", "an answer"])
def test_emailed_work_does_not_inherit_being_on_time(course, cure, capsys):
    course.run("class --policy policy.toml")
    assert course.run("mail/bob.py --update") == course.run("class") == 1
    assert course.scores == {"ada": 1, "bob": None} and "[handed_in]" in capsys.readouterr().out
    if cure == "a time":
        course.put({"policy.toml": ON_TIME.replace('"2020-03-09', '"2020-03-10')})
    else:
        course.answer("bob", Answer("keep_time"))
    assert course.run("--out grades") == course.run("mail/bob.py --update") == 0
    assert course.scores["bob"] == (1 if cure == "a time" else 2)
    course.put({"mail/bob.py": code(2, note="A second email")})
    assert course.run("mail/bob.py --update") == 1


def test_work_that_is_emailed_before_the_deadline_is_on_time(course):
    due = datetime.now(timezone.utc) + timedelta(days=2)
    course.put({"policy.toml": f"due = {due.isoformat()}\npenalty_per_day = 0.5\n"})
    course.run("class --policy policy.toml")
    assert course.run("mail/bob.py --update") == 0 and course.scores["bob"] == 2


@pytest.mark.parametrize("stars", [0, 1])
@pytest.mark.parametrize("from_a_file", [True, False])
def test_a_mark_does_not_go_to_a_namesake_from_another_section(course, stars, from_a_file):
    course.put({"other/ada/hw1.py": stars, "other/cy/hw1.py": 2, "other/di/hw1.py": 2})
    course.run("class" + " --overrides marks.csv" * from_a_file)
    if not from_a_file:
        course.mark("ada", "b", True)
    assert course.run("other") == course.run("other") == 1
    assert course.scores == {"ada": None, "cy": 2, "di": 2}
    course.answer("ada", Answer("other_student"))
    assert course.run("other") == 0 and course.scores["ada"] == stars
    Marking(course.out).history.undo()
    assert regrade(course.out).needs_attention
    course.answer("ada", Answer("same_student"))
    assert course.scores["ada"] == stars + 1


def test_a_row_does_not_go_to_a_namesake_with_another_id(course):
    for folder, number in (("one", 731), ("two", 900)):
        course.put({f"{folder}/Ada Sample_{number}_assignsubmission_file/hw1.py": 1})
    course.put({"marks.csv": ADAS_STAR.replace("ada", "Ada Sample")})
    course.run("one --overrides marks.csv")
    assert course.run("two") == course.run("two") == 1
    course.answer("Ada_Sample-900", Answer("other_student"))
    assert course.scores == {"Ada_Sample-900": 1}


@pytest.mark.parametrize(
    "folders", [("ada", "ada"), ("ada_1_assignsubmission_file", "ada_9_assignsubmission_file")]
)
def test_a_time_in_the_policy_does_not_go_to_a_namesake(course, folders):
    late = ON_TIME.replace('bob = "2020-03-09', 'ada = "2020-03-10')
    course.put({f"one/{folders[0]}/hw1.py": 1, f"other/{folders[1]}/hw1.py": 2, "late.toml": late})
    course.put({f"other/{folders[1].replace('ada', 'cy').replace('9', '8')}/hw1.py": 2})
    course.put({f"one/{folders[0].replace('ada', 'bob').replace('1', '2')}/hw1.py": 2})
    assert course.run("one --policy late.toml") == 0
    assert course.run("other") == course.run("other") == 1
    ada = min(course.scores)
    course.answer(ada, Answer("other_student"))
    assert course.scores[ada] == 2
    course.run("one")
    assert [*course.scores.values()] in ([0, 2], [None, 2])  # The penalty, or a question.


def test_files_that_were_rewritten_for_the_next_homework_do_not_reach_the_last(course, capsys):
    late = ON_TIME.replace('bob = "2020-03-09', 'ada = "2020-03-10')
    options = "--overrides marks.csv --policy policy.toml"
    course.put({"policy.toml": late, "two/ada/hw2.py": 0, "two/bob/hw2.py": 0})
    course.run(f"class {options}")
    course.put({"policy.toml": ON_TIME, "marks.csv": ADAS_STAR.replace("ada", "bob")})
    course.run(f"two {options}")
    assert course.run("class") == 0 and course.scores == {"ada": 1, "bob": 0}
    assert "policy.toml (it was rewritten for another exercise" in capsys.readouterr().out
    assert course.run(f"class {options}") == 0 and course.scores == {"ada": 1, "bob": 1}


def test_a_new_name_on_canvas_keeps_the_id_the_marks_and_the_emailed_work(course):
    for folder, surname in (("old", "sample"), ("later", "married")):
        course.put({f"{folder}/{surname}ada_4101_88001_hw1.py": 1})
        course.put({f"{folder}/{surname}bob_4102_88002_hw1.py": 0, "mail/samplebob-4102.py": 2})
    course.run("old")
    course.mark("sampleada-4101", "b", True)
    course.run("mail/samplebob-4102.py --update")
    assert course.run("later") == 0 and course.scores == {"sampleada-4101": 2, "samplebob-4102": 2}


def moodle_download(folder, *names):
    return {
        f"{folder}/{name}_{number}_assignsubmission_file_/hw1.py": 1
        for number, name in enumerate(names, 731)
    }


def test_a_new_name_on_moodle_keeps_the_id_and_the_marks(course):
    course.put(moodle_download("old", "Ada Sample", "Bob Sample"))
    course.put(moodle_download("later", "Ada Married", "Bob Sample"))
    course.run("old")
    course.mark("Ada_Sample-731", "b", True)
    for _ in range(2):
        assert course.run("later") == 0
        assert course.scores == {"Ada_Sample-731": 2, "Bob_Sample-732": 1}
    assert course.results.grades[0].student == "Ada Married"


@pytest.mark.parametrize(
    ("before", "after", "new_id"),
    [
        ("class/Cy", "class/cy", "cy"),
        ("class/Cy Sample", "class/Sample, Cy", "Sample_Cy"),
        (
            "dl/7-5 - Cy Old - Mar 9, 2020 914 PM",
            "dl/7-5 - Cy New - Mar 9, 2020 914 PM",
            "Cy_New-7",
        ),
    ],
)
def test_marks_follow_the_same_work_to_a_new_id(course, before, after, new_id):
    course.put({f"{before}/hw1.py": 1, "dl/8-5 - Di Sample - Mar 9, 2020 914 PM/hw1.py": 0})
    course.run(download := before.partition("/")[0])
    course.mark(next(name for name in course.scores if name.startswith("Cy")), "b", True)
    (course.root / before).rename(after)
    assert course.run(download) == 0 and course.scores[new_id] == 2
    assert course.results.warnings == ()


def test_marks_do_not_move_to_another_sections_student_with_the_same_code(course):
    course.put({"other/Ada/hw1.py": 1, "other/cy/hw1.py": 2})
    course.run("class")
    course.mark("ada", "b", True)
    assert course.run("other") == 0 and course.scores == {"Ada": 1, "cy": 2}
    assert course.run("class") == 0 and course.scores["ada"] == 2


def test_marks_on_emailed_work_stay_once_the_site_has_it_too(course):
    course.put(moodle_download("dl", "Ada Sample") | {"mail/Cy Sample.py": 1})
    course.run("dl")
    course.run("'mail/Cy Sample.py' --update")
    course.mark("Cy_Sample", "b", True)
    course.put(moodle_download("dl", "Ada Sample", "Cy Sample"))
    assert course.run("dl") == 0 and course.scores == {"Ada_Sample-731": 1, "Cy_Sample-732": 2}


@pytest.mark.parametrize(("stars", "scores"), [(0, [0, 2]), (1, [1, 1])])
def test_when_a_namesake_joins_a_mark_moves_only_if_the_work_tells_whose_it_is(
    course, stars, scores
):
    course.put({f"all/section 1/{name}/hw1.py": 1 for name in ("Ada", "Bob", "Cy")})
    course.put({f"all/section 2/{name}/hw1.py": 1 for name in ("Di", "Ed", "Fay")})
    course.run("all")
    course.mark("Ada", "b", True)
    course.put({"all/section 2/Ada/hw1.py": stars})
    course.run("all")
    assert sorted(score for name, score in course.scores.items() if "Ada" in name) == scores


def test_emailed_work_under_another_spelling_is_no_second_student(course):
    course.put({"mail/Cy.py": 2})
    course.run("class")
    course.run("mail/Cy.py --update")
    course.put({"class/cy/hw1.py": 1})
    assert course.run("class") == 1 and course.scores == {"ada": 1, "bob": 0, "cy": None}


def test_the_question_on_a_students_page_names_no_classmate(course):
    course.put({"mail/ada.py": 2})
    course.run("class")
    course.run("mail/ada.py mail/bob.py --update")
    course.put({"class/bob/hw1.py": 1})
    course.run("class")
    page = (course.out / "feedback/bob.html").read_text(encoding="utf-8")
    assert "--update (bob.py)" in page and "ada.py" not in page


DAILY = 'due = 2020-03-09T23:59:00\ntimezone = "UTC"\npenalty_per_day = 0.25\n'


def worksheet(**days):
    """With the day in March on which each student handed in, or None."""
    text = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)\n"
    for number, (name, day) in enumerate(days.items(), 731):
        status, time = ("Submitted", f"{day} March 2020, 9:14 PM") if day else ("None", "-")
        text += f'Participant {number},{name},{status},,2,"{time}"\n'
    return {"sheet.csv": text}


@pytest.mark.parametrize("cure", ["a time", "an answer"])
def test_a_resubmission_does_not_inherit_the_typed_time(course, cure):
    policy = DAILY + "handed_in.4102 = 2020-03-10T08:00:00"
    course.put({"one/samplebob_LATE_4102_88002_hw1.py": 1, "policy.toml": policy})
    course.put({"two/samplebob_LATE_4102_88009_hw1-1.py": 2})
    assert course.run("one --policy policy.toml") == 0
    assert course.run("two") == course.run("--out grades") == course.run("two") == 1
    if cure == "a time":
        course.put({"policy.toml": policy.replace("03-10", "03-11")})
    else:
        course.answer("samplebob-4102", Answer("keep_time"))
    assert course.run("two") == 0
    assert course.scores == {"samplebob-4102": 1 if cure == "a time" else 1.5}


@pytest.mark.parametrize(("option", "score"), [(0, None), (1, 1.5)])
def test_the_time_of_an_email_is_not_that_of_later_work_on_the_site(course, option, score):
    course.put(moodle_download("dl", "Ada", "Bob") | {"mail/Bob-732.py": 2})
    course.put({"policy.toml": DAILY + "handed_in.Bob = 2020-03-10T08:00:00"})
    course.run("dl")
    assert course.run("mail/Bob-732.py --update --policy policy.toml") == 0
    course.put({"dl/Bob_732_assignsubmission_file_/hw1.py": code(2, note="Later")})
    course.run("dl")
    course.answer("Bob-732", option)
    assert course.scores["Bob-732"] == score


def test_a_worksheet_that_is_older_than_the_download_gives_no_time(course):
    course.put(moodle_download("dl", "Ada", "Bob") | worksheet(Ada=9, Bob=9, Cy=None))
    course.put({"policy.toml": DAILY})
    assert course.run("dl --policy policy.toml --gradebook sheet.csv") == 0
    course.put(moodle_download("dl", "Ada", "Bob", "Cy"))
    course.put({"dl/Bob_732_assignsubmission_file_/hw1.py": 2})
    assert course.run("dl") == 1 and [*course.scores.values()] == [1, None, None]
    course.put(worksheet(Ada=9, Bob=11, Cy=10))
    assert course.run("--out grades") == 0 and [*course.scores.values()] == [1, 1, 0.5]


def test_choosing_a_version_keeps_its_time(course):
    course.put(moodle_download("dl", "Ada", "Bob") | worksheet(Ada=9, Bob=10))
    course.put({"dl/Bob_732_assignsubmission_file_/hw1_final.py": 2, "policy.toml": DAILY})
    course.run("dl --policy policy.toml --gradebook sheet.csv")
    assert not course.answer("Bob_732_assignsubmission_file_", 1).needs_attention
    assert course.run("dl") == 0 and course.scores["Bob-732"] == 1.5


def test_the_worksheet_of_the_next_homework_does_not_reach_the_last(course):
    course.put(moodle_download("dl", "Ada", "Bob") | worksheet(Ada=10, Bob=9))
    course.put({"policy.toml": DAILY})
    course.run("dl --policy policy.toml --gradebook sheet.csv")
    course.put({"two/Ada_731_assignsubmission_file_/hw2.py": 2} | worksheet(Ada=2, Bob=16))
    course.run("two --gradebook sheet.csv")
    assert course.run("--exercise hw1") == 0 and [*course.scores.values()] == [0.5, 1]


def test_another_moodle_assignment_with_the_same_numbers_takes_no_marks(course):
    course.put(moodle_download("old", "Ada Sample", "Bob Sample"))
    course.put(moodle_download("other", "Cy Sample", "Di Sample"))
    course.run("old")
    course.mark("Ada_Sample-731", "b", True)
    for _ in range(2):
        course.run("other")
        assert course.scores == {"Cy_Sample-731": 1, "Di_Sample-732": 1}
    course.run("old")
    assert course.scores == {"Ada_Sample-731": 2, "Bob_Sample-732": 1}


def test_emailed_work_does_not_go_to_a_namesake_with_the_same_code(course):
    course.put({"other/bob/hw1.py": 0, "other/cy/hw1.py": 2, "other/di/hw1.py": 2})
    course.run("class")
    course.run("mail/bob.py --update")
    assert course.run("other") == course.run("other") == 1 and course.scores["bob"] is None


def test_a_section_that_is_added_as_an_update_takes_no_marks(course):
    course.put({"other/ada/hw1.py": 0, "other/cy/hw1.py": 2, "other/di/hw1.py": 2})
    course.run("class --overrides marks.csv")
    assert course.run("other --update") == 1
    assert course.scores == {"ada": None, "bob": 0, "cy": 2, "di": 2}


def test_the_files_and_the_kit_are_found_after_the_course_has_moved(course, monkeypatch):
    course.run("class --overrides marks.csv --policy policy.toml")
    everything = list(course.root.iterdir())
    (course.root / "moved").mkdir()
    for path in everything:
        shutil.move(path, course.root / "moved")
    monkeypatch.chdir("moved")
    course.put({"moved/marks.csv": ADAS_STAR.replace("ada", "bob")})
    assert course.run("--out grades", kit="") == 0 and course.scores == {"ada": 1, "bob": 1}


def test_a_copy_of_the_course_reads_its_own_files(course, tmp_path_factory, monkeypatch):
    course.run("class --overrides marks.csv")
    copy = shutil.copytree(course.root, tmp_path_factory.mktemp("copy") / "course")
    (copy / "marks.csv").write_text(ADAS_STAR.replace("ada", "bob"))
    monkeypatch.chdir(copy)
    assert course.run("--out grades", kit="") == 0 and course.scores == {"ada": 1, "bob": 1}


def test_a_verdict_that_cannot_be_stored_costs_only_its_own_student(real_course):
    def judge(work, exercise):
        grade = judged_by_its_text(work, exercise)
        return replace(grade, notes=(Finding("Odd", line="two"),)) if work.id == "bob" else grade

    with without_workers(judge):
        assert real_course.run("class") == 1
    assert real_course.scores == {"ada": 1, "bob": None}


def test_the_first_section_gets_its_marks_back(course):
    course.put({"other/ada/hw1.py": 0, "other/cy/hw1.py": 2, "other/di/hw1.py": 2})
    course.run("class --overrides marks.csv")
    course.run("other")
    assert course.run("class") == 0 and course.scores["ada"] == 2


@pytest.mark.parametrize("name", ["notes.pdf", "hw1.py"])
@pytest.mark.parametrize("in_review", [False, True])
@pytest.mark.parametrize(("action", "score"), [("grade_new_work", 2), ("keep_marks", 0)])
def test_a_zero_for_no_work_is_a_question_once_work_comes(course, name, in_review, action, score):
    course.put({f"class/cy/{name}": "", "o.csv": CYS_ZERO})
    course.run("class")
    for criterion in "ab" * in_review:
        course.mark("cy", criterion, False)
    assert course.run("class" + " --overrides o.csv" * (not in_review)) == 0
    assert course.run("class") == 0 and course.scores["cy"] == 0
    course.put({"class/cy/hw1.py": 1})
    assert course.run("class") == course.run("class") == 1 and course.scores["cy"] is None
    course.answer("cy", Answer(action))
    course.put({"class/cy/hw1.py": 2})
    assert course.run("class") == 0 and course.scores["cy"] == score


def test_rows_that_come_together_with_the_work_are_asked_about_until_they_are_taken_out(course):
    course.put({"class/cy/hw1.py": "", "o.csv": CYS_ZERO, "mail/cy.py": 2})
    course.run("class")
    assert course.run("mail/cy.py --update --overrides o.csv") == 1
    problem = course.results.grades[-1].problem
    assert problem.startswith("You gave cy 0 points for") and "take their rows out" in problem
    with Tab(course.out) as tab:
        assert "See the work" in tab.get("/") and "You gave cy" in tab.get("/mark", "cy")
    course.put({"o.csv": "id,task,earned,reason\ncy,b,no,Copied\n"})
    assert course.run("class") == 0 and course.scores["cy"] == 1


def test_a_mark_on_gradable_work_raises_no_question_even_after_an_empty_hand_in(course):
    course.run("class --overrides marks.csv")
    for work in ("", "", 0):
        course.put({"class/ada/hw1.py": work})
        status = course.run("class")
    assert (status, course.scores["ada"]) == (0, 1)


def test_a_row_about_older_code_is_confirmed_in_review_but_removed_only_in_its_file(course):
    course.run("class --overrides marks.csv")
    course.put({"class/ada/hw1.py": 0})
    course.run("class")
    with Tab(course.out) as tab:
        assert "delete their rows" in tab.post("/outdated", "ada")[1]
        assert tab.post("/outdated", "ada", keep="1") == (200, "ada: 1 mark confirmed")
    assert course.scores["ada"] == 1 and not course.results.warnings


def test_an_assistants_zero_for_an_older_empty_hand_in_is_asked_about(course):
    course.put({"class/cy/hw1.py": ""})
    course.run("class")
    zero = Marking(course.out).checked(Mark("cy", "a", False))
    course.put({"class/cy/hw1.py": 2})
    assert course.run("class") == 0
    Marking(course.out).history.save("", [zero])
    assert Marking(course.out).awaits_regrade
    assert regrade(course.out).needs_attention and not Marking(course.out).awaits_regrade


def test_a_class_that_fills_up_raises_no_question(course):
    course.run("class --overrides marks.csv")
    course.put({f"class/{name}/hw1.py": 0 for name in ("ada", "cy", "di", "ed")})
    assert course.run("class") == 0 and course.scores["ada"] == 1


@pytest.mark.parametrize("fate", ["stays", "is gone", "is another homework"])
def test_an_answer_applies_to_the_download_as_it_was(course, fate):
    course.put({"class/cy/notes.pdf": "%PDF-1.4", "class/hw1.py": code(2, note="By Cy")})
    assert course.run("class") == 1
    if fate != "stays":
        shutil.rmtree("class")
    if fate == "is another homework":
        course.put({"class/ada/hw2.py": 0, "class/bob/hw2.py": 0})
    course.judged.clear()
    assert not course.answer("hw1.py", Answer("give_to", "cy")).needs_attention
    assert course.scores == {"ada": 1, "bob": 0, "cy": 2} and course.judged == ["cy"]
    Marking(course.out).history.undo()
    assert regrade(course.out).needs_attention and course.scores["cy"] is None


def test_an_answer_waits_for_a_download_that_was_too_large_to_keep(course, monkeypatch):
    monkeypatch.setattr("autograder.grading.input_copies.MOST_BYTES", 10)
    course.put({"class/hw1.py": 2})
    course.run("class")
    shutil.move("class", "moved")
    results = course.answer("hw1.py", Answer("ignore"))
    assert results.needs_attention and "class has changed or is gone" in results.warnings[0]
    assert course.run("moved") == 0 and course.results.warnings == ()


def test_ignoring_a_loose_file_throws_away_no_other_file_of_that_name(course):
    course.put({"class/hw1.py": 0, "late/bob/hw1.py": 2})
    course.run("class")
    course.answer("hw1.py", Answer("ignore"))
    assert course.run("late/bob --update") == 0 and course.scores == {"ada": 1, "bob": 2}


def test_data_files_are_kept_once_and_come_back_whole(course):
    data = bytes(range(256)) * 1000
    for name in ("ada", "bob"):
        course.put({f"class/{name}/hw1.py": code(2, note="'d.bin'"), f"class/{name}/d.bin": data})
    course.run("class")
    assert Marking(course.out).run.work["bob"].attachments[0].content == data
    assert (course.out / "grading.db").stat().st_size < 2 * len(data)


def test_the_outputs_can_be_made_again(course):
    course.run("class --overrides marks.csv")
    before = contents(course.out)
    shutil.move(course.out / "grading.db", "grading.db")
    shutil.rmtree(course.out)
    course.out.mkdir()
    shutil.move("grading.db", course.out)
    republish(course.out)
    assert contents(course.out) == before


def test_a_terms_folder_is_refused(course, capsys):
    course.put({"grades/term.html": ""})
    assert course.run("class") == 2 and "term's folder" in capsys.readouterr().err


def test_the_folder_alone_regrades_after_a_change_to_a_file_that_the_suites_read(real_course):
    suite = (
        "from pathlib import Path\nfrom hw1 import hw1_b\n\n"
        "MOST = int((Path(__file__).parents[2] / 'data/most.txt').read_text())\n\n"
        "def test_b():\n    assert hw1_b(3) <= MOST\n"
    )
    real_course.put({"kit/data/most.txt": "4", "kit/solutions/hw1/test_b.py": suite})
    assert real_course.run("class --points a=3") == 0
    assert real_course.scores == {"ada": 3, "bob": 0}
    shutil.rmtree("class")
    real_course.put({"kit/data/most.txt": "99"})
    assert real_course.run("--out grades", kit="") == 0
    assert real_course.scores == {"ada": 4, "bob": 1}
