"""Which of a student's files an import means."""

from collections.abc import Sequence

from autograder.base.loose_names import loose
from autograder.execution.protocol.plan import Plan

Folder = tuple[str, ...]


class ModuleIndex:
    """A file is known by its place among the plan's modules, and a package by its `__init__.py`."""

    def __init__(self, plan: Plan) -> None:
        self.plan, modules = plan, plan["modules"]
        self.homes = {loose(home): home for home in plan["homes"].values()}
        self.by_name: dict[str, list[int]] = {}
        for index, each in enumerate(modules):
            self.by_name.setdefault(loose(each["name"]), []).append(index)
        self.folders = [tuple(each["path"].split("/")[:-1]) for each in modules]
        self.inits = {
            self.folders[index]: index
            for index, each in enumerate(modules)
            if each["name"] == "__init__" and each["statements"]
        }
        for folder in list(self.inits):
            if folder and folder[-1] in plan["given"] and self.folders.count(folder) == 1:
                del self.inits[folder]  # It is only the given module in another form.

    def packages_around(self, index: int) -> list[int]:
        """The packages that Python runs before a module, the outermost first."""
        if not self.inits:
            return []
        folder = self.folders[index]
        outer = (folder[:depth] for depth in range(len(folder) + 1))
        return [self.inits[each] for each in outer if self.inits.get(each, index) != index]

    def package_named(self, parts: Sequence[str], level: int, importer: Folder) -> int | None:
        if level:
            return self.inits.get((*importer[: max(len(importer) - level + 1, 0)], *parts))
        # The folders above may not have been handed in, or may not be part of the name.
        for folder, index in self.inits.items():
            shared = min(len(folder), len(parts))
            if shared and folder[-shared:] == tuple(parts[-shared:]):
                return index
        return None
