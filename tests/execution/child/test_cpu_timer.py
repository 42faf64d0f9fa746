"""A loop is stopped early only if it cannot end, and is named by its own line."""

import ast
import signal
import sys
import threading

import pytest

from autograder.execution.child.timing import cpu_timer
from autograder.execution.protocol.loops import loops_in

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs CPU timers")

CARDS = """from collections import deque, namedtuple
from dataclasses import dataclass
from enum import Enum
class Face(Enum):
    ACE = 1
@dataclass(frozen=True)
class Card:
    face: Face
Pair = namedtuple("Pair", "a b")
"""
# The loop that must be named has the mark.
REPEATING = [
    "while True: pass  # here",
    "def f(n):\n  i = 0\n  while i < n:  # here\n    t = i * 2\n  i += 1\nf(3)",
    "i = 0\nwhile i != 99:  # here\n  i = (i + 2) % 10",
    "for card in [1, 2]:\n  while card:  # here\n    if card:\n      continue",
    "def half(n): return n / 2\nx = 9.0\nwhile x >= 0:  # here\n  x = half(x)",
    "hand = [1, 2]\nwhile len(hand) < 5:  # here\n  for card in hand:\n    last = str(card)",
    "while True:  # here\n  i = 0\n  while i < 2:\n    i += 1",
    "while True:  # here\n  try:\n    int('x')\n  except ValueError:\n    pass",
    "import math\nx = 2\nwhile x > 0:  # here\n  x = math.sqrt(x)",
    CARDS + "deck = deque([Card(Face.ACE), Pair(1, 2)])\nwhile deck:  # here\n  deck.rotate()",
]
NOT_KNOWN_TO_REPEAT = [
    "i = 0\nwhile i >= 0:  # here\n  i += 1\n  j = abs(i)",
    "import random\nwhile random.random() < 2:  # here\n  pass",
    "from random import random\nwhile random() < 2:  # here\n  pass",
    "from time import time\nwhile time():  # here\n  pass",
    "def now():\n  import time\n  return time.time()\nwhile now():  # here\n  pass",
    "it = iter(range(10**12))\nwhile next(it) >= 0:  # here\n  pass",
    "def f():\n  for _ in range(10**12): yield 1\ng = f()\nwhile next(g):  # here\n  pass",
    "import itertools\nfor _ in itertools.repeat(0):  # here\n  i = 0\n  while i < 3:\n    i += 1",
    "n = 0\ndef f():\n  global n\n  n += 1\n  return 1\nwhile f():  # here\n  pass",
    "def f(seen=[0]):\n  seen[0] += 1\n  return 1\nwhile f():  # here\n  pass",
    "def f():\n  f.n += 1\n  return 1\nf.n = 0\nwhile f():  # here\n  pass",
    "def make():\n  n = 0\n  def f():\n    nonlocal n\n    n += 1\n  return f\nf = make()\n"
    "while not f():  # here\n  pass",
    "class C:\n  n = 0\n  def __bool__(self):\n    type(self).n += 1\n    return True\nc = C()\n"
    "while c:  # here\n  pass",
    "class C:\n  __slots__ = ['n']\nc = C()\nc.n = 0\nwhile True:  # here\n  c.n += 1",
    "class C(list): pass\nc = C()\nc.n = 0\nwhile True:  # here\n  c.n += 1",
    "d = {'n': [0]}\nwhile d:  # here\n  d['n'][0] += 1",
    "import itertools\nones = itertools.repeat(1)\nwhile [0 for x in ones if not x]: pass  # here",
    "import threading\ngate = threading.Timer(0.5, int)\ngate.start()\nwhile True: pass  # here",
    "def f(n):\n  while n:\n    n -= 1\nwhile len(dir()):  # here\n  f(50)",
]
RECURSION = "def add(a, b): return a + b\ndef f(n):  # here\n  if n < 2:\n    return n\n"
RECURSION += "  return add(f(n - 1),\n    f(n - 2))\nf(99)"


class Stop(BaseException):
    pass


def stop(reason, frame, frames, **facts):
    raise Stop(frames, facts)


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(cpu_timer, "FIRST_PROBE_SECONDS", 0.004)
    monkeypatch.setattr(cpu_timer, "_LAST_PROBE_SECONDS", 0.01)
    before = signal.getsignal(signal.SIGVTALRM), sys.gettrace()

    def run(source, seconds):
        timer, names = cpu_timer.CpuTimer(stop), {"__name__": __name__}
        timer.loops = {"work.py": list(loops_in(ast.parse(source).body))}
        code = compile(source, "work.py", "exec")
        sys.settrace(None)
        timer.restart(seconds)
        signal.setitimer(signal.ITIMER_PROF, 0)
        try:
            with pytest.raises(Stop) as stopped:
                exec(code, names)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            if gate := names.get("gate"):
                gate.cancel()
                gate.join()
        assert stopped.value.args[0] == [("work.py", source.split("# here")[0].count("\n") + 1)]
        return stopped.value.args[1]

    # Threads that other tests left behind cannot touch these loops.
    others = set(sys._current_frames()) - {threading.get_ident()}
    frames = sys._current_frames
    monkeypatch.setattr(sys, "_current_frames", lambda: frames().keys() - others)
    yield run
    signal.signal(signal.SIGVTALRM, before[0])
    sys.settrace(before[1])


@pytest.mark.parametrize("source", REPEATING)
def test_a_loop_whose_state_repeats_is_stopped_early(run, source):
    assert run(source, 2) == {"in_loop": True, "never_ends": True}


@pytest.mark.parametrize("source", NOT_KNOWN_TO_REPEAT)
def test_any_other_loop_gets_all_its_time(run, source):
    assert run(source, 0.01) == {"in_loop": True}


def test_a_recursion_is_named_by_its_function(run):
    assert run(RECURSION, 0.01) == {}
