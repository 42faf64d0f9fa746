"""Run a student's modules statement by statement, and collect the targets that they define."""

import builtins
import os
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache, partial
from types import ModuleType
from typing import Any

from autograder.base.loose_names import loose
from autograder.execution.child.folds import call_own_step
from autograder.execution.child.loading.given_modules import given_module
from autograder.execution.child.loading.imports import importer, is_installed, registered
from autograder.execution.child.loading.library_changes import LibraryChanges
from autograder.execution.child.loading.module_index import ModuleIndex
from autograder.execution.child.loading.notebook_names import notebook_names
from autograder.execution.child.loading.redirects import Redirects
from autograder.execution.child.loading.result_shapes import with_own_shape
from autograder.execution.child.loading.stand_ins import StandIns, copy_helper_methods
from autograder.execution.protocol.plan import STEP_HOOK, Binding, Module, Plan, Statement
from autograder.execution.protocol.wire import Message

_CACHED = type(cache(abs))


class Loader:
    """One fresh run of the student's code, as the host's `load` request asks for it.

    Stand-ins and `fakes` take the place of the student's targets. Each target passes through
    `wrap` as it is bound, before any other statement can keep a reference to it. `suite_modules`
    are names in `sys.modules` that the student's modules must leave to the suite.
    """

    def __init__(
        self,
        plan: Plan,
        load: Message,
        announce: Callable[[int], None],
        fakes: Mapping[str, Any],
        wrap: Callable[[str, Any], Any] = lambda target, value: value,
        suite_modules: Collection[str] = (),
    ) -> None:
        self._plan, self._index, self._suite_modules = plan, ModuleIndex(plan), suite_modules
        self._wrap, self._skipped, self._announce = wrap, load["skip"], announce
        self._stand_ins = StandIns(load["reference"], plan)
        self._to_paste = {*load["stand_ins"]} - {*fakes} if load["pastes"] else set()
        provided = {**self._stand_ins.build(), **fakes}
        # A "shaped" stand-in imitates the student's own function, which is kept here once defined.
        shaped = (target for target in load["shaped"] if not isinstance(provided[target], type))
        self._imitated: dict[str, Any] = dict.fromkeys(shaped)
        for target in self._imitated:
            provided[target] = with_own_shape(provided[target], partial(self._imitated.get, target))
        self._provided = {target: wrap(target, value) for target, value in provided.items()}
        self._folder = os.getcwd()
        self._import = importer(self.find, self._is_reserved, self._find_package)
        self.redirects, self.changes = Redirects(self._is_students), LibraryChanges()
        self.modules: dict[int | str, ModuleType] = {}  # By index in the plan, or a home's name.
        self._running: list[int] = []  # The modules that are being run, the innermost last.
        self.values = dict(self._provided)  # By target.
        self.errors: dict[int, BaseException] = {}  # By statement id.

    def module(self, index: int, into: ModuleType | None = None) -> ModuleType:
        """The plan's module with this index. It is run when first asked for, in `into` if given."""
        for package in self._index.packages_around(index):
            self.module(package)
        if index not in self.modules:
            source = self._plan["modules"][index]
            module = self._new_module(source["name"], source["open_names"], into)
            self.modules[index] = module
            module.__file__ = self._folder + os.sep + source["path"].rpartition("/")[2]
            if source["is_notebook"]:
                vars(builtins).update(notebook_names())
            self._run_module(index)
        return self.modules[index]

    def run_again(self, module: ModuleType) -> None:
        """For `importlib.reload`."""
        for index, each in self.modules.items():
            if each is module and isinstance(index, int):
                self._run_module(index)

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
        importing_index = next(loaded, None)
        folder = self._index.folders[importing_index] if isinstance(importing_index, int) else ()
        index = self._index.package_named(name.split(".") if name else [], level, folder)
        return None if index is None else self.module(index)

    def find(self, name: str) -> ModuleType | None:
        """The module that `import name` means. Among namesakes, one that holds a target wins."""
        if name in self._plan["given"]:
            return given_module(name, self._plan, self._import)
        if matches := self._index.by_name.get(loose(name)):
            modules, with_work = self._plan["modules"], self._plan["found_in"].values()
            ranks = ((i not in with_work, modules[i]["name"] != name, i) for i in matches)
            return self.module(min(ranks)[-1])
        home = self._index.homes.get(loose(name))
        return self._absent_home(home) if home else None

    def _absent_home(self, home: str) -> ModuleType:
        """A module in place of a stub file that was not handed in, with that file's targets."""
        if home not in self.modules:
            names = {
                spelling: target
                for spelling, target in self._plan["targets"].items()
                if self._plan["homes"][target] == home and loose(spelling) == loose(target)
            }
            self.modules[home] = module = self._new_module(home, names)
            vars(module)["__all__"] = [name for name in names if self._exists(names[name])]
        return self.modules[home]

    def _new_module(
        self, name: str, open_names: Mapping[str, str], into: ModuleType | None = None
    ) -> ModuleType:
        is_taken = name.startswith("__") or name in self._plan["given"] or self._is_reserved(name)
        own_name = f"student_{name}" if is_taken or name in self._suite_modules else name
        module = registered(into or ModuleType(own_name), self._import)
        names = vars(module)
        names[STEP_HOOK] = call_own_step
        names["__getattr__"] = partial(self._missing_attribute, name)
        for word, target in open_names.items():
            if target in self._provided:
                names[word] = self._provided[target]
        return module

    def unload(self) -> None:
        for module in self.modules.values():
            sys.modules.pop(module.__name__, None)

    def _missing_attribute(self, module: str, name: str) -> Any:
        """A module's `__getattr__`: it offers the targets that the student put in another file."""
        target = self._plan["targets"].get(name, "")
        if self._exists(target) and loose(self._plan["homes"][target]) == loose(module):
            value = self._find_target(target)
            if target in self.values or self._running:
                return value
        if module == "__init__" and not name.startswith("__") and (inner := self.find(name)):
            return inner
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    def _exists(self, target: str) -> bool:
        return target in self._provided or target in self._plan["found_in"]

    def _find_target(self, target: str) -> Any:
        """A target, from whichever module defines it. In a circular import, it is bound late."""
        if target not in self.values:
            self.module(self._plan["found_in"][target])
        return self.values[target] if target in self.values else partial(self._call_later, target)

    def _call_later(self, target: str, /, *arguments: Any, **keywords: Any) -> Any:
        if target not in self.values:
            raise NameError(f"name {target!r} is not defined")
        return self.values[target](*arguments, **keywords)

    def _run_module(self, index: int) -> None:
        self._running.append(index)
        try:
            self._run_statements(self._plan["modules"][index], vars(self.modules[index]))
        finally:
            self._running.pop()

    def _run_statements(self, source: Module, namespace: dict[str, Any]) -> None:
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
            # A notebook's cells may have been run out of order, so try such definitions again.
            failed = [statement for statement in failed if statement["names"]]
            if not source["is_notebook"] or len(failed) in (0, len(pending)):
                return
            pending = failed

    def _run(self, statement: Statement, namespace: dict[str, Any]) -> None:
        """Run a statement, unless all that it defines is replaced and of no further use."""
        bindings = statement["bindings"]
        for target in (b["target"] for b in bindings if b["is_chosen"]):
            if target in self._to_paste:
                with suppress(Exception):  # It may need a name that the student defines wrongly.
                    pasted = self._wrap(target, self._stand_ins.paste(target, namespace))
                    self._provided[target] = self.values[target] = pasted
        replaced = [b for b in bindings if b["is_superseded"] or b["target"] in self._provided]
        defines_more = not replaced or len(replaced) < len(statement["names"])
        wanted = [*filter(self._needs_own_version, replaced)]
        if (defines_more or wanted) and self._execute(statement, namespace):
            for binding in bindings:
                if binding not in replaced:
                    self._record_target(binding, namespace)
            for binding in wanted:
                own = namespace.get(binding["spelling"])
                self._replace_own(binding, own, self._provided[binding["target"]])
        for binding in replaced:
            target = binding["target"]
            # If the work follows its stub in this very module, the name waits until then.
            if target in self.values or self._plan["found_in"][target] != self._running[-1]:
                namespace[binding["spelling"]] = self._find_target(target)

    def _needs_own_version(self, binding: Binding) -> bool:
        """Whether `_replace_own` needs the student's version of a target that is replaced."""
        target = binding["target"]
        is_wanted = binding["may_be_shared"] or target in self._imitated
        return target in self._provided and (is_wanted or isinstance(self._provided[target], type))

    def _replace_own(self, binding: Binding, own: Any, provided: Any) -> None:
        """Give a stand-in class the student's helpers, or lead a function's aliases to it."""
        if isinstance(provided, type):
            copy_helper_methods(own, provided)
        elif callable(own) and not self._is_a_target(own):
            inner = own.__wrapped__ if isinstance(own, _CACHED) else own
            before = self.redirects.copy_of(inner)
            if binding["is_chosen"] and binding["target"] in self._imitated:
                self._imitated[binding["target"]] = before or own
            if before is not None and binding["may_be_shared"] and binding["is_chosen"]:
                self.redirects.redirect(inner, before, provided)

    def _is_a_target(self, value: Any) -> bool:
        """After a slip like `low = high`, replacing `low` must leave `high` as it is."""
        is_taken = any(value is each for each in self.values.values())
        return is_taken or self.redirects.original(value) is not value

    def _wrapped(self, binding: Binding, value: Any) -> Any:
        """The value after `wrap`. Other names for the same function lead to the wrapper too."""
        is_free = binding["may_be_shared"] and binding["is_chosen"] and not self._is_a_target(value)
        before = self.redirects.copy_of(value) if is_free else None
        if before is None:
            return self._wrap(binding["target"], self.redirects.original(value))
        if (wrapped := self._wrap(binding["target"], before)) is before:
            return value
        self.redirects.redirect(value, before, wrapped)
        return wrapped

    def _execute(self, statement: Statement, namespace: dict[str, Any]) -> bool:
        if statement["code"] is None or statement["id"] in self._skipped:
            return False
        if statement["is_risky"]:
            self._announce(statement["id"])
        self.errors.pop(statement["id"], None)
        # A suite in this process loads the code again, after undoing the first load's patches.
        execute = self.changes.execute if self._plan["runs_together"] else exec
        try:
            execute(statement["code"], namespace)
        except MemoryError:
            raise
        except BaseException as error:
            self.errors[statement["id"]] = error
        return statement["id"] not in self.errors

    def _record_target(self, binding: Binding, namespace: dict[str, Any]) -> None:
        """Record the target that a statement has just bound."""
        spelling, target = binding["spelling"], binding["target"]
        if spelling not in namespace:
            return
        value = namespace[spelling]
        if callable(value):
            value = self._wrapped(binding, value)
        elif binding["is_chosen"] and callable(self.values.get(target)):
            value = self.values[target]  # A stray `total = total(...)` must not lose the function.
        namespace[spelling] = value
        if binding["is_chosen"]:
            self.values[target] = value
