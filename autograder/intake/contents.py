"""Walk through one student's files and archives, within the limits."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from autograder.base.decoding import decode
from autograder.base.records import SourceFile
from autograder.intake import size_limits
from autograder.intake.archives import open_archive
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import REPLACED, SELF_CHECK, with_reasons
from autograder.intake.filenames import Kind, as_copy, split
from autograder.intake.items import File, Folder, Item
from autograder.intake.size_limits import MB, TooLarge, Unreadable
from autograder.intake.sources import read_module, read_notebook

Folders = tuple[str, ...]


class CodeFile(NamedTuple):
    """A module or notebook where it was found. `source.path` is only its name."""

    folders: Folders
    file: File
    source: SourceFile

    @property
    def sent_as(self) -> str:
        return "/".join((*self.folders, self.file.name))


@dataclass(slots=True)
class Contents:
    code: list[CodeFile] = field(default_factory=list)
    others: list[tuple[Folders, File]] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # The cause, by path.
    refusal: str = ""
    clutter: list[tuple[Item, str]] = field(default_factory=list)  # Each with its reason.

    @property
    def files(self) -> int:
        return len(self.code) + len(self.others) + len(self.unreadable)

    @property
    def sources(self) -> list[SourceFile]:
        return [each.source for each in self.code]

    @property
    def is_partly_unread(self) -> bool:
        return bool(self.unreadable or self.refusal)

    def may_be_work(self, *kinds: Kind) -> bool:
        """Whether there is code, something unread, or a file of one of these kinds."""
        has_kind = any(split(file.name)[1] in kinds for _, file in self.others)
        return bool(self.code or self.is_partly_unread or has_kind)


def read_contents(
    items: Sequence[Item], candidates: Candidates, replaced: Collection[str] = ()
) -> Contents:
    """`replaced` holds the paths that are not to be read."""
    walk = _Walk(candidates, replaced)
    try:
        for item in items:
            # Messages give paths from within the student's own folder.
            is_own_folder = isinstance(item, Folder) and len(items) == 1
            walk.visit(replace(item, name="") if is_own_folder else item, (), 0)
    except _Refused as refusal:
        return Contents(refusal=f"{refusal}.")
    return walk.contents


def sources_in(item: Item, candidates: Candidates) -> list[SourceFile]:
    return read_contents([item], candidates).sources


class _Refused(Exception):
    pass


@dataclass(slots=True)
class _Walk:
    candidates: Candidates
    replaced: Collection[str]
    contents: Contents = field(default_factory=Contents)
    items: int = 0
    read_bytes: int = 0
    code_bytes: int = 0

    def visit(self, item: Item, folders: Folders, archives: int) -> None:
        if item.path in self.replaced:
            self.contents.clutter.append((item, REPLACED))
            return
        self.items += 1
        _check(self.items, size_limits.ITEMS, "files and folders")
        _check(len(folders), size_limits.FOLDER_DEPTH, "folders inside one another")
        _check(archives, size_limits.ARCHIVE_DEPTH, "archives inside one another")
        path = (*folders, item.name) if item.name else folders
        try:
            if isinstance(item, Folder):
                for child, reason in with_reasons(item.children()):
                    if reason:
                        self.contents.clutter.append((child, reason))
                    else:
                        self.visit(child, path, archives)
            else:
                self._visit_file(item, folders, archives)
        except TooLarge as error:
            raise _Refused(f"{item.name} {error}") from error
        except Unreadable as error:
            self.contents.unreadable["/".join(path) or "The folder"] = str(error)
        self._check_sizes()

    def _visit_file(self, file: File, folders: Folders, archives: int) -> None:
        stem, kind = split(file.name)
        if kind == "other" and self._is_mislabelled(stem, file):
            kind = "module"
        if kind == "archive":
            folder, size = open_archive(file)
            self.read_bytes += size
            self._check_sizes()
            self.visit(replace(folder, name=stem), folders, archives + 1)
        elif kind in ("module", "notebook"):
            limit = size_limits.MODULE_BYTES if kind == "module" else size_limits.NOTEBOOK_BYTES
            data = file.read(limit)
            self.read_bytes += len(data)
            source = (read_module if kind == "module" else read_notebook)(stem, data)
            if self.candidates.is_self_check(source):
                self.contents.clutter.append((file, SELF_CHECK))
            else:
                self.code_bytes += len(source.text)
                self.contents.code.append(CodeFile(folders, file, source))
        else:
            if not file.size:
                file.read(0)  # For a link, this raises the reason why it is not read.
            self.contents.others.append((folders, file))

    def _is_mislabelled(self, stem: str, file: File) -> bool:
        """Whether this is a stub that was saved as `folds.txt`, or with no ending at all."""
        is_plain = file.name[len(stem) :].lower() in ("", ".txt")
        if not is_plain or not self.candidates.is_stub(as_copy(stem, bare_numbers=True).original):
            return False
        if file.size > size_limits.MODULE_BYTES:
            return False
        self.read_bytes += file.size
        return bool(re.search(r"(?m)^(?:def|class|from) \w", decode(file.read(file.size))))

    def _check_sizes(self) -> None:
        _check(len(self.contents.code), size_limits.CODE_FILES, "Python files and notebooks")
        _check(self.code_bytes / MB, size_limits.CODE_BYTES // MB, "MB of code")
        _check(self.read_bytes / MB, size_limits.READ_BYTES // MB, "MB once unpacked")


def _check(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise _Refused(f"The submission is over the limit of {limit:,} {what}")
