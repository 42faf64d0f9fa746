"""Files and folders, with one interface for disks and archives. They are read on demand."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import IO, Literal, NoReturn

from autograder.base.decoding import decode
from autograder.base.errors import UsageError
from autograder.intake.filenames import Kind, split
from autograder.intake.size_limits import TooLarge, Unreadable


# Items are not frozen, since those are slow to make and a class has thousands. Only the listing
# that makes one sets its fields.
@dataclass(slots=True, eq=False)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    on_disk: bool = False
    is_link: bool = False
    upload: int = 0  # Where the site numbers its uploads, a later one is higher.
    path: str = ""  # Relative to the input. It stays the same if `name` is changed.
    is_left_out: bool = False  # Given in an option, as the gradebook is.

    def read(self, limit: int) -> bytes:
        if self.size > limit:
            raise TooLarge.over(limit)
        try:
            with self.open() as stream:
                return stream.read(self.size)
        except OSError as error:
            raise Unreadable(f"cannot be read ({error.strerror})") from error


@dataclass(slots=True, eq=False)
class Folder:
    name: str
    entries: Callable[[], list["Item"]]  # Makes new items at each call.
    path: str = ""
    is_left_out: bool = False

    def children(self) -> list["Item"]:
        prefix, items = self.path and f"{self.path}/", self.entries()
        for item in items:
            item.path = prefix + item.name
        return items


Item = File | Folder


def kind_of(item: Item) -> Kind | Literal["folder"]:
    return "folder" if isinstance(item, Folder) else split(item.name)[1]


def stem_of(item: Item) -> str:
    return item.name if isinstance(item, Folder) else split(item.name)[0]


def is_code(item: Item) -> bool:
    return kind_of(item) in ("module", "notebook")


def is_container(item: Item) -> bool:
    return kind_of(item) in ("folder", "archive")


def link(name: str) -> File:
    return File(name, 0, partial(_refuse, "is a link, and links are not followed"), is_link=True)


def special(name: str) -> File:
    return File(name, 0, partial(_refuse, "is not an ordinary file"))


def _refuse(cause: str) -> NoReturn:
    raise Unreadable(cause)


def tidy(name: str) -> str:
    """A name that UTF-8 can hold, with its accents composed and no control characters."""
    if name.isascii() and name.isprintable():
        return name
    if re.search("[\udc80-\udcff]", name):  # These stand for bytes that the system could not read.
        with suppress(UnicodeEncodeError):
            name = decode(name.encode("utf-8", "surrogateescape"))
    name = name.encode("utf-8", "replace").decode()
    letters = ("_" if unicodedata.category(each) == "Cc" else each for each in name)
    return unicodedata.normalize("NFC", "".join(letters))


def from_paths(paths: Iterable[Path], leave_out: Iterable[Path]) -> dict[Path, Item]:
    """The items that the user named. Only these may be links."""
    unwanted = frozenset(os.path.realpath(path) for path in leave_out)
    items: dict[Path, Item] = {}
    places = {path: Path(os.path.abspath(path)).parts for path in sorted(paths)}
    shared = len(os.path.commonprefix([parts[:-1] for parts in places.values()]))
    for path, parts in places.items():
        real = os.path.realpath(path)
        try:
            status = path.stat()
        except OSError as error:
            raise UsageError(f"Cannot read {tidy(str(path))}: {error.strerror}.") from error
        name = tidy(os.path.basename(os.path.abspath(path)))
        item = _item(name, real, status, unwanted)
        item.path, item.is_left_out = tidy("/".join(parts[shared:])), real in unwanted
        items.setdefault(Path(real), item)
    if len(items) == 1:
        ((path, item),) = items.items()
        if isinstance(item, File) and item.is_left_out:
            return {}
        return {path: replace(item, path="" if is_container(item) else name, is_left_out=False)}
    return items


def _item(name: str, path: str, status: os.stat_result, unwanted: frozenset[str]) -> Item:
    if stat.S_ISREG(status.st_mode):
        return File(name, status.st_size, lambda: open(path, "rb"), on_disk=True)
    # Only its tag tells a Windows junction from a folder.
    if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == 0xA0000003:
        return link(name)
    if stat.S_ISDIR(status.st_mode):
        return Folder(name, partial(_children, path, unwanted))
    return special(name)


def _children(path: str, unwanted: frozenset[str]) -> list[Item]:
    items = []
    try:
        with os.scandir(path) as entries:
            for each in sorted(entries, key=attrgetter("name")):
                item = _item(tidy(each.name), each.path, each.stat(follow_symlinks=False), unwanted)
                item.is_left_out = each.path in unwanted
                items.append(item)
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from error
    return items
