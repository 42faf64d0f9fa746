import html
import io
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.records import Origin
from autograder.results.gradebooks.moodle_feedback import CLOSING, OPENING, comment, feedback_zip
from autograder.results.gradebooks.opening import open_gradebook
from tests.results.gradebooks.books import (
    CLASS,
    EXERCISE,
    cells,
    fill,
    graded,
    page,
    rows_of,
    saved,
    warning,
)

WORKSHEET = """Identifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (grade)","Feedback comments"
"Participant 731","Inés Núñez",Submitted,,10.00,Yes,-,"Well done, Inés."
"Participant 732","Tomi Okafor",Submitted,4.00,10.00,No,-,Locked.
"Participant 733","Wen Sample","No submission",,10.00,Yes,-,"See me."
"""
GROUPS = """Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade)
Participant 12,Wen Otter,Submitted,Team Heron,,10,-
Participant 731,Inés Núñez,Submitted,Team_Otter,,10,-
Participant 732,Tomi Okafor,Submitted,Team_Otter,,10,-
Participant 733,Zoë Sample,Submitted,Default group,,10,-
"""


def from_folder(name, number, stars=7, **options):
    origin = Origin("moodle", str(number), prefix=f"{name}_{number}_assignsubmission_file")
    return graded(name, stars, origin, **options)


def by_number(data):
    """Each file under the number that Moodle reads from its path."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {}
        for path in archive.namelist():
            folder, file = path.split("/")
            _, number, kind, plugin, *rest = folder.split("_")
            assert (kind, plugin, "".join(rest)) == ("assignsubmission", "file", "")
            assert file == "feedback.html"
            files[number] = archive.read(path)
        return files


def downloaded_again(text):
    return html.unescape(re.sub("<[^>]*>", "", text.replace("</p>", "   ")))


def test_a_comment_follows_the_teachers_and_a_locked_row_stays():
    grades = [from_folder("Inés Núñez", 731, 9, message="Oops."), from_folder("Tomi Okafor", 732)]
    filled = fill(WORKSHEET, grades)
    ours, *others = cells(filled, "Feedback comments")
    assert ours.startswith("Well done, Inés.<p>[Autograder] 9 of 10 stars.</p>")
    assert "Task 10 works" in ours and "Oops." in ours and "Task 9" not in ours
    assert others == ["Locked.", "See me."]
    assert cells(filled, "Grade") == ["9.00", "4.00", ""]
    assert "Tomi Okafor" in warning(filled, "locked")
    assert filled.needs_attention
    assert by_number(filled.files[1][1]) == {"731": page("Inés Núñez")}


def test_filling_in_the_copy_again_changes_nothing():
    grades = [from_folder("Inés Núñez", 731)]
    first = fill(WORKSHEET, grades)
    assert fill(first.files[0][1], grades).files == first.files


@given(st.lists(st.text() | st.sampled_from([OPENING, CLOSING, "<img src=x>", "</p>", "&lt;"])))
def test_student_text_stays_text_and_goes_with_the_comment_that_quoted_it(pieces):
    first = comment(graded("ada", 9, message="".join(pieces)), "")
    assert first.startswith("<p>")
    assert set(re.findall("<[^>]*>?", first)) <= {"<p>", "</p>", "<br>"}
    second = comment(graded("ada", 10), f"Before. {downloaded_again(first)}After.")
    assert second.split() == f"Before. {comment(graded('ada', 10), '')} After.".split()


def test_a_comment_whose_end_the_teacher_deleted_becomes_the_teachers():
    once = comment(graded("ada", 9), f"{OPENING} 8 of 10 stars. But see me.")
    assert "But see me." in comment(graded("ada", 10), once)


def test_a_long_message_is_cut_to_fit_a_spreadsheets_cell():
    text = comment(graded("ada", 0, message="x" * 100_000), "")
    assert "xxx" in text and len(text) < 32_767


def test_a_comment_keeps_characters_that_the_encoding_lacks():
    filled = fill(WORKSHEET.encode("cp1252"), [from_folder("Inés Núñez", 731, message="A♠")])
    assert "A♠" in html.unescape(filled.files[0][1].decode("cp1252"))


@pytest.mark.parametrize(
    ("header", "participant", "yes", "no"),
    [
        (
            "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;"
            "Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar",
            *("Teilnehmer/in", "Ja", "Nein"),
        ),
        (
            "Identificador;Nombre completo;Estado;Calificación;Calificación máxima;"
            "La calificación puede ser cambiada;Última modificación (entrega);"
            "Última modificación (calificación);Comentarios de retroalimentación",
            *("Participante ", "Sí", "No"),
        ),
    ],
)
def test_translated_headers(header, participant, yes, no):
    text = (
        f"{header}\n{participant}731;Inés Núñez;x;;15,00;{yes};-;-;\n"
        f"{participant}732;Tomi Okafor;x;;15,00;{no};-;-;\n"
    )
    filled = fill(text, [from_folder("Inés Núñez", 731), from_folder("Tomi Okafor", 732)])
    headers = header.split(";")
    assert cells(filled, headers[3], ";") == ["10,50", ""]
    assert "7 of 10" in cells(filled, headers[-1], ";")[0]


@pytest.mark.parametrize("name", ["Participant", "InÃ©s NÃºÃ±ez", "Inés Núñez-Okafor"])
def test_a_blind_garbled_or_longer_name_goes_by_its_number(name):
    assert cells(fill(WORKSHEET, [from_folder(name, 731)]), "Grade")[0] == "7.00"


@pytest.mark.parametrize("name", ["Inés Okafor", "Inés", "Ana Núñez"])
def test_a_row_that_shares_only_one_name_is_a_question(name):
    filled = fill(WORKSHEET, [from_folder(name, 731)])
    assert (cells(filled, "Grade")[0], filled.needs_attention) == ("", True)
    assert name in warning(filled, "another name")


def test_a_zero_that_moodle_may_skip_is_named_until_moodle_has_it():
    grades = [from_folder("Inés Núñez", 731, 0), from_folder("Wen Sample", 733)]
    filled = fill(WORKSHEET, grades)
    assert cells(filled, "Grade")[0] == "0.00"
    assert re.findall("Participant ...", warning(filled, "grade of 0")) == ["Participant 731"]
    assert not any("grade of 0" in each for each in fill(filled.files[0][1], grades).warnings)


@pytest.mark.parametrize(
    "header",
    [
        "Identifier,Full name,ID number,Status,Allow submissions from,Due date,Cut-off date,Marker,"
        "Grade,Maximum grade,Last modified (grade)",
        "Tunniste,Nimi,Tunnus,Tila,Alkaen,Määräaika,Viimeistään,Arvioija,Arvosana,Enintään,M (a)",
    ],
)
@pytest.mark.parametrize("none", ["", "-"])
def test_each_students_due_date_is_read_in_any_language(tmp_path, header, none):
    dates = ["9 maaliskuuta 2026 23:59", "16 maaliskuuta 2026 23:59", none]
    rows = [f"P {at},N{at},,In,{none},{due},{none},,,10,-" for at, due in enumerate(dates)]
    (tmp_path / "sheet.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    people = open_gradebook(tmp_path / "sheet.csv", EXERCISE, []).people
    assert [(each.status, each.due) for each in people] == [("In", d or "-") for d in dates]


def test_a_blind_worksheet_has_no_names():
    text = "Identifier,Status,Grade,Maximum Grade\nParticipant 731,Submitted,,10\n"
    assert cells(fill(text, [from_folder("Inés Núñez", 731)]), "Grade") == ["7"]


def test_a_group_is_its_members_and_never_the_stranger_with_its_number():
    filled = fill(GROUPS, [from_folder("Team Otter", 12)])
    assert cells(filled, "Grade") == ["", "7", "7", ""]
    assert "Team Otter" in warning(filled, "might give it to others")
    assert len(filled.files) == 1


def test_a_groups_feedback_goes_back_under_its_own_folder():
    filled = fill(GROUPS, [from_folder("Team Otter", 13)])
    assert by_number(filled.files[1][1]) == {"13": page("Team Otter")}


@pytest.mark.parametrize("worksheet", [GROUPS, WORKSHEET.replace("733", "12")])
def test_a_group_that_the_worksheet_lacks_is_not_entered(worksheet):
    filled = fill(worksheet, [from_folder("Otter Club", 12)])
    assert filled.files == (("book.csv", worksheet.encode()),)
    assert "Otter Club" in warning(filled, "another name")


def test_the_default_group_and_copies_for_each_member():
    default = graded("Default group", 3, Origin("moodle", group="Default group"))
    filled = fill(GROUPS, [default, from_folder("Team Otter-Tomi Okafor", 732)])
    assert cells(filled, "Grade") == ["", "", "7", "3"]


def test_plain_folders_get_feedback_files_by_their_rows():
    filled = fill(saved(rows_of("moodle", CLASS, {})), [graded(s.login, 5) for s in CLASS])
    assert by_number(filled.files[1][1]) == {str(730 + s.number): page(s.login) for s in CLASS}


def test_feedback_files_without_a_worksheet():
    grades = [from_folder("Inés", 731), from_folder("Tomi", 732, None), graded("wen", 5)]
    name, data = feedback_zip(grades, page)
    assert name == "moodle-feedback.zip"
    assert by_number(data) == {"731": page("Inés")}
    assert feedback_zip(grades[1:], page) is None


@pytest.mark.parametrize("header", ["Группы", "Taldea", "Nhóm"])
@pytest.mark.parametrize("folders", [["Выдры"], ["Выдры-Анна Пример"]])
def test_the_group_column_is_told_by_its_cells(header, folders):
    text = (
        f"Идентификатор,Имя,Статус,{header},Оценка,Максимум,Изменено (оценка)\n"
        "Участник 11,Анна Пример,Отправлено,Выдры,,10,-\n"
        "Участник 12,Борис Пример,Отправлено,Бобры,,10,-\n"
    )
    grades = [from_folder(name, 11 if "-" in name else 12) for name in folders]
    assert cells(fill(text, grades), "Оценка") == ["7", ""]


@pytest.mark.parametrize("status", ["Draft (not submitted)", "Черновик", "Mustand"])
def test_a_draft_is_entered_and_named(status):
    text = "Identifier,Full name,Status,Grade,Maximum Grade\n" + "".join(
        f"Participant {number},{name},{each},,10\n"
        for number, (name, each) in enumerate([("A", status), ("B", "In"), ("C", "In - late")])
    )
    filled = fill(text, [from_folder(name, number) for number, name in enumerate("ABC")])
    assert cells(filled, "Grade") == ["7"] * 3
    assert re.findall("Participant .", warning(filled, "draft")) == ["Participant 0"]


def test_a_regrade_mentions_the_box_that_it_may_need():
    grades = [from_folder("Inés Núñez", 731)]
    assert not any("tick" in each for each in fill(WORKSHEET, grades).warnings)
    assert "Inés" in warning(fill(WORKSHEET.replace("Submitted,,", "Submitted,3,"), grades), "tick")
