"""Resolve a student's imports among their own files, however they laid those out."""

import builtins
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

_real_import = builtins.__import__


def importer(
    find: Callable[[str], ModuleType | None], reserved: Callable[[str], bool]
) -> Callable[..., Any]:
    """An `__import__` for which only a module's last name counts: `src.folds` is `folds`.

    A `reserved` name means the installed module, so that a stray `random.py` does no harm.
    """
    package = ModuleType("submission")
    vars(package)["__getattr__"] = lambda name: _member(name, find, package)

    def import_module(
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        first, last = name.partition(".")[0], name.rpartition(".")[2]
        if not level and reserved(first):
            installed = _real_import(name, None, None, fromlist)
            if all(wanted == "*" or hasattr(installed, wanted) for wanted in fromlist or ()):
                return installed
            return find(name) or installed
        if last and (own := find(last)):
            return own if fromlist or first == last else package
        try:
            return _real_import(name, {}, None, fromlist, level)
        except (ImportError, KeyError):
            if any(map(find, fromlist or ())):
                return package
            if level:
                raise ModuleNotFoundError(f"No module named {last!r}") from None
            raise

    return import_module


def _member(name: str, find: Callable[[str], ModuleType | None], package: ModuleType) -> ModuleType:
    if name.startswith("__"):
        raise AttributeError(name)
    return find(name) or package


def is_installed(name: str) -> bool:
    return name in sys.stdlib_module_names or name in ("pytest", "_pytest")


class LiveBuiltins(dict[str, Any]):
    """Slower than a module's plain copy of the built-ins, but it sees `patch("builtins.print")`."""

    def __getitem__(self, name: str) -> Any:
        return super().__getitem__(name) if name == "__import__" else vars(builtins)[name]


def new_module(name: str, import_module: Callable[..., Any]) -> ModuleType:
    module = ModuleType(name)
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_module}
    return module
