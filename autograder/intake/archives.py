"""Read zip and tar files as folders. Nothing is unpacked to disk, so `../` can do no harm."""

import bz2
import copy
import gzip
import io
import lzma
import re
import stat
import tarfile
import warnings
import weakref
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from autograder.intake import size_limits
from autograder.intake.items import File, Folder, Item, link, special, tidy
from autograder.intake.size_limits import TooLarge, Unreadable
from autograder.intake.zip_names import member_names

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UNSUPPORTED = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip"}

# A path, and a function that makes its `File` from a name; None for a folder.
Member = tuple[str, Callable[[str], File] | None]


def open_archive(file: File, *, is_download: bool = False) -> tuple[Folder, int]:
    """The archive as a folder, and the number of bytes that were read into memory for it."""
    with _as_unreadable("is damaged, or is not a zip or tar file"):
        stream = file.open() if file.on_disk else io.BytesIO(file.read(size_limits.READ_BYTES))
        try:
            members, size = _members(stream, is_download)
            return _folder_of(file, members), size + (0 if file.on_disk else file.size)
        except BaseException:
            stream.close()
            raise


def as_folder(item: Item, *, is_download: bool) -> Folder:
    return item if isinstance(item, Folder) else open_archive(item, is_download=is_download)[0]


@contextmanager
def _as_unreadable(cause: str) -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except PermissionError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from error
    except Exception as error:  # On damaged data the libraries raise a dozen unrelated types.
        raise Unreadable(cause) from error


def _members(stream: IO[bytes], is_download: bool) -> tuple[Iterable[Member], int]:
    """Go by the content: a file's ending is often wrong."""
    head = stream.read(262)
    stream.seek(0)
    for magic, kind in _UNSUPPORTED.items():
        if head.startswith(magic):
            raise Unreadable(f"is a {kind} archive, and only zip and tar files can be read")
    unpack = next((each for magic, each in _UNPACKERS.items() if head.startswith(magic)), None)
    if not unpack and (head.startswith(b"PK") or head[257:] != b"ustar"):
        index_limit = size_limits.DOWNLOAD_INDEX_BYTES if is_download else size_limits.INDEX_BYTES
        return _zip_members(_ShortReads(stream, index_limit)), 0
    with stream, unpack(stream) if unpack else stream as plain:
        data = plain.read(size_limits.READ_BYTES + 1)
    if len(data) > size_limits.READ_BYTES:
        raise TooLarge.over(size_limits.READ_BYTES)
    return _tar_members(data), len(data)


class _ShortReads(io.BufferedReader):
    """`zipfile` takes the table of contents in one read: refuse a huge one before it is parsed."""

    def __init__(self, stream: Any, limit: int) -> None:
        super().__init__(stream)
        self.limit = limit

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > self.limit:
            raise TooLarge(f"holds more files than the limit of {size_limits.ITEMS:,}")
        return super().read(size)


def _zip_members(stream: _ShortReads) -> Iterator[Member]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        archive = zipfile.ZipFile(stream)
    weakref.finalize(archive, stream.close)
    for name, info in zip(member_names(archive.infolist()), archive.infolist(), strict=True):
        if name.endswith(("/", "\\")):
            yield name, None
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield name, link
        else:
            yield name, partial(File, size=info.file_size, open=partial(_unzip, archive, info))


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise Unreadable("is locked with a password")
    if info.compress_type not in (0, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        raise Unreadable("is compressed in a way that Python cannot read")
    content, damaged = io.BytesIO(), "is damaged inside its zip file"
    with _as_unreadable(damaged), _open_member(archive, info) as member:
        # In small steps, since the stated size may be wrong.
        while content.tell() <= info.file_size and (piece := member.read1(4096)):
            content.write(piece)
    if content.tell() != info.file_size:
        raise Unreadable(damaged)
    content.seek(0)
    return content


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Any:
    if info.compress_type != zipfile.ZIP_BZIP2:
        return archive.open(info)
    # `zipfile` would blow a few bytes of bzip2 up to gigabytes in one step.
    packed = copy.copy(info)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, info.compress_size
    del packed.CRC
    return bz2.open(archive.open(packed))


def _tar_members(data: bytes) -> Iterator[Member]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="utf-8") as archive:
        for count, info in enumerate(archive):
            if count > 5 * size_limits.ITEMS:  # Clutter counts here, so allow for it.
                raise TooLarge(f"holds more files than the limit of {size_limits.ITEMS:,}")
            if info.isdir():
                yield info.name, None
            elif info.isreg() and not info.issparse():
                content = partial(_slice, data, info.offset_data, info.size)
                yield info.name, partial(File, size=info.size, open=content)
            else:
                yield info.name, link if info.issym() or info.islnk() else special


def _slice(data: bytes, start: int, size: int) -> IO[bytes]:
    return io.BytesIO(data[start : start + size])


def _folder_of(file: File, members: Iterable[Member]) -> Folder:
    # Keyed by name and by whether it is a folder. Of two members with one path, the later wins.
    tree: dict[tuple[str, bool], Any] = {}
    for path, make_file in members:
        parts = [part[-255:] for part in re.split(r"[/\\]", tidy(path)) if part.strip(".")]
        del parts[2 * size_limits.FOLDER_DEPTH : -1]  # Still too deep, but cheap to hold.
        level = tree
        for part in parts[:-1] if make_file else parts:
            level = level.setdefault((part, True), {})
        if make_file and parts:
            level[parts[-1], False] = make_file
    return Folder(file.name, partial(_children, tree), file.path)


def _children(tree: dict[tuple[str, bool], Any]) -> list[Item]:
    return [
        Folder(name, partial(_children, content)) if is_folder else content(name)
        for (name, is_folder), content in sorted(tree.items())
    ]
