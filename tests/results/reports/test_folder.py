import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.base.errors import UsageError
from autograder.base.records import Submission
from autograder.results.reports import staging
from autograder.results.reports.folder import OutputFolder
from autograder.results.reports.results_file import read_results
from tests.results.reports.samples import grade, results, snapshot, write

EARLIER = results(grade("ada"), grade("bob", "-**"), grade("cy"))
LATER = results(grade("ada", "*-*"), grade("cy"), grade("di"))
ROOT = Path(__file__).parents[3]
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")


@pytest.fixture
def out(tmp_path):
    write(tmp_path / "out", EARLIER)
    return tmp_path / "out"


def test_the_folder_holds_the_four_outputs(out):
    assert sorted(name for name, content in snapshot(out).items() if content) == [
        ".autograder/written.json",
        "feedback/ada.html",
        "feedback/bob.html",
        "feedback/cy.html",
        "grades.csv",
        "report.html",
        "results.json",
    ]
    assert read_results(out / "results.json") == EARLIER


def test_the_same_class_gives_the_same_bytes_in_any_order_and_place(out, tmp_path):
    with OutputFolder(tmp_path / "other" / "place") as folder:
        for each in reversed(EARLIER.grades):
            folder.add_feedback(each, Submission(each.id, each.student), "Sample")
        staged = folder.feedback_page("ada")
        folder.commit(EARLIER)
    write(out, EARLIER, files=())
    assert snapshot(tmp_path / "other" / "place") == snapshot(out)
    assert staged == (out / "feedback/ada.html").read_bytes()


def test_a_second_run_says_whose_stars_changed(out):
    assert write(out, LATER).changes == (
        "Ada: was 2 of 2 stars + 1 bonus, now 1 of 2 stars + 1 bonus (lost task2)",
        "Di: new, 2 of 2 stars + 1 bonus",
        "Bob: was 1 of 2 stars + 1 bonus, now not among the submissions",
    )
    assert write(out, LATER).changes == ()


def test_swapped_stars_are_a_change_though_the_total_stays(out):
    swapped = results(grade("ada"), grade("bob", "*-*"), grade("cy"))
    assert write(out, swapped).changes[0].endswith("(gained task1; lost task2)")


def test_only_our_own_stale_files_are_removed(out):
    write(out, EARLIER, extras=[("gradebook.csv", b"old stars")])
    (out / "notes.txt").write_text("mine")
    (out / "feedback/mine.html").write_text("mine")
    shutil.copy(out / "feedback/bob.html", out / "feedback/bob copy.html")
    before = snapshot(out)
    changes = write(out, LATER).changes
    assert before.keys() - snapshot(out).keys() == {"feedback/bob.html", "gradebook.csv"}
    assert changes[-1].startswith("gradebook.csv from the earlier run was removed")


def test_an_edited_file_is_never_lost(out):
    for name in ("grades.csv", "feedback/bob.html", "results.json"):
        (out / name).write_text("my marks")
    changes = write(out, LATER).changes
    assert "grades.csv had been edited, and is kept as grades.edited-1.csv." in changes
    (out / "grades.csv").write_text("more marks")
    write(out, LATER)
    for name in ("grades.edited-1.csv", "feedback/bob.html", "results.edited-1.json"):
        assert (out / name).read_text() == "my marks"
    assert (out / "grades.edited-2.csv").read_text() == "more marks"
    write(out, EARLIER)
    assert (out / "feedback/bob.edited-1.html").read_text() == "my marks"


@pytest.mark.parametrize(
    "name",
    ["results.json", "grades.csv", "report.html", "feedback", "feedback/ada.html", "book.csv"],
)
def test_a_foreign_file_in_the_way_is_refused(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match="was not written by `grade`"):
        write(tmp_path, EARLIER, extras=[("book.csv", b"filled")])
    assert snapshot(tmp_path) == before


def test_a_foreign_file_that_appears_while_grading_is_refused(tmp_path):
    with OutputFolder(tmp_path) as folder:
        folder.add("book.csv", [b"filled"])
        (tmp_path / "book.csv").write_text("mine")
        with pytest.raises(UsageError, match="book.csv"):
            folder.commit(EARLIER)
    assert snapshot(tmp_path) == {"book.csv": b"mine"}


def test_a_copy_without_the_hidden_folder_is_still_ours(out):
    shutil.rmtree(out / ".autograder")
    assert len(write(out, LATER).changes) == 3


@needs_links
@pytest.mark.parametrize("name", ["grades.csv", "feedback", "feedback/ada.html", ".autograder"])
def test_links_are_not_followed(out, tmp_path, name):
    (out / name).rename(tmp_path / "elsewhere")
    (out / name).symlink_to(tmp_path / "elsewhere")
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match="is a link"):
        write(out, LATER)
    assert snapshot(tmp_path) == before


@needs_links
def test_the_folder_itself_may_be_a_link(out, tmp_path):
    (tmp_path / "link").symlink_to(out)
    later = write(tmp_path / "link", LATER)
    assert read_results(out / "results.json") == later


@pytest.mark.parametrize("name", ["../x", "/x", "a/b", "..\\x", "C:x", "", ".."])
def test_an_added_file_stays_in_the_folder(tmp_path, name):
    with pytest.raises(UsageError):
        write(tmp_path / "out", EARLIER, extras=[(name, b"x")])
    assert snapshot(tmp_path) == {}


def test_a_ledger_cannot_point_outside(out, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    ledger = {"../thesis.txt": staging.digest_of(tmp_path / "thesis.txt")}
    (out / ".autograder/written.json").write_text(json.dumps(ledger))
    write(out, LATER)
    assert (tmp_path / "thesis.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_place_that_cannot_be_written_is_refused_at_once(tmp_path, name):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(UsageError, match="Cannot write to .* is not a folder"):
        OutputFolder(tmp_path / name).__enter__()


def test_an_interrupted_first_run_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), OutputFolder(tmp_path / "a" / "b") as folder:
        folder.add_feedback(grade("ada"), Submission("ada", "Ada"), "Sample")
        raise KeyboardInterrupt
    assert snapshot(tmp_path) == {}


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), UsageError)],
)
def test_a_fault_at_any_move_leaves_the_earlier_results(out, monkeypatch, fault, raised):
    before, real = snapshot(out), os.replace
    for failing in itertools.count():
        calls = itertools.count()

        def replace(source, target, calls=calls, failing=failing):
            if next(calls) == failing:
                raise fault
            real(source, target)

        monkeypatch.setattr(os, "replace", replace)
        try:
            write(out, LATER)
            break
        except raised:
            assert snapshot(out) == before
    assert failing > 8
    assert read_results(out / "results.json").grades == LATER.grades


def test_a_kill_at_any_move_is_undone_by_the_next_run(out, tmp_path, monkeypatch):
    """A copy of the folder, taken just before a move, is what a kill there would leave."""
    before, real, copies = snapshot(out), os.replace, []
    no_lock = shutil.ignore_patterns("lock")

    def replace(source, target):
        copies.append(shutil.copytree(watched, tmp_path / str(len(copies)), ignore=no_lock))
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        watched = out
        write(out, LATER)
        watched = copies[-1]  # And a second kill, while the first is being undone.
        with OutputFolder(watched):
            pass
    assert len(copies) > 16
    for copy in copies:
        assert (copy / "results.json").read_bytes() == before["results.json"]
        with OutputFolder(copy):
            pass
        assert snapshot(copy) == before


def test_a_full_disk_is_one_sentence(out, monkeypatch):
    def pieces(results):
        yield "{"
        raise OSError(errno.ENOSPC, "No space left on device")

    before = snapshot(out)
    monkeypatch.setattr("autograder.results.reports.results_file.results_json", pieces)
    with pytest.raises(UsageError, match="the disk is full"):
        write(out, LATER)
    assert snapshot(out) == before


def test_a_file_that_excel_holds_is_named(out, monkeypatch):
    before, real = snapshot(out), os.replace

    def replace(source, target):
        if source == out / "grades.csv":
            raise PermissionError(errno.EACCES, "in use", str(source), None, str(target))
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(UsageError, match="grades.csv: .* Excel"):
        write(out, LATER)
    assert snapshot(out) == before


def test_a_second_run_in_this_process_is_refused(out):
    with OutputFolder(out) as first:
        first.add("book.csv", [b"filled"])
        with pytest.raises(UsageError, match="Another run"):
            write(out, LATER)
        first.commit(EARLIER)
    assert (out / "book.csv").read_bytes() == b"filled"


HOLDER = """
import os, pathlib, subprocess, sys
from autograder.results.reports.folder import OutputFolder
with OutputFolder(pathlib.Path(sys.argv[1])) as folder:
    folder.add("half.csv", [b"half"])
    subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"])
    print("ready", flush=True)
    sys.stdin.read()
    os._exit(0)
"""


def test_a_run_holds_the_folder_until_it_is_killed_even_if_its_worker_lives_on(out):
    before = snapshot(out)
    command, pipe = [sys.executable, "-c", HOLDER, out], subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, text=True, stdin=pipe, stdout=pipe) as holder:
        assert holder.stdout.readline() == "ready\n"
        with pytest.raises(UsageError, match="Another run"):
            write(out, LATER)
        holder.kill()
        holder.wait()
        write(out, EARLIER)
    assert snapshot(out) == before


def test_a_star_that_was_never_held_is_not_called_lost(tmp_path):
    write(tmp_path, results(grade("ada", "???")))
    (change,) = write(tmp_path, results(grade("ada", "*-*"))).changes
    assert change.endswith("(gained task1, bonus; did not earn task2)")
