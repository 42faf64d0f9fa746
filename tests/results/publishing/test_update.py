"""`--update`: some students are graded again, and the others stay as they were."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import autograder
from autograder.base.errors import UsageError
from autograder.base.records import Origin
from autograder.judging.stars import ungraded
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.publishing.writing import republish
from tests.kit import reference, run_grade, write_class
from tests.results.publishing import runs
from tests.results.publishing.runs import (
    RUBRIC,
    overrides_file,
    page_of,
    publish,
    save_marks,
    scores,
    work,
)

FORMAT_1 = Path(__file__).parents[2] / "compatibility/format_1"
FIXED = work("ada", "# fixed\n")


def test_the_others_keep_their_pages_and_everyone_their_marks_and_weights(tmp_path):
    out, file = (
        tmp_path / "out",
        overrides_file(tmp_path / "o.csv", "ada,style,yes", "bob,style,no"),
    )
    publish(out, files=[file], points={"task1": 2})
    bobs = page_of(out, "bob")
    results = publish(out, FIXED, work("al"), update=True)
    assert list(scores(results).items()) == [("ada", 8), ("al", None), ("bob", 5)]
    assert [change.split(":")[0] for change in results.changes] == ["Ada", "Al"]
    assert page_of(out, "bob") == bobs and "The code has changed" in page_of(out, "ada")
    assert republish(out) == results


def test_a_file_that_is_passed_again_replaces_its_earlier_rows(tmp_path):
    out, file = tmp_path / "out", overrides_file(tmp_path / "o.csv", "ada,style,no", "bob,style,no")
    publish(out, files=[file])
    results = publish(out, FIXED, files=[overrides_file(file, "bob,style,yes")], update=True)
    assert scores(results) == {"ada": None, "bob": 6}
    assert "drops 1 override" in results.warnings[0]


def test_emailed_work_replaces_a_download_by_its_id_and_never_by_a_likeness(tmp_path):
    known = replace(work("sampleada-41"), student="sampleada", origin=Origin("canvas", "41"))
    publish(tmp_path, known)
    with pytest.raises(UsageError, match="whether Ada_Sample is sampleada-41"):
        publish(tmp_path, work("Ada_Sample"), update=True)
    (grade,) = publish(tmp_path, work("sampleada-41", "# fixed"), update=True).grades
    assert (grade.student, grade.origin, grade.criteria[1].points) == ("sampleada", known.origin, 4)


def test_an_update_adds_nobody_who_may_be_in_the_class_already(tmp_path):
    ada = replace(work("ada-41"), student="ada", origin=Origin("canvas", "41"))
    publish(tmp_path, ada, work("bob"))
    renamed = replace(ada, id="newname-41", student="newname")
    names = ("bob (1)", "bob_folds", "folds_bob", "41", ada.files[0].path.removesuffix(".py"))
    for new in (renamed, *map(work, names)):
        with pytest.raises(UsageError, match="cannot tell whether"):
            publish(tmp_path, new, update=True)
    namesake = replace(ada, id="ada-42", origin=Origin("canvas", "42"))
    assert len(publish(tmp_path, namesake, work("bobby"), update=True).grades) == 4


def test_an_update_after_a_change_of_the_rubric_judges_the_others_too(tmp_path):
    publish(tmp_path)

    def without_the_first(each):
        return replace(runs.verdict(each), criteria=runs.verdict(each).criteria[1:])

    rubric = replace(RUBRIC, criteria=RUBRIC.criteria[1:])
    results = publish(tmp_path, FIXED, update=True, rubric=rubric, judge=without_the_first)
    assert [len(grade.criteria) for grade in results.grades] == [3, 3]


def test_there_must_be_something_to_update(tmp_path):
    with pytest.raises(UsageError, match="holds no results"):
        autograder.grade(tmp_path, out=tmp_path / "out", update=True)
    assert not (tmp_path / "out").exists()


def test_a_folder_of_format_1_can_be_marked_and_updated(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    shutil.copy(FORMAT_1 / "results.json", out)
    earlier = autograder.read_results(out)
    assert Marking(out).grades() == list(earlier.grades)
    save_marks(Marking(out), [Mark("ada", reason="Nice")])
    assert "not kept all the files of ada" in republish(out).warnings[0]
    write_class(tmp_path, {"bo": reference()})
    assert run_grade("bo", "--update", "--out", "out", cwd=tmp_path).returncode == 0
    ada, bo = autograder.read_results(out).grades
    assert (ada.criteria, ada.comments[0].text) == (earlier.grades[0].criteria, "Nice")
    assert bo.stars == 10


def test_what_an_old_folder_said_of_its_gradebook_is_not_said_again(tmp_path):
    old = json.loads((FORMAT_1 / "results.json").read_text(encoding="utf-8"))
    old |= {"uploads": ["book.csv"], "warnings": ["Not entered in the gradebook: bo."]}
    (tmp_path / "results.json").write_text(json.dumps(old), encoding="utf-8")
    warnings = " ".join(republish(tmp_path).warnings)
    assert "pass --gradebook again" in warnings and "Not entered" not in warnings


def test_plain_work_does_not_replace_that_of_a_namesake(tmp_path):
    namesake = replace(work("ada"), id="ada-0a1b2c")
    publish(tmp_path, work("ada"), namesake, work("ada-lee"))
    with pytest.raises(UsageError, match="is ada or ada-0a1b2c"):
        publish(tmp_path, FIXED, update=True)
    assert len(publish(tmp_path, FIXED, namesake, update=True).grades) == 3


def test_the_doubt_about_a_file_stays_on_a_page_that_is_made_again(tmp_path, monkeypatch):
    ada = replace(work("ada"), doubt="Is it the wrong file?")
    monkeypatch.setattr(runs, "verdict", lambda each: ungraded(each, RUBRIC, each.doubt))
    publish(tmp_path, ada)
    assert ada.doubt in page_of(tmp_path, "ada")
    save_marks(Marking(tmp_path), [Mark("ada", reason="See me.")])
    republish(tmp_path)
    assert ada.doubt in page_of(tmp_path, "ada") and "See me." in page_of(tmp_path, "ada")
