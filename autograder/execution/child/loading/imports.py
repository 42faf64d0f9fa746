"""Resolve a student's imports among their own files, however they laid those out."""

import builtins
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

_real_import = builtins.__import__


def importer(
    find: Callable[[str], ModuleType | None],
    is_reserved: Callable[[str], bool],
    find_package: Callable[[str, int, Any], ModuleType | None] = lambda name, level, names: None,
) -> Callable[..., Any]:
    """Make an `__import__` that goes by a module's last name only: `src.folds` means `folds`.

    `find` gives the student's module of a name. A name that `is_reserved` means the installed
    module, so that a stray `random.py` does no harm. `find_package` gives the module of an
    `__init__.py`, from the import's name, level and globals.
    """
    package = ModuleType("submission")  # Stands for any folder in an import's name.

    def inside_package(name: str) -> ModuleType:
        if name.startswith("__"):
            raise AttributeError(name)
        return find(name) or package

    vars(package)["__getattr__"] = inside_package

    def import_module(
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        first, last = name.partition(".")[0], name.rpartition(".")[2]
        if not level and is_reserved(first):
            installed = _real_import(name, None, None, fromlist)
            if all(wanted == "*" or hasattr(installed, wanted) for wanted in fromlist or ()):
                return installed
            return find(name) or installed
        if own := find_package(name, level, globals) or (last and find(last)):
            return own if fromlist or first == last else find_package(first, 0, None) or package
        try:
            return _real_import(name, {}, None, fromlist, level)
        except (ImportError, KeyError):
            # The import may name the top folder, which was not handed in.
            root = find_package("", 1, None)
            if root and all(each == "*" or each in vars(root) for each in fromlist or ()):
                return root
            if any(map(find, fromlist or ())):
                return package
            if level:
                raise ModuleNotFoundError(f"No module named {last!r}") from None
            raise

    return import_module


def is_installed(name: str) -> bool:
    return name in sys.stdlib_module_names or name in ("pytest", "_pytest")


def registered(module: ModuleType, import_module: Callable[..., Any]) -> ModuleType:
    """Put an empty module in `sys.modules`, and send its `import` statements to `import_module`."""
    sys.modules[module.__name__] = module
    vars(module).update(__builtins__=vars(builtins), __importer__=import_module)
    return module


def install_import_hook() -> None:
    """Let each `registered` module have its own importer, and yet the real, patchable built-ins."""
    vars(builtins)["__import__"] = _import_hook


def _import_hook(name: str, globals: Any = None, *rest: Any, **named: Any) -> Any:
    caller = sys._getframe(1).f_globals if globals is None else globals  # As in `__import__("x")`.
    own_importer = caller.get("__importer__") if type(caller) is dict else None
    return (own_importer or _real_import)(name, globals, *rest, **named)
