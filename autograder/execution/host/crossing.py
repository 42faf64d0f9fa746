"""The values and objects that have crossed to and from one process."""

import importlib
import re
import sys
from contextlib import nullcontext
from functools import cache
from types import FunctionType
from typing import Any

from autograder.execution.host.active import active_code
from autograder.execution.host.calls import Call
from autograder.execution.host.file_guard import confined_to
from autograder.execution.host.handle_classes import handle_class
from autograder.execution.host.lending import Lender
from autograder.execution.host.proxies import Name, Operation, Proxy
from autograder.execution.protocol.codec import Codec
from autograder.execution.protocol.exception_values import ExceptionValues
from autograder.execution.protocol.library_values import OPTIONAL_LIBRARIES
from autograder.execution.protocol.object_table import ObjectTable
from autograder.execution.protocol.operations import PLAIN_TYPES, SPECIAL_METHODS
from autograder.execution.protocol.wire import Message
from autograder.source.definitions import module_name
from autograder.source.program import Program

# Their exceptions skip a test or end a run, which is not for the student to decide.
_STEERING = ("unittest", "_pytest", "pytest", "autograder", "bdb")
_ABOUT_FILES = re.compile(r"open\b|\b(os|\w*path\w*|\w+file|tmpdir|shutil|glob|subprocess)\b")


class Crossing:
    def __init__(self, session: object, program: Program) -> None:
        self._session, self._exercise = session, program.exercise
        self._given = frozenset(module_name(file) for file in program.exercise.given)
        self._asked_for = SPECIAL_METHODS.intersection(program.handout.methods)
        self._table = ObjectTable()
        self._exceptions = ExceptionValues(self._table, self._known_class, self._mirror_class)
        self._judged_exceptions: dict[str, type] = {}
        self._folders = tuple(filter(None, (self._exercise.folder, self._exercise.solutions)))
        libraries, self._names_files = _named_in(program.handout.code)
        self.codec = Codec(
            self._given, importlib.import_module, self._export, self._adopt, libraries
        )
        self._lender = Lender(self._table, self._exceptions, self.codec.encode, self._given)
        self.references_sent = 0
        self.making: Call | None = None

    def is_own(self, error: BaseException) -> bool:
        return self._table.their_number(error) is None

    def use(self, number: int, method: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        """Do for the student's code what it asks of one of the suite's objects."""
        is_harmless = type(self._table.own.get(number)) is FunctionType and not self._names_files
        with nullcontext() if is_harmless else confined_to(active_code().scratch, self._folders):
            return self._lender.use(number, method, arguments, keywords)

    def _export(self, value: Any) -> Message:
        self.references_sent += 1
        if issubclass(type(value), Proxy):
            return {"callee": value._reference()}
        if (number := self._table.their_number(value)) is not None:
            return {"yours": number}
        return self._lender.export(value)

    def _adopt(self, tag: str, content: Any) -> Any:
        if tag == "yours":
            return self._table.own[content]
        if tag == "target":
            return Name(self._exercise.targets[content].name)
        if tag == "class":
            module, name = content
            kind = vars(sys.modules[module])[name] if module in self._given else PLAIN_TYPES[name]
            if not isinstance(kind, type) or kind.__module__ != module:
                raise ValueError("not a class of that module")
            return kind
        if tag.startswith("exception"):
            return self._exceptions.adopt(tag, content, self.codec.decode)
        number, description, hashed = content
        if number not in self._table.mirrors:
            kind = handle_class(description, self._asked_for, self._given)
            self._table.add_mirror(number, kind(int(number), self.making, self._session))
        vars(handle := self._table.mirrors[number])["_hash"] = hashed
        return handle

    def _known_class(self, module: str, name: str) -> type | None:
        """Nothing is imported on the student's word: a suite can only name what it has imported."""
        kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        if kind is BaseException:
            return Exception
        if not (isinstance(kind, type) and issubclass(kind, Exception | SystemExit)):
            return None
        steers = any(base.__module__.partition(".")[0] in _STEERING for base in kind.__mro__)
        return None if steers else kind

    def _mirror_class(self, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
        """A stand-in's own copy of one of the exercise's exceptions is that exception."""
        target = self._exercise.target_for(name)
        key = target.name if target else ""
        if not (key and key in self._judged_exceptions):
            members = {**body, "__getattr__": _remote_attribute}
            self._judged_exceptions[key] = _MadeOverThere(name, bases, members)
        return self._judged_exceptions[key]


class _MadeOverThere(type):
    """The type of a student's exception class, whose own `__init__` must make the instances."""

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        return Operation("call")(cls, *arguments, **keywords)


def _remote_attribute(error: BaseException, name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return Operation("getattr")(error, name)


@cache
def _named_in(code: str) -> tuple[tuple[str, ...], bool]:
    """The optional libraries that an exercise imports, and whether its code may touch files."""
    imports = " ".join(line for line in code.splitlines() if "import" in line)
    words = set(re.findall(r"\w+", imports))
    libraries = OPTIONAL_LIBRARIES & (words | {"numpy"} if "pandas" in words else words)
    return tuple(libraries), bool(libraries or _ABOUT_FILES.search(code))
