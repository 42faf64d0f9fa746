import os
import sys

import pytest

from autograder.base import private_details


@pytest.mark.skipif(os.name == "nt", reason="These are paths of Linux and macOS.")
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("base('/usr/bin/env') returned '/usr'", "base('/usr/bin/env') returned '/usr'"),
        ("from 'json' (/usr/lib/python3.11/json/__init__.py)", "from 'json' (__init__.py)"),
        ("ran /home/ada/venv/bin/python", "ran python"),
        (r"returned '/tmp/grade-a1b2c3d4/report.json\n'", r"returned 'report.json\n'"),
    ],
)
def test_only_the_grader_s_own_folders_are_left_out(monkeypatch, text, shown):
    monkeypatch.setattr(sys, "prefix", "/home/ada/venv")
    monkeypatch.setattr(sys, "base_prefix", "/usr")
    uncached = private_details._private_details.__wrapped__
    monkeypatch.setattr(private_details, "_private_details", uncached)
    assert private_details.without_private_details(text) == shown
