"""The names in a zip file, whichever encoding its maker used."""

import re
import struct
import zipfile
import zlib

_IS_UTF_8 = 0x800
# macOS writes UTF-8 and does not say so, and Windows writes its code pages.
_ENCODINGS = (
    *("utf-8", "cp850", "cp852", "cp1252", "cp866", "cp1251", "cp737"),
    *("cp932", "gb18030", "cp949", "big5"),
)


def member_names(members: list[zipfile.ZipInfo]) -> list[str]:
    names = list(map(_name, members))
    unknown = (name for name in names if isinstance(name, bytes))
    parts = sorted({part for name in unknown for part in name.split(b"/") if not part.isascii()})
    codec = _encoding(b"\n".join(parts)) if parts else "ascii"
    return [name if isinstance(name, str) else name.decode(codec, "replace") for name in names]


def _name(member: zipfile.ZipInfo) -> str | bytes:
    """Text, if the zip says how the name is encoded."""
    if member.flag_bits & _IS_UTF_8:
        return member.orig_filename
    name = member.orig_filename.encode("cp437")
    # Info-ZIP's extra field: `up`, a length, version 1, the checksum of the old name, the new.
    checksum = re.escape(struct.pack("<L", zlib.crc32(name))) if member.extra else None
    if checksum and (field := re.search(b"(?s)up(..)\x01" + checksum, member.extra)):
        new = member.extra[field.end() :][: int.from_bytes(field[1], "little") - 5]
        return new.decode(errors="replace")
    return name


def _encoding(names: bytes) -> str:
    import chardet

    # In cp852 the byte for ñ is Ą, which no name has after a small letter.
    unlike = ["cp852"] if re.search(rb"[a-z\xa0-\xa3]\xa4", names) else None
    found = chardet.detect(names, include_encodings=_ENCODINGS, exclude_encodings=unlike)
    return found["encoding"] or "cp850"
