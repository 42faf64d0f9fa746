"""Which of a student's files an import means."""

from collections.abc import Sequence

from autograder.base.loose_names import loose
from autograder.execution.protocol.plan import Plan

Folder = tuple[str, ...]


class ModuleIndex:
    """Files go by their index in the plan's modules. A package goes by its `__init__.py`."""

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
                # The student made a package of a given module, so use the original.
                del self.inits[folder]

    def packages_around(self, index: int) -> list[int]:
        """The packages that Python runs before a module, the outermost first."""
        if not self.inits:
            return []
        folder = self.folders[index]
        outer = (folder[:depth] for depth in range(len(folder) + 1))
        return [self.inits[each] for each in outer if self.inits.get(each, index) != index]

    def package_named(self, parts: Sequence[str], level: int, importer: Folder) -> int | None:
        """The package that an import means. `importer` is the folder of the importing file."""
        if level:
            return self.inits.get((*importer[: max(len(importer) - level + 1, 0)], *parts))
        # Compare the ends only, as outer folders may be missing from the path or the name.
        for folder, index in self.inits.items():
            shared = min(len(folder), len(parts))
            if shared and folder[-shared:] == tuple(parts[-shared:]):
                return index
        return None
