"""A script is run as `python file` would run it, wherever its suite runs."""

import pytest

from autograder.base.records import Submission
from autograder.base.result_text import dialogue_lines
from autograder.judging.scripts.dialogue import Dialogue, difference
from autograder.results.reports.pages import feedback_page
from autograder.source.cells import notebook_source
from autograder.testing import run_script
from tests.judging.crossing import oracle
from tests.judging.scripts.script_kit import RIGHT, STUBS, write_kit
from tests.kit import criterion, grade_all, lost

GREET, COUNT = RIGHT["greet.py"], RIGHT["count.py"]
ONLY_COUNT = {"count.py": COUNT}
READS_STDIN = """\
import sys
sys.stdout.write("Name: Age: ")
name, age = sys.stdin.read().split()
sys.stdout.buffer.write(f"Hello, {name}!\\nNext year: {int(age) + 1}\\n".encode())
raise SystemExit
"""
ALSO_RIGHT = {
    "stdin": RIGHT | {"greet.py": READS_STDIN},
    "imports": RIGHT
    | {
        "greet.py": GREET.replace("age + 1", "age + __import__('lib.ages').ages.STEPS.pop()"),
        "lib/ages.py": "STEPS = [5, 1]\n",
    },
    "renamed": STUBS | ONLY_COUNT | {"ada_greet_final.py": GREET},
    "guessed": ONLY_COUNT | {"week1.py": GREET},
    "notebook": ONLY_COUNT | {"Greet.ipynb": notebook_source("Greet.ipynb", [(1, GREET)])},
    "spoils": RIGHT
    | {"greet.py": f"{GREET}import builtins, os\nbuiltins.int = 0\nos.chdir('/')\n"},
}
SLIPS = {
    "space": ("{name}!", "{name}! "),
    "age": ("age + 1", "age"),
    "crash": ('int(input("Age: "))', 'input("Age: ")'),
    "status": ("age + 1)", "age + 1)\nexit(3)"),
    "unreadable": ("age + 1)", "age + 1)\nif"),
    "asks_more": ("age + 1)", "age + 1)\ninput('Press Enter')"),
    "swallows": ("age + 1)", "age + 1)\nwhile True:\n  try: input('? ')\n  except: pass"),
    "hangs": ("age + 1)", "age + 1)\nwhile age:\n  print(age)"),
    "forbidden": ("int(", "eval("),
    "untouched": (GREET, "# By Ada Sample\n"),
}
OTHERS = {
    "two_files": ONLY_COUNT | {"one.py": GREET, "two.py": "print(1)"},
    "wrong_guess": ONLY_COUNT | {"scratch.py": "print(1)"},
    "wrong_lines": RIGHT | {"count.py": COUNT.replace("readlines", "read")},
    "no_file": RIGHT | {"count.py": COUNT.replace('"count.txt"', '"out.txt"')},
}


@pytest.fixture(scope="module", params=["apart", pytest.param("together", marks=pytest.mark.slow)])
def grades(request, tmp_path_factory):
    slips = {name: RIGHT | {"greet.py": GREET.replace(*slip)} for name, slip in SLIPS.items()}
    kit = write_kit(tmp_path_factory.mktemp("kit"), request.param)
    return grade_all(slips | OTHERS | ALSO_RIGHT, "scripts", 1, kit)


@pytest.mark.parametrize("name", ALSO_RIGHT)
def test_right_work_earns_every_star_and_gets_no_note(grades, name):
    assert (lost(grades[name]), grades[name].notes) == (set(), ()), grades[name].criteria


@pytest.mark.parametrize(
    ("name", "outcome", "words", "line"),
    [
        ("space", "failed", "printed 'Hello, Ada! \\n', expected 'Hello, Ada!\\n'", 3),
        ("crash", "crashed", "with 'Ada', '36' typed, raised TypeError", 4),
        ("status", "failed", "ended with exit status 3, expected 0", 4),
        ("unreadable", "crashed", "greet.py has a syntax error", 5),
        ("asks_more", "failed", "asked for more input than was typed", 5),
        ("swallows", "failed", "asked for more input than was typed", 6),
        ("hangs", "timed_out", "did not finish in time", 5),
        ("forbidden", "failed", "eval", 2),
        ("untouched", "not_started", "greet.py is not written yet", None),
    ],
)
def test_a_slip_is_told_with_its_line(grades, name, outcome, words, line):
    result = criterion(grades[name], "greet")
    assert (lost(grades[name]), result.outcome, grades[name].notes) == ({"greet"}, outcome, ())
    assert words in result.message
    assert [each.line for each in result.findings[:1]] == [line] * bool(line)


def test_the_dialogue_echoes_typed_lines_and_shows_invisible_characters(grades):
    assert dialogue_lines(criterion(grades["space"], "greet"))[1:] == [
        "            $ python greet.py",
        "            Name: Ada",
        "            Age: 36",
        "  printed:  Hello,·Ada!·↵",
        "  expected: Hello,·Ada!↵",
        "                       ^ first difference",
        "            Next year: 37",
        "            (· is a space, ↵ is the end of a line)",
    ]


def test_each_run_has_a_page_whether_or_not_anything_was_typed(grades):
    pages = {
        name: feedback_page(grade, Submission(name, name), "Scripts")
        for name, grade in grades.items()
    }
    assert "<kbd>Ada</kbd>" in pages["space"] and "<mark>·</mark>" in pages["space"]
    assert "$ python count.py in.txt" in pages["no_file"]


def test_a_run_at_the_top_of_a_suite_is_the_student_s_and_not_the_reference_s(tmp_path):
    suite = """
    from autograder.testing import run_script
    RUN = run_script("work.py", typed=[2, 3])
    def test_adds():
        assert RUN.output == "5\\n"
    """
    cases = {"adds": oracle.Case("adds.py", "print(sum(map(int, open(0))))", ("sum", "max"), suite)}
    students = {"wrong": oracle.files_of(cases, cases), "right": oracle.files_of(cases)}
    results, _ = oracle.graded(oracle.write_exercise(tmp_path, cases), students)
    assert results["right"]["adds"].earned
    assert results["wrong"]["adds"].message.endswith("printed '3\\n', expected '5\\n'")


def test_a_known_mistake_sees_the_output(grades):
    assert criterion(grades["age"], "greet").diagnosis.id == "same_age"


@pytest.mark.parametrize("name", ["two_files", "wrong_guess"])
def test_a_file_that_may_not_be_the_script_is_a_question(grades, name):
    assert criterion(grades[name], "greet").earned is None
    assert "be greet.py" in grades[name].problem


def test_a_script_gets_follow_through_from_its_own_function(grades):
    assert lost(grades["wrong_lines"]) == {"lines"}


def test_a_file_that_was_not_written_is_named(grades):
    message = criterion(grades["no_file"], "count").message
    assert message == "`python count.py in.txt` wrote no file count.txt"


@pytest.mark.parametrize(
    ("output", "how", "wanted", "lines"),
    [
        ("Sum: 240\n", "endswith", "Sum: 42\n", ("Sum: 240\n", "Sum: 42\n")),
        ("Hi\nsum: 42\n", "contains", "Sum: 42", ("sum: 42\n", "Sum: 42")),
        ("Sum: 42\nBye\n", "endswith", "Sum: 42\n", ("Bye\n", "")),
        ("", "eq", "Hi\n", ("", "Hi\n")),
        ("a\n", "eq", "a\nb\n", ("", "b\n")),
        ("a", "eq", "a\n", ("a", "a\n")),
        ("Goodbye\n", "contains", "Sum: 42", ("", "")),
    ],
)
def test_the_line_that_differs_is_found(output, how, wanted, lines):
    run = {"events": [("out", output, "", 0)]}
    assert Dialogue(run, difference(output, how, wanted, (0, 0))).excerpts() == lines


def test_under_plain_pytest_it_runs_the_file_itself(tmp_path):
    (tmp_path / "ages.py").write_text("STEP = 1")
    (tmp_path / "greet.py").write_text("import ages\n" + GREET.replace("+ 1", "+ ages.STEP"))
    run = run_script(tmp_path / "greet.py", typed=["Zoë", 4])
    assert (run.output, run.exit_status) == ("Name: Age: Hello, Zoë!\nNext year: 5\n", 0)
    (tmp_path / "greet.py").write_text("while True:\n  try: input()\n  except: pass")
    with pytest.raises(AssertionError, match="asked for more input than was typed"):
        run_script(tmp_path / "greet.py")
