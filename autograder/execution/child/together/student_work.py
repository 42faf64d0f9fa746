"""The student's modules as a suite imports them: under the stubs' names, wherever the work is."""

import builtins
import io
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any, NoReturn

from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.loading.methods import spellings_of
from autograder.execution.protocol.plan import STEP_HOOK, Plan
from autograder.execution.protocol.wire import Message

# A suite may patch `len`, to forbid it or to count its calls.
globals()["__builtins__"] = {**vars(builtins)}
_ADDED = {STEP_HOOK, "__importer__", "__getattr__", "__dir__", "__spellings__"}


class NotThere(BaseException):
    """A test used a name that the student lacks. No `pytest.raises(Exception)` is to accept it."""


class Absent:
    """Imported in place of a name that the student lacks, so that only its own tests fail."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "pytestmark":
            raise AttributeError(name)
        self._refuse()

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise NotThere(self.__name__)

    __call__ = __iter__ = __len__ = __getitem__ = __mro_entries__ = __instancecheck__ = _refuse


class _Home(ModuleType):
    """A patch of `parse_all` must reach code that calls it `parseAll`."""

    def __setattr__(self, name: str, value: Any) -> None:
        for spelling in {name, *vars(self)["__spellings__"].get(name, ())}:
            super().__setattr__(spelling, value)


class _Spelled:
    """The stub's name for a method that the student spells otherwise."""

    def __init__(self, spelling: str) -> None:
        self._spelling = spelling

    def __get__(self, instance: object, kind: type) -> Any:
        return getattr(kind if instance is None else instance, self._spelling)


class StudentWork:
    """A module runs when the suite first imports it, as under plain pytest, with its patches.

    `load` is the request by which this process loaded the code before, to find what hangs.
    """

    def __init__(
        self, request: Message, load: Message, plan: Plan, announce: Callable[[int], None]
    ) -> None:
        self._request, self._load, self.plan, self._announce = request, load, plan, announce
        self.homes: dict[str, list[str]] = request["homes"]  # With the names that suites want.
        self.is_collecting = True
        self.successors: dict[int, Any] = {}  # By the id of a target from an earlier load.
        self._targets: dict[int, tuple[str, Any]] = {}
        self._names: set[str] = set()
        self.loader = self.new_loader(plan, {})

    def new_loader(self, plan: Plan, fakes: Mapping[str, Any], **options: Any) -> Loader:
        options["suite_modules"] = self._request["own_modules"]
        return Loader(plan, self._load, self._announce, fakes, **options)

    def home(self, name: str, *, anew: bool = False) -> ModuleType:
        """The student's module that holds most of a stub's work, under the stub's names."""
        plan, loader = self.plan, self.loader
        own = [target for target, module in plan["homes"].items() if module == name]
        places = Counter(plan["found_in"][target] for target in own if target in plan["found_in"])
        for index in places if anew else ():
            loader.modules.pop(index, None)
        modules = [loader.module(index) for index, _ in places.most_common()]
        module = modules[0] if modules else loader.find(name) or ModuleType(name)
        names = vars(module)
        missing = names.get("__getattr__", ModuleType(name).__getattribute__)
        names["__getattr__"] = partial(self._member, missing, self.homes[name])
        names["__dir__"] = partial(_own_names, names)
        for target in filter(loader.values.__contains__, own):
            value = loader.values[target]
            if others := [
                spelling
                for spelling, meant in plan["targets"].items()
                if meant == target != spelling and spelling in names and names[spelling] is value
            ]:
                names.setdefault("__spellings__", {})[target] = others
                module.__class__ = _Home
            names[target] = value if callable(value) else names.get(target, value)
        self._note_targets()
        return module

    def _member(self, missing: Callable[[str], Any], wanted: list[str], name: str) -> Any:
        return Absent(name) if self.is_collecting and name in wanted else missing(name)

    def _note_targets(self) -> None:
        for target, value in self.loader.values.items():
            if callable(value):
                self._targets[id(value)] = target, value  # Kept, so that its id stays its own.
            for method in self._request["methods"] if isinstance(value, type) else ():
                if (spellings := spellings_of(method, value, self.plan)) and spellings[0] != method:
                    setattr(value, method, _Spelled(spellings[0]))
        self._names |= {module.__name__ for module in self.loader.modules.values()}
        self._names |= {f"stand_in_{home}" for home in self.homes}

    def target_of(self, value: Any) -> str:
        return self._targets.get(id(value), ("",))[0]

    def owns(self, value: Any) -> bool:
        """Whether it is one of the student's functions, methods, classes or objects."""
        kind = type(value)
        if kind is MethodType:
            return self.owns(value.__func__)
        made_in = (value if kind is FunctionType or issubclass(kind, type) else kind).__module__
        return made_in in self._names or id(value) in self._targets

    def renewed(self, function: Any) -> Any:
        return self.successors.get(id(function), function) if self.successors else function

    def copied_names(self) -> Iterator[tuple[dict[str, Any], str, dict[str, Any], str]]:
        """What `from random import randint` bound: the student's names, and the library's."""
        for source in filter(None, map(sys.modules.get, self._request["imported_from"])):
            exported = {
                id(value): name for name, value in vars(source).items() if _is_shared(value)
            }
            for module in (each for each in self.loader.modules.values() if each is not source):
                for name, value in vars(module).items():
                    if id(value) in exported and not name.startswith("__"):
                        is_same_name = vars(source).get(name) is value
                        original = name if is_same_name else exported[id(value)]
                        yield vars(module), name, vars(source), original


def _own_names(names: dict[str, Any]) -> list[str]:
    return [name for name in names if name not in _ADDED]


def _is_shared(value: Any) -> bool:
    """A student's own number or text may be the same object as a library's by chance."""
    return callable(value) or isinstance(value, list | dict | set | io.IOBase)
