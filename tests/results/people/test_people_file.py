import io
import zipfile
from dataclasses import replace

import pytest

from autograder.base.errors import UsageError
from autograder.base.records import Comment, Origin, Results, Submission
from autograder.results.course_files import open_course
from autograder.results.store.options import Options
from autograder.results.store.run import Batch, Run
from tests.results.gradebooks.books import EXERCISE, graded, page

BOOK = """Student,ID,SIS Login ID,Section,Twenty-one (7)
    Points Possible,,,,10
"Sample, Ada",1,asample,A,
"Sample, Bob",2,bsample,B,
"Sample, Cy",3,csample,,
"""
HEAD = "submission,student\n"
UPLOAD = "teamotter_1_88_twenty_one.py"
WORK = [graded("teamotter", 7, Origin("canvas", "1", upload=UPLOAD)), graded("final v2", 4)]


@pytest.fixture
def publish(tmp_path):
    def publish(table, book=BOOK, grades=WORK):
        files = {"people": table, "gradebook": book}
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        work = [Submission(each.id, each.student, origin=each.origin) for each in grades]
        options = Options(**{n: tmp_path / n for n in files if files[n]})
        batch = Batch(work={each.id: each for each in work})
        run = Run(
            EXERCISE.name,
            EXERCISE.title,
            EXERCISE.criteria,
            options=options,
            batches={0: batch},
            counts=dict.fromkeys(batch.work, 0),
        )
        course = open_course(run)
        results = Results("twenty_one", "Twenty-one", tuple(map(course.applied, grades)))
        results, uploads = course.finish(results, page)
        return results, dict(uploads)

    return publish


def cells(uploads):
    return [line.rpartition(",")[2] for line in uploads["gradebook"].decode().splitlines()[2:]]


@pytest.mark.parametrize(
    "table",
    [
        HEAD + "teamotter,Ada Sample\nteamotter,bsample\nfinal v2,3\n",
        'Week 3\n\nMembers;Folder\n"Sample, Ada; Sample, Bob";TeamOtter\ncy sample;final_v2/\n;\n',
        HEAD + "teamotter,bsample\nfinal v2,csample\n",  # Canvas itself names Ada.
    ],
)
def test_each_member_and_each_odd_folder_gets_its_row(publish, table):
    results, uploads = publish(table)
    assert cells(uploads) == ["7", "7", "4"]
    assert [(each.student, each.name, each.section) for each in results.grades] == [
        ("teamotter", "teamotter (Sample, Ada; Sample, Bob)", "A; B"),
        ("final v2", "Sample, Cy", ""),
    ]
    assert not results.needs_attention


def test_the_table_gives_names_and_sections_without_a_gradebook(publish):
    grade = publish("folder,name,section\nfinal v2,Cy Sample,C\n", book="")[0].grades[1]
    assert (grade.name, grade.section) == ("Cy Sample", "C")


def test_a_member_without_a_row_is_a_question_and_the_others_are_entered(publish):
    results, uploads = publish(HEAD + "teamotter,Bob Sampel\nfinal v2,csample\n")
    assert cells(uploads) == ["7", "", "4"]
    assert results.needs_attention and "Bob Sampel, of teamotter" in results.warnings[0]


def test_a_student_in_two_submissions_gets_neither_grade(publish):
    results, uploads = publish(HEAD + "teamotter,bsample\nfinal v2,bsample\n")
    assert cells(uploads) == ["7", "", ""]
    assert results.needs_attention


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("final v2,Cy\n", "needs a row with the headings submission, student"),
        (HEAD + "final v3,Cy\n", "row 2 names `final v3`, which matches no submission"),
        (HEAD + "final v2,\n", "row 2 names no student"),
        (HEAD + "teamotter,Ada,Bob\n", "row 2 has more cells"),
        (HEAD + 'teamotter,"Ada\nfinal v2,Cy\n', "row 2 has a quotation mark"),
        ("final v2,Cy\n" + HEAD, "row 1 is above"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(publish, table, cause):
    with pytest.raises(UsageError, match=cause):
        publish(table)


def test_canvas_gets_plain_text_under_the_names_of_its_download(publish):
    ada = graded("sampleada", 9, WORK[0].origin, message="It returned \x1b[0m.")
    ada = replace(ada, comments=(Comment("Neat."),))
    waiting = graded("samplebob", None, Origin("canvas", "2", upload="samplebob_2_89_a.py"))
    results, uploads = publish("", grades=[ada, waiting])
    assert results.uploads == ("gradebook", "canvas-feedback.zip")
    with zipfile.ZipFile(io.BytesIO(uploads["canvas-feedback.zip"])) as archive:
        assert archive.namelist() == [UPLOAD]
        text = archive.read(UPLOAD).decode()
    assert text.startswith("Feedback on Twenty-one for Sample, Ada: 9 of 10 stars\n")
    assert "[ ] task10: Task 10 works" in text and r"returned \x1b[0m" in text and "Neat." in text


@pytest.mark.parametrize("name", ["linkedlist.py", "my_links.py"])
def test_feedback_for_canvas_has_no_name_that_it_takes_for_a_link(publish, name):
    ada = graded("sampleada", 9, Origin("canvas", "1", upload=f"sampleada_1_88_{name}"))
    with zipfile.ZipFile(
        io.BytesIO(publish("", grades=[ada])[1]["canvas-feedback.zip"])
    ) as archive:
        (parts,) = [each.split("_") for each in archive.namelist()]
    assert parts[:3] == ["sampleada", "1", "88"] and not parts[-1].startswith("link")
