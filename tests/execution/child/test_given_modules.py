import sys

import pytest

from autograder.base.records import SourceFile
from autograder.execution.child.loading import given_modules


@pytest.fixture(autouse=True)
def nothing_ready(monkeypatch):
    monkeypatch.setattr(given_modules, "_ready", {})


def test_a_module_of_definitions_is_run_ahead_but_not_yet_imported():
    text = "from dataclasses import dataclass\n@dataclass\nclass Point:\n    x: int\n"
    given_modules.run_ahead([SourceFile("given_point.py", text)])
    assert given_modules._ready["given_point"].Point(1).x == 1
    assert "given_point" not in sys.modules


@pytest.mark.parametrize(
    "text",
    [
        "import random\nSECRET = random.random()",
        "def play():\n    from deck import Deck",
        "WORDS = open('words.txt').read()",
        "def ask():\n    return input()",
        "1 / 0",
    ],
)
def test_any_other_is_left_to_each_process(text):
    given_modules.run_ahead([SourceFile("given_other.py", text)])
    assert not given_modules._ready
    assert "given_other" not in sys.modules
