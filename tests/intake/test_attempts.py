"""A student's attempts and uploads, and a download that was taken twice."""

import pytest

from autograder.intake.reading import read
from tests.intake import downloads
from tests.intake.downloads import under, zipped
from tests.intake.samples import (
    EXERCISES,
    FOLDS,
    OTHER_FOLDS,
    PARSING,
    SOLVED,
    STUBS,
    TESTS,
    only,
    open_questions,
    problems,
    take,
    texts,
)


def uploads(*each):
    return {
        f"1-5 - Ada - Mar 9, 2026 91{minute} PM/{name}": content
        for minute, files in enumerate(each)
        for name, content in files.items()
    }


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ({"folds.py": FOLDS}, {"test_mine.py": TESTS}, ["folds.py"]),
        ({"test_mine.py": TESTS}, {"folds.py": FOLDS}, ["test_mine.py"]),
        ({"task-1.py": FOLDS}, {"task-2.py": PARSING}, ["task-1.py"]),
        ({"folds.py": OTHER_FOLDS, "aid.py": "A = 1\n"}, {"folds.py": FOLDS}, ["aid.py"]),
        ({"folds.py": OTHER_FOLDS}, {"final.py": FOLDS}, []),
        ({"work.rar": b"Rar!"}, {"folds.py": FOLDS}, []),
        ({"a.py": OTHER_FOLDS, "test_a.py": "def test_x(): ..."}, {"b.py": FOLDS + TESTS}, []),
    ],
)
def test_brightspace_keeps_each_file_that_no_later_upload_replaces(tmp_path, first, second, kept):
    found = only(take(tmp_path, uploads(first, second)))
    assert texts(found) == second | {name: first[name] for name in kept}
    assert found.origin.attempt == "2026-03-09T21:11:00"


def test_a_corrected_file_replaces_its_namesake_in_an_earlier_zip(tmp_path):
    earlier = {"all.zip": zipped(under("work", {"folds.py": OTHER_FOLDS, "parsing.py": PARSING}))}
    found = only(take(tmp_path, uploads(earlier, {"folds (1).py": FOLDS})))
    assert sorted(texts(found).values()) == [FOLDS, PARSING]


@pytest.mark.parametrize(
    "files",
    [
        uploads({"all.py": FOLDS + PARSING}, {"fix.py": OTHER_FOLDS}),
        uploads({"folds.py": FOLDS}, {"folds.py": STUBS["folds.py"]}),
        *(
            {
                f"L_ada_attempt_2026-03-09-21-14-05_{first}": SOLVED[first],
                f"L_ada_attempt_2026-03-09-21-15-05_{second}": SOLVED[second],
            }
            for first, second in (
                ("folds.py", "test_mine.py"),
                ("test_mine.py", "folds.py"),
                ("folds.py", "parsing.py"),
            )
        ),
        {
            "a/Ada_1_assignsubmission_file/a.py": FOLDS,
            "b/Ada_1_assignsubmission_file/a.py": OTHER_FOLDS,
        },
    ],
    ids=lambda files: " ".join(name[-12:] for name in files),
)
def test_attempts_that_may_be_parts_or_versions_are_a_question(tmp_path, files):
    intake = take(tmp_path, files)
    assert [kind for kind, _ in open_questions(intake)] == ["which_version"]
    assert "keep only one of" in only(intake).problem


@pytest.mark.parametrize("site", downloads.SITES)
def test_a_download_that_was_taken_twice_gives_each_student_once(tmp_path, site):
    works = dict.fromkeys(downloads.NAMES[:3], SOLVED)
    first = downloads.write(site, dict(list(works.items())[:2]), tmp_path / "first")
    second = downloads.write(site, works, tmp_path / "second")
    intake, once = read([first, second], EXERCISES), read([second], EXERCISES)
    assert (intake.submissions, problems(intake)) == (once.submissions, {})


@pytest.mark.parametrize("folders", [("a", "b"), ("b", "a")])
def test_of_two_canvas_downloads_the_later_upload_is_graded_alone(tmp_path, folders):
    old, new = folders
    files = {f"{old}/ada_11_901_folds.py": OTHER_FOLDS, f"{new}/ada_LATE_11_909_final.py": FOLDS}
    found = only(take(tmp_path, files, "a", "b"))
    assert (found.id, found.origin.late, texts(found)) == ("ada-11", True, {"final.py": FOLDS})
