"""Whichever of the grader's own steps fails, right work never loses a star."""

import json
import sys
import tempfile
from functools import partial

import pytest

from autograder import Outcome, UsageError, grade
from autograder.execution import interpreter
from autograder.judging import pool
from tests.judging import injected
from tests.kit import changed, criterion, grade_all, lost, write_class

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="uses the fork server"),
]
READS_DATA = (
    "def values(card):\n    return [1, int(open('ace.txt').read())] if card == 11 else [card]"
)


def grade_with_fault(folder, failing):
    """The grade, or the refusal, and the sites that were passed."""
    folder.mkdir()
    work = changed(card_values=READS_DATA) | {"ace.txt": "11"}
    write_class(folder / "class", {"ada": work})
    (folder / "failing").write_text(json.dumps(failing))
    with open(folder / "sites", "ab") as log, pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(folder))
        patch.setattr(pool, "ATTEMPTS", 1)
        start = partial(interpreter.start_python, injected.__name__, "main")
        patch.setattr(pool, "start_python", lambda module, function, scratch: start(scratch))
        injected.install(patch.setattr, log.fileno(), failing)
        try:
            [result] = grade(folder / "class", "twenty_one", out=folder / "out", jobs=1).grades
        except (UsageError, OSError) as refusal:  # The command words both in one sentence.
            result = refusal
    return result, sorted(set((folder / "sites").read_text().splitlines()))


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    grade_with_fault(tmp_path_factory.mktemp("first") / "run", None)  # Imports and caches.
    result, sites = grade_with_fault(tmp_path_factory.mktemp("sound") / "run", None)
    assert lost(result) == set()
    assert {"fork", "mkdir", "open", "pipe", "write_frame"} <= {site.split()[0] for site in sites}
    return sites


def test_a_failed_fork_or_data_file_names_its_cause_and_cure(tmp_path, sites):
    for operation, file, words in [
        ("fork", "start.py", "smaller --jobs"),
        ("open", "data_files.py", "Make room in the temporary folder"),
    ]:
        site = next(each for each in sites if each.startswith(f"{operation} {file}"))
        result, _ = grade_with_fault(tmp_path / operation, site)
        assert criterion(result, "task1").outcome is Outcome.GRADER_ERROR
        assert words in result.problem


@pytest.mark.slow
def test_no_fault_of_the_graders_costs_a_star(tmp_path, sites):
    results = {site: grade_with_fault(tmp_path / str(n), site)[0] for n, site in enumerate(sites)}
    grades = {site: each for site, each in results.items() if not isinstance(each, Exception)}
    for site, graded in grades.items():
        assert False not in [each.earned for each in graded.criteria], site
        assert graded.needs_attention == bool(graded.problem), site


@pytest.mark.parametrize("name", ["SIGKILL", pytest.param("SIGINT", marks=pytest.mark.slow)])
def test_a_process_that_is_killed_each_time_costs_no_star(name, monkeypatch):
    monkeypatch.setattr(pool, "ATTEMPTS", 1)
    # Past Python's own `kill`, so that it looks like a signal from outside.
    kill = f"ctypes.CDLL(None).kill(os.getpid(), signal.{name})"
    work = changed(card_values=f"import ctypes, os, signal\ndef values(card): {kill}")
    graded = grade_all({"ada": work})["ada"]
    assert (lost(graded), criterion(graded, "task2b").earned) == ({"task2b"}, None)
    assert "ended from outside" in graded.problem


WRITES = """import os
def values(card):
    try:
        raise OSError({number}, os.strerror({number}))
    except OSError:
        raise {raised}
"""


def test_a_write_that_the_disk_refuses_is_not_the_students_fault():
    work = {
        "full": changed(card_values=WRITES.format(number=28, raised="")),
        "reworded": changed(card_values=WRITES.format(number=28, raised="ValueError('no')")),
        "no_such_file": changed(card_values=WRITES.format(number=2, raised="")),
    }
    grades = grade_all(work, jobs=1)
    assert [criterion(grades[name], "task2b").earned for name in work] == [None, None, False]
    assert [lost(each) for each in grades.values()] == [{"task2b"}] * 3
