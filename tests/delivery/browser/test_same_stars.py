"""The page and `check.py` agree. With THOROUGH=1, they do on every known mistake."""

import os
import re
from dataclasses import replace

import pytest

from autograder.base.records import SourceFile, Submission
from autograder.delivery.browser.inside.checks import described
from autograder.delivery.selfcheck.checking import check_work
from autograder.exercise.mistakes import read_mistakes, read_reference
from autograder.judging.pool import Pool
from tests.browser import browser, page  # noqa: F401
from tests.delivery.browser.pages import GREET, SAVE, Student, own_exercise, write_page
from tests.kit import KIT, changed, reference, stubs

pytestmark = pytest.mark.slow
IS_THOROUGH = bool(os.environ.get("THOROUGH"))


def _bust(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return changed(bust=f"import itertools, math, os, random\n\n\ndef is_bust(value):\n{body}")


# Where a process would be ended or replaced. The right work at the end must not notice.
UNRULY = {
    "loop that catches all": _bust("while True:", "  try: input()", "  except: pass"),
    "flood": _bust("while True: print('x' * 100)"),
    "recursion": _bust("return is_bust(value)"),
    "recursion through C": _bust("return list(map(is_bust, [value]))"),
    "memory": _bust("kept = []", "while True: kept.append(bytes(10**8))"),
    "exit": _bust("exit()"),
    "changes libraries": _bust("random.seed = itertools.product = None", "os.chdir('/')"),
    "syntax error": _bust("return value >"),
    "loop in C": changed(bust=reference()["bust.py"] + "\nsum(iter(int, 1))\n"),
    "right": reference(),
}


def stars_and_words(progress):
    """Python's own words for a crash differ by version, and quoted cards by chance."""

    def words(star):
        lines = [] if "crashed" in star["label"] else star["lines"]
        return [re.sub(r"'[^']*'|\b[0-9JQKA]+[CDHS]\b", "", line) for line in lines]

    stars = progress["stars"].items()
    return {key: (star["isEarned"], star["label"], words(star)) for key, star in stars}


def compare(student, exercise, works):
    handed_out, differences, found = replace(exercise, solutions=None), [], {}
    with Pool(handed_out, 1) as pool:
        for name, files in works.items():
            sources = tuple(SourceFile(*each) for each in sorted(files.items()))
            native = described(
                handed_out, check_work(pool.grade_one, handed_out, Submission("", "", sources))
            )
            found[name] = student.progress(files)
            pairs = zip(*(stars_and_words(e).items() for e in (found[name], native)), strict=True)
            differences += [f"{name}: {a}\nnative: {b}" for a, b in pairs if a != b]
    assert not differences, "\n".join(differences)
    return found


@pytest.mark.parametrize("name", KIT.names)
def test_known_mistakes(page, tmp_path, name):  # noqa: F811
    exercise = KIT.exercise(name)
    works = {"stubs": stubs(name), "right": reference(name)}
    for mistake in read_mistakes(exercise)[:: 1 if IS_THOROUGH else 12]:
        files = mistake.apply(read_reference(exercise))
        works[mistake.diagnosis.id] = {file.path: file.text for file in files}
    if name == "twenty_one":
        works |= {f"unruly: {key}": files for key, files in UNRULY.items()}
    found = compare(Student(page, write_page(exercise, tmp_path)), exercise, works)
    assert found["right"]["isDone"] and not found["stubs"]["isDone"]


@pytest.mark.parametrize("together", [False, True])
def test_a_script_and_an_exercise_that_runs_together(page, tmp_path, together):  # noqa: F811
    exercise = own_exercise(tmp_path, together=together)
    more = {"orders.py": SAVE} if together else {}
    works = {
        "reads for ever": {"greet.py": "while True:\n    try: input()\n    except: pass\n"} | more,
        "right": {"greet.py": GREET} | more,
        "slips": {"greet.py": GREET.replace("Hello,", "Hello")} | more,
    }
    if together:
        works["loops"] = works["right"] | {"orders.py": SAVE + "    while True:\n        pass\n"}
        works["slips"]["orders.py"] = SAVE.replace("write_text(item)", "write_text('')")
    student = Student(page, write_page(exercise, tmp_path))
    found = compare(student, exercise, works)
    assert [name for name, progress in found.items() if progress["isDone"]] == ["right"]

    page.click("#tasks button:nth-child(2)")
    student.write("greet.py", works["slips"]["greet.py"])
    assert "first difference" in student.check()
    student.press("Step through it")
    student.press("Next →")
    assert "name\t'Ada'" in student.text("step")
