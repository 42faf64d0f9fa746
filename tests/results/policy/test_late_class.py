"""A Canvas download with a gradebook, a table of people and a policy, through the real grader."""

import csv
import json

import autograder
from autograder.results.publishing.writing import republish
from autograder.results.reports import terminal
from tests.intake.samples import SOLVED

FILES = {
    "book.csv": """Student,ID,SIS Login ID,Section,Twenty-one (7)
    Points Possible,,,,20
"Sample, Ada",4101,asample,Monday,
"Sample, Bob",4102,bsample,=Friday,
"Sample, Cy",4103,csample,Monday,
"Sample, Di",4104,dsample,Monday,
""",
    "people.csv": "submission,student\nteamotter,Bob Sample\nteamotter,csample\n",
    "policy.toml": """due = 2026-03-09T23:59:00
timezone = "Europe/Berlin"
penalty_per_day = 0.1
[handed_in]
csample = 2026-03-11T08:00:00
""",
    "marks.csv": "student,criterion,earned,reason\nasample,task1,no,Copied\n",
}
PREFIXES = ("sampleada_4101_88001", "teamotter_LATE_4102_88002", "sampledi_LATE_4104_88003")


def test_names_and_penalties_reach_every_output_and_stay_on_republishing(tmp_path, capsys):
    download, out = tmp_path / "download", tmp_path / "out"
    download.mkdir()
    for prefix in PREFIXES:
        for name, text in SOLVED.items():
            (download / f"{prefix}_{name}").write_text(text, encoding="utf-8")
    paths = [tmp_path / name for name in FILES]
    for path in paths:
        path.write_text(FILES[path.name], encoding="utf-8")
    options = dict(zip(("gradebook", "people", "policy", "overrides"), paths, strict=True))

    results = autograder.grade(download, out=out, jobs=1, **options)

    def read(name):
        return (out / name).read_text(encoding="utf-8-sig")

    assert [row[-1] for row in csv.reader(read("book.csv").splitlines())][2:] == [
        "18",
        "16",
        "16",
        "",
    ]
    assert [
        (each["student"], each["name"], each["penalty"], each["score"])
        for each in json.loads(read("results.json"))["submissions"]
    ] == [
        ("sampleada", "Sample, Ada", 0, 9),
        ("sampledi", "Sample, Di", None, None),
        ("teamotter", "teamotter (Sample, Bob; Sample, Cy)", 2, 8),
    ]
    team = list(csv.DictReader(read("grades.csv").splitlines()))[-1]
    assert (team["penalty"], team["score"], team["section"]) == ("2", "8", "'=Friday; Monday")
    terminal.show(results, out)
    for text in (read("feedback/teamotter-4102.html"), " ".join(capsys.readouterr().out.split())):
        assert "Sample, Cy" in text and "Score: 10 - 2 = 8." in text
    assert "<td>Monday</td>" in read("report.html")
    assert results.needs_attention

    before = {name: (out / name).read_bytes() for name in ("grades.csv", *results.uploads)}
    for path in paths[1:]:
        path.unlink()
    book = paths[0].rename(tmp_path / "moved.csv")
    assert republish(out).grades == results.grades
    assert before == {name: (out / name).read_bytes() for name in before}

    again = autograder.grade(download, out=out, jobs=1, gradebook=book)
    assert again.grades == results.grades
