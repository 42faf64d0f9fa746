"""Resolve a student's imports among their own files, however they laid those out."""

import builtins
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

_real_import = builtins.__import__


def importer(
    find: Callable[[str], ModuleType | None],
    reserved: Callable[[str], bool],
    find_package: Callable[[str, int, Any], ModuleType | None] = lambda name, level, names: None,
) -> Callable[..., Any]:
    """An `__import__` for which only a module's last name counts: `src.folds` is `folds`.

    A `reserved` name means the installed module, so that a stray `random.py` does no harm.
    `find_package` gives what an `__init__.py` holds, for a name, a level and the importer's names.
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
        if own := find_package(name, level, globals) or (last and find(last)):
            return own if fromlist or first == last else find_package(first, 0, None) or package
        try:
            return _real_import(name, {}, None, fromlist, level)
        except (ImportError, KeyError):
            root = find_package("", 1, None)  # Its folder's name was not handed in.
            if root and all(each == "*" or each in vars(root) for each in fromlist or ()):
                return root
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
        is_live = name != "__import__" and name in vars(builtins)
        return vars(builtins)[name] if is_live else super().__getitem__(name)


def new_module(
    name: str, import_module: Callable[..., Any], built_ins: dict[str, Any]
) -> ModuleType:
    """`built_ins` is filled with a copy, which the modules of one `import_module` can share."""
    module = ModuleType(name)
    if builtins.__import__ is _import_as_its_module_does:
        vars(module).update(__builtins__=vars(builtins), __importer__=import_module)
        return module
    if len(built_ins) != len(vars(builtins)):  # A library may have added one.
        built_ins.update(vars(builtins), __import__=import_module)
    vars(module)["__builtins__"] = built_ins
    return module


def share_builtins() -> None:
    """Give new modules the real built-ins, so that a suite in this process can patch them."""
    vars(builtins)["__import__"] = _import_as_its_module_does


def _import_as_its_module_does(name: str, globals: Any = None, *rest: Any, **named: Any) -> Any:
    own = globals.get("__importer__") if type(globals) is dict else None
    return (own or _real_import)(name, globals, *rest, **named)
