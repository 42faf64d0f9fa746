"""On a modern Linux, honest work runs and everything else is refused."""

from functools import cache

import pytest

from autograder.execution.sandbox.protections import EVERYTHING
from tests.execution.sandbox.attempts import ALSO_FORBIDDEN, FORBIDDEN, HONEST
from tests.execution.sandbox.world import LANDLOCK, needs_linux_sandbox, play

pytestmark = needs_linux_sandbox
REFUSALS = {"EPERM", "EACCES", "EXDEV"}
as_each_user = pytest.mark.parametrize("user", ["same", "ordinary"])


@cache
def confined(user):
    return play(HONEST | FORBIDDEN | ALSO_FORBIDDEN, user=user)


@as_each_user
def test_no_protection_is_off(user):
    assert confined(user).off == []


@as_each_user
@pytest.mark.parametrize("attempt", HONEST)
def test_student_code_can(user, attempt):
    assert confined(user).results[attempt] == "ok"


@as_each_user
@pytest.mark.parametrize("attempt", FORBIDDEN | ALSO_FORBIDDEN)
def test_student_code_cannot(user, attempt):
    assert confined(user).results[attempt] in REFUSALS


@as_each_user
def test_the_same_attempts_succeed_without_the_sandbox(user):
    report = play(FORBIDDEN, user=user, without="fork, sandbox, audit")
    assert report.results == dict.fromkeys(FORBIDDEN, "ok")
    assert report.off == list(EVERYTHING)


@pytest.mark.parametrize("version", range(1, min(LANDLOCK, 6)))
def test_the_rules_for_an_older_landlock_keep_the_same_promises(version):
    honest = {name: HONEST[name] for name in ("keep files in scratch", "import from site-packages")}
    report = play(honest | FORBIDDEN, setup=f"landlock.version = lambda: {version}")
    assert {name for name, result in report.results.items() if result not in REFUSALS} == {*honest}
    assert {report.results[name] for name in honest} == {"ok"}
    assert report.off == []


def test_python_and_scratch_stay_usable_inside_a_private_folder():
    attempts = {
        "import": "import library",
        "write": "open('notes', 'w')",
        "read": FORBIDDEN["read installed solutions"],
    }
    report = play(attempts, private=[".", "packages/grader/kit", "not made yet"])
    assert report.results == {"import": "ok", "write": "ok", "read": "EACCES"}


def test_a_private_path_may_be_named_through_a_link():
    private = ["packages/grader/link_to_kit/solutions"]
    report = play({"read": FORBIDDEN["read installed solutions"]}, private=private)
    assert report.results == {"read": "EACCES"}


def test_another_pythons_copy_of_the_grader_is_private():
    setup = """
from autograder.execution.sandbox import installation
installation._LIBRARIES += (os.path.abspath("lib"),)
os.makedirs("lib/python3.9/site-packages/autograder")
Path("lib/python3.9/site-packages/autograder/solution.py").touch()
Path("lib/libcards.so").touch()
"""
    attempts = {
        "library": "open(world / 'lib/libcards.so')",
        "copy": "open(world / 'lib/python3.9/site-packages/autograder/solution.py')",
    }
    assert play(attempts, setup=setup).results == {"library": "ok", "copy": "EACCES"}


def test_pytest_runs_a_students_tests():
    source = """
import pytest
open("test_own.py", "w").write("def test_own(tmp_path, capsys): (tmp_path / 'x').touch()")
sys.stdout = open(os.devnull, "w")
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
open("pytest.ini", "w").close()
assert pytest.main(["-p", "no:cacheprovider", "--confcutdir=.", "test_own.py"]) == 0
"""
    assert play({"pytest": source}).results == {"pytest": "ok"}


def test_no_student_code_runs_if_a_step_fails():
    setup = "landlock.build = lambda *_: os.open(os.devnull, os.O_RDONLY)"
    assert play({"anything": "pass"}, setup=setup).results == {"anything": ""}
