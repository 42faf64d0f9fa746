import sys

import pytest

from autograder.base.records import SourceFile
from autograder.source.pieces import parse

# Each text, and the minor version of the first Python that reads it.
NEWER = {
    "try: f()\nexcept* KeyError: pass": 11,
    "x = a[*b]": 11,
    "x = a[1, *b]": 11,
    "def f(*args: *Ts): pass": 11,
    'x = f"{d["a"]}"': 12,
    'x = f"{"a" if b else "c"!r:>{w}} {{" "z"': 12,
    "x = f'{f'{f'{a}'}'}'": 12,
    "x = f\"{'\\n'.join(a)=}\"": 12,
    'x = f"{a +\n    b}"': 12,
    'x = f"""{a  # why\n    }"""': 12,
    'x = f"{a:{d["w"]}}"': 12,
    'x = f"{", ".join(f"{c}" for c in h)}\\n"': 12,
    'def f():\n    """It\'s\n    "a".\n    """\n    f"{d["a"]}"  # don\'t\n    return 1': 12,
    "type Hand = list[int]": 12,
    "type Pair[T] = tuple[T, T]": 12,
    "def f[T: (int, str), *Ts, **P](x: T) -> T: return x": 12,
    "class A[T](B):\n    def f[\n        U,\n    ](self): pass": 12,
    "def f[T = int](x): pass": 13,
    'x = t"{a}"': 14,
    "try: f()\nexcept KeyError, json.JSONDecodeError: pass": 14,
}
WRONG = [
    "print 'x'",
    'x = f"{a"',
    'x = f"{}"',
    'x = f"a}"',
    'x = f"{d["a"]"',
    'x = "say "hi" now"',
    'x = f"say "hi" {a}"',
    'x = f"{d["a"] +}"',
    'def f()\n    return f"{d["a"]}"',
    "def f[x]: pass",
    "def f[1](x): pass",
    "try: f()\nexcept KeyError, e as b: pass",
    "type = = 3",
    "x = a[*]",
]


def needs(text):
    return [each.needs_minor for each in parse(SourceFile("work.py", f"{text}\n")).broken]


@pytest.mark.parametrize(("text", "minor"), NEWER.items())
def test_newer_syntax_names_its_python(text, minor):
    assert needs(text) == ([minor] if sys.version_info < (3, minor) else [])


@pytest.mark.parametrize("text", WRONG)
def test_a_syntax_error_is_no_newer_syntax(text):
    assert set(needs(text)) == {0}
