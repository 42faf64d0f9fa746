"""`grade term`, as an instructor runs it from week to week."""

import csv
import shutil

import pytest

from autograder.cli import main
from tests.folders import contents, write_files
from tests.results.review.reviewing import Tab
from tests.term.terms import (
    NAMES,
    answer,
    column,
    hand_in,
    homework,
    run_term,
    submissions,
    table,
    write_term,
)

RULES = 'penalty_per_day = 0.1\nslip_days = 3\ndrop_lowest = 1\n[extra_days]\n"Cy" = 2'
HOMEWORKS = (
    homework("one", ada=2, bob=1, cy=2),
    homework("two", "weight = 2", ada=2, cy=3),
    homework("three", 'excused = ["di"]', ada=1),
)
GRADEBOOK = (
    "Student,ID,SIS User ID,SIS Login ID,Section,One (51),Lab 2 (52),Essay (53)\r\n"
    "    Points Possible,,,,,10.00,20.00,5.00\r\n"
    '"Sample, Ada",4101,S01,ada,A,3.00,,4.00\r\n'
    '"Sample, Bob",4102,S02,bob,B,,EX,\r\n'
    '"Sample, Cy",4103,S03,cy,B,,,\r\n'
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term")
    hand_in(folder, "one", ada=2, bob=1, cy=2, di=0)
    hand_in(folder, "two", ada=2, cy=1, di=2)
    hand_in(folder, "three", ada=1, bob=2, cy=2)
    write_term(folder, RULES, *HOMEWORKS)
    assert run_term(folder) == 0
    return folder


@pytest.fixture
def term(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "term")


def page(folder, student):
    return (folder / "grades/students" / f"{student}.html").read_text(encoding="utf-8")


def test_slip_days_drops_weights_and_extra_days_make_the_total(graded):
    wanted = ("one", "two", "three", "slip_days_used", "total", "dropped")
    rows = {key: [row[each] for each in wanted] for key, row in table(graded).items()}
    assert rows == {
        "ada": ["100", "90", "40", "3", "93.33", "three"],
        "bob": ["50", "missing", "100", "1", "75", "two"],
        "cy": ["100", "50", "100", "1", "100", "two"],
        "di": ["0", "100", "excused", "0", "100", "one"],
    }


def test_a_homework_is_an_ordinary_results_folder_with_the_same_score(graded):
    ada = submissions(graded, "two")["ada"]
    assert (ada["points"], ada["penalty"], ada["score"]) == (2, 0.2, 1.8)
    assert "1 slip day used. Beyond that, 1 day late" in ada["penalty_reason"]


def test_a_page_shows_the_sum_and_nothing_of_classmates(graded):
    text = page(graded, "ada")
    assert "(1 × 100% + 2 × 90%) ÷ 3 = <b>93.33%</b>" in text
    assert "0 of 3 left" in text and "2 slip days used on Homework one" in text
    assert "bob" not in text.lower()
    assert "Missing: nothing was handed in" in page(graded, "bob")


def test_an_unchanged_term_grades_nothing_and_writes_the_same(graded, capsys):
    before = contents(graded / "grades")
    assert run_term(graded) == 0
    assert "Grading" not in capsys.readouterr().out
    assert contents(graded / "grades") == before


def test_only_the_homework_that_changed_is_graded(graded, capsys):
    hand_in(graded, "three", bob=2)  # The same work, saved again.
    assert run_term(graded) == 0
    said = capsys.readouterr().out
    assert [line for line in said.splitlines() if line.startswith("Grading")] == ["Grading three"]


def test_an_extension_gives_slip_days_back_to_later_homework(term):
    first = homework("one", "extensions = { ada = 2026-03-12T00:00:00 }", ada=2, bob=1, cy=2)
    write_term(term, RULES, first, *HOMEWORKS[1:])
    assert run_term(term) == 0
    assert [table(term)["ada"][each] for each in ("two", "three", "total")] == ["100", "50", "100"]


def test_a_mark_and_an_update_in_one_homework_reach_the_total(term):
    run_term(term)
    write_files(
        term, {"marks.csv": "student,criterion,earned,reason\nbob,triple,yes,Near enough\n"}
    )
    write_files(term / "by email/bob", answer(1))
    assert main(["--out", f"{term}/grades/one", "--overrides", f"{term}/marks.csv"]) == 0
    assert main([f"{term}/by email/bob", "--update", "--out", f"{term}/grades/two"]) == 0
    assert run_term(term) == 0
    assert [table(term)["bob"][each] for each in ("one", "two", "total")] == ["100", "50", "100"]
    write_files(term, {"marks.csv": "student,criterion,earned,reason\nbob,double,no,Copied\n"})
    assert run_term(term) == 0
    assert table(term)["bob"]["one"] == "0"


def test_unjudged_work_leaves_the_total_blank_and_is_not_graded_again(term, capsys):
    write_files(term / "downloads/two", {"bob/essay.pdf": "%PDF"})
    assert run_term(term) == 1
    assert "two: bob: There is no Python file" in capsys.readouterr().out
    assert column(term, "total") == {"ada": "93.33", "bob": "", "cy": "100", "di": "100"}
    assert run_term(term) == 1
    assert "Grading" not in capsys.readouterr().out


def test_a_download_that_is_gone_loses_nothing(term, capsys):
    before = table(term)
    shutil.rmtree(term / "downloads/one")
    assert run_term(term) == 0
    assert table(term) == before
    assert "so the work that was graded earlier counts" in capsys.readouterr().out


@pytest.mark.parametrize(("key", "cell"), [("missing", "missing"), ("excused", "excused")])
def test_work_that_leaves_the_download_is_a_question(term, capsys, key, cell):
    shutil.rmtree(term / "downloads/two/di")
    assert run_term(term) == run_term(term) == 1
    assert "di had work in two, but it is no longer there" in capsys.readouterr().out
    assert (table(term)["di"]["two"], table(term)["di"]["total"]) == ("", "")
    write_term(term, RULES, HOMEWORKS[0], f'{HOMEWORKS[1]}{key} = ["di"]', HOMEWORKS[2])
    assert run_term(term) == 0 and table(term)["di"]["two"] == cell
    hand_in(term, "two", di=1)
    assert run_term(term) == 0 and table(term)["di"]["two"] == cell.replace("missing", "50")


def test_a_student_whose_only_work_is_gone_is_named(term, capsys):
    hand_in(term, "two", eve=1)
    run_term(term)
    shutil.rmtree(term / "downloads/two/eve")
    assert run_term(term) == 0 and "eve" not in table(term)
    assert "two: the work of eve is no longer there" in capsys.readouterr().out


def test_only_work_that_is_really_gone_is_a_question(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"book.csv": GRADEBOOK})
    write_term(tmp_path, 'gradebook = "book.csv"', homework("one"))
    hand_in(tmp_path, "one", ada=2, bob=1, cy=2, stranger=0)
    main(["downloads/one", "--kit", "kit", "--exercise", "one", "--out", "grades/one"])
    for name in ("cy", "stranger"):
        shutil.rmtree(f"downloads/one/{name}")
    shutil.move("downloads/one/bob", "downloads/one/Bob Sample")
    assert run_term(tmp_path) == 1
    out = capsys.readouterr().out
    assert out.count("had work in") == 1 and "Cy had work in one" in out


def test_the_folder_of_another_term_is_refused(term, tmp_path, capsys):
    write_term(tmp_path, homework("one"))
    shutil.copy(tmp_path / "term.toml", term / "section-b.toml")
    for file in (tmp_path / "term.toml", term / "section-b.toml"):
        assert main(["term", str(file), "--out", f"{term}/grades"]) == 2
        assert "holds another term" in capsys.readouterr().err


def test_a_homework_that_was_graded_by_itself_loses_no_date(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    hand_in(tmp_path, "one", ada=2, bob=2)
    write_term(tmp_path, "penalty_per_day = 0.1", homework("one"))
    policy = "due = 2026-03-09T22:59:00Z\nhanded_in.ada = 2026-03-11T22:59:00Z"
    write_files(tmp_path, {"p.toml": policy})
    main("downloads/one --exercise one --kit kit --policy p.toml --out grades/one".split())  # noqa: SIM905
    assert run_term(tmp_path) == 1
    assert "one: It was graded with p.toml. Copy" in capsys.readouterr().out
    write_term(tmp_path, "penalty_per_day = 0.1", homework("one", ada=2))
    assert run_term(tmp_path) == 0
    assert column(tmp_path, "total") == {"ada": "80", "bob": "100"}


def test_work_that_was_not_assigned_is_not_missing(tmp_path):
    hand_in(tmp_path, "one", ada=2)
    write_files(tmp_path, {"book.csv": GRADEBOOK.replace("bob,B,,", "bob,B,N/A,")})
    write_term(tmp_path, 'gradebook = "book.csv"', homework("one"))
    assert run_term(tmp_path) == 0
    assert [*column(tmp_path, "one").values()] == ["100", "excused", "missing"]


def test_times_at_the_top_hold_for_homeworks_that_share_a_deadline(tmp_path):
    top = "due = 2026-03-09T23:59:00\npenalty_per_day = 0.1\nhanded_in.ada = 2026-03-10T08:00:00"
    own = '[[homework]]\nexercise = "{0}"\nsubmissions = "downloads/{0}"\n'.format
    for name in ("one", "two"):
        hand_in(tmp_path, name, ada=2, bob=2)
    write_term(tmp_path, top, own("one"), own("two"), "handed_in.bob = 2026-03-11T08:00:00")
    assert run_term(tmp_path) == 0
    assert column(tmp_path, "two") == {"ada": "90", "bob": "80"}


def test_an_edited_table_is_kept(term):
    (term / "grades/term.csv").write_text("my own sums")
    run_term(term)
    assert (term / "grades/term.edited-1.csv").read_text() == "my own sums"
    assert table(term)["ada"]["total"] == "93.33"


def test_work_is_missing_only_once_it_is_due_and_the_download_is_here(tmp_path, capsys):
    hand_in(tmp_path, "one", ada=1, bob=2)
    hand_in(tmp_path, "two", ada=2)
    (tmp_path / "downloads/three").mkdir()
    later = homework("two", "extensions = { bob = 2900-01-01T00:00:00 }")
    write_term(tmp_path, homework("one"), later, homework("three"))
    assert run_term(tmp_path) == 0
    assert column(tmp_path, "total") == {"ada": "75", "bob": "100"}
    assert "three is past due, but has no work, so no total counts it" in capsys.readouterr().out


def test_one_broken_homework_does_not_stop_the_others(tmp_path, capsys):
    hand_in(tmp_path, "one", ada=1, bob=2)
    write_term(tmp_path, homework("one"), homework("two", 'people = "gone.csv"'))
    hand_in(tmp_path, "two", ada=1, bob=2)
    assert run_term(tmp_path) == 1
    assert "two: Cannot read" in capsys.readouterr().out
    assert column(tmp_path, "one") == {"ada": "50", "bob": "100"}
    assert column(tmp_path, "total") == {"ada": "", "bob": ""}


def test_one_gradebook_holds_every_homework_and_follows_a_regrade(tmp_path):
    hand_in(tmp_path, "one", ada=2, bob=1)
    hand_in(tmp_path, "two", **{"Ada Sample": 1, "Cy Sample": 2})
    write_files(tmp_path, {"book.csv": GRADEBOOK})
    write_term(
        tmp_path, 'gradebook = "book.csv"', homework("one"), homework("two", 'column = "Lab 2"')
    )

    def filled():
        assert run_term(tmp_path) == 0
        rows = csv.reader((tmp_path / "grades/book.csv").read_text().splitlines()[2:])
        return [row[5:] for row in rows]

    assert filled() == [["10.00", "10.00", "4.00"], ["5.00", "EX", ""], ["", "20.00", ""]]
    assert column(tmp_path, "total") == {"ada": "75", "bob": "50", "Cy_Sample": "50"}
    hand_in(tmp_path, "one", ada=0)
    assert filled()[0] == ["0.00", "10.00", "4.00"]
    assert (tmp_path / "book.csv").read_bytes() == GRADEBOOK.encode()


def test_a_stranger_and_a_missing_column_are_questions_with_answers(tmp_path, capsys):
    hand_in(tmp_path, "two", ada=2, zed=1, xx=2)
    write_files(tmp_path, {"book.csv": GRADEBOOK, "people.csv": "submission,student\nxx,cy\n"})
    write_term(tmp_path, 'gradebook = "book.csv"', homework("two"))
    assert run_term(tmp_path) == 1
    said = capsys.readouterr().out
    assert "zed (zed) handed in two, but is not on the class list" in said
    assert "two is not in the gradebook" in said and "--column" not in said
    top = 'gradebook = "book.csv"\npeople = "people.csv"\nleft = ["zed"]'
    write_term(tmp_path, top, homework("two", 'column = "52"'))
    assert run_term(tmp_path) == 0
    assert column(tmp_path, "name")["xx"] == "Sample, Cy"
    assert sorted(each.stem for each in (tmp_path / "grades/students").iterdir()) == sorted(
        table(tmp_path)
    )
    assert "zed" not in table(tmp_path)


def test_a_name_that_fits_nobody_is_a_question(term, capsys):
    write_term(term, RULES + "\nboob = 1", *HOMEWORKS)
    assert run_term(term) == 1
    assert "`extra_days` names `boob`, which matches no student (did you mean `bob`?)" in (
        capsys.readouterr().out
    )


def test_with_no_file_it_writes_one_that_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["term"]) == 0
    assert "Wrote term.toml" in capsys.readouterr().out
    assert main(["term"]) == 0
    assert "0 students, 0 of 3 homeworks graded" in capsys.readouterr().out


def test_the_folder_of_a_single_homework_is_refused(graded, capsys):
    assert main(["term", f"{graded}/term.toml", "--out", f"{graded}/grades/one"]) == 2
    assert "holds the results of a single homework" in capsys.readouterr().err


@pytest.mark.slow
def test_the_demo_shows_a_term_of_the_three_exercises(tmp_path):
    arguments = ["demo", "--term", "--students", "6", "--out", str(tmp_path / "grades")]
    assert main(arguments) == 0
    rows = table(tmp_path)
    assert len(rows) == 6
    assert all(row[key] for row in rows.values() for key in ("twenty_one", "dealing", "total"))
    assert main(arguments) == 0
    assert table(tmp_path) == rows


def test_a_canvas_download_with_late_work_and_a_test_student(tmp_path, capsys):
    text = answer()["sums.py"]
    uploads = {"sampleada_LATE_4101_88001_sums.py": text, "samplebob_4102_88002_sums.py": text}
    write_files(tmp_path / "downloads/one", uploads)
    write_files(tmp_path, {"book.csv": GRADEBOOK + '"Student, Test",9999,,x,A,,,\r\n'})
    top = 'gradebook = "book.csv"\npenalty_per_day = 0.1\nslip_days = 1'
    write_term(tmp_path, top, homework("one"))
    assert run_term(tmp_path) == 1
    assert "Give the time under this homework's `handed_in` in term.toml" in capsys.readouterr().out
    with Tab(tmp_path / "grades/one") as tab:
        assert "in term.toml" in tab.get("/") and "in the policy" not in tab.get("/")
    write_term(tmp_path, top, homework("one", **{"Ada Sample": 3}))
    assert run_term(tmp_path) == 0
    totals = {"sampleada-4101": "80", "samplebob-4102": "100", "Sample_Cy-4103": "0"}
    assert column(tmp_path, "total") == totals


def test_a_moodle_worksheet_gives_the_times_and_extra_days_add_to_its_dates(tmp_path):
    worksheet = (
        "Identifier,Full name,Status,Grade,Maximum Grade,Due date,"
        "Last modified (submission),Last modified (grade)\n"
    )
    for number, name, due in ((731, "Ada Sample", 11), (732, "Bob Sample", 9)):
        write_files(tmp_path / f"downloads/one/{name}_{number}_assignsubmission_file", answer())
        times = f'"{due} March 2026, 11:59 PM","12 March 2026, 9:14 PM"'
        worksheet += f"Participant {number},{name},Submitted,,10.00,{times},-\n"
    write_files(tmp_path, {"one.csv": worksheet})
    top = 'penalty_per_day = 0.1\nslip_days = 1\n[extra_days]\n"Ada Sample" = 1'
    write_term(tmp_path, top, homework("one", 'gradebook = "one.csv"'))
    assert run_term(tmp_path) == 0
    rows = [(row["total"], row["slip_days_used"]) for row in table(tmp_path).values()]
    assert rows == [("100", "0"), ("80", "1")]
    assert ",8.00,10.00," in (tmp_path / "grades/one/one.csv").read_text()


def test_work_by_email_in_the_place_of_other_work_waits_for_its_time(term):
    run_term(term)
    write_files(term / "by email/bob", answer(2))
    main([f"{term}/by email/bob", "--update", "--out", f"{term}/grades/one"])
    assert (run_term(term), table(term)["bob"]["total"]) == (1, "")
    write_term(term, RULES, homework("one", ada=2, bob=4, cy=2), *HOMEWORKS[1:])
    assert run_term(term) == 0
    assert [table(term)["bob"][each] for each in ("one", "slip_days_used")] == ["90", "3"]


def test_a_rule_that_is_taken_out_of_the_file_no_longer_applies(term):
    undated = "".join(
        f'[[homework]]\nexercise = "{n}"\nsubmissions = "downloads/{n}"\n' for n in NAMES
    )
    write_term(term, undated)
    assert run_term(term) == 0
    assert [table(term)["ada"][each] for each in NAMES] == ["100", "100", "50"]


def test_a_people_file_that_is_taken_out_of_a_homework_no_longer_applies(tmp_path):
    hand_in(tmp_path, "one", otters=2, cy=1)
    write_files(tmp_path, {"groups.csv": "group,members\notters,ada; bob\n"})
    for line, names in (('people = "groups.csv"', "ada bob cy"), ("", "cy otters")):
        write_term(tmp_path, homework("one", line))
        assert run_term(tmp_path) == run_term(tmp_path) == 0
        assert [*column(tmp_path, "name").values()] == names.split()


def test_a_loose_file_may_be_the_missing_work(term):
    write_files(term / "downloads/two", {"homework.py": answer()["sums.py"]})
    assert run_term(term) == 1
    assert column(term, "two") == {"ada": "90", "bob": "", "cy": "50", "di": "100"}


def test_homeworks_that_share_no_student_are_a_question(tmp_path, capsys):
    hand_in(tmp_path, "one", ada=2, bob=2, cy=2)
    hand_in(tmp_path, "two", s101=2, s102=2, s103=2)
    write_term(tmp_path, homework("one"), homework("two"))
    assert run_term(tmp_path) == 1
    assert "No student in two matches one in another homework" in capsys.readouterr().out


def test_a_column_with_the_exercises_own_name_is_found_even_if_that_is_only_a_number(tmp_path):
    write_term(tmp_path, 'gradebook = "book.csv"', homework("one"))
    rubric = tmp_path / "kit/exercises/one/rubric.toml"
    rubric.write_text(rubric.read_text().replace("Homework one", "lab2"))
    write_files(tmp_path, {"book.csv": GRADEBOOK.replace("One (51)", "Lab 1 (51)")})
    hand_in(tmp_path, "one", ada=1)
    assert run_term(tmp_path) == 0
    assert "ada,A,3.00,10.00,4.00" in (tmp_path / "grades/book.csv").read_text()
