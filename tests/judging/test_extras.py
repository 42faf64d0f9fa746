"""Only work that may need pytest gets a process that has it."""

import pytest

from tests.judging.crossing.oracle import (
    HAS_TESTS,
    Case,
    files_of,
    graded,
    with_more_rubric,
    write_exercise,
)

pytestmark = pytest.mark.slow

CODE = "def double(n):\n    return 2 * n\n"
SUITE = "from work import double\ndef test(): assert double(2) == 4"
OWN_TESTS = {
    "bare": "def test_it(): assert double(1) == 2",
    "in a class": "class TestIt:\n def test_it(self): assert double(1) == 2",
    "with a fixture": "def test_it(capsys): assert double(1) == 2",
    "imported": "import pytest\ndef test_it(): assert double(1) == pytest.approx(2)",
    "imported unseen": "def test_it(): double(1) == 2 or __import__('pytest').fail('No')",
    "a library that pytest loads": "import importlib\ndef test_it():\n"
    " assert importlib.metadata and double(1) == 2",
}
SOCKETS = """
import os, stat
def double(n):
    def is_socket(descriptor):
        try:
            return stat.S_ISSOCK(os.fstat(descriptor).st_mode)
        except OSError:
            return False
    return 2 * n + sum(map(is_socket, range(100)))
"""


@pytest.fixture(scope="module", params=["", "fork"])
def results(tmp_path_factory, request):
    root, cases = tmp_path_factory.mktemp("kit"), {"one": Case("double", CODE, (), SUITE)}
    exercise = with_more_rubric(write_exercise(root, cases), HAS_TESTS)
    students = {
        name: files_of(cases) | {"test_mine.py": f"from one import double\n{tests}\n"}
        for name, tests in OWN_TESTS.items()
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTOGRADER_WITHOUT", request.param)
        return graded(exercise, students | {"sockets": {"one.py": SOCKETS}})[0]


@pytest.mark.parametrize("name", OWN_TESTS)
def test_own_tests_count_however_they_ask_for_pytest(results, name):
    assert [each.earned for each in results[name].values()] == [True, True]


def test_no_fork_server_leaves_its_socket_to_a_student(results):
    assert results["sockets"]["one"].earned


def test_a_stand_in_finds_the_libraries_that_pytest_loads(tmp_path):
    right = "import importlib\n" + CODE.replace("return", "return importlib.metadata and")
    exercise = write_exercise(tmp_path, {"one": Case("double", right, (), SUITE)})
    tests = f"from one import double\n{OWN_TESTS['bare']}\n"
    work = {"one.py": CODE.replace("2 *", "3 *"), "test_mine.py": tests}
    results, _ = graded(with_more_rubric(exercise, HAS_TESTS), {"ada": work})
    assert [each.earned for each in results["ada"].values()] == [False, True]
