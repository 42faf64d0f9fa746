"""What goes into the file, and which exercises get none. No browser is started here."""

import base64
import gzip
import io
import re
import zipfile

import pytest

from autograder.base.errors import UsageError
from autograder.cli import main
from autograder.delivery.browser.page import page_bytes
from autograder.delivery.browser.sheet import sections_html, tasks_of
from tests.delivery.browser.pages import local_runtime, own_exercise
from tests.kit import KIT, reference


@pytest.mark.slow
def test_the_page_is_small_holds_no_solution_and_replaces_only_itself(tmp_path, capsys):
    command = ["handout", "twenty_one", "--out", str(tmp_path), "--browser"]
    command += ["--runtime", local_runtime()]
    assert main(command) == 0
    path = tmp_path / "twenty_one.html"
    page = path.read_text("utf-8")
    assert path.stat().st_size < 15_000_000
    for words in ("Mozilla Public License", "PYTHON SOFTWARE FOUNDATION", "Haverbeke", "Krekel"):
        assert words in page

    packed = base64.b64decode(re.search('"checker.zip">(.*?)<', page)[1])
    inside = zipfile.ZipFile(io.BytesIO(gzip.decompress(packed)))
    everything = page + "".join(inside.read(name).decode() for name in inside.namelist())
    kept = {each.read_text("utf-8") for each in (KIT.root / "solutions/twenty_one").glob("*.*")}
    answer = reference()["best_hand.py"].splitlines()[-1].strip()
    assert [text for text in (*kept, answer) if text in everything] == []

    assert main(command) == 0
    assert path.read_text("utf-8") == page
    path.write_text(f"<!-- Mine -->{page}", "utf-8")
    assert main(command) == 2
    assert "twenty_one.html" in capsys.readouterr().err
    assert path.read_text("utf-8").startswith("<!-- Mine -->")


@pytest.mark.parametrize("place", ["exercises", "solutions"])
@pytest.mark.parametrize("library", ["pandas", "turtle"])
def test_an_exercise_that_needs_a_missing_library_is_refused(tmp_path, place, library):
    exercise = own_exercise(tmp_path)
    (tmp_path / place / "week_one/greet.py").write_text(f"import math, {library}\n")
    with pytest.raises(UsageError, match=f"greet.py imports {library}, which the page does not"):
        page_bytes(exercise, str(tmp_path))


def test_a_sheet_stays_text_and_brings_its_pictures(tmp_path):
    sheet = "<script>alert(1)</script> ![An ace][ace]\n\n## Task 1\n\n[ace]: ace.png\n"
    exercise = own_exercise(tmp_path, **{"README.md": sheet})
    first, second = sections_html(exercise, {"ace.png": b"ace"})
    assert "&lt;script&gt;" in first and 'src="data:image/png;base64,YWNl"' in first
    assert second == "<h2>Task 1</h2>\n"


@pytest.mark.parametrize("name", KIT.names)
def test_each_task_leads_to_its_section_and_its_files(name):
    exercise = KIT.exercise(name)
    sections = list(sections_html(exercise, {}))
    for task in tasks_of(exercise):
        assert sections[task["section"]].startswith(f"<h2>{task['name']}:")
        assert {*task["files"]} <= {stub.path for stub in exercise.stubs}
    assert f"{name}.html" in "".join(sections) and "<summary>On your own" in "".join(sections)
