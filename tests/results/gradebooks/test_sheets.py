import csv
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.errors import UsageError
from tests.results.gradebooks.books import (
    CLASS,
    SITES,
    cells,
    fill,
    fill_file,
    graded,
    in_points,
    rows_of,
    saved,
    warning,
)

CANVAS = "Student,ID,Section,Twenty-one (7)\n    Points Possible,,,{}\nAda Sample,1,A,{}\n"
BLACKBOARD = "Last Name,First Name,Username,Twenty-one [Total Pts: {}] |7\nSample,Ada,ada,{}\n"
BRIGHTSPACE = "Username,Twenty-one Points Grade <Numeric MaxPoints:{}>\n#ada,{}\n"
MOODLE = "Identifier,Full name,Maximum Grade,Grade\nParticipant 1,Ada Sample,{},{}\n"
ADA = [graded("Ada Sample", 7)]

STYLES = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
    }
)
ENCODINGS = st.sampled_from(
    [("utf-8", ""), ("cp1252", ""), *((c, "\ufeff") for c in ("utf-8", "utf-16-le", "utf-16-be"))]
)


@pytest.mark.parametrize("site", SITES)
@given(style=STYLES, encoding=ENCODINGS, mark=st.sampled_from(".,"))
def test_only_the_intended_cells_of_thirty_students_differ(site, style, encoding, mark):
    absent, broken, *present = CLASS
    grades = [graded(s.name, s.number % 11, s.origin(site)) for s in present]
    grades.append(graded(broken.name, None, broken.origin(site)))
    points = {student: student.number % 11 * 2 for student in present}
    style = {**style, "codec": encoding[0], "bom": encoding[1]}

    filled = fill(saved(rows_of(site, CLASS, {}, mark), **style), grades[::-1])

    assert filled.files[0] == ("book.csv", saved(rows_of(site, CLASS, points, mark), **style))
    assert absent.first in warning(filled, "without a submission")
    assert broken.last not in warning(filled, "without a submission")
    name = f"{broken.last}, {broken.first}" if site == "canvas" else broken.name
    assert name in warning(filled, "needs attention")
    assert not filled.needs_attention


@pytest.mark.parametrize("site", SITES)
@pytest.mark.parametrize("source", ["name", "login", "gradescope", "blackboard", "brightspace"])
def test_submissions_from_elsewhere_find_their_rows(site, source):
    grades = [
        graded(getattr(s, source), s.number % 11)
        if source in ("name", "login")
        else graded(s.name, s.number % 11, s.origin(source))
        for s in CLASS
    ]
    filled = fill(saved(rows_of(site, CLASS, {})), grades)
    assert filled.files[0][1] == saved(rows_of(site, CLASS, {s: s.number % 11 * 2 for s in CLASS}))


def test_odd_quoting_blank_lines_and_a_missing_last_line_end_stay():
    text = (
        'Student,"ID", Section ,Lab (7)\r\n\n,,,\n    Points Possible,,,10\r'
        '"Sample, Bo", 2 ,say "A",{}\n"Sample, Ada","1"{}'
    )
    filled = fill(text.format('""', ""), [*ADA, graded("Bo Sample", 0)])
    assert filled.files[0][1].decode() == text.format('"0"', ",,7")


def test_lines_above_the_header_stay_and_are_mentioned():
    filled = fill("sep=,\nSpring term\n" + CANVAS.format(10, ""), ADA)
    assert filled.files[0][1].decode() == "sep=,\nSpring term\n" + CANVAS.format(10, 7)
    assert warning(filled, "above the header")


@pytest.mark.parametrize(
    ("maximum", "stars", "points"),
    [
        ("10.00", 7, "7.00"),
        ("15", 7, "10.5"),
        ('"2,50"', 7, '"1,75"'),
        ("0.25", 3, "0.08"),
        ('"1,000.00"', 7, "700.00"),
        ("33.333", 10, "33.333"),
        ("1.6666666", 10, "1.6666666"),
    ],
)
def test_stars_are_scaled_to_the_columns_points(maximum, stars, points):
    filled = fill(CANVAS.format(maximum, ""), [graded("Ada Sample", stars)])
    assert filled.files[0][1].decode() == CANVAS.format(maximum, points)


@pytest.mark.parametrize(
    ("book", "student", "points", "remark"),
    [
        (CANVAS, "Ada Sample", 21, None),
        (BLACKBOARD, "ada", 21, None),
        (BRIGHTSPACE, "ada", 21, "Can Exceed"),
        (MOODLE, "Ada Sample", 20, "Capped"),
    ],
)
def test_a_bonus_passes_the_maximum_where_the_site_allows(book, student, points, remark):
    filled = fill(book.format(20, ""), [graded(student, 10, bonus=True)], bonus_worth=0.5)
    assert filled.files[0][1].decode() == book.format(20, points)
    assert warning(filled, remark) if remark else not filled.warnings


def test_a_bonus_that_counts_for_nothing_is_mentioned():
    filled = fill(CANVAS.format(10, ""), [graded("Ada Sample", 7, bonus=True)])
    assert cells(filled, "Twenty-one (7)")[1] == "7"
    assert "Ada Sample" in warning(filled, "--bonus-worth")


@pytest.mark.parametrize("worth", [-1, float("nan"), float("inf")])
def test_a_senseless_bonus_is_refused(worth):
    with pytest.raises(UsageError, match="--bonus-worth"):
        fill(CANVAS.format(10, ""), ADA, bonus_worth=worth)


@pytest.mark.parametrize(
    ("old", "new", "remark", "needs_attention"),
    [
        ("EX", "EX", "Excused", False),
        ("Exempt", "Exempt", "Excused", False),
        ("N/A", "N/A", "not assigned", True),
        ("7.0", "7.0", None, False),
        ("9", "7", "9 by 7", False),
    ],
)
def test_cells_that_hold_something(old, new, remark, needs_attention):
    filled = fill(CANVAS.format(10, old), ADA)
    assert filled.files[0][1].decode() == CANVAS.format(10, new)
    assert warning(filled, remark) if remark else not filled.warnings
    assert filled.needs_attention == needs_attention


def test_what_needs_attention_keeps_its_earlier_grade():
    filled = fill(CANVAS.format(10, 9), [graded("Ada Sample", None)])
    assert filled.files[0][1].decode() == CANVAS.format(10, 9)


LABS = (
    "LastName,FirstName,ID,Section,Notes,Lab 1 (7),Lab 10 (8),Quiz (9),Quiz (10),"
    "Final Score (2026)\n"
    "    Points Possible,,,,,10,10,10,10,(read only)\nSample,Ada,1,A,,,,,,\n"
)


@pytest.mark.parametrize(
    ("name", "header"), [("lab 1", "Lab 1 (7)"), ("8", "Lab 10 (8)"), ("Quiz (10)", "Quiz (10)")]
)
def test_the_instructor_names_the_column(name, header):
    assert cells(fill(LABS, ADA, column=name), header) == ["10", "7"]


@pytest.mark.parametrize("name", [None, "Lab", "Quiz", "Section", "Final Score", ""])
def test_an_unclear_column_is_refused_with_the_choices(name):
    with pytest.raises(UsageError, match=r"--column one of .*'Quiz \(9\)', 'Quiz \(10\)'\.$"):
        fill(LABS, ADA, column=name)


def test_a_title_that_merely_contains_the_exercises_name_is_not_taken():
    with pytest.raises(UsageError, match="--column"):
        fill(LABS.replace("Lab 1 ", "Twenty-one quiz "), ADA)


def test_taking_the_only_column_is_mentioned():
    assert "'Quiz'" in warning(
        fill(CANVAS.format(10, "").replace("Twenty-one", "Quiz"), ADA), "only"
    )


def test_translated_blackboard_headers():
    text = "Apellidos,Nombre,Usuario,Lab [Puntos totales: 10 Puntuación] |7\nSample,Ada,ada,{}\n"
    assert fill(text.format(""), [graded("ada", 7)]).files[0][1].decode() == text.format(7)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "does not have the headers"),
        ("name,grade\nada,\n", "does not have the headers"),
        (b"PK\3\4", "workbook"),
        (b"x" * (20 * 2**20 + 1), "larger than 20 MB"),
        ("Student,ID,Section,Lab (7)\n", "no students"),
        ("Student,ID,Section\nAda,1,A\n", "no column for points"),
        ("Student,ID,Section,Lab (7)\nAda,1,A,\n", "no points possible"),
        (CANVAS.format(0, ""), "no points possible"),
        (CANVAS.format("#DIV/0!", ""), "has '#DIV/0!' as its points"),
        (CANVAS.format(10, '"'), "row 3: a quotation mark"),
        (CANVAS.format(10, "7,5"), "row 3: it has more cells"),
        (CANVAS.format(10, "") + "Sample, Bo,2,A,\n", "row 4: it has more cells"),
        (BLACKBOARD.format("1.000 Score", ""), "maximum 1.000"),
        (BLACKBOARD.format("10 Percentage", ""), "primary display"),
        (BLACKBOARD.format("up to 10 Score", ""), "calculated"),
        (BLACKBOARD.format(10, "").replace(" |7", ""), "new column"),
        (BRIGHTSPACE.format(10, "").replace("Numeric", "PassFail"), "not a numeric"),
        (MOODLE.format("#REF!", ""), "one number as its maximum, not '#REF!'"),
        (b"," * 1_000_001, "more than 1,000,000 cells"),
        (MOODLE.format('"Bad\nGood"', "").replace("Maximum Grade", "Scale"), "scale"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_filled_in_is_refused_with_the_cause(content, cause):
    with pytest.raises(UsageError, match=cause):
        fill(content, ADA)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(UsageError, match="not a file"):
        fill_file(tmp_path / "none.csv", ADA)


def test_a_brightspace_download_needs_names_in_the_export():
    with pytest.raises(UsageError, match="Last Name and First Name"):
        fill(BRIGHTSPACE.format(10, ""), [graded("Ada", 7, CLASS[0].origin("brightspace"))])


@pytest.mark.parametrize("name", ["grades.csv", "Grades.CSV", "results.json", "feedback"])
def test_the_copy_never_takes_the_name_of_another_output(name):
    assert fill(CANVAS.format(10, ""), ADA, name).files[0][0] == f"gradebook-{name}"


@pytest.mark.parametrize("site", SITES)
@given(seed=st.integers(), noise=st.lists(st.binary(max_size=3) | st.sampled_from([b'"', b","])))
def test_a_damaged_gradebook_is_filled_in_or_refused(site, seed, noise):
    chance, data = random.Random(seed), saved(rows_of(site, CLASS[:3], {}))
    for piece in noise:
        at = chance.randrange(len(data) + 1)
        data = data[:at] + piece + data[at + chance.randrange(4) :]
    try:
        assert fill(data, []).files[0][1] == data
        fill(data, [graded(s.name, 5, s.origin(site)) for s in CLASS[:3]])
    except UsageError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("book", [CANVAS, BLACKBOARD, MOODLE])
def test_a_cell_takes_the_score_in_points_and_unmarked_work_has_none(book):
    marked = in_points(graded("Ada Sample", 7), 2.5, penalty=1.4)
    assert fill(book.format(28, ""), [marked]).files[0][1].decode() == book.format(28, 16.2)
    for waiting in (in_points(ADA[0], None), in_points(ADA[0], 2.5, penalty=None)):
        assert fill(book.format(28, ""), [waiting]).files[0][1].decode() == book.format(28, "")
