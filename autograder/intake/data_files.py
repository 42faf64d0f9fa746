"""Which of a student's other files their code may open."""

import re
from collections.abc import Iterator
from contextlib import suppress

from autograder.intake import size_limits
from autograder.intake.contents import Contents, Folders
from autograder.intake.filenames import as_copy, split
from autograder.intake.items import File
from autograder.intake.size_limits import Unreadable

# The end of a file name that the code builds, as in `f"level{n}.txt"` or `glob("*.txt")`.
_ENDING = re.compile(r"""(?:%\w|[}*"'])([\w -]{0,40}\.\w{1,8})["']""")
_LISTING = re.compile(r"\b(listdir|scandir|iterdir|walk|r?glob)\(")


def data_files(contents: Contents, code: str) -> Iterator[tuple[Folders, str, bytes | None]]:
    """Files that the code names come first. A file over the size limits has None for content."""
    files = contents.others if code else []
    endings, lists_files = tuple(_ENDING.findall(code)), bool(files and _LISTING.search(code))
    wanted: list[tuple[bool, Folders, str, File]] = []
    for folders, file in files:
        stem, kind = split(file.name)
        names = file.name, as_copy(stem, bare_numbers=True).original + file.name[len(stem) :]
        if named := [name for name in names if _ends_a_string(name, code)]:
            wanted.append((False, folders, named[0], file))
        elif file.name.endswith(endings) or (
            kind == "other" and (lists_files or f'"{stem}"' in code or f"'{stem}'" in code)
        ):
            wanted.append((True, folders, file.name, file))
    room = size_limits.DATA_BYTES
    for count, (_, folders, name, file) in enumerate(sorted(wanted, key=lambda each: each[0])):
        if count >= size_limits.DATA_FILES or file.size > min(room, size_limits.DATA_FILE_BYTES):
            yield folders, name, None
        else:
            room -= file.size
            with suppress(Unreadable):
                yield folders, name, file.read(file.size)


def _ends_a_string(name: str, code: str) -> bool:
    return f'{name}"' in code or f"{name}'" in code
