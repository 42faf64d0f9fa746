"""Bring parts of the reference to life, answering to the student's spellings."""

import sys
from collections.abc import Iterable, Mapping
from types import CodeType, ModuleType
from typing import Any

from autograder.bridge.plan import Plan
from autograder.exercise.model import loose
from autograder.runner.given import given_module
from autograder.runner.imports import importer, is_installed, new_module


def build(targets: Iterable[str], code: Mapping[str, CodeType], plan: Plan) -> dict[str, Any]:
    modules: dict[str, ModuleType] = {}

    def find(name: str) -> ModuleType | None:
        if name in code and name not in modules:
            modules[name] = module = new_module(f"stand_in_{name}", import_module)
            sys.modules[module.__name__] = module  # A dataclass looks its module up.
            exec(code[name], vars(module))
        return modules.get(name) or given_module(name, plan, import_module)

    import_module = importer(find, lambda name: is_installed(name) and name not in code)
    stand_ins = {target: getattr(find(plan["homes"][target]), target) for target in targets}
    for value in stand_ins.values():
        if isinstance(value, type):
            _add_spellings(value, plan)
    return stand_ins


def _add_spellings(kind: type, plan: Plan) -> None:
    members = {
        loose(spelling): member
        for name, member in vars(kind).items()
        if not name.startswith("_")
        for spelling in (name, *plan["spellings"].get(name, ()))
    }
    for word in ["__str__", *plan["words"]]:
        if loose(word) in members and word not in vars(kind):
            setattr(kind, word, members[loose(word)])
    kind.__getattr__ = _public_or_private  # type: ignore[attr-defined]


def _public_or_private(instance: object, name: str) -> Any:
    """The student's own class may have kept `_rank` where the reference keeps `rank`."""
    for own, value in object.__getattribute__(instance, "__dict__").items():
        if loose(own.strip("_")) == loose(name.strip("_")):
            return value
    raise AttributeError(f"{type(instance).__name__!r} object has no attribute {name!r}")
