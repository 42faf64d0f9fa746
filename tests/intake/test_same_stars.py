"""Neither a site's layout nor a student's mess changes a star."""

import pytest

import autograder
from autograder.authoring.sample_class import sample_class
from tests.folders import write_files
from tests.intake import downloads
from tests.intake.samples import SOLVED, TWENTY_ONE


def stars(grade):
    return [result.earned for result in grade.criteria]


@pytest.fixture(scope="module")
def works():
    made_up = sample_class(TWENTY_ONE, len(downloads.NAMES), seed=5)
    return {
        name: {file.path: file.text for file in files}
        for name, (_, files) in zip(downloads.NAMES, made_up, strict=True)
    }


@pytest.fixture(scope="module")
def clean_stars(works, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    for name, files in works.items():
        write_files(folder / name, files)
    results = autograder.grade(folder)
    assert not results.needs_attention
    assert len({grade.stars for grade in results.grades}) > 3
    return {grade.student: stars(grade) for grade in results.grades}


@pytest.mark.parametrize("site", downloads.SITES)
@pytest.mark.slow
def test_a_messy_download_earns_the_stars_of_the_clean_class(works, clean_stars, tmp_path, site):
    results = autograder.grade(downloads.write(site, works, tmp_path))
    assert {grade.origin.site_id or grade.student: stars(grade) for grade in results.grades} == {
        person.site_id(site) or person.name: clean_stars[person.name]
        for person in downloads.roster(works)
    }


def test_right_work_earns_every_star_in_any_mess_or_notebook(tmp_path):
    handed_in = {name: mess(SOLVED) for name, mess in downloads.MESSES.items()}
    cells = list(SOLVED.values())
    notebooks = {
        "notebook": cells,
        "magics": ["%matplotlib inline\n!ls", "%%bash\nls", *(f"%%time\n{c}" for c in cells)],
        "written files": [f"%%writefile {name}\n{text}" for name, text in SOLVED.items()],
        "moved and doubled cells": [*reversed(cells), cells[0]],
        "failing cells": ["x = '''", "1 / 0", *cells, "def broken(:"],
        "redefined": ["def max_of(numbers):\n    return 0", *cells],
    }
    handed_in |= {name: {"a.ipynb": downloads.notebook(*c)} for name, c in notebooks.items()}
    for name, files in handed_in.items():
        write_files(tmp_path / name, files)
    earned = {grade.student: stars(grade) for grade in autograder.grade(tmp_path).grades}
    assert earned == {name: [True] * len(TWENTY_ONE.criteria) for name in handed_in}
