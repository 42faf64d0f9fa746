"""What one task's code leaves behind in the process costs no other task's star."""

import pytest

from tests.judging.crossing.oracle import Case, files_of, graded, write_exercise

FIRST = "import os, threading\nKEPT = []\ndef first():\n    pass\n    return 1\n"
SECOND = """import decimal, os, sys, threading
def down(n):
    return n and down(n - 1)
def second():
    assert decimal.Decimal(101) / 1 == 101 + down(300)
    threading.Event().wait(0.05)
    assert "word.txt" in os.listdir(sys.path[0])
    with open("word.txt") as file:
        print(file.read())
"""
CASES = {
    "one": Case("first", FIRST, (), "from work import first\ndef test(): assert first() == 1"),
    "two": Case(
        "second",
        SECOND,
        (),
        "from work import second\ndef test(capsys):\n"
        "    second()\n    assert capsys.readouterr().out == 'ace\\n'",
    ),
}
ACCIDENTS = {
    "another folder": "os.mkdir('in'); os.chdir('in')",
    "a data file that is gone": "os.remove('word.txt')",
    "fewer digits": "import decimal; decimal.getcontext().prec = 2",
    "less recursion": "import sys; sys.setrecursionlimit(200)",
    "open files": "try:\n        while True: KEPT.append(open('word.txt'))"
    "\n    except OSError: pass",
    "a thread that prints": "def tick():\n        while not threading.Event().wait(0.002): print(1)"
    "\n    threading.Thread(target=tick, daemon=True).start()",
}


@pytest.fixture(scope="module", params=["apart", "together"])
def results(tmp_path_factory, request):
    exercise = write_exercise(tmp_path_factory.mktemp("kit"), CASES, f'runs = "{request.param}"')
    (exercise.folder / "word.txt").write_text("ace")
    students = {
        name: files_of(CASES) | {"one.py": FIRST.replace("pass", lines)}
        for name, lines in ACCIDENTS.items()
    }
    students["wrong too"] = students["another folder"] | {"two.py": f"{SECOND}    print()\n"}
    return graded(exercise, students)[0]


@pytest.mark.parametrize("name", ACCIDENTS)
def test_the_next_task_keeps_its_star(results, name):
    assert results[name]["two"].earned, results[name]["two"].message


def test_its_own_mistake_still_costs_it(results):
    assert results["wrong too"]["two"].outcome == "failed"


@pytest.mark.slow
def test_no_statement_is_skipped_for_coming_late(tmp_path):
    code = "N = []\n" + "N.append(1)\n" * 50_100 + "def first():\n    return len(N) - 50_099\n"
    exercise = write_exercise(tmp_path, {"one": CASES["one"]})
    assert graded(exercise, {"ada": {"one.py": code}})[0]["ada"]["one"].earned
