"""The bound on the scratch folder as a whole."""

import os

import pytest

from autograder.execution.sandbox import is_overfull, scratch


@pytest.mark.parametrize("extra", [0, 1])
def test_sizes_add_up_across_folders(tmp_path, extra):
    for name, size in (("a", scratch.TOTAL_BYTES // 2), ("b", scratch.TOTAL_BYTES // 2 + extra)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").touch()
        os.truncate(tmp_path / name / "file", size)
    assert is_overfull(tmp_path) == bool(extra)


@pytest.mark.parametrize("extra", [0, 1])
def test_empty_files_count(tmp_path, extra):
    for number in range(scratch.ENTRIES + extra):
        (tmp_path / str(number)).touch()
    assert is_overfull(tmp_path) == bool(extra)


@pytest.mark.parametrize("extra", [0, 1])
def test_nesting_counts(tmp_path, extra):
    tmp_path.joinpath(*"d" * (scratch.DEPTH + extra)).mkdir(parents=True)
    assert is_overfull(tmp_path) == bool(extra)


def test_a_folder_that_is_gone_holds_nothing(tmp_path):
    assert not is_overfull(tmp_path / "gone")
