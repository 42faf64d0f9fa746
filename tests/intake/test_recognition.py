"""A zero needs a file that is recognisably the exercise."""

import json
import shutil
from dataclasses import replace

import pytest

from autograder import grade
from autograder.base.records import SourceFile
from autograder.intake.reading import read
from autograder.results.reports.results_file import read_results
from tests.folders import write_files
from tests.intake.downloads import under
from tests.intake.samples import FOLDS, SOLVED, STUBS, TESTS, TWENTY_ONE, only
from tests.kit import KIT, reference

TRANSCRIPT = "Python 3.11.4\n>>> def max_of(numbers):\n...     return max(numbers)\n"
ESSAY = "def count_words(text):\n    return len(text.split())\n"


def doubt(tmp_path, files, exercise=TWENTY_ONE):
    found = only(read([write_files(tmp_path, files)], [exercise], take_as="single"))
    return found.problem or found.doubt


@pytest.mark.parametrize(
    "files",
    [
        {"essay.py": ESSAY},
        {"folds.py": ESSAY},
        {"folds.py": TRANSCRIPT},
        {"folds.py": "# I ran out of time.\n"},
        {"dates.py": f"{ESSAY}def parse(date):\n    return date.split()\n"},
        {"test_mine.py": TESTS},
        {"test_mine.py": STUBS["test_mine.py"], "test_examples.py": TWENTY_ONE.examples.text},
    ],
    ids=" ".join,
)
def test_the_wrong_file_is_in_doubt(tmp_path, files):
    assert "looks like an answer to" in doubt(tmp_path, files)


@pytest.mark.parametrize(
    "files",
    [
        STUBS,
        {"ada.py": STUBS["parsing.py"]},
        {"ada.py": FOLDS},
        {"parsing.py": "def parse(card)\n"},
        {"folds.py": "def main():\n    def max_of(numbers):\n        pass\n"},
        {"mine.py": SOLVED["folds.py"], "folds.py": ""},
    ],
    ids=lambda files: " ".join(list(files)[:2]),
)
def test_a_stub_or_an_attempt_is_not(tmp_path, files):
    assert doubt(tmp_path, files) == ""


def test_where_the_stub_defines_nothing_its_name_tells(tmp_path):
    stub = SourceFile("greet.py", "# Ask for a name.\n")
    script = replace(TWENTY_ONE, stubs=(stub,), targets={}, criteria=())
    assert doubt(tmp_path / "a", {"Greet (1).py": "print(input())\n"}, script) == ""
    assert doubt(tmp_path / "b", {"greet.py": stub.text}, script) == ""
    assert "There is no code" in doubt(tmp_path / "c", {"greet.py": " \n"}, script)
    assert "looks like an answer to" in doubt(tmp_path / "d", {"essay.py": ESSAY}, script)
    files = {"ada_1_901_greet.py": "print(1)\n", "bob_2_902_greet.py": "", "greet.py": "print(2)"}
    intake = read([write_files(tmp_path / "e", files)], [script])
    assert [question.path for question in intake.ledger.open_questions] == ["greet.py"]


def test_a_class_with_wrong_files_from_input_to_results(tmp_path):
    kit = tmp_path / "kit"
    for folder in ("exercises", "solutions"):
        shutil.copytree(KIT.root / folder, kit / folder)
    write_files(kit, {"exercises/broken/rubric.toml": "title = ["})
    dealing = reference("dealing")["dealing.py"]
    one_word = "def draw" + dealing.partition("def draw")[2].partition("\ndef ")[0]
    files = {
        "ada/mine.py": f"from collections import deque\nfrom card import Card\n{one_word}",
        "bob/turtle_art.py": "def draw(shape):\n    print(shape)\n",
        **under("cy", SOLVED),
        "dealing.py": dealing,
        ".DS_Store": "",
    }
    results = grade(write_files(tmp_path / "in", files), "dealing", kit=kit, out=tmp_path / "out")
    ada, bob, cy = results.grades
    assert ada.stars and not ada.needs_attention  # A solved task ends the doubt.
    assert (bob.stars, "Is it the wrong file?" in bob.problem) == (None, True)
    assert cy.problem == "This is work for twenty_one, not for dealing."
    assert replace(results, grades=(ada,)).needs_attention
    stored = json.loads((tmp_path / "out/results.json").read_text(encoding="utf-8"))
    assert (stored["strays"], stored["input"]["counts"]["clutter"]) == (["dealing.py"], 1)
    assert read_results(tmp_path / "out").ledger == results.ledger
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "dealing.py holds an answer" in report and ".DS_Store" in report
