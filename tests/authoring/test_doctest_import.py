"""Homework whose tests are doctests."""

import pytest

from autograder import grade
from autograder.authoring.new.from_folder import draft_from_folder
from tests.authoring.test_new_from import handed_out, new, outline
from tests.folders import write_files

HOMEWORK = '''
class Empty(Exception):
    pass

def shout(word="hi"):
    """Print it loudly, and return its length.

    >>> r = shout()
    HI!
    >>> r
    2
    >>> shout("go")
    GO!
    2
    >>> shout("") # doctest: +ELLIPSIS
    !...
    """
    print(word.upper() + "!")
    return len(word)

class Pile:
    """
    >>> pile = Pile()
    >>> pile.take()
    Traceback (most recent call last):
    Empty: no cards
    >>> pile.cards.append(4)
    >>> pile.take()
    4
    """
    def __init__(self):
        self.cards = []

    def take(self):
        if not self.cards:
            raise Empty("no cards")
        return self.cards.pop()
'''
SESSION = ">>> from cards import *\n>>> double(2)\n4\n>>> double(77)\n154\n>>> half(3)\n1.5\n"
CARDS = "def double(n):\n    return n + n\n\ndef half(n):\n    return n / 2\n"


def drafted(tmp_path, files):
    return draft_from_folder(write_files(tmp_path, files), "Title")


def test_each_function_or_class_is_a_criterion_with_partial_credit(tmp_path):
    draft = drafted(tmp_path, {"hw.py": HOMEWORK})
    assert outline(draft) == ["shout: shout", "pile: Pile"]
    assert [(len(each.tests), each.is_partial) for each in draft.criteria] == [(4, True), (2, True)]
    assert "upper" not in handed_out(draft) and "class Empty" in draft.public["hw.py"]


def test_the_stub_gives_the_name_and_the_solution_may_have_more_examples(tmp_path):
    stub = 'def f(n):\n    """\n    >>> f(1)\n    2\n    """\n    "*** YOUR CODE HERE ***"\n'
    more = stub.replace("    2\n", "    2\n    >>> f(76)\n    77\n")
    more = more.replace('"*** YOUR CODE HERE ***"', "return n + 1")
    draft = drafted(tmp_path, {"lab.py": stub, "lab_sol.py": more})
    assert draft.stubs == ["lab.py"] and draft.public["lab.py"] == stub
    assert "f(76)" in draft.hidden["test_lab.py"].decode() and "76" not in handed_out(draft)


def test_a_file_of_examples_stays_hidden(tmp_path):
    draft = drafted(tmp_path, {"cards.py": CARDS, "test_cards.txt": SESSION})
    assert outline(draft) == ["double: double", "half: half"] and "77" not in handed_out(draft)


@pytest.mark.slow
def test_each_example_that_is_right_earns_its_part(tmp_path):
    assert new(tmp_path, write_files(tmp_path / "source", {"hw.py": HOMEWORK}) / "hw.py") == 0
    class_ = {
        "renamed/mine.py": HOMEWORK,
        "quiet/hw.py": HOMEWORK.replace(' + "!"', "").replace("HI!", "HI"),
        "crashes/hw.py": HOMEWORK.replace("cards.pop()", "cards.pop(3)"),
    }
    results = grade(write_files(tmp_path / "in", class_), kit=tmp_path / "kit", jobs=1)
    grades = {each.id: each.criteria for each in results.grades}
    points = {name: [each.points for each in own] for name, own in grades.items()}
    assert points == {"renamed": [1, 1], "quiet": [0.25, 1], "crashes": [1, 0.5]}
    assert "r = shout() showed HI, not HI!" in grades["quiet"][0].message
    assert "IndexError" in grades["crashes"][1].message


def test_students_get_what_the_examples_need_but_not_what_the_answer_does(tmp_path):
    code = (
        "from operator import add, mul\ntriple = lambda n: 3 * n\nstep = lambda n: n + 7\n"
        'def f(g, h):\n    """\n    >>> f(add, triple)\n    24\n    >>> step(0)\n    7\n    """\n'
        "    return h(step(mul(1, g(0, 1))))\n"
        'def f_syntax():\n    """\n    >>> f.__code__.co_argcount\n    2\n    """\n'
    )
    draft = drafted(tmp_path, {"hw.py": code})
    assert outline(draft) == ["f: f step"] and b"test_f_syntax_1" in draft.hidden["test_hw.py"]
    stub = draft.public["hw.py"]
    assert "import add\n" in stub and "3 * n" in stub and "n + 7" not in stub
