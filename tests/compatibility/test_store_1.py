"""A stored field that lost its name would be read as its default, and nobody would notice.

`store_1.txt` lists the fields of schema version 1, by class. Add new ones to it, and rename a class
in it, but never take a field out.
"""

from dataclasses import is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

from autograder.results.store.database import SCHEMA_VERSION
from autograder.results.store.decisions import KINDS
from autograder.results.store.run import Run

FROZEN = Path(__file__).with_name("store_1.txt")


def stored_fields(*kinds):
    found = {}
    for kind in kinds:
        hints = get_type_hints(kind) if is_dataclass(kind) or hasattr(kind, "_fields") else {}
        found |= {kind.__name__: list(hints)} if hints else {}
        found |= stored_fields(*hints.values(), *get_args(kind))
    return found


def test_no_stored_field_goes_without_a_new_schema_version():
    assert SCHEMA_VERSION == 1, "Freeze a store of version 1, and test that it opens whole."
    now = stored_fields(Run, *KINDS.values())
    for name, *fields in map(str.split, FROZEN.read_text().splitlines()):
        assert set(fields) <= set(now[name])
