"""pytest's fixtures for temporary folders, in the one place that the student's code can reach."""

from pathlib import Path
from typing import Any

import pytest

from autograder.execution.host.student_code import active_student


class _Folders:
    def getbasetemp(self) -> Path:
        return active_student().scratch

    def mktemp(self, basename: str, numbered: bool = True) -> Path:
        base = self.getbasetemp()
        if numbered:
            basename = next(
                n for i in range(10**6) if not (base / (n := f"{basename}{i}")).exists()
            )
        (base / basename).mkdir()
        return base / basename


@pytest.fixture(scope="session")
def tmp_path_factory() -> _Folders:
    return _Folders()


@pytest.fixture
def tmp_path() -> Path:
    return _Folders().mktemp("test")


@pytest.fixture
def tmpdir(tmp_path: Path) -> Any:
    from _pytest.compat import legacy_path

    return legacy_path(tmp_path)
