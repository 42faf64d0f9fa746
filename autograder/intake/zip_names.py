"""The names in a zip file, whichever encoding its maker used."""

import re
import struct
import zipfile
import zlib

_IS_UTF_8 = 0x800
# What zip tools write on Windows: its DOS code pages, and a few of its others.
_CODE_PAGES = ("cp850", "cp852", "cp866", "cp737", "cp932", "gb18030", "cp949", "big5", "cp1251")


def member_names(members: list[zipfile.ZipInfo]) -> list[str]:
    names = [_unicode_name(member) for member in members]
    legacy = [_bytes(member) for member, name in zip(members, names, strict=True) if name is None]
    codec = _code_page(legacy) if legacy else ""
    return [
        _bytes(member).decode(codec) if name is None else name
        for member, name in zip(members, names, strict=True)
    ]


def _bytes(member: zipfile.ZipInfo) -> bytes:
    return member.orig_filename.encode("cp437")


def _unicode_name(member: zipfile.ZipInfo) -> str | None:
    if member.flag_bits & _IS_UTF_8:
        return member.orig_filename
    name = _bytes(member)
    # Info-ZIP's extra field: `up`, a length, version 1, the checksum of the old name, the new.
    checksum = re.escape(struct.pack("<L", zlib.crc32(name))) if member.extra else None
    if checksum and (field := re.search(b"(?s)up(..)\x01" + checksum, member.extra)):
        name = member.extra[field.end() :][: int.from_bytes(field[1], "little") - 5]
    try:
        return name.decode()  # macOS writes UTF-8, and does not say so.
    except UnicodeDecodeError:
        return None


def _code_page(names: list[bytes]) -> str:
    parts = sorted({part for name in names for part in name.split(b"/") if not part.isascii()})
    sample = b" ".join(parts)
    for codec in ("cp850", "cp1252"):
        if _is_western(sample.decode(codec, "replace")):
            return codec
    import chardet

    guess = chardet.detect(sample, include_encodings=_CODE_PAGES, no_match_encoding="cp850")
    try:
        codec = guess["encoding"] or "cp850"
        b"/".join(names).decode(codec)
    except (UnicodeDecodeError, LookupError):
        return "cp850"
    return codec


def _is_western(text: str) -> bool:
    """A few accented letters are too little for a detector, and by far the commonest case."""
    words = [word for word in re.split(r"[\x00-@\[-`{-\x7f]+", text) if not word.isascii()]
    return all(
        re.fullmatch(r"[A-Za-zÀ-ÖØ-öø-ÿ]+", word)
        and re.search(r"[A-Za-z]", word)
        and not re.search(r"[a-zß-ÿ][À-Þ]|[À-ÿ]{3}", word)
        for word in words
    )
