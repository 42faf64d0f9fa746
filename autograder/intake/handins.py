"""Who handed in which files, before any of them is read."""

from dataclasses import dataclass, field

from autograder.base.records import Origin
from autograder.intake.items import Item

PLAIN = "a class"


@dataclass(frozen=True, slots=True)
class HandIn:
    """One attempt, upload or copy of a student's work."""

    student: str
    items: tuple[Item, ...]
    key: str = ""  # The site's number for this student, if the name alone may not be unique.
    place: str = ""  # Its place in the input, to tell apart students with the same name.
    origin: Origin = Origin()
    notes: tuple[str, ...] = ()
    problem: str = ""
    label: str = ""  # What the id is made from, if the site writes more than the name.
    person: tuple[str, ...] = ()  # The same for all of one student's hand-ins, in any download.
    replaced: frozenset[str] = frozenset()  # The paths within `items` that are not to be read.

    @property
    def path(self) -> str:
        return min((item.path for item in self.items), default=self.place)


@dataclass(frozen=True, slots=True)
class FoundClass:
    hand_ins: list[HandIn]
    clutter: dict[str, str] = field(default_factory=dict)  # The site's own files: a reason by path.
    layout: str = PLAIN  # As it reads in a sentence: `a Canvas download`.
    is_certain: bool = True  # False if only the names of its folders suggest a class.
    doubt: str = ""  # The error to show, if this turns out to be the class to grade.

    @property
    def names(self) -> set[str]:
        return {hand_in.student for hand_in in self.hand_ins}
