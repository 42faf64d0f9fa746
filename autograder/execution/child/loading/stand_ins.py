"""Build stand-ins from the reference, and adapt them to the student's names and parameters."""

import functools
import marshal
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from autograder.base.loose_names import loose
from autograder.execution.child.loading.given_modules import given_module
from autograder.execution.child.loading.imports import importer, is_installed, registered
from autograder.execution.child.loading.methods import members_of
from autograder.execution.protocol.plan import Plan

# The special methods that only read an object. The others would change how a stand-in is made.
_READING = "repr format int add radd eq lt le gt ge hash iter contains getitem"
_OPERATORS = {f"__{name}__" for name in _READING.split()}
_Code = dict[str, CodeType]


class StandIns:
    """Each lives in a module of its own, where none of the student's mistakes can reach it."""

    def __init__(self, reference: bytes, plan: Plan) -> None:
        parts: tuple[_Code, _Code] = marshal.loads(reference) if reference else ({}, {})
        self._code, self._definitions = parts  # By module, and by target.
        self._plan = plan
        self._modules: dict[str, ModuleType] = {}
        self._import = importer(
            self._module, lambda name: is_installed(name) and name not in self._code
        )

    def build(self) -> dict[str, Any]:
        homes = ((target, self._plan["homes"][target]) for target in self._definitions)
        return {t: self._adapted(t, getattr(self._module(home), t)) for t, home in homes}

    def paste(self, target: str, namespace: dict[str, Any]) -> Any:
        """Define it again in a module of the student's, as if they had written it there.

        It brings along only names that the student's code never mentions, so it mends nothing else.
        """
        for name, value in vars(self._module(self._plan["homes"][target])).items():
            if name not in self._plan["words"] and not name.startswith("__"):
                namespace.setdefault(name, value)
        exec(self._definitions[target], namespace)
        return self._adapted(target, namespace[target])

    def _module(self, name: str) -> ModuleType | None:
        if name in self._code and name not in self._modules:
            self._modules[name] = module = registered(ModuleType(f"stand_in_{name}"), self._import)
            exec(self._code[name], vars(module))
        return self._modules.get(name) or given_module(name, self._plan, self._import)

    def _adapted(self, target: str, value: Any) -> Any:
        if isinstance(value, type):
            _add_spellings(value, self._plan)
        elif target in self._plan["found_in"] and type(value) is FunctionType:
            return _with_parameters(value, _own_parameters(target, self._plan))
        return value


def _own_parameters(target: str, plan: Plan) -> tuple[str, ...]:
    """The parameters of the student's own `def` of a target."""
    found = (
        _parameters(code)
        for statement in plan["modules"][plan["found_in"][target]]["statements"]
        for binding in statement["bindings"]
        if binding["target"] == target and binding["is_chosen"] and statement["code"]
        for code in statement["code"].co_consts
        if isinstance(code, CodeType) and code.co_name == binding["spelling"]
    )
    return [(), *found][-1]


def _parameters(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def _with_parameters(function: FunctionType, own: tuple[str, ...]) -> Callable[..., Any]:
    """Accept the student's names for the parameters, and ignore those that they added."""
    names = _parameters(function.__code__)
    if set(own) <= set(names):
        return function
    renamed = dict(zip(own, names, strict=False))

    @functools.wraps(function)
    def adapted(*arguments: Any, **keywords: Any) -> Any:
        if not keywords and len(arguments) == len(names):
            return function(*arguments)
        named = {name if name in names else renamed.get(name): v for name, v in keywords.items()}
        kept = arguments[: len(names)] if len(arguments) <= len(own) else arguments
        return function(*kept, **{name: value for name, value in named.items() if name})

    return adapted


def _add_spellings(kind: type, plan: Plan) -> None:
    """Make a stand-in class answer to each spelling of its members that the student uses."""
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


def copy_helper_methods(own: object, stand_in: type) -> None:
    """Copy the methods that a student added to a class, as their other code may call them."""
    for name, member in members_of(own).items() if isinstance(own, type) else ():
        is_special = name.startswith("__") and name not in _OPERATORS
        if not (is_special or name in vars(stand_in) or isinstance(member, MemberDescriptorType)):
            is_property = isinstance(member, property)
            setattr(stand_in, name, _OverridableProperty(member) if is_property else member)


@dataclass(frozen=True, slots=True)
class _OverridableProperty:
    """A student's property, which yields to an instance attribute that the reference sets."""

    own: property

    def __get__(self, instance: object, kind: type) -> Any:
        return self.own.__get__(instance, kind)


def _public_or_private(instance: object, name: str) -> Any:
    """The student's own class may have kept `_rank` where the reference keeps `rank`."""
    for own, value in object.__getattribute__(instance, "__dict__").items():
        if loose(own.strip("_")) == loose(name.strip("_")):
            return value
    raise AttributeError(f"{type(instance).__name__!r} object has no attribute {name!r}")
