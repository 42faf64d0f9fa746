"""The text of the macOS profile."""

import json
import os
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from autograder.execution.sandbox import protections

macos = pytest.importorskip("autograder.execution.sandbox.macos", reason="needs a Unix")


def test_the_deeper_of_two_paths_decides():
    readable = [Path("/lib/course/env"), Path("/lib")]
    hidden = [Path("/lib/course/env/kit"), Path("/lib/course"), Path("/elsewhere")]
    rules = [line.split() for line in macos.profile(Path("/s"), readable, hidden).splitlines()]
    assert [(rule[0], rule[-1]) for rule in rules if "(subpath" in rule] == [
        ("(allow", '"/lib"))'),
        ("(deny", '"/lib/course"))'),
        ("(allow", '"/lib/course/env"))'),
        ("(deny", '"/lib/course/env/kit"))'),
        ("(allow", '"/s"))'),
    ]


def test_a_folders_name_cannot_add_a_rule():
    text = macos.profile(Path('/é")) (allow default) \\'), [], [])
    assert text.endswith('(subpath "/é\\")) (allow default) \\\\"))')


def test_the_trial_forks_nothing_and_tries_a_file_outside_the_scratch_folder(tmp_path, monkeypatch):
    scratch, orders = tmp_path / "scratch", []
    scratch.mkdir()
    trial = SimpleNamespace(communicate=orders.append, returncode=0)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))  # As in a student's process.
    monkeypatch.setattr(macos, "start_python", lambda *_: trial)
    monkeypatch.delattr(os, "fork")
    assert macos.prepare(scratch, [], 30, None).off == (protections.MEMORY, protections.ORPHANS)
    assert Path(json.loads(orders[0])[1]).parent == tmp_path


@pytest.mark.parametrize("off", [(protections.MEMORY, protections.ORPHANS), protections.EVERYTHING])
def test_one_trial_serves_for_every_later_process(tmp_path, monkeypatch, off):
    monkeypatch.delattr(macos, "start_python")
    assert set(macos.prepare(tmp_path, [], 30, off).off) == set(off) - {protections.FILE_SIZE}
