import sys
from pathlib import Path

import pytest

from autograder.base.records import SourceFile
from autograder.exercise.tables import TomlTable
from autograder.rules.reassignment import check, rebinding
from autograder.source.pieces import parse
from tests.rules.reassignment.checking import lines, notebook, report


def examples(verdict):
    return [
        pytest.param(text, id=f"{path.stem}-{name}")
        for path in sorted(Path(__file__).parent.glob("*.toml"))
        for name, text in TomlTable.read(path).values[verdict].items()
    ]


@pytest.mark.parametrize("text", examples("rejected"))
def test_rejected(text):
    findings = report(text).findings
    assert findings
    for finding in findings:
        assert finding.place == f"work.py, line {finding.line}"
        assert f"line {finding.line}" in finding.message
        assert "line 0" not in finding.message
        assert finding.advice


@pytest.mark.parametrize("text", examples("allowed"))
def test_allowed(text):
    assert report(text).findings == ()


@pytest.mark.parametrize(
    ("text", "first", "second", "advice"),
    [
        ("x = 1\n\nx = 2\n", 1, 3, "a name of its own"),
        ("def f(x):\n    x = 2\n", 1, 2, "Leave the parameter"),
        ("x = 1\nif a:\n    x = 2\n", 1, 3, "x = a if condition else b"),
        ("x = 0\nfor c in h:\n    x = x + c\n", 1, 3, "reduce"),
        ("x = 0\nfor c in h:\n    x += c\n", 1, 3, "reduce"),
        ("for c in h:\n    print(x)\n    x = c\n", 2, 3, "zip("),
        ("for c in h:\n    x = c\nprint(x)\n", 2, 3, "next("),
        ("def x(): pass\ndef x(): pass\n", 1, 2, "rename"),
        ("x = 0\ndef f():\n    global x\n    x = 1\n", 1, 4, "return the new one"),
        ("x = [0]\nx[0] = 1\n", 1, 2, "new collection"),
    ],
)
def test_one_finding_names_the_variable_both_lines_and_a_better_way(text, first, second, advice):
    [finding] = report(text).findings
    assert all(part in finding.message for part in ("`x`", f"line {first}", f"line {second}"))
    assert advice in finding.advice


def test_a_changing_method_is_a_note_but_a_modules_function_is_not():
    result = report("import operator\nseen = []\nseen.append(operator.add(1, 2))\n")
    assert result.findings == ()
    assert [note.message for note in result.notes] == [
        "`.append` at line 3 may change `seen` in place. This costs nothing."
    ]


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs newer syntax")
def test_newer_syntax():
    assert lines("type Hand = int\ntype Hand = str\n") == [2]
    assert lines("type Pair[T] = tuple[T, T]\ndef f[T](a: T): pass\nclass C[T]: pass\n") == []
    assert lines("try: g()\nexcept* A: x = 1\nexcept* B: x = 2\nprint(x)\n") == [3]


def test_a_syntax_error_hides_only_its_own_statement():
    files = [SourceFile("a.py", "x += 1\ndef f(\n"), SourceFile("b.py", "x += 1\n")]
    assert [finding.file for finding in check([*map(parse, files)]).findings] == ["a.py", "b.py"]


@pytest.mark.parametrize(
    ("cells", "places"),
    [
        (["x = 1\n", "x = x + 1\n", "def x(): pass\n"], []),
        (["def f(): return c\n", "c = 1\n", "for c in h: print(c)\n"], []),
        (["for c in h: print(c)\n", "c = 1\nprint(c)\n"], []),
        (["x = 1\n", "x = 2\nx = 3\n"], ["cell 4, line 2"]),
        (["x = 1\n", "x += 1\n"], ["cell 4, line 1"]),
        (["x = 0\n", "for c in h:\n    x = x + c\n"], ["cell 4, line 2"]),
        (["for c in h:\n    x = c\n", "print(x)\n"], ["cell 2, line 2"]),
        (["x += 1\ndef f(\n", "y += 1\n"], ["cell 2, line 1", "cell 4, line 1"]),
    ],
)
def test_a_later_cell_may_bind_a_name_again(cells, places):
    findings = check([notebook(*cells)]).findings
    assert [finding.place for finding in findings] == [f"work.ipynb, {each}" for each in places]
    assert all(place in finding.message for place, finding in zip(places, findings, strict=True))


LARGE = {
    "elifs": "if a: x = 0\n" + "elif a: x = 1\n" * 900 + "print(x)\n",
    "sum": "x = " + "a + " * 900 + "a\n",
    "calls": "a" + ".add(b)" * 400 + "\n",
    "lambdas": "x = " + "lambda: " * 400 + "a\n",
    "ifs": "if a:\n    x = 1\n    print(x)\n" * 3000,
    "loops": "".join(f"{' ' * depth}for c{depth} in h:\n" for depth in range(90))
    + f"{' ' * 90}if a: x = 1\n{' ' * 90}else: x = 2\n{' ' * 90}print(x)\n",
    "finals": "".join(f"{' ' * depth}try: a\n{' ' * depth}finally:\n" for depth in range(90))
    + f"{' ' * 90}x = 1\n",
}


@pytest.mark.parametrize("text", LARGE.values(), ids=LARGE)
def test_deep_and_long_code_gets_its_verdict(text):
    assert lines(text) == []
    assert lines(text + "y = 1\ny = 2\n") == [text.count("\n") + 2]


def test_code_too_tangled_to_follow_is_not_passed(monkeypatch):
    monkeypatch.setattr(rebinding, "MAX_MOVES", 100)
    [finding] = report("if a: x = 1\n" * 50 + "print(x)\n").findings
    assert "too many" in finding.message
