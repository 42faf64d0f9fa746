"""What a suite finds when it imports: the student's modules, its own, and `autograder.testing`."""

import linecache
import os
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType
from typing import Any, NoReturn

from autograder.execution.child.loading.given_modules import given_module
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.loading.methods import members_of, spellings_of
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.wire import Message

_NEED_ANOTHER_PROCESS = "assert_fold assert_adds_up_by_fold assert_made_by replaced fresh_process"


class NotThere(BaseException):
    """A test used a name that the student lacks. No `pytest.raises(Exception)` is to accept it."""


class Refused(BaseException):
    """A helper that cannot work here."""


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


class SuiteModules:
    """It is also the finder and the loader of the suite's own modules, which come compiled."""

    def __init__(self, request: Message, hooks: Mapping[str, Any]) -> None:
        self._request, self._hooks, self._folder = request, hooks, os.getcwd()
        self._code: dict[str, CodeType] = request["code"]  # By path.
        self.errors: dict[str, BaseException] = {}
        self.is_importing = True

    def install(self, plan: Plan, loader: Loader) -> None:
        for module in plan["modules"]:
            text, name = plan["texts"][module["path"]], module["path"].rpartition("/")[2]
            for path in (module["path"], os.path.join(self._folder, name)):  # For `inspect`.
                linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        for name in plan["given"]:
            if given := given_module(name, plan):
                given.__file__ = os.path.join(self._folder, f"{name}.py")
        for home, wanted in self._request["homes"].items():
            sys.modules[home] = _with_the_work(home, plan, loader)
            names = vars(sys.modules[home])
            names["__getattr__"] = partial(self._member, names["__getattr__"], wanted)
        for kind in (each for each in loader.values.values() if isinstance(each, type)):
            for method in self._request["methods"]:
                if (spellings := spellings_of(method, kind, plan)) and spellings[0] != method:
                    setattr(kind, method, members_of(kind)[spellings[0]])
        for path in self._code:  # The student's `helpers.py` is not the suite's.
            sys.modules.pop(path.removesuffix(".py").partition("/")[0], None)
        sys.path.insert(0, self._folder)
        sys.meta_path.insert(0, self)

    def _member(self, missing: Callable[[str], Any], wanted: list[str], name: str) -> Any:
        return Absent(name) if self.is_importing and name in wanted else missing(name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        own = next((p for p in (f"{stem}.py", f"{stem}/__init__.py") if p in self._code), None)
        if own is None:
            return None
        spec = spec_from_file_location(name, os.path.join(self._folder, *own.split("/")))
        assert spec
        spec.loader, spec.loader_state = self, own  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        path = module.__spec__.loader_state
        vars(module).update(self._hooks)
        try:
            exec(self._code[path], vars(module))
        except BaseException as error:
            self.errors[path] = error
            if isinstance(error, NotThere | Refused | SystemExit | KeyboardInterrupt):
                raise ImportError(path) from error  # Or pytest would give up the other files.
            raise


def _with_the_work(home: str, plan: Plan, loader: Loader) -> ModuleType:
    """The student's module that holds most of a stub's work, under the stub's names."""
    own = [target for target, module in plan["homes"].items() if module == home]
    places = Counter(plan["found_in"][target] for target in own if target in plan["found_in"])
    module = loader.module(places.most_common(1)[0][0]) if places else loader.find(home)
    module = module or ModuleType(home)
    names = vars(module)
    names.setdefault("__getattr__", ModuleType(home).__getattribute__)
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
    return module


def offer_helpers(testing: ModuleType, **own: Any) -> None:
    """The helpers find no grader in this process, and so work as under plain pytest."""
    refused = {name: partial(_refuse, name) for name in _NEED_ANOTHER_PROCESS.split()}
    vars(testing).update(refused, **own)
    sys.modules["autograder"] = package = ModuleType("autograder")
    sys.modules["autograder.testing"] = testing
    vars(package).update(__path__=[], testing=testing)


def _refuse(helper: str, *arguments: Any, **keywords: Any) -> NoReturn:
    raise Refused(helper)
