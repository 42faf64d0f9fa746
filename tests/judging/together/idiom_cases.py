"""More of what instructors write. Plain pytest confirms each label."""

from tests.judging.crossing.oracle import Case

GIVEN = {"till.py": "ASKED = []\ndef price(item):\n    ASKED.append(item)\n    return 10\n"}
SUMMING = """
import sys
def add(a, b):
    return a + b
if __name__ == "__main__":
    print(add(int(input("A: ")), int(sys.argv[1])), len(sys.stdin.read()))
    sys.exit(3)
"""

IDIOMS = {
    "reloaded": Case(
        "level",
        "import os\nLEVEL = os.environ.get('LEVEL', 'low')\ndef level():\n    return LEVEL\n",
        ("os.environ.get('LEVEL', 'low')", "'low'"),
        """
        import importlib, sys, work
        def test_reload(monkeypatch):
            assert work.level() == "low"
            monkeypatch.setenv("LEVEL", "high")
            assert importlib.reload(work) is work and work.level() == "high"
        def test_import_again(monkeypatch):
            monkeypatch.setenv("LEVEL", "top")
            del sys.modules["work"]
            again = importlib.import_module("work")
            assert again is not work and again.level() == "top"
        """,
    ),
    "quiet_import": Case(
        "quiet",
        "def quiet():\n    return 1\nif __name__ == '__main__':\n    print(quiet())\n",
        ("if __name__ == '__main__'", "if True"),
        """
        def test_prints_nothing(capsys):
            import work
            assert capsys.readouterr().out == "" and work.quiet() == 1
        """,
    ),
    "faked_library": Case(
        "fetch",
        "import webby\ndef fetch():\n    return webby.get('a').text\n",
        ("'a'", "'b'"),
        """
        import sys
        from unittest.mock import MagicMock
        sys.modules["webby"] = webby = MagicMock()
        from work import fetch
        def test_fetch():
            assert fetch() is webby.get.return_value.text
            webby.get.assert_called_once_with("a")
        """,
    ),
    "given_state": Case(
        "bill",
        "import till\ntill.price('try')\ndef bill(n):\n    return n * till.price('tea')\n",
        ("n * till.price('tea')", "sum(till.price('tea') for _ in range(n))"),
        """
        import till
        from work import bill
        def test_asks_once():
            assert bill(3) == 30 and till.ASKED == ["try", "tea"]
        """,
    ),
    "as_a_process": Case(
        "add",
        SUMMING,
        ("a + b", "a - b"),
        """
        import os, pathlib, subprocess, sys
        SCRIPT = pathlib.Path(__file__).with_name("work.py")
        CODE = "import work; print(work.add(1, 1))"
        def test_run():
            done = subprocess.run([sys.executable, SCRIPT, "2"],
                input="4\\nxy", text=True, capture_output=True, timeout=9)
            assert (done.stdout, done.stderr, done.returncode) == ("A: 6 2\\n", "", 3)
        def test_popen():
            with subprocess.Popen([sys.executable, "-u", "-m", "work", "1"],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE) as p:
                p.stdin.write(b"1\\n")
                p.stdin.close()
                assert p.stdout.readline() == b"A: 2 0\\n" and p.wait() == 3
        def test_code():
            assert subprocess.check_output([sys.executable, "-c", CODE]) == b"2\\n"
        def test_environment():
            code = "import os; print(*os.environ.get('LEVEL'), sep=chr(10))"
            before = dict(os.environ)
            with subprocess.Popen([sys.executable, "-c", code], text=True,
                env=before | {"LEVEL": "ab"}, stdout=subprocess.PIPE) as p:
                assert list(p.stdout) == ["a\\n", "b\\n"]
            assert os.environ == before
        def test_crash():
            with pytest.raises(subprocess.CalledProcessError) as caught:
                subprocess.check_output([sys.executable, "work.py", "1"], input=b"",
                    stderr=subprocess.STDOUT)
            assert b"EOFError" in caught.value.output
        """,
    ),
    "by_runpy": Case(
        "greet",
        "def greet():\n    print('Hi', input())\nif __name__ == '__main__':\n    greet()\n",
        ("'Hi'", "'Ho'"),
        """
        import importlib.util, runpy
        def test_main(monkeypatch, capsys):
            monkeypatch.setattr("builtins.input", lambda: "Ada")
            runpy.run_path("work.py", run_name="__main__")
            runpy.run_module("work", run_name="__main__")
            spec = importlib.util.spec_from_file_location("theirs", "work.py")
            spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
            module.greet()
            assert capsys.readouterr().out == "Hi Ada\\n" * 3
        """,
    ),
    "banned_built_ins": Case(
        "count",
        "def count(xs):\n    return 1 + count(xs[1:]) if xs else 0\n",
        ("1 + count(xs[1:]) if xs else 0", "len(xs)"),
        """
        from unittest import mock
        from work import count
        def test_without_len():
            with mock.patch("builtins.len", side_effect=AssertionError("no len")):
                answer = count([4, 5])
            assert answer == 2
        """,
    ),
    "mocked_open": Case(
        "first_line",
        "def first_line(path):\n    with open(path) as f:\n        return f.readline().strip()\n",
        (".strip()", ""),
        """
        from unittest.mock import ANY, mock_open, patch
        from work import first_line
        def test_reads():
            with patch("builtins.open", mock_open(read_data="a\\nb\\n")) as opened:
                assert [first_line("x"), 1] == ["a", ANY]
            opened.assert_called_once_with(ANY)
        """,
    ),
    "scopes": Case(
        "Tally",
        "class Tally:\n    n = 0\n    def add(self):\n        self.n += 1\n        return self.n\n",
        ("self.n += 1", "self.n = 1"),
        """
        from work import Tally
        @pytest.fixture(scope="session", params=[1, 2])
        def start(request, tmp_path_factory):
            return len(str(tmp_path_factory.mktemp("x"))) and request.param
        @pytest.fixture(scope="class")
        def tally(request):
            request.cls.seen = []
            yield Tally()
            assert request.cls.seen == [1, 2]
        class TestInOrder:
            def test_one(self, tally):
                self.seen.append(tally.add())
            def test_two(self, tally):
                self.seen.append(tally.add())
        def test_start(start):
            assert start in (1, 2)
        """,
    ),
    "xunit": Case(
        "triple",
        "def triple(n):\n    return 3 * n\n",
        ("3 * n", "n"),
        """
        from work import triple
        def setup_module():
            global SIX
            SIX = triple(2)
        def teardown_function():
            assert SIX == 6
        def test_nothing():
            pass
        """,
    ),
    "warning_as_error": Case(
        "old",
        "import warnings\ndef old(n):\n    if n < 0:\n        warnings.warn('negative')\n",
        ("n < 0", "n <= 0"),
        """
        from work import old
        @pytest.mark.filterwarnings("error")
        def test_silent():
            old(0)
        def test_warns():
            with pytest.warns(UserWarning, match="neg"):
                old(-1)
        """,
    ),
    "stored": Case(
        "Note",
        "from dataclasses import dataclass\n@dataclass(frozen=True)\nclass Note:\n    text: str\n",
        ("frozen=True", "eq=False"),
        """
        import copy, dataclasses, pickle, typing
        from work import Note
        def test_round_trip():
            assert pickle.loads(pickle.dumps(Note("a"))) == copy.deepcopy(Note("a"))
            assert typing.get_type_hints(Note) == {"text": str} and dataclasses.is_dataclass(Note)
            assert Note.__module__ == "work"
        """,
    ),
    "syntax_tree": Case(
        "fact",
        "def fact(n):\n    return n * fact(n - 1) if n else 1\n",
        ("n * fact(n - 1) if n else 1", "__import__('math').factorial(n)"),
        """
        import ast, os
        def test_recursive():
            with open(os.path.join(os.path.dirname(__file__), "work.py")) as file:
                tree = ast.parse(file.read())
            assert any(getattr(node, "id", "") == "fact" for node in ast.walk(tree))
        """,
    ),
    "starred": Case(
        "low RATE",
        "RATE = 2\ndef low(xs):\n    return min(xs) * RATE\n",
        ("RATE = 2", "RATE = 3"),
        """
        from work import *
        def test_star():
            assert (got := low([2, 1])) == 2 == RATE, f"got {got}"
            assert low([3]) == 6, locals()
        """,
    ),
    "documented": Case(
        "one",
        "def one():\n    'One.'\n    return 1\n",
        ("'One.'", "pass"),
        """
        import inspect, work
        def test_every_function():
            assert all(f.__doc__ for _, f in inspect.getmembers(work, inspect.isfunction))
        """,
    ),
    "seeded": Case(
        "roll",
        "import random\ndef roll():\n    return random.randint(1, 1000)\n",
        ("1000", "10"),
        """
        import random
        from work import roll
        def test_seeded():
            random.seed(4)
            wanted = random.randint(1, 1000)
            random.seed(4)
            assert roll() == wanted
        """,
    ),
    "modular": Case(
        "Mod",
        """
        class Mod:
            def __init__(self, n):
                self.n = n % 5
            def __eq__(self, other):
                return self.n == getattr(other, "n", other) % 5
            def __add__(self, other):
                return Mod(self.n + other.n)
        """,
        ("self.n + other.n", "self.n"),
        """
        from work import Mod
        def test_equals_many_numbers():
            assert Mod(3) + Mod(2) == 10 and Mod(1) != 2
        """,
    ),
    "database": Case(
        "save",
        "def save(db, name):\n    db.execute('insert into t values (?)', [name])\n",
        ("[name]", "['x']"),
        """
        import contextlib, io, sqlite3
        from work import save
        def test_saves():
            db = sqlite3.connect(":memory:")
            db.execute("create table t (name)")
            with contextlib.redirect_stdout(io.StringIO()) as out:
                save(db, "Ada")
            assert db.execute("select * from t").fetchall() == [("Ada",)] and not out.getvalue()
        """,
    ),
}

WITH_LIBRARIES = {
    "arrays": Case(
        "centre",
        "def centre(array):\n    return array - array.mean(axis=0)\n",
        ("axis=0", ""),
        """
        import numpy as np, pandas as pd
        from work import centre
        def test_array():
            rows = np.array([[1.0, 2.0], [3.0, 6.0]])
            assert (centre(rows) == [[-1, -2], [1, 2]]).all()
            assert centre(rows) == pytest.approx(np.array([[-1, -2], [1, 2]]))
        def test_frame():
            frame = pd.DataFrame({"a": [1.0, 3.0]})
            pd.testing.assert_frame_equal(centre(frame), frame - 2)
        """,
    ),
    "drawn": Case(
        "flip",
        "def flip(xs):\n    return xs[::-1]\n",
        ("xs[::-1]", "xs[::-1][:2]"),
        """
        from hypothesis import given, settings, strategies
        from work import flip
        @settings(max_examples=30, deadline=None, derandomize=True, database=None)
        @given(strategies.lists(strategies.integers()))
        def test_twice(xs):
            assert flip(flip(xs)) == xs
        """,
    ),
}
