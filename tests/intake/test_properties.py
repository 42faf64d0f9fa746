"""Whatever comes in, intake gives well-formed submissions or one clear error."""

import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.decoding import decode, encoding_of
from autograder.intake.handins import HandIn
from autograder.intake.ids import unique_ids
from autograder.intake.reading import read
from autograder.source.cells import notebook_source
from tests.folders import write_files
from tests.intake.downloads import notebook, zipped
from tests.intake.samples import FOLDS, OTHER_FOLDS, PARSING, TWENTY_ONE


def joined(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=7).map("".join)


NAMES = st.tuples(
    st.sampled_from(
        [
            *("", "ada/", "ada_11_901_", "LATE_anon_k3Xp9_901_", "A_7_assignsubmission_file"),
            *(
                "L_ada_attempt_2026-03-09-21-14-05",
                "1-2 - A - Mar 9, 2026 914 PM",
                "1-2 - A - 2026",
            ),
            *("submitted/ada/ps1/", "submission_1/", "submission_metadata.yml"),
        ]
    ),
    joined("_", "/", "\\", "..", " - ", "folds", "-1", " (2)", "4101", "copy", "Ada", "99:99"),
    st.sampled_from(["", "/", ".py", ".PY.txt", ".ipynb", ".zip", ".txt", ".pdf"]),
).map("".join)
CONTENTS = st.binary(max_size=20) | st.sampled_from(
    [FOLDS, OTHER_FOLDS, PARSING, notebook(FOLDS), zipped({"folds.py": FOLDS})]
)
KEYS = st.sampled_from(
    ["cells", "cell_type", "source", "metadata", "nbgrader", "nbformat", "worksheets", "input"]
)
JSON = st.recursive(
    st.none() | st.integers(0, 5) | st.sampled_from(["code", "x = 1", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


def check(files):
    """Read the files as a class. Where there is a file, there is something to report."""
    with tempfile.TemporaryDirectory() as folder:
        intake = read([write_files(Path(folder), files)], [TWENTY_ONE], take_as="class")
    assert len({each.id.casefold() for each in intake.submissions}) == len(intake.submissions)
    for each in intake.submissions:
        assert each.student and (each.files or each.problem)
        assert len({file.path for file in each.files}) == len(each.files)
        for file in each.files:
            assert file.path.endswith((".py", ".ipynb")) and "\r" not in file.text
            assert not {"", ".", ".."} & set(file.path.split("/"))
        texts = (each.student, each.problem, *each.notes, *(file.text for file in each.files))
        assert "".join(texts).encode()
    return intake


@given(st.dictionaries(NAMES, CONTENTS, max_size=6))
def test_any_names_in_a_download(files):
    assert check({"all.zip": zipped({"zed/folds.py": FOLDS, **files})}).is_class


@given(st.lists(st.tuples(st.integers(0, 10_000), st.binary(max_size=4)), min_size=1, max_size=4))
def test_a_damaged_zip_affects_only_its_student(changes):
    archive = bytearray(zipped({"é/folds.py": FOLDS, "b.zip": zipped({"parsing.py": PARSING})}))
    for position, replacement in changes:
        start = position % len(archive)
        archive[start : start + max(len(replacement), 1)] = replacement
    ada, _ = check({"ada/folds.py": FOLDS, "bob.zip": bytes(archive)}).submissions
    assert ada.files[0].text == FOLDS


@given(JSON | st.fixed_dictionaries({"cells": st.lists(st.dictionaries(KEYS, JSON), max_size=2)}))
def test_any_json_as_a_notebook(document):
    assert len(check({"ada.ipynb": json.dumps(document)}).submissions) == 1


@given(st.lists(joined("%", "%%", "!", "?", "=", "'", '"""', "(", ")", "\\", "\n", " ", "#", "x")))
def test_each_line_keeps_its_place_in_its_cell(cells):
    file = notebook_source("a.ipynb", enumerate(f"{cell}\nend" for cell in cells))
    lines = file.text.split("\n")
    for cell, source in zip(file.cells, cells, strict=True):
        assert lines[cell.first_line - 1 + len(re.findall(r"\r\n?|\n", f"{source}\n"))].endswith(
            "end"
        )


@given(
    st.lists(st.sampled_from(["ada", "Ada", "ada ", "NUL", "con.x", "..", "é" * 300]) | st.text())
)
def test_ids_are_unique_and_safe_as_file_names(names):
    ids = unique_ids([HandIn(name, (), place=name) for name in names], {})
    assert len({each.casefold() for each in ids}) == len(names)
    for each in ids:
        assert 0 < len(each.encode()) < 200
        assert not re.search(r'(?i)[\x00-\x20<>:"/\\|?*]|^[.-]|\.$|^(nul|con)(\.|$)', each)


@given(
    st.binary() | st.tuples(st.sampled_from([b"\xff\xfe", b"\xfe\xff"]), st.binary()).map(b"".join)
)
def test_decoded_text_is_written_back_as_the_same_bytes(data):
    codec = encoding_of(data)
    assert data.decode(codec).encode(codec) == data


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_unicode_is_read_with_or_without_a_bom(codec, bom):
    data = f"{bom}Name,Núñez,花子\r\n".encode(codec)
    assert decode(data) == "Name,Núñez,花子\r\n"
    assert f"{bom}{decode(data)}".encode(encoding_of(data)) == data


def test_an_accent_far_into_a_file_decides_its_encoding():
    text = "a,b\n" * 100_000 + "José\n"
    assert decode(text.encode()) == decode(text.encode("cp1252")) == text
