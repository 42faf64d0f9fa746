import pytest

from autograder.execution.child.loading.snapshot import Snapshot


def loaded(code):
    names = {"__name__": "mine"}
    exec(code, names)
    return names, Snapshot([names], {"mine"}, [names["__builtins__"]])


@pytest.mark.parametrize(
    "code",
    [
        "def f(): return [1, 2]",
        "FACES = {'J': 10, 'A': (1, 11)}\ndef f(): return FACES['A']",
        "import math\nfrom typing import Callable\ndef f(x: Callable = math.floor): return x(2.5)",
        "from functools import partial\nf = partial(max, [1, 2])",
        "from collections import Counter\ndef f(): return Counter('aab')",
        "def make(step): return lambda: step([1])\nf = make(min)",
        "def f(): return vars(f)",
    ],
)
def test_a_call_that_changes_nothing_leaves_the_code_as_loaded(code):
    names, snapshot = loaded(code)
    names["f"]()
    assert snapshot.holds(())


@pytest.mark.parametrize(
    "code",
    [
        "n = 0\ndef f():\n global n\n n += 1",
        "def f():\n global n\n n = 1",
        "n = 1\ndef f():\n global n\n n = True",
        "def f(seen=[]): seen.append(1)",
        "def f(*, seen={}): seen[1] = 1",
        "def f(): f.calls = 1",
        "rows = [[1], [2]]\ndef f(): rows[1].insert(0, rows[0].pop())",
        "rows = [1, 2]\ndef f(): rows.reverse()",
        "table = {'a': 1}\ndef f(): table['b'] = table.pop('a')",
        "pair = ([],)\ndef f(): pair[0].append(1)",
        "def make():\n n = 0\n def f():\n  nonlocal n\n  n += 1\n return f\nf = make()",
        "f = [1].pop",
        "from functools import partial\nf = partial(list.pop, [1])",
        "items = iter([1])\ndef f(): next(items)",
        "def make(items): return lambda: next(items)\nf = make(map(abs, [1]))",
        "from functools import cache\n@cache\ndef f(): pass",
        "import random\nf = random.Random(1).random",
        "seen = {1, 2}\ndef f(): seen.add(seen.pop())",
        "class Tally: rows = []\ndef f(): Tally.rows.append(1)",
        "from collections import deque\nrows = deque()\ndef f(): rows.append(1)",
        "import dataclasses\nT = dataclasses.make_dataclass('T', [], namespace={'rows': []})\n"
        "def f(): T.rows.append(1)",
    ],
)
def test_any_state_that_a_call_may_leave_asks_for_a_new_load(code):
    names, snapshot = loaded(code)
    names["f"]()
    assert not snapshot.holds(())


def test_a_list_that_the_suite_holds_may_have_changed_over_there():
    names, snapshot = loaded("rows = [1]")
    assert (snapshot.holds({id(names["rows"])}), snapshot.holds({0})) == (False, True)
