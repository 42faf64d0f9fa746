"""Version 1.1.0 made a module of a notebook. Never regenerate the kit in this zip."""

import shutil
from pathlib import Path

import autograder
from tests.folders import write_files

FROZEN = Path(__file__).parent / "release_1_1/flattened_notebook.zip"


def test_its_kit_still_grades_notebooks(tmp_path):
    shutil.unpack_archive(FROZEN, tmp_path)
    right = (tmp_path / "hw.ipynb").read_text()
    work = {"ada/hw.ipynb": right, "bob/hw.ipynb": right.replace("double(3)", "double(4)")}
    results = autograder.grade(write_files(tmp_path / "class", work), kit=tmp_path / "kit", jobs=1)
    assert [grade.points for grade in results.grades] == [3, 1]
