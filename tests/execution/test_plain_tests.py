from types import ModuleType

import pytest

from autograder.execution.plain_tests import error_of_calling, plain_tests_of

PLAIN = "def test_b(): pass\ndef test_a(): pass\n"


def module_of(code):
    module = ModuleType("mine")
    exec(f"import pytest, unittest\n{code}", vars(module))
    return module


def test_bare_functions_are_found_in_their_order():
    code = f"{PLAIN}test_data = [1]\nclass Helper: pass\ndef helper(x): pass"
    assert list(plain_tests_of(module_of(code))) == ["test_b", "test_a"]


@pytest.mark.parametrize(
    "code",
    [
        "def test_c(capsys): pass",
        "def test_c(*, capsys): pass",
        "def test_c(): yield",
        "async def test_c(): pass",
        "@pytest.mark.skip\ndef test_c(): pass",
        "@pytest.fixture(autouse=True)\ndef fresh(): pass",
        "def setup_function(): pass",
        "def tearDownModule(): pass",
        "def pytest_generate_tests(metafunc): pass",
        "pytestmark = pytest.mark.xfail",
        "__test__ = False",
        "def check(): pass\ncheck.__test__ = True",
        "class TestIt:\n def test_c(self): pass",
        "class Mine(unittest.TestCase):\n def test_c(self): pass",
        "class Odd:\n def __getattr__(self, name): raise KeyError\nodd = Odd()",
    ],
)
def test_anything_that_pytest_acts_on_is_left_to_it(code):
    assert plain_tests_of(module_of(PLAIN + code)) is None


def test_a_call_gives_its_error_as_pytest_would():
    class Later:
        def __await__(self):
            yield

    assert error_of_calling(lambda: 3) is None
    assert isinstance(error_of_calling(lambda: pytest.skip()), pytest.skip.Exception)
    assert isinstance(error_of_calling(Later), pytest.fail.Exception)
