import pytest

from tests.authoring.kits import Draft


@pytest.fixture
def draft(tmp_path):
    return Draft.pantry(tmp_path / "kit")
