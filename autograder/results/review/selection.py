"""What a tab is looking at. All of it is in the address, so Back and a second tab just work."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields

from autograder.base.name_folding import folded_words
from autograder.base.records import CriterionResult
from autograder.results.review.marked_class import MarkedClass, MarkedStudent, key_for

FILTERS: dict[str, tuple[str, Callable[[MarkedStudent, CriterionResult], object]]] = {
    "": ("Everyone", lambda student, result: True),
    "unmarked": ("Unmarked", lambda student, result: not result.override),
    "marked": ("Marked by hand", lambda student, result: result.override),
    "lost": ("Without this star", lambda student, result: result.earned is False),
    "attention": ("Needs attention", lambda student, result: student.has_problem),
    "changed": ("Code changed since a mark", lambda student, result: student.outdated),
}


@dataclass(frozen=True, slots=True)
class Selection:
    criterion: str = ""
    section: str = ""  # This and `group` come from `key_for`.
    group: str = ""
    only: str = ""
    search: str = ""
    hide: str = ""

    @classmethod
    def read(cls, query: Mapping[str, str], marked: MarkedClass) -> "Selection":
        values = {each.name: query.get(each.name, "") for each in fields(cls)}
        if values["criterion"] not in marked.criteria:
            first = min(marked.criteria.values(), key=lambda each: not each.kind.is_manual)
            values["criterion"] = first.id
        if values["only"] not in FILTERS:
            values["only"] = ""
        if values["hide"]:
            values["search"] = ""
        return cls(**values)

    def name_of(self, student: MarkedStudent) -> str:
        return student.alias if self.hide else student.name

    def everyone(self, marked: MarkedClass) -> list[MarkedStudent]:
        return marked.in_hidden_order if self.hide else marked.in_name_order

    def students(self, marked: MarkedClass) -> list[MarkedStudent]:
        """Those of the section, group and search, whatever their marks."""
        found = self.everyone(marked)
        if self.section:
            name = sections_of(marked).get(self.section)
            found = [each for each in found if name in each.sections]
        if self.group:
            name = groups_of(marked).get(self.group)
            found = [each for each in found if name in each.groups]
        for word in folded_words(self.search):
            found = [each for each in found if word in each.search_text]
        return found

    def shows(self, student: MarkedStudent) -> bool:
        return bool(FILTERS[self.only][1](student, student.results[self.criterion]))


def sections_of(marked: MarkedClass) -> dict[str, str]:
    return _by_key({name for each in marked.in_name_order for name in each.sections})


def groups_of(marked: MarkedClass) -> dict[str, str]:
    return _by_key({name for each in marked.in_name_order for name in each.groups})


def _by_key(names: set[str]) -> dict[str, str]:
    return {key_for(name): name for name in sorted(names)}
