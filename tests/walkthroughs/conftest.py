import importlib
import sys
from pathlib import Path

import pytest

KIT = Path(__file__).resolve().parents[2]


@pytest.fixture
def load(monkeypatch):
    """Import a module as a notebook would, and forget it afterwards: `card` is in two exercises."""
    folders = [KIT / "notebooks", KIT / "solutions/classes", KIT / "exercises/classes"]
    names = {path.stem for folder in folders for path in folder.glob("*.py")}
    for name in names:
        monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.setattr(sys, "path", [*map(str, folders), *sys.path])
    yield importlib.import_module
    for name in names:
        sys.modules.pop(name, None)
