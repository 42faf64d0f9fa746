import shutil
import sysconfig
import venv
from importlib.metadata import distributions

import pytest

from tests.delivery.handout.student import Student

PYTEST_AND_ITS_NEEDS = (
    *("pytest", "pluggy", "iniconfig", "packaging", "pygments"),
    *("colorama", "tomli", "exceptiongroup", "typing_extensions"),
)


def _environment(folder):
    venv.create(folder, symlinks=sysconfig.get_platform()[:3] != "win")
    return next(folder.glob("*/python.exe"), folder / "bin" / "python")


@pytest.fixture(scope="session")
def python_without_pytest(tmp_path_factory):
    return _environment(tmp_path_factory.mktemp("empty"))


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    """A virtual environment with a copy of pytest and nothing else."""
    folder = tmp_path_factory.mktemp("bare")
    python = _environment(folder)
    packages = next(folder.rglob("site-packages"))
    for needed in (each for name in PYTEST_AND_ITS_NEEDS for each in distributions(name=name)):
        for file in needed.files:
            if file.parts[0] != ".." and file.locate().exists():
                (packages / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file.locate(), packages / file)
    return python


@pytest.fixture
def unzip(tmp_path, bare_python):
    return lambda name: Student(name, tmp_path / "my cours\u00e9" / name, bare_python)
