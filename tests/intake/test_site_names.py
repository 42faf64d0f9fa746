"""What the names in a download say about a person and a time."""

import pytest

from tests.intake.samples import FOLDS, only, take


@pytest.mark.parametrize(
    ("label", "number", "student"),
    [
        ("24000001 Wen Halloran ", "24000001", "Wen Halloran"),
        ("N0100001 - Ada Sample", "N0100001", "Ada Sample"),
        ("20260001 - Ada Not - Real ", "20260001", "Ada Not - Real"),
        ("s1234567 李明 ", "s1234567", "李明"),
        ("Ada Sample", "", "Ada Sample"),
        ("Group 12 ", "", "Group 12"),
        ("24000001 ", "", "24000001"),
    ],
)
@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_student_numbers(tmp_path, label, number, student, joint):
    found = only(take(tmp_path, {f"20431-5530 - {label}- Mar 9, 2026 805 PM{joint}a.py": FOLDS}))
    assert (found.origin.student_number, found.student) == (number, student)
    assert (found.origin.site_id, found.origin.attempt) == ("20431", "2026-03-09T20:05:00")
    assert found.id.startswith(number)


@pytest.mark.parametrize(
    "users",
    [
        {"ada_57_4321_24000001_folds.py": "57", "bob_58_4322_24000002_folds.py": "58"},
        {"ada_7_4321_24000001_folds.py": "7", "bob_58_4322_folds.py": "58"},
        {"ada_LATE_57_4321_2026_folds.py": "57"},
        {"otters_11_4103_88010_folds.py": "4103", "otters_12_4104_88011_folds.py": "4104"},
        {"otters_12_4103_88010_folds.py": "4103", "ada_4104_88011_folds.py": "4104"},
        {"team_12_57_4321_folds.py": "57", "otters_12_58_text.html": "58"},
    ],
    ids=" ".join,
)
def test_canvas_ids_among_other_numbers(tmp_path, users):
    found = take(tmp_path, dict.fromkeys(users, FOLDS)).submissions
    assert sorted(each.origin.site_id for each in found) == sorted(users.values())


@pytest.mark.parametrize(
    ("written", "offset", "zone"),
    [
        (" EST", "-05:00", ""),
        (" CEST\n", "+02:00", ""),
        (" +03", "+03:00", ""),
        (" -0330", "-03:30", ""),
        (" CST", "", "CST"),
        (" IST", "", "IST"),
        ("", "", ""),
    ],
)
def test_a_zone_gives_an_offset_only_if_it_has_one_meaning(tmp_path, written, offset, zone):
    files = {"ada/ps1/folds.py": FOLDS, "ada/ps1/timestamp.txt": f"2026-03-09 21:14:05.1{written}"}
    origin = only(take(tmp_path, files)).origin
    assert (origin.attempt, origin.zone) == (f"2026-03-09T21:14:05{offset}", zone)


@pytest.mark.parametrize(
    ("time", "offset"),
    [("9:14:05 PM EDT", "-04:00"), ("21:14:05 o'clock GMT", "+00:00"), ("6:14:05 PM PDT", "")],
)
def test_blackboards_receipt_names_the_zone(tmp_path, time, offset):
    prefix = "Lab_ada_attempt_2026-03-09-21-14-05"
    receipt = f"Name: Ada (ada)\nAssignment: Lab\nDate Submitted: Monday, March 9, 2026 {time}\n"
    found = only(take(tmp_path, {f"{prefix}_folds.py": FOLDS, f"{prefix}.txt": receipt}))
    assert found.origin.attempt == f"2026-03-09T21:14:05{offset}"
