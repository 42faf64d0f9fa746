"""The student's modules as a suite imports them: under the stubs' names, wherever the work is."""

import sys
from collections import Counter
from collections.abc import Callable, Mapping
from dis import opname
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any, NoReturn

from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.loading.methods import spellings_of
from autograder.execution.child.unpatched_builtins import use_unpatched_builtins
from autograder.execution.protocol.plan import STEP_HOOK, Plan
from autograder.execution.protocol.wire import Message

use_unpatched_builtins(globals())

_USING_A_NAME = ("IMPORT_FROM", "LOAD_ATTR", "LOAD_METHOD")  # `hasattr` must get a true answer.
_ADDED_BY_THE_GRADER = {STEP_HOOK, "__importer__", "__getattr__", "__dir__", "__spellings__"}


class MissingName(BaseException):
    """A test used a name that the student lacks. `pytest.raises(Exception)` must not catch it."""


class Placeholder:
    """Imported in place of a name that the student lacks, so that only its own tests fail."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "pytestmark":
            raise AttributeError(name)
        self._refuse()

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise MissingName(self.__name__)

    __call__ = __iter__ = __len__ = __getitem__ = __mro_entries__ = __instancecheck__ = _refuse


class _ModuleWithSpellings(ModuleType):
    """Sets each spelling of a name, so that a patch of `parse_all` also reaches `parseAll`."""

    def __setattr__(self, name: str, value: Any) -> None:
        for spelling in {name, *vars(self)["__spellings__"].get(name, ())}:
            super().__setattr__(spelling, value)


class _MethodAlias:
    """Offers a method under the stub's name when the student spells it differently."""

    def __init__(self, spelling: str) -> None:
        self._spelling = spelling

    def __get__(self, instance: object, kind: type) -> Any:
        return getattr(kind if instance is None else instance, self._spelling)


class StudentWork:
    """Each module runs when the suite first imports it, so it sees the suite's earlier patches.

    `load` is the host's earlier request to load the code, which says what to skip and replace.
    """

    def __init__(
        self, request: Message, load: Message, plan: Plan, announce: Callable[[int], None]
    ) -> None:
        self._request, self._load, self.plan, self._announce = request, load, plan, announce
        # Each, with the names that suites import.
        self.homes: dict[str, list[str]] = request["homes"]
        self.is_collecting = True
        self.replacements: dict[int, Any] = {}  # By the id of a target in an earlier load.
        self._targets: dict[int, tuple[str, Any]] = {}
        self._module_names = set(self.homes)
        self.loader = self.new_loader(plan, {})

    def new_loader(self, plan: Plan, fakes: Mapping[str, Any], **options: Any) -> Loader:
        options["suite_modules"] = self._request["own_modules"]
        return Loader(plan, self._load, self._announce, fakes, **options)

    def home(self, name: str, *, anew: bool = False, into: ModuleType | None = None) -> ModuleType:
        """The student's module that holds most of a stub's work, under the stub's names."""
        plan, loader = self.plan, self.loader
        own = [target for target, module in plan["homes"].items() if module == name]
        places = Counter(plan["found_in"][target] for target in own if target in plan["found_in"])
        for index in places if anew else ():
            loader.modules.pop(index, None)
        ranked = [index for index, _ in places.most_common()]
        module = loader.module(ranked[0], into) if ranked else into or loader.find(name)
        module = module or ModuleType(name)
        for index in ranked[1:]:
            loader.module(index)
        names = vars(module)
        fallback = names.get("__getattr__", ModuleType(name).__getattribute__)
        names["__getattr__"] = partial(self._missing_attribute, fallback, self.homes[name])
        names["__dir__"] = partial(_visible_names, names)
        for target in filter(loader.values.__contains__, own):
            value = loader.values[target]
            spellings = (word for word, meant in plan["targets"].items() if meant == target != word)
            if others := [word for word in spellings if word in names and names[word] is value]:
                names.setdefault("__spellings__", {})[target] = others
                module.__class__ = _ModuleWithSpellings
            names[target] = value if callable(value) else names.get(target, value)
        self._note_targets()
        return module

    def _missing_attribute(self, fallback: Any, wanted: list[str], name: str) -> Any:
        if self.is_collecting and name in wanted:
            asking = sys._getframe(1)
            if opname[asking.f_code.co_code[asking.f_lasti]] in _USING_A_NAME:
                return Placeholder(name)
        return fallback(name)

    def _note_targets(self) -> None:
        for target, value in self.loader.values.items():
            if callable(value):
                self._targets[id(value)] = target, value  # Kept alive, or its id could be reused.
            for method in self._request["methods"] if isinstance(value, type) else ():
                spellings = spellings_of(method, value, self.plan)
                if spellings and spellings[0] != method:
                    setattr(value, method, _MethodAlias(spellings[0]))
        self._module_names |= {module.__name__ for module in self.loader.modules.values()}
        self._module_names |= {f"stand_in_{home}" for home in self.homes}

    def target_of(self, value: Any) -> str:
        return self._targets.get(id(value), ("",))[0]

    def owns(self, value: Any) -> bool:
        """Whether it is one of the student's functions, methods, classes or objects."""
        kind = type(value)
        if kind is MethodType:
            return self.owns(value.__func__)
        made_in = (value if kind is FunctionType or issubclass(kind, type) else kind).__module__
        return made_in in self._module_names or id(value) in self._targets

    def classes(self) -> set[type]:
        values = (each for module in self.loader.modules.values() for each in vars(module).values())
        return {each for each in values if isinstance(each, type) and self.owns(each)}

    def current_version(self, function: Any) -> Any:
        return self.replacements.get(id(function), function)


def _visible_names(names: dict[str, Any]) -> list[str]:
    return [name for name in names if name not in _ADDED_BY_THE_GRADER]
