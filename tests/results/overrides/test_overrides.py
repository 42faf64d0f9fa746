from types import SimpleNamespace

import pytest

from autograder.base.errors import UsageError
from autograder.base.records import Origin, Override, Person, Submission
from autograder.exercise.model import Criterion
from autograder.results.instructor_table import LARGEST_FILE
from autograder.results.overrides.override_files import read_overrides
from tests.results.reports.samples import grade, results, write

EXERCISE = SimpleNamespace(
    criteria=(
        Criterion("task1", "Folds", task="1"),
        Criterion("task2", "Hands", task="2"),
        Criterion("bonus", "Extra", task="2"),
    )
)
CLASS = (
    Submission("zoe", "Zoë O'Test", origin=Origin(site_id="0042", email="zoe@example.org")),
    Submission("sam-1", "Sam Sample"),
    Submission("sam-2", "Sam Sample"),
)
HEAD = "student,criterion,earned,reason\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "o.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_overrides([tmp_path / "o.csv"], CLASS, EXERCISE)

    return read


CLEAN = HEAD + 'Zoë O\'Test,task1,yes,"Fine, really"\n'
SAVED = {
    "clean": CLEAN,
    "excel": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": CLEAN.encode("cp1252"),
    "unicode text": (HEAD.replace(",", "\t") + "zoe\ttask1\tTRUE\tFine, really").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\nStudent;Criterion;Earned;Reason\nzoe;task1;WAHR;Fine, really\n;;;\n",
    "title": "Week 3 corrections,,,\n\n" + CLEAN,
    "quoted title": '"Final" corrections\n' + CLEAN,
    "typed": " Student , Criterion, Earned?, Reason\n zoë  o’test , Task 1, Y, Fine, really\n",
    "typed quotes": HEAD + 'zoe, task1, yes, "Fine, really" \n',
    "padded": HEAD.strip() + ",,\nzoe,task1,yes,Fine, really,\n",
    "reordered": 'Reason,TA,Earned (yes/no),Criterion,Student ID\n"Fine, really",x,1.0,task1,42',
    "email": HEAD + "ZOE@example.org,Folds,1,Fine, really",
    "joined twice": CLEAN + CLEAN,
    "decomposed": CLEAN.replace("ë", "e\u0308"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it(read, content):
    corrected = read(content).apply(grade("zoe", "--*"))
    assert corrected.stars == 1
    assert corrected.criteria[0].override == Override("Fine, really", False)


def test_a_star_can_be_taken_and_others_are_untouched(read):
    overrides = read(HEAD + "sam-2,task1,no\n")
    assert overrides.apply(grade("sam-2")).stars == 1
    assert overrides.apply(grade("sam-1")) == grade("sam-1")


def test_an_override_settles_what_was_not_judged(read):
    settled = read(CLEAN).apply(grade("zoe", "?**"))
    assert (settled.status, settled.stars) == ("graded", 2)
    assert settled.criteria[0].override.was_earned is None


@pytest.mark.parametrize("content", ["", HEAD])
def test_no_rows_change_nothing(read, content):
    assert read(content).apply(grade("zoe")) == grade("zoe")


def test_every_bad_row_is_named(read):
    rows = ["zoey,task1,yes", "Sam Sample,task1,yes", "zoe,task9,yes", "zoe,2,yes", "zoe,task1,0.5"]
    rows += ["zoe,task1", ",task1,no", "zoe,bonus,yes", "42,bonus,no", "ghost,task1,yes"]
    with pytest.raises(UsageError) as error:
        read(HEAD + "\n".join(rows))
    for part in (
        "row 2 names `zoey`, which matches no student (did you mean `zoe`?)",
        "row 3 names `Sam Sample`, which could be sam-1 or sam-2",
        "row 4 names `task9`, which matches no criterion",
        "row 5 names `2`, which could be bonus or task2",
        "row 6 has `0.5` under earned",
        "row 7 has nothing under earned",
        "row 8 names no student",
        "row 10 contradicts row 9",
        "row 11 names `ghost`",
    ):
        assert part in str(error.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param("zoe,task1,yes,x\n", "needs a row with the headings", id="no headings"),
        pytest.param(
            "zoe,task1,yes,x\n" + CLEAN, "row 1 .* above the row of headings", id="sorted"
        ),
        pytest.param(HEAD + 'zoe,task1,yes,"oops\nzoe,task2,no,x\n', "row 2 .* quot", id="quote"),
        pytest.param(HEAD + 'zoe,1,y,"oops\nzoe,bonus,n,"x"\n', "row 2 .* quot", id="quotes"),
        pytest.param("student,criterion,earned,earned\nzoe,1,y,n", "two columns", id="twice"),
        pytest.param("student,criterion,points\nzoe,1,0,5", "decimal comma", id="comma"),
        pytest.param("student,task,points,reason\nzoe,1,0,5,half", "decimal comma", id="commas"),
        pytest.param(b"PK\x03\x04...", "save it as CSV", id="workbook"),
        pytest.param("x" * (LARGEST_FILE + 1), "too large", id="huge"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


def test_a_mark_for_one_member_does_not_reach_the_whole_group(tmp_path):
    group = Submission("otter", "otter", people=(Person(0, "Ada Sample"), Person(1, "Bob Sample")))
    (tmp_path / "o.csv").write_text(HEAD + "Otter,task1,yes\nBob Sample,task2,no\n")
    with pytest.raises(UsageError, match=r"csv, row 3 .* their whole group: write otter"):
        read_overrides([tmp_path / "o.csv"], [group], EXERCISE)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Cannot read"):
        read_overrides([tmp_path / "none.csv"], CLASS, EXERCISE)


def test_an_override_shows_in_every_output(read, tmp_path):
    write(tmp_path / "out", results(grade("zoe", "-**")))
    run = write(tmp_path / "out", results(read(CLEAN).apply(grade("zoe", "-**"))))
    assert "gained task1 by override" in run.changes[0]
    for name in ("results.json", "grades.csv", "report.html", "feedback/zoe.html"):
        content = (tmp_path / "out" / name).read_text(encoding="utf-8")
        assert "Fine, really" in content and "override" in content.lower()


@pytest.mark.parametrize("name", ["Ada van Example", '"van Example, Adá"'])
def test_a_real_name_finds_the_form_that_canvas_gives_it(tmp_path, name):
    (tmp_path / "o.csv").write_text(f"{HEAD}{name},task1,yes,Fine", encoding="utf-8")
    students = [*CLASS, Submission("7", "vanexampleada")]
    assert list(read_overrides([tmp_path / "o.csv"], students, EXERCISE).by_key) == [("7", "task1")]


def test_namesakes_in_another_order_are_not_guessed(read):
    with pytest.raises(UsageError, match="could be sam-1 or sam-2"):
        read(HEAD + '"Sample, Sam",task1,yes,Fine')
