"""Let a test's patch of `random.randint` reach code that has `from random import randint`."""

from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any

from autograder.execution.child.unpatched_builtins import use_unpatched_builtins

use_unpatched_builtins(globals())


class LibraryPatches:
    """`patched` are the names that the suites patch somewhere. Plain Python follows no patch."""

    def __init__(self, patched: Collection[str], *, are_followed: bool) -> None:
        self._patched, self._watching = patched, set[type]()
        self.are_followed = are_followed
        # By a library's id and a name in it: each namespace and name that holds that value too.
        self.aliases: dict[tuple[int, str], list[tuple[dict[str, Any], str, object]]] = {}

    def find_aliases(self, libraries: Iterable[object], own: Collection[ModuleType]) -> None:
        """`own` are the student's modules."""
        for library in (each for each in libraries if isinstance(each, ModuleType)):
            for original in vars(library).keys() & self._patched:
                value = vars(library)[original]
                if found := [
                    (vars(module), name, value)
                    for module in own
                    for name, held in vars(module).items()
                    if held is value and module is not library
                    if name == original or callable(value)  # A number may be the same by chance.
                ]:
                    self.aliases[id(library), original] = found
                    self._follow_patches_of(library)

    def _follow_patches_of(self, library: ModuleType) -> None:
        if not self.are_followed or (kind := type(library)) in self._watching:
            return

        def set_name(module: ModuleType, name: str, new: object) -> None:
            kind.__setattr__(module, name, new)
            for names, alias, value in self.aliases.get((id(module), name), ()):
                if self.are_followed or new is value:
                    names[alias] = new

        library.__class__ = type(kind.__name__, (kind,), {"__setattr__": set_name})
        self._watching.add(type(library))
