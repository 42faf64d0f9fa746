"""What `grade fetch` writes: a folder for each attempt, and an index that says whose it is."""

import re

import msgspec

from autograder.base.errors import UsageError
from autograder.base.records import Origin
from autograder.intake import size_limits
from autograder.intake.clutter import SITE_FILE
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.items import File, Item, tidy

INDEX = "canvas-submissions.json"
FOLDER = re.compile(r"user_[0-9]+_attempt_[0-9]+(\.part)?")


class Entry(msgspec.Struct, frozen=True):
    """One student's state in one assignment. Times are in ISO 8601."""

    user: str
    name: str
    label: str  # The name as Canvas's zip has it, so that both ways give the same id.
    login: str = ""
    student_number: str = ""
    email: str = ""
    attempt: int = 0  # 0 if nothing was handed in.
    submitted_at: str = ""
    due_at: str = ""  # This student's own.
    excused: bool = False
    late_status: str = ""  # Set by a person on the site: late, missing, extended or none.
    seconds_late: int = 0
    group: str = ""
    problem: str = ""

    @property
    def folder(self) -> str:
        return f"user_{self.user}_attempt_{self.attempt}"


class Index(msgspec.Struct, frozen=True):
    source: str  # The assignment's address.
    fetched_at: str
    due_at: str
    entries: list[Entry]
    left: list[str]  # Users who are no longer in the course.

    @classmethod
    def parse(cls, content: bytes) -> "Index":
        try:
            return msgspec.json.decode(content, type=cls)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UsageError(f"{INDEX} is damaged: delete it, and run `grade fetch`.") from error


def read(items: list[Item]) -> FoundClass | None:
    by_name = {item.name: item for item in items}
    index = by_name.get(INDEX)
    if not isinstance(index, File):
        return None
    entries = Index.parse(index.read(size_limits.READ_BYTES)).entries
    hand_ins = [_hand_in(each, by_name.pop(each.folder, None)) for each in entries if each.attempt]
    # A fetch that was cut short leaves folders that the index does not list yet.
    unlisted = [item for name, item in by_name.items() if FOLDER.fullmatch(name)]
    return FoundClass(
        hand_ins, {item.path: SITE_FILE for item in (index, *unlisted)}, "a Canvas fetch"
    )


def _hand_in(entry: Entry, folder: Item | None) -> HandIn:
    return HandIn(
        student=tidy(entry.name),
        items=(folder,) if folder else (),
        key=entry.user,
        place=entry.folder,
        origin=Origin(
            "canvas", entry.user, group=entry.group, attempt=entry.submitted_at, prefix=entry.folder
        ),
        problem=entry.problem,
        label=entry.label,
        person=(entry.user,),
    )
