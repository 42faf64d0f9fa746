"""Suites as instructors write them."""

from tests.judging.crossing.oracle import Case

# These stay within the closed list.
LISTED = {
    "plain_errors": Case(
        "root_of",
        """
        class Negative(ValueError):
            def __init__(self, number):
                super().__init__("negative")
                self.number = number
        def root_of(n):
            raise Negative(n)
        """,
        ("(ValueError)", "(Exception)"),
        """
        from work import root_of
        def test_refuses():
            with pytest.raises(ValueError, match="negative") as caught:
                root_of(-1)
            assert caught.value.args == ("negative",) and str(caught.value) == "negative"
        """,
    ),
    "objects": Case(
        "Spot",
        """
        from dataclasses import dataclass
        @dataclass(frozen=True, order=True)
        class Spot:
            x: int
            def __add__(self, other):
                return Spot(self.x + other.x)
            def __len__(self):
                return self.x
            def __iter__(self):
                yield from range(self.x)
        """,
        ("return self.x\n", "return self.x + 1\n"),
        """
        import work
        class TestSpots:
            @pytest.mark.parametrize("x", [1, 3])
            def test_adds(self, x):
                assert work.Spot(x) + work.Spot(1) == work.Spot(x + 1) != work.Spot(x) != x
            def test_holds(self):
                spots = sorted({work.Spot(2), work.Spot(0), work.Spot(2)})
                assert [(bool(each), list(each)) for each in spots] == [(False, []), (True, [0, 1])]
                assert isinstance(spots[0], work.Spot) and repr(spots[0]) == "Spot(x=0)"
        """,
    ),
    "plain_callbacks": Case(
        "announce",
        """
        def announce(items, key, tell):
            for item in sorted(items, key=key):
                print(item)
                tell(item)
        """,
        ("key=key", "key=None"),
        """
        from work import announce
        @pytest.fixture
        def told():
            return []
        def test_in_order(capsys, told):
            announce(["bb", "c"], len, told.append)
            announce([1, 2], lambda n: -n, told.append)
            assert (told, capsys.readouterr().out) == (["c", "bb", 2, 1], "c\\nbb\\n2\\n1\\n")
            with pytest.raises(ZeroDivisionError):
                announce([0], abs, lambda n: 1 / n)
        """,
    ),
}
ORDINARY = {
    "errors": Case(
        "root parse leave",
        """
        import json, sys
        def root(n):
            raise ValueError("negative", n) from KeyError("k")
        def parse(text):
            return json.loads(text) if text else open("absent.txt")
        def leave():
            sys.exit(3)
        """,
        ("ValueError", "UnicodeError"),
        """
        import json
        from work import leave, parse, root
        def test_types():
            with pytest.raises(ValueError) as caught:
                root(-1)
            assert caught.type is ValueError and caught.value.args == ("negative", -1)
            assert str(caught.value.__cause__) == "'k'"
            with pytest.raises(json.JSONDecodeError, match="Expecting") as caught:
                parse("[1,")
            assert caught.value.pos == 3
            with pytest.raises(FileNotFoundError, match="absent") as caught:
                parse("")
            assert (caught.value.errno, caught.value.filename) == (2, "absent.txt")
            with pytest.raises(SystemExit) as caught:
                leave()
            assert caught.type is SystemExit and caught.value.code == 3
        """,
    ),
    "own_errors": Case(
        "Overdrawn withdraw",
        """
        class BankError(ValueError):
            fee = 5
        class Overdrawn(BankError):
            def __init__(self, short):
                self.short = short
            def __str__(self):
                return f"{self.short} short"
        def withdraw(balance, amount):
            raise Overdrawn(amount - balance)
        """,
        ("(BankError)", "(Exception)"),
        """
        import unittest
        from work import BankError, Overdrawn, withdraw
        class Bank(unittest.TestCase):
            def test_refuses(self):
                with self.assertRaisesRegex(Overdrawn, "3 short") as err:
                    withdraw(5, 8)
                self.assertEqual(type(err.exception), Overdrawn)
                self.assertTrue(issubclass(Overdrawn, BankError))
                self.assertEqual((err.exception.short, err.exception.fee), (3, 5))
                self.assertEqual(str(Overdrawn(1)), "1 short")
        """,
    ),
    "constants": Case(
        "BAKE_TIME minutes_left",
        '''
        BAKE_TIME, UNIT = 35, "min"
        def minutes_left(gone):
            """What is left."""
            return BAKE_TIME - gone
        ''',
        ("- gone", "- min(gone, 5)"),
        """
        import unittest
        import work
        try:
            from work import BAKE_TIME, UNIT, minutes_left
        except ImportError as error:
            raise ImportError("Define them.") from error
        class Oven(unittest.TestCase):
            def setUp(self):
                self.times = [0, 10, 5]
            def test_names(self):
                self.assertIs(type(BAKE_TIME), int)
                self.assertEqual(UNIT.join("ab"), "aminb")
                self.assertIn("left", minutes_left.__doc__)
                self.assertFalse(hasattr(work, "absent"))
            def test_left(self):
                for gone in self.times:
                    with self.subTest(gone=gone):
                        self.assertEqual(35 - gone, work.minutes_left(gone))
            @unittest.expectedFailure
            def test_later(self):
                self.assertEqual(minutes_left(40), 0)
            @unittest.skip("extra")
            def test_extra(self):
                self.fail()
        @pytest.mark.xfail
        def test_later_too():
            assert minutes_left(40) == 0
        """,
    ),
    "operators": Case(
        "Point",
        """
        from dataclasses import dataclass
        @dataclass(frozen=True, order=True)
        class Point:
            x: int
            def __add__(self, other):
                return Point(self.x + other.x)
            def __rsub__(self, n):
                return Point(n - self.x)
            def __abs__(self):
                return abs(self.x)
            def __bool__(self):
                return self.x != 0
            def __reversed__(self):
                return iter([self.x, 0])
            def __format__(self, spec):
                return format(self.x, spec)
            def near(self):
                return {Point(self.x - 1): 1, Point(self.x - 2): 2}
        """,
        ("n - self.x", "self.x - n"),
        """
        import copy
        from collections.abc import Iterable
        from work import Point
        def test_operators():
            p = Point(1)
            p += Point(2)
            assert p == Point(3) != Point(4) and 5 - p == Point(2) and abs(Point(-2)) == 2
            assert max([p, Point(7)]).x == 7 and len({p, Point(3)}) == 1 and not Point(0)
            assert (repr(p), f"{p:02}", [*reversed(p)]) == ("Point(x=3)", "03", [3, 0])
            assert type(p) is p.__class__ is Point and not isinstance(p, Iterable)
            assert Point(0).near() == {Point(-1): 1, Point(-2): 2} and vars(p) == {"x": 3}
            assert copy.deepcopy(p) == p != 3
            with pytest.raises(AttributeError):
                p.x = 1
        """,
    ),
    "properties": Case(
        "Door",
        """
        class Door:
            made = 0
            def __init__(self):
                self._name, self.is_open = "front", False
                Door.made += 1
            @property
            def name(self):
                return self._name
            @name.setter
            def name(self, name):
                self._name = name.lower()
            def __enter__(self):
                self.is_open = True
                return self
            def __exit__(self, kind, error, traceback):
                self.is_open = False
                return kind is KeyError
        """,
        ("kind is KeyError", "True"),
        """
        from work import Door
        def test_door():
            Door.made = 0
            with Door() as door:
                door.name = "BACK"
                assert door.is_open
                raise KeyError
            assert (door._name, door.is_open, Door.made) == ("back", False, 1)
            with pytest.raises(IndexError), door:
                raise IndexError
        """,
    ),
    "generators": Case(
        "evens totals",
        """
        def evens(numbers):
            return (n for n in numbers if n % 2 == 0)
        def totals():
            total = 0
            while (n := (yield total)) is not None:
                total += n
            return "done"
        """,
        ("total += n", "total = n"),
        """
        import inspect
        from itertools import count, islice
        from work import evens, totals
        def test_lazily():
            source = count(1)
            assert list(islice(evens(source), 3)) == [2, 4, 6] and next(source) == 7
            assert sum(1 for _ in evens(range(6000))) == 3000
            running = totals()
            assert inspect.isgenerator(running) and iter(running) is running
            assert [next(running), running.send(2), running.send(3)] == [0, 2, 5]
            with pytest.raises(StopIteration, match="done"):
                next(running)
        """,
    ),
    "callbacks": Case(
        "Cell",
        """
        from concurrent.futures import ThreadPoolExecutor
        class Cell:
            def __init__(self):
                self.value, self.watchers = 0, []
            def set(self, value):
                self.value = value
                for watcher in list(self.watchers):
                    watcher(self, value=value)
            def forget(self, watcher):
                self.watchers.remove(watcher)
            def each(self, function):
                with ThreadPoolExecutor(3) as pool:
                    return list(pool.map(function, range(9)))
        """,
        ("self.watchers.remove(watcher)", "pass"),
        """
        from concurrent.futures import ThreadPoolExecutor
        from work import Cell
        class Refused(Exception):
            pass
        def test_calls_back():
            cell, seen, error = Cell(), [], Refused()
            def once(sender, *, value):
                seen.append((sender is cell, sender.value, value))
                sender.forget(once)
            def refuse(sender, value):
                raise error
            cell.watchers.append(once)
            cell.set(1), cell.set(2)
            assert seen == [(True, 1, 1)]
            cell.watchers.append(refuse)
            with pytest.raises(Refused) as caught:
                cell.set(3)
            assert caught.value is error and cell.watchers[0] is refuse
            with ThreadPoolExecutor(3) as pool:
                assert list(pool.map(cell.each, [lambda n: -n] * 3)) == [[*range(0, -9, -1)]] * 3
        """,
    ),
    "lent": Case(
        "relay grow",
        """
        from stock import Box
        def relay(source, target):
            with source:
                for line in source:
                    target.send(line.upper(), flags=1)
        def grow(box):
            box.size += isinstance(box, Box)
            return box, Box()
        """,
        ("flags=1", "flags=0"),
        """
        import io
        from unittest import mock
        from stock import Box
        from work import grow, relay
        def test_uses_our_objects():
            source, target, box = io.StringIO("a\\nb"), mock.MagicMock(), Box()
            relay(source, target)
            assert target.send.mock_calls == [mock.call("A\\n", flags=1), mock.call("B", flags=1)]
            same, new = grow(box)
            assert source.closed and same is box and box.size == 2 and isinstance(new, Box)
        """,
    ),
    "values": Case(
        "same share",
        """
        from fractions import Fraction
        def same(*values):
            return [(type(value).__name__, value, repr(value)) for value in values]
        def share(total, people):
            return Fraction(total, people), {"a": 1}.keys(), list(range(150_000))
        """,
        ("Fraction(total, people)", "total / people"),
        """
        from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
        from datetime import date, datetime, time, timedelta, timezone
        from decimal import Decimal
        from fractions import Fraction
        from pathlib import Path
        from work import same, share
        def test_values():
            values = [
                date(2026, 2, 27), datetime(2026, 1, 2, 3, tzinfo=timezone.utc), time(3, 4),
                timedelta(2), Decimal("1.10"), Path("a/b"), 1j, bytearray(b"a"), range(3),
                Counter("aab"), OrderedDict(a=1), defaultdict(list), deque([1], 2), int,
                namedtuple("Pair", "x y")(1, 2),
            ]
            assert same(*values) == [(type(each).__name__, each, repr(each)) for each in values]
            assert share(1, 3) == (Fraction(1, 3), {"a"}, list(range(150_000)))
        """,
    ),
    "files": Case(
        "number_lines",
        """
        def number_lines(source, target):
            with open(source) as lines, open(target, "w") as out:
                out.writelines(f"{n} {line}" for n, line in enumerate(lines, 1))
        """,
        ("lines, 1", "lines"),
        """
        from pathlib import Path
        from work import number_lines
        def test_in_tmp_path(tmp_path, monkeypatch):
            (tmp_path / "in.txt").write_text("a\\nb\\n")
            monkeypatch.chdir(tmp_path)
            number_lines("in.txt", tmp_path / "out.txt")
            assert Path("out.txt").read_text() == "1 a\\n2 b\\n"
        def test_right_here():
            Path("here.txt").write_text("a")
            number_lines("here.txt", "there.txt")
            assert Path("there.txt").read_text() == "1 a"
        """,
    ),
    "patches": Case(
        "guess roll Game",
        """
        import os, random, time
        SIDES = 6
        def roll():
            return random.randint(1, SIDES)
        def guess():
            time.sleep(1)
            print("higher" if int(input("? ")) < roll() else os.getenv("WORD", "lower"))
        class Game:
            def turn(self):
                return 1
            def play(self):
                with open("rules.txt") as rules:
                    return self.turn(), rules.read()
        """,
        ("< roll()", "< 3"),
        """
        import io, random
        from unittest import mock
        import work
        from work import Game, guess, roll
        def test_library(monkeypatch, capsys):
            monkeypatch.setattr("builtins.input", lambda prompt="": "3")
            with mock.patch("random.randint", return_value=7), mock.patch("time.sleep") as sleep:
                guess()
            sleep.assert_called_once_with(1)
            assert capsys.readouterr().out == "higher\\n" and roll() < 7
        @mock.patch("time.sleep")
        def test_own_helper(_, monkeypatch, capsys):
            monkeypatch.setattr("sys.stdin", io.StringIO("3\\n"))
            monkeypatch.setenv("WORD", "down")
            monkeypatch.setattr(work, "roll", lambda: 1)
            guess()
            assert capsys.readouterr().out == "? down\\n"
        def test_all_is_taken_back():
            with mock.patch("work.SIDES", 1):
                assert {work.roll() for _ in range(20)} == {1}
            with mock.patch("work.random.randint", return_value=9):
                assert roll() == 9
            assert work.SIDES == 6 and work.roll is roll and work.os.getenv("WORD") is None
        def test_class(monkeypatch):
            with mock.patch("builtins.open", mock.mock_open(read_data="r")):
                with mock.patch.object(Game, "turn", return_value=2):
                    assert Game().play() == (2, "r")
                monkeypatch.setattr(Game, "turn", lambda self: 3)
                assert Game().play() == (3, "r")
            monkeypatch.undo()
            assert Game().turn() == 1
        def test_seed():
            random.seed(5)
            theirs = [roll() for _ in range(20)]
            random.seed(5)
            assert theirs == [random.randint(1, 6) for _ in range(20)]
        """,
    ),
    "recursion": Case(
        "depth",
        "import sys\nsys.setrecursionlimit(9000)\n"
        "def depth(n):\n    return n and 1 + depth(n - 1)\n",
        ("1 + depth", "depth"),
        "from work import depth\ndef test_deep():\n    assert depth(3000) == 3000\n",
    ),
}

TABLES = {
    "arrays": Case(
        "centre",
        "def centre(array):\n    array -= array.mean(axis=0)\n    return array.T\n",
        ("axis=0", ""),
        """
        import numpy as np
        from work import centre
        def test_centres_in_place():
            array = np.array([[1.0, 2.0], [3.0, 6.0]])
            np.testing.assert_allclose(centre(array), [[-1, 1], [-2, 2]])
            assert array.tolist() == [[-1, -2], [1, 2]]
        """,
    ),
    "frames": Case(
        "views",
        """
        def views(frame):
            frame["double"] = frame.wins * 2
            by_day = frame.set_index("day")
            return frame.groupby(["team", "day"]).wins.sum(), by_day, frame.dtypes.astype(str)
        """,
        (".sum()", ".count()"),
        """
        import pandas as pd
        from work import views
        def test_frames():
            days = pd.to_datetime(["2026-01-01", "2026-01-02", None])
            frame = pd.DataFrame({"team": ["a", "b", None], "wins": [2, 2.5, None], "day": days})
            frame["kind"] = pd.Categorical(["x", "y", "x"])
            frame["n"] = pd.array([1, None, 3], "Int64")
            frame["zoned"] = days.tz_localize("UTC")
            frame["any"] = [[1], "a", pd.Timestamp("2026-01-01")]
            sums, by_day, types = views(frame)
            assert frame.double[1] == 5 and types["wins"] == "float64"
            pd.testing.assert_series_equal(sums, frame.groupby(["team", "day"]).wins.sum())
            pd.testing.assert_frame_equal(by_day, frame.set_index("day"))
        """,
    ),
}
