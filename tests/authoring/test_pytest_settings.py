"""pytest's settings count wherever an author keeps them."""

import pytest

from autograder.authoring.new.from_folder import draft_from_folder
from autograder.base.errors import UsageError
from autograder.exercise.pytest_settings import pytest_settings
from tests.folders import write_files

FILES = {
    "pytest.ini": "[pytest]\naddopts = -x --cov=a -m 'not slow' -Werror\nxfail_strict = True",
    "setup.cfg": "[tool:pytest]\naddopts = -q\n  -W error -m 'not slow'\nxfail_strict = True",
    "pytest.toml": "[pytest]\naddopts = ['-m', 'not slow', '-Werror']\nxfail_strict = true",
    "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-m \"not slow\" -n 2 -W error'\n"
    "xfail_strict = true\nrequired_plugins = ['pytest-cov']",
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_options_that_can_change_a_verdict_are_kept(tmp_path, name):
    write_files(tmp_path, {"tox.ini": "[tox]\nenvlist = py", name: FILES[name]})
    assert pytest_settings(tmp_path) == {
        "addopts": "-W error -m 'not slow'",
        "xfail_strict": "True",
    }


@pytest.mark.parametrize("text", ["[pytest", "[pytest]\naddopts = -m 'not"])
def test_a_broken_file_is_named(tmp_path, text):
    write_files(tmp_path, {"pytest.ini": text})
    with pytest.raises(UsageError, match="pytest.ini"):
        pytest_settings(tmp_path)


def test_an_imported_folder_keeps_its_settings(tmp_path):
    suite = "from sums import one\ndef test_one():\n    assert one() == 1\n"
    work = {"sums.py": "def one():\n    return 1\n", "test_sums.py": suite}
    write_files(tmp_path, work | {"pytest.toml": FILES["pytest.toml"]})
    ini = draft_from_folder(tmp_path, "Sums").files("sums")["solutions"]["pytest.ini"]
    assert "xfail_strict = True" in ini and "-m 'not slow'" in ini
