import gzip
import json
import shutil

import pytest

from autograder.authoring.verify import leaks
from autograder.cli import main
from autograder.exercise.mistakes import read_mistakes

ADD = "self.stock[food] = self.grams_of(food) + to_grams(amount)"
TO_GRAMS = """
  number, unit = amount.split()  # Two halves.
  if unit not in GRAMS_IN: raise ValueError(f'There is no unit {unit}')
  return float(number)*GRAMS_IN[unit]
"""


def found(draft):
    exercise = draft.exercise
    return leaks.check_handout(exercise, read_mistakes(exercise)).problems


@pytest.mark.parametrize(
    ("place", "text", "name"),
    [
        ("README.md", f"```python\ndef f(amount):{TO_GRAMS}```", "to_grams"),
        ("README.md", "Try `self.stock.get(food, 0)`.", "Pantry.grams_of"),
        ("pantry.py", f"# {ADD}", "Pantry.add"),
        ("notes.txt", TO_GRAMS.replace("\n", "\n... "), "to_grams"),
        ("old.ipynb", json.dumps({"cells": [{"source": TO_GRAMS.splitlines(True)}]}), "to_grams"),
    ],
)
def test_an_answer_is_found_however_it_is_laid_out(draft, place, text, name):
    draft.append(f"exercises/{place}", text)
    assert found(draft) == (f"{place} holds the reference's code for `{name}`.",)


def test_a_finished_stub_is_found(draft):
    draft.replace(
        "exercises/amounts.py", "raise NotImplementedError", TO_GRAMS.replace("\n", "\n  ")
    )
    assert found(draft) == ("amounts.py holds the reference's code for `to_grams`.",)


@pytest.mark.parametrize(
    ("place", "hint", "whose"),
    [
        ("exercises/rubric.toml", "Keep a dict from food to grams.", "A hint of `stock`"),
        ("solutions/mistakes.toml", "Return the number.", "The hint of `no_return`"),
    ],
)
def test_an_answer_in_a_hint_is_found(draft, place, hint, whose):
    draft.replace(place, hint, f"Write `{ADD}`.")
    assert found(draft) == (f"{whose} holds the reference's code for `Pantry.add`.",)


@pytest.mark.parametrize("name", ["test_pantry.py", "mistakes.toml"])
def test_a_hidden_file_is_found_under_any_name(draft, name):
    shutil.copy(draft.path(f"solutions/{name}"), draft.path("exercises/copy.txt"))
    assert f"copy.txt holds the hidden {name}." in found(draft)


def test_an_archive_is_looked_into(draft):
    shutil.make_archive(draft.path("exercises/backup"), "zip", draft.path("solutions/"))
    assert "test_pantry.py in backup.zip holds the hidden test_pantry.py." in found(draft)


def test_a_helper_that_the_stub_gives_and_a_picture_are_no_leaks(draft):
    for part in ("exercises", "solutions"):
        draft.append(f"{part}/amounts.py", "def halves(text):\n    return text.split(' ', 1)\n")
    draft.path("exercises/shelf.png").write_bytes(bytes(range(256)))
    assert found(draft) == ()


REGION = "### BEGIN HIDDEN TESTS\nassert last_week() == 7\n### END HIDDEN TESTS\n"
STORED = {"cells": [{"source": "print(text)", "outputs": [{"text": REGION.splitlines(True)}]}]}
OTTER = {"cells": [], "metadata": {"tests": [{"code": ">>> f(1)", "hidden": True}]}}
PAGE = "<pre>" + ADD.replace("self", '<span class="n">self</span>') + "</pre>"


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("data/old.ipynb", json.dumps(STORED).encode(), "a part that is marked BEGIN HIDDEN TESTS"),
        ("old.txt.gz", gzip.compress(REGION.encode()), "a part that is marked BEGIN HIDDEN TESTS"),
        ("wide.txt", REGION.encode("utf-16"), "a part that is marked BEGIN HIDDEN TESTS"),
        ("otter.ipynb", json.dumps(OTTER).encode(), "a test that is marked as hidden"),
        ("tools.py", b"limit = 21 # SOLUTION\n", "a line that is marked as the solution"),
        ("export.html", PAGE.encode(), "the reference's code for `Pantry.add`"),
    ],
    # Ids made from the content would hold gzip's time stamp, which differs between workers.
    ids=["stored output", "gzip", "utf-16", "otter", "marked line", "html"],
)
def test_data_files_and_stored_outputs_are_searched(draft, name, content, what):
    (path := draft.path(f"exercises/{name}")).parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    assert found(draft) == (f"{name} holds {what}.",)


def test_markers_around_a_placeholder_are_no_leak(draft):
    blank = "### BEGIN SOLUTION\n    raise NotImplementedError\n    ### END SOLUTION"
    draft.replace("exercises/amounts.py", "raise NotImplementedError", blank)
    draft.append("exercises/README.md", "Write between BEGIN SOLUTION and END SOLUTION.")
    assert found(draft) == ()


def test_no_handout_is_written_with_a_leak_unless_that_is_allowed(draft, tmp_path, capsys):
    draft.write("exercises/notes.txt", ADD)
    kit, out = draft.exercise.folder.parents[1], tmp_path / "handouts"
    command = ["handout", "pantry", "--kit", str(kit), "--out", str(out)]
    assert main(command) == 2 and not out.exists()
    assert "notes.txt holds the reference's code for `Pantry.add`" in capsys.readouterr().err
    assert main([*command, "--allow-leaks"]) == 0 and (out / "pantry/notes.txt").exists()
