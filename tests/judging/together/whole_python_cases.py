"""Suites that need the student's code in their own process."""

from tests.judging.crossing.oracle import Case

HIDDEN = {
    "conftest.py": """
import pytest
pytest_plugins = ["more_fixtures"]
def pytest_generate_tests(metafunc):
    if "small" in metafunc.fixturenames:
        metafunc.parametrize("small", [1, 2])
""",
    "more_fixtures.py": "import pytest\n@pytest.fixture\ndef seven():\n    return 7\n",
    "tools/__init__.py": "from .twice import twice\n",
    "tools/twice.py": "def twice(n):\n    return 2 * n\n",
    "data/sums.json": "[[1, 2], [3, 6]]",
    "pytest.ini": "[pytest]\nxfail_strict = true\n",
}

WHOLE_PYTHON = {
    "subclass": Case(
        "Shape",
        """
        from abc import ABC, abstractmethod
        class Shape(ABC):
            @abstractmethod
            def area(self): ...
            def describe(self):
                return f"area {self.area()}"
        """,
        ('f"area {self.area()}"', "'area 0'"),
        """
        import inspect
        from work import Shape
        class Dot(Shape):
            def area(self):
                return 3
            def describe(self):
                return super().describe().upper()
        def test_subclass():
            assert inspect.isabstract(Shape) and Dot().describe() == "AREA 3"
        """,
    ),
    "source": Case(
        "total Bag",
        "def total(xs):\n    return sum(xs)\nclass Bag:\n    size = 1\n",
        ("sum(xs)", "xs[0] + xs[1]"),
        """
        import inspect, pathlib, work
        def test_source():
            assert "sum(" in inspect.getsource(work.total)
            assert "size" in inspect.getsource(work.Bag)
            assert inspect.getsource(work) == pathlib.Path(work.__file__).read_text()
            assert work.total.__code__.co_argcount == 1
        """,
    ),
    "described": Case(
        "one",
        "'Top.'\n'Other.'\ndef one(x: int):\n    '>>> one(0)\\n1'\n    return 1\n",
        ("x: int", "x: str"),
        """
        import doctest, inspect, work
        def test_described():
            assert work.__doc__ == "Top." and doctest.testmod(work) == (0, 1)
            assert inspect.signature(work.one).parameters["x"].annotation is int
        """,
    ),
    "fixtures": Case(
        "report",
        """
        import logging, os, sys, warnings
        def report(path):
            logging.getLogger(__name__).warning("low")
            warnings.warn("old", DeprecationWarning)
            os.write(1, b"raw ")
            print(input("? "), os.environ["WHO"], file=sys.stderr)
            path.write_text("done")
        """,
        ('"low"', '"high"'),
        """
        import io
        from work import report
        def test_all(tmp_path, monkeypatch, capfd, caplog, recwarn):
            monkeypatch.setenv("WHO", "Ada")
            monkeypatch.setattr("sys.stdin", io.StringIO("hello\\n"))
            report(tmp_path / "a.txt")
            assert tuple(capfd.readouterr()) == ("raw ? ", "hello Ada\\n")
            assert caplog.messages == ["low"] and recwarn.pop(DeprecationWarning)
            assert (tmp_path / "a.txt").read_text() == "done"
        """,
    ),
    "patched": Case(
        "play",
        "def helper():\n    return 1\ndef play():\n    print(input())\n    return helper()\n",
        ("return helper()", "return 1"),
        """
        from unittest import mock
        from work import play
        @mock.patch("builtins.input", return_value="x")
        @mock.patch("work.helper", return_value=5)
        def test_patch(helper, asked, capsys):
            assert play() == 5
            assert capsys.readouterr().out == "x\\n"
        """,
    ),
    "sub_tests": Case(
        "square",
        "def square(n):\n    return n * n\n",
        ("n * n", "n + n"),
        """
        import unittest
        from work import square
        class Squares(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                cls.known = {2: 4, 3: 9, 0: 0}
            def test_each(self):
                for n, wanted in self.known.items():
                    with self.subTest(n=n):
                        self.assertEqual(wanted, square(n))
            @unittest.skip("later")
            def test_skipped(self):
                self.fail()
            @unittest.expectedFailure
            def test_known(self):
                square("a") + 1
        """,
    ),
    "marks": Case(
        "half",
        "def half(n):\n    return n // 2\n",
        ("//", "/"),
        """
        from work import half
        def test_even():
            assert half(4) == 2
        @pytest.mark.skipif(True, reason="never")
        def test_skipped():
            assert False
        @pytest.mark.xfail(strict=True)
        def test_odd():
            assert half(3) == 1.5
        """,
    ),
    "own_files": Case(
        "double",
        "def double(n):\n    return 2 * n\n",
        ("2 * n", "n + 1"),
        """
        import json, pathlib
        from tools import twice
        from work import double
        SUMS = json.loads((pathlib.Path(__file__).parent / "data" / "sums.json").read_text())
        @pytest.mark.parametrize("n, wanted", SUMS)
        def test_double(n, wanted, small, seven):
            assert double(n) == wanted
            assert double(small * seven) == twice(small * seven)
        """,
    ),
    "waiting": Case(
        "later Counter",
        """
        import asyncio, threading
        async def later(n):
            await asyncio.sleep(0.001)
            return n + 1
        class Counter:
            def __init__(self):
                self.count, self.lock = 0, threading.Lock()
            def add(self):
                with self.lock:
                    self.count += 1
        """,
        ("n + 1", "n"),
        """
        import asyncio, threading, time, unittest
        from work import Counter, later
        class Waiting(unittest.IsolatedAsyncioTestCase):
            async def test_awaits(self):
                self.assertEqual(await asyncio.gather(later(1), later(2)), [2, 3])
        def test_threads():
            counter, start = Counter(), time.monotonic()
            threads = [threading.Thread(target=counter.add) for _ in range(20)]
            [each.start() for each in threads], [each.join() for each in threads]
            time.sleep(0.02)
            assert counter.count == 20 and time.monotonic() - start > 0.01
        """,
    ),
    "lifetime": Case(
        "Node",
        "KEPT = []\nclass Node:\n    def __init__(self):\n        self.next = None\n",
        ("self.next = None", "KEPT.append(self)"),
        """
        import weakref
        from work import Node
        def test_is_freed():
            gone = weakref.ref(Node())
            assert gone() is None
        """,
    ),
}
