"""Run a student's modules statement by statement, and collect the targets that they define."""

import os
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext
from functools import cache, partial
from types import ModuleType
from typing import Any

from autograder.base.loose_names import loose
from autograder.execution.child.folds import own_step
from autograder.execution.child.loading.given_modules import given_module
from autograder.execution.child.loading.imports import (
    LiveBuiltins,
    importer,
    is_installed,
    new_module,
)
from autograder.execution.child.loading.library_changes import LibraryChanges
from autograder.execution.child.loading.module_index import ModuleIndex
from autograder.execution.child.loading.notebook_names import notebook_names
from autograder.execution.child.loading.redirects import Redirects
from autograder.execution.child.loading.result_shapes import with_own_shape
from autograder.execution.child.loading.stand_ins import lend_helpers
from autograder.execution.protocol.plan import STEP_HOOK, Binding, Module, Statement

Adopt = Callable[[str, Any], Any]
_CACHED = type(cache(abs))


class Loader:
    """One fresh run of the student's code.

    `provided` takes the place of the student's targets. Each target passes through `adopt`
    as it is bound, before any other statement can keep a reference to it. The results of
    the `shaped` ones come in the containers that the student's own functions use.
    """

    def __init__(
        self,
        index: ModuleIndex,
        provided: Mapping[str, Any],
        adopt: Adopt,
        skipped: Collection[int],
        announce: Callable[[int], None],
        shaped: Collection[str] = (),
    ) -> None:
        self._index, self._plan = index, index.plan
        self._adopt, self._skipped, self._announce = adopt, skipped, announce
        # The student's own functions behind the shaped stand-ins, once they are defined.
        self._own: dict[str, Any] = {t: None for t in shaped if not isinstance(provided[t], type)}
        reshaped = {t: with_own_shape(provided[t], partial(self._own.get, t)) for t in self._own}
        self._provided = {t: adopt(t, value) for t, value in {**provided, **reshaped}.items()}
        self.redirects = Redirects(self._is_students)
        self.modules: dict[int | str, ModuleType] = {}
        self._built_ins = LiveBuiltins() if "builtins" in self._plan["words"] else {}
        self._folder = os.getcwd()
        self._import = importer(self.find, self._is_reserved, self._find_package)
        self.changes = LibraryChanges()
        self.values = dict(self._provided)
        self.errors: dict[int, BaseException] = {}

    def module(self, index: int) -> ModuleType:
        for package in self._index.packages_around(index):
            self.module(package)
        if index not in self.modules:
            source = self._plan["modules"][index]
            self.modules[index] = module = self._new_module(source["name"], source["open_names"])
            module.__file__ = self._folder + os.sep + source["path"].rpartition("/")[2]
            if source["is_notebook"]:
                vars(module)["__builtins__"].update(notebook_names())
            self._run_module(source, vars(module))
        return self.modules[index]

    def call_afresh(self, target: str, *arguments: Any) -> Any:
        """Call a target with `functools.cache` emptied, so that all its work can be watched."""
        for module in self.modules.values():
            for value in vars(module).values():
                if isinstance(value, _CACHED):
                    value.cache_clear()
        return self.values[target](*arguments)

    def _is_reserved(self, name: str) -> bool:
        return is_installed(name) and loose(name) not in self._index.homes

    def _is_students(self, name: str) -> bool:
        return any(module.__name__ == name for module in self.modules.values())

    def _find_package(self, name: str, level: int, importing: Any) -> ModuleType | None:
        if not self._index.inits:
            return None
        loaded = (index for index, module in self.modules.items() if vars(module) is importing)
        folder = self._index.folders[at] if isinstance(at := next(loaded, None), int) else ()
        index = self._index.package_named(name.split(".") if name else [], level, folder)
        return None if index is None else self.module(index)

    def find(self, name: str) -> ModuleType | None:
        if name in self._plan["given"]:
            return given_module(name, self._plan, self._import)
        if len(matches := self._index.by_name.get(loose(name), [])) == 1:
            return self.module(matches[0])
        if matches:
            modules, with_work = self._plan["modules"], self._plan["found_in"].values()
            ranks = ((i not in with_work, modules[i]["name"] != name, i) for i in matches)
            return self.module(min(ranks)[-1])
        home = self._index.homes.get(loose(name))
        return self._absent_home(home) if home else None

    def _absent_home(self, home: str) -> ModuleType:
        """A stub module that was not handed in still leads to its targets, wherever they are."""
        if home not in self.modules:
            names = {
                spelling: target
                for spelling, target in self._plan["targets"].items()
                if self._plan["homes"][target] == home and loose(spelling) == loose(target)
            }
            self.modules[home] = module = self._new_module(home, names)
            vars(module)["__all__"] = [name for name in names if self._exists(names[name])]
        return self.modules[home]

    def _new_module(self, name: str, open_names: Mapping[str, str]) -> ModuleType:
        is_taken = name.startswith("__") or name in self._plan["given"] or self._is_reserved(name)
        module = new_module(f"student_{name}" if is_taken else name, self._import, self._built_ins)
        sys.modules[module.__name__], names = module, vars(module)
        names[STEP_HOOK], names["__getattr__"] = own_step, partial(self._member, name)
        for word, target in open_names.items():
            if target in self._provided:
                names[word] = self._provided[target]
        return module

    def unload(self) -> None:
        for module in self.modules.values():
            sys.modules.pop(module.__name__, None)

    def _member(self, module: str, name: str) -> Any:
        target = self._plan["targets"].get(name, "")
        if self._exists(target) and loose(self._plan["homes"][target]) == loose(module):
            return self._wherever(target)
        if module == "__init__" and not name.startswith("__") and (inner := self.find(name)):
            return inner
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    def _exists(self, target: str) -> bool:
        return target in self._provided or target in self._plan["found_in"]

    def _wherever(self, target: str) -> Any:
        if target not in self.values:
            self.module(self._plan["found_in"][target])
        return self.values[target] if target in self.values else partial(self._call_later, target)

    def _call_later(self, target: str, /, *arguments: Any, **keywords: Any) -> Any:
        if target not in self.values:
            raise NameError(f"name {target!r} is not defined")
        return self.values[target](*arguments, **keywords)

    def _run_module(self, source: Module, namespace: dict[str, Any]) -> None:
        pending = source["statements"]
        while True:
            failed: list[Statement] = []
            for statement in pending:
                self._run(statement, namespace)
                if self.errors and isinstance(self.errors.get(statement["id"]), NameError):
                    failed.append(statement)
                elif failed and not any(each["is_superseded"] for each in statement["bindings"]):
                    names = set(statement["names"])
                    failed = [each for each in failed if names.isdisjoint(each["names"])]
            # Cells need not have been run from top to bottom, so a definition gets another try.
            failed = [statement for statement in failed if statement["names"]]
            if not source["is_notebook"] or len(failed) in (0, len(pending)):
                return
            pending = failed

    def _run(self, statement: Statement, namespace: dict[str, Any]) -> None:
        bindings = statement["bindings"]
        supplied = bindings and [
            b for b in bindings if b["is_superseded"] or b["target"] in self._provided
        ]
        if not supplied:
            if self._execute(statement, namespace):
                for binding in bindings:
                    self._take(binding, namespace)
            return
        is_run = len(supplied) < len(statement["names"]) or any(map(self._wants_own, supplied))
        if is_run and self._execute(statement, namespace):
            for binding in bindings:
                if binding not in supplied:
                    self._take(binding, namespace)
            for binding in filter(self._wants_own, supplied):
                own = namespace.get(binding["spelling"])
                self._replace_own(binding, own, self._provided[binding["target"]])
        for binding in supplied:
            namespace[binding["spelling"]] = self._wherever(binding["target"])

    def _wants_own(self, binding: Binding) -> bool:
        """Whether a replaced definition is run all the same: see `_replace_own`."""
        target = binding["target"]
        is_wanted = binding["may_be_shared"] or target in self._own
        return target in self._provided and (is_wanted or isinstance(self._provided[target], type))

    def _replace_own(self, binding: Binding, own: Any, provided: Any) -> None:
        if isinstance(provided, type):
            lend_helpers(own, provided)
        elif callable(own) and not self._is_a_target(own):
            inner = own.__wrapped__ if isinstance(own, _CACHED) else own
            before = self.redirects.copy_of(inner)
            if binding["is_chosen"] and binding["target"] in self._own:
                self._own[binding["target"]] = before or own
            if before is not None and binding["may_be_shared"] and binding["is_chosen"]:
                self.redirects.redirect(inner, before, provided)

    def _is_a_target(self, value: Any) -> bool:
        """After the slip `low = high`, what is done to `low` must leave `high` as it is."""
        is_taken = any(value is each for each in self.values.values())
        return is_taken or self.redirects.original(value) is not value

    def _adopted(self, binding: Binding, value: Any) -> Any:
        is_free = binding["may_be_shared"] and binding["is_chosen"] and not self._is_a_target(value)
        before = self.redirects.copy_of(value) if is_free else None
        if before is None:
            return self._adopt(binding["target"], self.redirects.original(value))
        if (adopted := self._adopt(binding["target"], before)) is before:
            return value
        self.redirects.redirect(value, before, adopted)
        return adopted

    def _execute(self, statement: Statement, namespace: dict[str, Any]) -> bool:
        if statement["code"] is None or statement["id"] in self._skipped:
            return False
        if statement["is_risky"]:
            self._announce(statement["id"])
        self.errors.pop(statement["id"], None)
        is_loaded_twice = self._plan["runs_together"]
        try:
            with (
                self.changes.noted(statement["code"], namespace)
                if is_loaded_twice
                else nullcontext()
            ):
                exec(statement["code"], namespace)
        except MemoryError:
            raise
        except BaseException as error:
            self.errors[statement["id"]] = error
        return statement["id"] not in self.errors

    def _take(self, binding: Binding, namespace: dict[str, Any]) -> None:
        spelling, target = binding["spelling"], binding["target"]
        if spelling not in namespace:
            return
        value = namespace[spelling]
        if callable(value):
            value = self._adopted(binding, value)
        elif binding["is_chosen"] and callable(self.values.get(target)):
            value = self.values[target]  # Trying it out with `total = total(...)` costs nothing.
        namespace[spelling] = value
        if binding["is_chosen"]:
            self.values[target] = value
