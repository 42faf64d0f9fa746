"""The modules from which a suite imports the student's names."""

import ast
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from autograder.execution.host.active import has_active_student
from autograder.execution.host.failures import Missing
from autograder.execution.host.proxies import Name, Operation
from autograder.execution.host.student_code import active_student
from autograder.exercise.mistakes import read_reference
from autograder.exercise.model import Exercise
from autograder.source.bindings import bindings
from autograder.source.definitions import module_name
from autograder.source.pieces import kit_statements


class MissingName(Missing, AttributeError):  # type: ignore[misc]
    """`hasattr` and `mock.patch` take it as they would from a real module."""


class StubModules:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._fixed: set[str] = set()  # The functions and classes, for which one proxy will do.
        self.values: dict[Name, str] = {}  # The other names that suites imported, to their module.
        self.is_importing = False
        finished = {file.path: kit_statements(file) for file in read_reference(exercise)}
        for stub in exercise.stubs:
            self._install(module_name(stub), kit_statements(stub), finished.get(stub.path, ()))

    def _install(self, name: str, stub: Sequence[ast.stmt], finished: Sequence[ast.stmt]) -> None:
        targets = [each for each in self._exercise.targets.values() if each.module == name]
        self._fixed.update(each.name for each in targets if each.kind == "function")
        for node in stub:  # Any other class may be an exception, which must be a real class.
            if isinstance(node, ast.ClassDef) and not node.bases:
                self._fixed.update(node.name for n in node.body if isinstance(n, ast.FunctionDef))
        own = (e for e in (*stub, *finished) if not isinstance(e, ast.Import | ast.ImportFrom))
        names = {each.name for each in targets} | {n for node in own for n, _ in bindings(node)}
        sys.modules[name] = module = StubModule(name)
        vars(module).update(
            __all__=sorted(each for each in names if not each.startswith("_")),
            __spec__=ModuleSpec(name, None),
            __getattr__=lambda attribute: self._member(name, attribute),
        )

    def _member(self, module: str, name: str) -> Any:
        if name.startswith("__") or name in ("pytestmark", "_pytestfixturefunction"):
            raise AttributeError(name)
        is_imported = self.is_importing or not has_active_student()
        if name in self._fixed and is_imported:
            return Name(name)
        if not has_active_student():
            self.values[proxy := self._name(module, name)] = module
            return proxy
        try:
            return self.value_of(module, name)
        except Exception as error:
            if not is_imported:
                raise MissingName(name) if type(error) is Missing else error from None
            return self._name(module, name)  # Only the tests that use it are to fail.

    def _name(self, module: str, name: str) -> Name:
        return Name(name, "" if name in self._exercise.targets else module)

    def value_of(self, module: str, name: str) -> Any:
        """What the active student has under a name, just now."""
        try:
            return Operation("global")(module, name)
        except AttributeError:
            if name in self._exercise.targets:
                active_student().require(name)  # It knows the reason.
            raise Missing(name) from None


def check_importable(module: str, *names: str) -> None:
    """Any name can be imported from a stub's module. This tells whether the student has it."""
    for name in names if isinstance(sys.modules.get(module), StubModule) else ():
        try:
            Operation("global")(module, name)
        except AttributeError:
            raise ImportError(f"cannot import name {name!r} from {module!r}") from None


class StubModule(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        Operation("patch")(self.__name__, name, value)

    def __delattr__(self, name: str) -> None:
        Operation("unpatch")(self.__name__, name)
