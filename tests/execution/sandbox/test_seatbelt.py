"""The text of the macOS profile."""

from pathlib import Path

import pytest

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
