"""Let a test's patch of `random.randint` reach code that has `from random import randint`."""

import io
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any

from autograder.execution.child.unpatched_builtins import use_unpatched_builtins

use_unpatched_builtins(globals())


class LibraryPatches:
    """Plain Python comes first: a patch is only noted, until `are_followed` is set."""

    def __init__(self, *, are_followed: bool) -> None:
        self.are_followed, self.was_missed = are_followed, False
        # By a library's id and a name in it: each namespace and name that holds that value too.
        self._aliases: dict[tuple[int, str], list[tuple[dict[str, Any], str, object]]] = {}
        self._watching: set[type] = set()

    def watch(self, libraries: Iterable[ModuleType], own: Collection[ModuleType]) -> None:
        """`own` are the student's modules."""
        for library in libraries:
            exports = vars(library)
            by_id = {id(value): name for name, value in exports.items() if _can_be_patched(value)}
            for names in (vars(module) for module in own if module is not library):
                for name, value in names.items():
                    if id(value) in by_id and not name.startswith("__"):
                        original = name if exports.get(name) is value else by_id[id(value)]
                        aliases = self._aliases.setdefault((id(library), original), [])
                        aliases.append((names, name, value))
                        self._notice_changes_to(library)

    def _notice_changes_to(self, library: ModuleType) -> None:
        if (kind := type(library)) in self._watching:
            return

        def set_name(module: ModuleType, name: str, new: object) -> None:
            kind.__setattr__(module, name, new)
            for names, alias, value in self._aliases.get((id(module), name), ()):
                self.was_missed |= new is not value
                if self.are_followed or new is value:
                    names[alias] = new

        library.__class__ = type(kind.__name__, (kind,), {"__setattr__": set_name})
        self._watching.add(type(library))


def _can_be_patched(value: Any) -> bool:
    """Not a number or a string, which may be the same object as a library's by chance."""
    return callable(value) or isinstance(value, list | dict | set | io.IOBase)
