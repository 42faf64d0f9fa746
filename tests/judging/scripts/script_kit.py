"""An exercise of scripts."""

from autograder.exercise.kit import Kit
from tests.folders import write_files

RIGHT = {
    "greet.py": """\
name = input("Name: ")
age = int(input("Age: "))
print(f"Hello, {name}!")
print("Next year:", age + 1)
""",
    "count.py": """\
import sys

def lines_in(path):
    return len(open(path).readlines())

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: count.py FILE")
    out = open("count.txt", "w")
    out.write(f"{lines_in(sys.argv[1])} lines")
""",
}
STUBS = {
    "greet.py": "# Greet the user.\n",
    "count.py": "def lines_in(path):\n    raise NotImplementedError\n",
}
SUITE = """\
import pytest
from autograder.testing import run_script
from count import lines_in

@pytest.mark.criterion("greet")
@pytest.mark.parametrize("name, age", [("Ada", 36), ("Bo", 0)])
def test_greets(name, age):
    run = run_script("greet.py", typed=[name, age])
    assert run.output == f"Name: Age: Hello, {name}!\\nNext year: {age + 1}\\n"
    assert run.exit_status == 0

@pytest.mark.criterion("lines")
def test_lines():
    assert lines_in("two.txt") == 2

@pytest.mark.criterion("count")
def test_counts():
    run = run_script("count.py", args=["in.txt"], files={"in.txt": "a\\nb\\nc\\n"})
    assert run.read("count.txt") == "3 lines"
    usage = run_script("count.py")
    assert usage.exit_status == 1 and usage.errors == "Usage: count.py FILE\\n"
"""
EXAMPLES = """\
import pytest
from autograder.testing import run_script

@pytest.mark.criterion("greet")
def test_greets_eve():
    assert "Hello, Eve!\\n" in run_script("greet.py", typed=["Eve", "5"]).output

@pytest.mark.criterion("lines", "count")
def test_one_line():
    run = run_script("count.py", args=["a.txt"], files={"a.txt": "x"})
    assert run.read("count.txt") == "1 lines"
"""
RUBRIC = """\
title = "Scripts"
stubs = ["greet.py", "count.py"]
runs = "{runs}"
seconds = 0.3
""" + "".join(
    f'[[criteria]]\nid = "{name}"\ntask = "{task}"\ntitle = "It can {name}"\nhint = "Read it."\n'
    f'suite = "test_scripts.py"\n{lines}\n'
    for name, task, lines in [
        ("greet", 1, 'judges = ["greet.py"]\nforbid = ["call eval"]'),
        ("lines", 2, 'judges = ["lines_in"]'),
        ("count", 3, 'judges = ["count.py"]\nbuilds_on = ["lines"]'),
    ]
)
MISTAKES = """\
[[mistakes]]
id = "same_age"
title = "The age stays the same"
hint = "How old will they be?"
lost = ["greet"]
when = "'Next year: 36' in failure.actual"
edit = [["greet.py", "age + 1", "age"]]
"""
SHEET = "# Scripts\n" + "".join(f"\n## Task {n}: Write it\n\nSee the stub.\n" for n in (1, 2, 3))


def write_kit(root, runs="apart"):
    public = {"rubric.toml": RUBRIC.format(runs=runs), "test_examples.py": EXAMPLES}
    write_files(root / "exercises/scripts", STUBS | public | {"README.md": SHEET})
    write_files(root / "exercises/scripts", {"two.txt": "a\nb\n"})
    hidden = {"test_scripts.py": SUITE, "mistakes.toml": MISTAKES}
    write_files(root / "solutions/scripts", RIGHT | hidden)
    return Kit.at(root)
