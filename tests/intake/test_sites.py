"""The layouts of the course sites."""

import pytest

from autograder.base.errors import UsageError
from autograder.base.records import Origin
from autograder.intake.reading import read
from tests.intake import downloads
from tests.intake.samples import (
    EXERCISES,
    FOLDS,
    OTHER_FOLDS,
    PARSING,
    PDF,
    SOLVED,
    TWENTY_ONE,
    only,
    problems,
    students,
    take,
    texts,
)

DEALING = "def draw(n, deck): ...\ndef calc_score(hand): ...\ndef format_cards(cards): ...\n"


@pytest.mark.parametrize("unpacked", [False, True])
@pytest.mark.parametrize("site", downloads.SITES)
def test_a_messy_download_gives_everyone_their_own_files(tmp_path, site, unpacked):
    names = downloads.NAMES
    works = {name: {**SOLVED, "folds.py": f"{FOLDS}# {n}\n"} for n, name in enumerate(names)}
    intake = read([downloads.write(site, works, tmp_path, unpacked=unpacked)], EXERCISES)
    assert (intake.exercise, intake.ledger.strays, problems(intake)) == (TWENTY_ONE, (), {})
    assert intake.description.endswith(" of 30 submissions.")
    found = {each.origin.site_id or each.student: texts(each) for each in intake.submissions}
    for person in downloads.roster(works):
        files = found[person.site_id(site) or person.name]
        assert files["folds.py"].endswith(works[person.name]["folds.py"])
        assert set(files) - {"random.py", "conftest.py", "__init__.py"} == set(SOLVED)


@pytest.mark.parametrize("site", sorted(set(downloads.SITES) - {"folders"}))
def test_a_download_of_one_student_is_a_class_and_their_id_stays(tmp_path, site):
    works = dict.fromkeys(downloads.NAMES[:3], SOLVED)
    alone = read([downloads.write(site, {downloads.NAMES[0]: SOLVED}, tmp_path)], EXERCISES)
    assert alone.is_class and alone.description.endswith(" of 1 submission.")
    assert only(alone) in read([downloads.write(site, works, tmp_path)], EXERCISES).submissions


@pytest.mark.parametrize(
    ("name", "student", "site_id", "late", "restored"),
    [
        ("núñezinés_4101_88001_folds.py", "núñezinés", "4101", False, "folds.py"),
        ("okafortomi_LATE_4102_88007_folds-2.py", "okafortomi", "4102", True, "folds.py"),
        ("team_1_4103_88010_folds.py", "team_1", "4103", False, "folds.py"),
        ("ada_4104_88011_21_game.py", "ada", "4104", False, "21_game.py"),
        ("ada_4104_88011_2026_101_a.py", "ada", "4104", False, "2026_101_a.py"),
        ("LATE_anon_k3Xp9_88012_folds.py", "anon_k3Xp9", "", True, "folds.py"),
        (
            "शर्मा_4105_88013_folds-0a1b2c3d-1111-4222-8333-444455556666.py",
            "शर्मा",
            "4105",
            False,
            "folds.py",
        ),
    ],
)
def test_canvas_names(tmp_path, name, student, site_id, late, restored):
    found = only(take(tmp_path, {name: FOLDS}))
    assert (found.student, found.origin.site_id, found.origin.late) == (student, site_id, late)
    assert list(texts(found)) == [restored]


def test_canvas_keeps_namesakes_typed_text_and_strays(tmp_path):
    files = {"ada_1_901_folds.py": FOLDS, "ada_2_902_folds.py": FOLDS, "bob_3_text.html": "<p>"}
    intake = take(tmp_path / "lab", {**files, "extra.py": FOLDS})
    assert intake.description == "Read lab as a Canvas download of 3 submissions."
    assert [each.id for each in intake.submissions] == ["ada-1", "ada-2", "bob-3"]
    assert (list(problems(intake)), intake.ledger.strays) == (["bob"], ("extra.py",))


def test_canvas_goes_by_the_order_of_uploads(tmp_path):
    files = {"ada_11_999_folds-3.py": OTHER_FOLDS, "ada_11_1000_folds.py": FOLDS}
    assert texts(only(take(tmp_path, files))) == {"folds.py": FOLDS}


def test_two_downloads_are_one_class(tmp_path):
    files = {
        "a.zip": downloads.zipped({"ada_11_901_folds.py": FOLDS}),
        "b.zip": downloads.zipped({"bob_12_902_folds.py": FOLDS}),
    }
    assert students(take(tmp_path, files)) == ["ada", "bob"]
    assert students(take(tmp_path, files, "a.zip", "b.zip")) == ["ada", "bob"]


def test_a_download_beside_its_unpacked_folder_counts_once(tmp_path):
    files = {"ada_11_901_folds.py": FOLDS}
    intake = take(tmp_path, {"a.zip": downloads.zipped(files), "a/ada_11_901_folds.py": FOLDS})
    assert (students(intake), problems(intake), intake.ledger.strays) == (["ada"], {}, ())
    assert [each.path for each in intake.ledger.clutter] == ["a.zip/ada_11_901_folds.py"]


def test_one_folder_with_a_sites_name_leaves_a_plain_class_whole(tmp_path):
    names = ["ada", "bob", "Cy_7_assignsubmission_file"]
    assert students(take(tmp_path, {f"{name}/folds.py": FOLDS for name in names})) == names


@pytest.mark.parametrize(
    ("prefix", "rest", "student", "site_id", "group"),
    [
        ("Inés Núñez_731_assignsubmission_file", "/src/", "Inés Núñez", "731", ""),
        ("Inés Núñez_731_assignsubmission_file_", "/", "Inés Núñez", "731", ""),
        ("Participant_732_assignsubmission_file_", "", "Participant", "732", ""),
        ("Team Otter_12_assignsubmission_file", "/", "Team Otter", "", "Team Otter"),
        ("Otters_12_assignsubmission_file", "/", "Otters", "12", ""),
        ("Team Otter-Tomi_733_assignsubmission_file_", "/", "Team Otter-Tomi", "733", ""),
        ("Default group_assignsubmission_file", "/", "Default group", "", "Default group"),
    ],
)
def test_moodle_names(tmp_path, prefix, rest, student, site_id, group):
    found = only(take(tmp_path, {f"{prefix}{rest}folds.py": FOLDS}))
    assert (found.student, texts(found)) == (student, {"folds.py": FOLDS})
    assert found.origin == Origin("moodle", site_id, group=group, prefix=prefix)


def test_moodle_joins_typed_text_to_its_students_files(tmp_path):
    files = {
        "Ada_1_assignsubmission_file/folds.py": FOLDS,
        "Ada_1_assignsubmission_onlinetext/onlinetext.html": "",
        "Ada_2_assignsubmission_onlinetext/onlinetext.html": "",
    }
    first, second = take(tmp_path, files).submissions
    assert (first.origin.prefix, first.problem) == ("Ada_1_assignsubmission_file", "")
    assert "only onlinetext.html" in second.problem


def test_blackboard_takes_the_latest_attempt_alone(tmp_path):
    old, new = (f"Lab_3_w_hal_attempt_2026-03-{day}-08-00-41" for day in ("09", "10"))
    receipt = (
        f"Name: Wen (Jo) Hal (w_hal)\nFiles:\n\tOriginal filename: é.py\n\tFilename: {new}_e9.py"
    )
    earlier = {f"{old}_parsing.py": PARSING, f"{old}_folds.py": OTHER_FOLDS}
    found = only(take(tmp_path, {**earlier, f"{new}_e9.py": FOLDS, f"{new}.txt": receipt}))
    assert (found.student, texts(found)) == ("Wen (Jo) Hal", {"é.py": FOLDS})
    assert found.origin == Origin(
        "blackboard", "w_hal", attempt="2026-03-10T08:00:41", assignment="Lab_3", prefix=new
    )
    assert found.notes == ("Graded the latest of 2 attempts, handed in 2026-03-10 08:00:41.",)


def test_blackboard_without_receipts_or_without_files(tmp_path):
    files = {
        "Lab_3_a_da_poging_2026-03-09-08-00-41_folds.py": FOLDS,
        "Lab_3_a_da_poging_2026-03-10-08-00-41.txt": "",
        "Lab_3_bob_poging_2026-03-10-08-00-41.txt": "",
    }
    ada, bob = take(tmp_path, files).submissions
    assert (ada.origin.site_id, texts(ada)) == ("a_da", {"folds.py": FOLDS})
    assert "no later attempt has any files" in ada.notes[0]
    assert (bob.origin.site_id, bob.problem) == (
        "bob",
        "Nothing was handed in: there are no files.",
    )


@pytest.mark.parametrize(
    ("time", "iso"),
    [
        ("Mar 9, 2026 914 PM", "2026-03-09T21:14:00"),
        ("Mar 9, 2026 1202 AM", "2026-03-09T00:02:00"),
        ("March 9, 2026 12_02 PM", "2026-03-09T12:02:00"),
        ("Mar 9, 2026 914\u202fPM", "2026-03-09T21:14:00"),
        ("13 September 2025 310 PM", "2025-09-13T15:10:00"),
        ("9 mrt 2026 2014", "2026-03-09T20:14:00"),
        ("9 févr. 2026 21 h 14", "2026-02-09T21:14:00"),
        ("2026-03-09 2114", "2026-03-09T21:14:00"),
        ("03-09-2026 2114", ""),
    ],
)
@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_times(tmp_path, time, iso, joint):
    found = only(take(tmp_path, {f"20417-5530 - Ada Not - Real - {time}{joint}a - b.py": FOLDS}))
    assert (found.student, found.origin.attempt) == ("Ada Not - Real", iso)
    assert (found.origin.site_id, list(texts(found))) == ("20417", ["a - b.py"])


def test_brightspace_does_not_guess_between_attempts(tmp_path):
    days = {"03-09-2026": FOLDS, "04-01-2026": OTHER_FOLDS}
    files = {f"1-5 - Ada - {day} 2114/folds.py": text for day, text in days.items()}
    assert "unclear which attempt is the latest" in only(take(tmp_path, files)).problem


def test_gradescope_gives_each_member_of_a_group_a_submission(tmp_path):
    metadata = """
submission_1:
  :submitters:
  - {":name": Ada, ":sid": 007, ":email": ada@example.edu}
  - :name: No
    :sid:
    :email: no@example.edu
  :created_at: 2026-03-09 21:14:05.1 -08:00
  :results: !ruby/hash:Results {tests: [{name: deep, tags: [[a]]}]}
submission_3:
  :submitters: [{":name": Cy}]
"""
    files = {f"submission_{number}/folds.py": FOLDS for number in (1, 2)}
    intake = take(tmp_path, {**files, "submission_metadata.yml": metadata})
    ada, cy, no, unknown = intake.submissions
    assert (ada.id, no.id, unknown.id) == ("Ada-007", "No-no", "submission_2")
    assert ada.files == no.files == unknown.files
    assert (ada.origin.group, ada.origin.attempt) == ("Ada, No", "2026-03-09T21:14:05-08:00")
    assert (no.origin.site_id, no.origin.email) == ("", "no@example.edu")
    assert cy.problem and "does not say who" in unknown.notes[0]


@pytest.mark.parametrize("metadata", ["a: [", "- a", "", "[" * 100_000], ids=len)
def test_gradescope_with_damaged_metadata_loses_nobody(tmp_path, metadata):
    files = {"submission_1/folds.py": FOLDS, "submission_metadata.yml": metadata}
    assert only(take(tmp_path, files)).student == "submission_1"


def test_nbgrader_takes_the_assignment_for_the_exercise(tmp_path):
    files = {
        "nbgrader_config.py": "",
        "source/ps1/folds.py": FOLDS,
        "submitted/ada/ps1/folds.py": SOLVED["folds.py"],
        "submitted/ada/ps1/timestamp.txt": "2026-03-09 21:14:05.123456 UTC",
        "submitted/ada/ps2/dealing.py": DEALING,
        "submitted/bob/ps2/dealing.py": DEALING,
    }
    with pytest.raises(UsageError, match=r"several assignments \(ps1, ps2\).*--exercise"):
        take(tmp_path, files)
    for path in (tmp_path, tmp_path / "submitted"):
        ada, bob = read([path], [TWENTY_ONE]).submissions
        time = "2026-03-09T21:14:05+00:00"
        assert ada.origin == Origin("nbgrader", "ada", attempt=time, assignment="ps1")
        assert list(texts(ada)) == ["folds.py"]
        assert bob.problem == "Nothing was handed in: there is no folder ps1."


def test_nbgraders_timestamps_tell_its_folder_under_any_name(tmp_path):
    files = {"ada/ps1/folds.py": FOLDS, "ada/ps1/timestamp.txt": ""}
    assert only(take(tmp_path, files)).origin == Origin("nbgrader", "ada", assignment="ps1")
    assert not take(tmp_path, files, "ada").is_class


def test_one_assignment_under_several_names_is_no_doubt(tmp_path):
    names = ("ada/ps1", "bob/ps1", "cy/PS 1")
    intake = take(tmp_path / "submitted", {f"{name}/folds.py": FOLDS for name in names})
    assert (students(intake), problems(intake)) == (["ada", "bob", "cy"], {})


def test_a_plain_folder_may_be_called_submitted(tmp_path):
    files = {"ada/folds.py": FOLDS, "ada/docs/a.pdf": PDF, "bob/folds.py": FOLDS, "bob/docs/": ""}
    intake = take(tmp_path / "submitted", files)
    assert (students(intake), problems(intake)) == (["ada", "bob"], {})
