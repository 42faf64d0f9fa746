import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.records import Origin, Person
from autograder.results.people.matching import match_all
from tests.results.gradebooks.books import cells, fill, graded, warning

ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section,Lab (7)
    Points Possible,,,,,10
"Núñez, Inés",1,0071,inunez,A,
"Sample, Sam",2,S02,ssample,A,
"Sample, Sam",3,S03,ssample2,A,
"Lee, Kim",4,S04,kim@example.edu,A,
"Kim, Lee",5,S05,lkim,A,
"Müller, Zoë",6,S06,zm1,A,
"Muller, Zoe",7,S07,zm2,A,
"王, 小明",8,S08,xwang,A,
"""


def rows_filled(filled):
    return [row for row, cell in enumerate(cells(filled, "Lab (7)")) if row and cell]


@pytest.mark.parametrize(
    ("student", "origin", "row"),
    [
        ("samplesam", Origin("canvas", "3"), 3),
        ("Inés Núñez", Origin("canvas", "2"), 2),
        ("Inés Núñez", None, 1),
        ("Ine\u0301s Nu\u0301n\u0303ez", None, 1),
        ("nunez_ines", None, 1),
        ("InesNunez", None, 1),
        ("INUNEZ", None, 1),
        ("71", None, 1),
        ("S03", None, 3),
        ("kim", None, 4),
        ("Zoë Müller", None, 6),
        ("王小明", None, 8),
        ("Sam Sample", Origin("gradescope", "S03"), 3),
        ("Sam Sample", Origin("gradescope", email="ssample2@example.edu"), 3),
        ("Sam Sample", Origin("blackboard", "ssample"), 2),
        ("K. L.", Origin("gradescope", email="Kim@example.edu"), 4),
        ("Inés Núñez", Origin("moodle", "2"), 1),
        ("Inés Núñez", Origin("brightspace", "2"), 1),
        ("lkim", Origin("nbgrader", "lkim"), 5),
    ],
)
def test_a_submission_finds_its_row(student, origin, row):
    filled = fill(ROSTER, [graded(student, 7, origin)])
    assert rows_filled(filled) == [row]
    assert not filled.needs_attention


@pytest.mark.parametrize(
    ("student", "origin", "cause"),
    [
        ("Sam Sample", None, "several rows"),
        ("Sam Sample", Origin("brightspace", "2"), "several rows"),
        ("Kim Lee", None, "several rows"),
        ("zoe muller", None, "several rows"),
        ("Kim Lee", Origin("gradescope", "S05", "kim@example.edu"), "several rows"),
        ("Inés Núñez", Origin("canvas", "99"), "no row"),
        ("Inés Núñez", Origin("gradescope", "S99"), "another id"),
        ("Inés Núñez", Origin("blackboard", "inunez2"), "another id"),
        ("Inés", None, "no row"),
        ("anon_k3Xp9", Origin("canvas"), "no row"),
        ("---", None, "no row"),
    ],
)
def test_what_is_not_certain_is_not_entered(student, origin, cause):
    filled = fill(ROSTER, [graded(student, 7, origin)])
    assert filled.files[0][1].decode() == ROSTER
    assert student in warning(filled, cause)
    assert filled.needs_attention


@pytest.mark.parametrize("other_stars", [3, None])
def test_two_submissions_never_share_a_row(other_stars):
    filled = fill(ROSTER, [graded("inunez", 7), graded("Inés Núñez", other_stars)])
    assert rows_filled(filled) == []
    assert "inunez" in warning(filled, "several submissions")


def test_an_id_keeps_its_row_against_a_name():
    grades = [graded("Inés Núñez", 3), graded("núñezinés", 7, Origin("canvas", "1"))]
    filled = fill(ROSTER, grades)
    assert cells(filled, "Lab (7)")[1] == "7"
    assert filled.needs_attention


def test_a_name_cannot_steer_the_terminal():
    assert "\x1b" not in warning(fill(ROSTER, [graded("\x1b[2J", 7)]), "no row")


WORDS = st.sampled_from(["", "1", "01", "a", "A", "á", "a b", "b a", "a@b"]) | st.text(max_size=4)
SITES = st.sampled_from(["", "canvas", "moodle", "blackboard", "gradescope", "nbgrader"])


@given(
    SITES,
    st.lists(st.tuples(*[WORDS] * 6), max_size=5),
    st.lists(st.tuples(WORDS, st.builds(Origin, SITES, WORDS, WORDS, WORDS)), max_size=5),
)
def test_nobody_is_lost_no_row_is_shared_and_order_does_not_matter(site, rows, handed_in):
    people = [Person(row, *fields) for row, fields in enumerate(rows)]
    grades = [graded(name, 5, origin, id=f"id{n}") for n, (name, origin) in enumerate(handed_in)]
    matches = match_all(site, people, grades)
    taken = [person for match in matches if not match.problem for person in match.people]
    assert len(taken) == len(set(taken))
    assert {match.id for match in matches} == {grade.id for grade in grades}
    assert set(matches) == set(match_all(site, people, grades[::-1]))


def test_an_id_that_a_spreadsheet_saved_with_a_decimal_point():
    filled = fill(ROSTER.replace(",3,", ",3.0,"), [graded("samplesam", 7, Origin("canvas", "3"))])
    assert rows_filled(filled) == [3]


def test_a_warning_gives_the_real_name_where_the_row_is_certain():
    filled = fill(ROSTER, [graded("nunezines", None, Origin("canvas", "1"))])
    assert warning(filled, "needs attention").endswith(": Núñez, Inés (inunez).")


def test_folders_that_are_only_numbered_get_no_row_by_a_short_id():
    filled = fill(ROSTER.replace(",4,", ",4101,"), [graded("2", 7), graded("4101", 7)])
    assert rows_filled(filled) == [4] and filled.needs_attention
    assert "may be the folder's own numbering" in "".join(filled.warnings)
