"""Write a class as each course site hands it out, with the mess that students add.

    people = roster(works)
    path = write("canvas", works, tmp_path)

`works` is `{student's name: {file name: text}}`. The layouts follow docs/submissions.md.
"""

import io
import json
import unicodedata
import zipfile
from dataclasses import dataclass

from tests.folders import as_bytes, write_files

ASSIGNMENT = "Lab_3"
_SAYS_UTF8 = 0x800  # From Python 3.14 on, `zipfile` sets this flag on every name.
_FIRST_NAMES = ("Inés", "Tomi", "Wen", "Zoë", "Иван", "花子")
_LAST_NAMES = ("Madeup", "Sämple", "O'Example", "Not-Real", "de Fictión")
NAMES = [f"{first} {last}" for last in _LAST_NAMES for first in _FIRST_NAMES]


@dataclass(frozen=True)
class Person:
    name: str
    number: int  # Canvas's user id, Moodle's participant number, Brightspace's first id.
    username: str  # Blackboard's and nbgrader's.
    sid: str  # Gradescope's.
    email: str
    is_late: bool

    @property
    def canvas_name(self):
        first, _, last = self.name.partition(" ")
        return "".join(letter for letter in (last + first).lower() if letter.isalnum())

    def site_id(self, site):
        by_site = {"blackboard": self.username, "nbgrader": self.username, "gradescope": self.sid}
        return "" if site == "folders" else by_site.get(site, str(self.number))


def roster(names):
    return [
        Person(name, 4101 + n, f"s_{n:02}", f"S{n:03}", f"s{n}@example.edu", n % 7 == 3)
        for n, name in enumerate(names)
    ]


class _LegacyName(zipfile.ZipInfo):
    """A member whose name is written in `codec`, without the flag that says UTF-8."""

    codec = "utf-8"

    def _encodeFilenameFlags(self):
        return self.filename.encode(self.codec), self.flag_bits & ~_SAYS_UTF8


def zipped(files, name_codec=None, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            info = _LegacyName(name) if name_codec else zipfile.ZipInfo(name)
            if name_codec:
                info.codec = name_codec
            archive.writestr(info, as_bytes(content), compression)
    return buffer.getvalue()


def notebook(*cells):
    """A notebook's JSON. A cell is its code, or a whole cell as a dict."""
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    whole = [cell if isinstance(cell, dict) else {**blank, "source": cell} for cell in cells]
    metadata = {"kernelspec": {"name": "somebody-elses-kernel", "display_name": "?"}}
    return json.dumps({"cells": whole, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def _renamed(rename):
    return lambda files: {rename(name.removesuffix(".py")): text for name, text in files.items()}


def _saved_as(codec, line_end="\n"):
    def save(text):
        return f"# Déjà vu – “quoted”\n{text}".replace("\n", line_end).encode(codec, "replace")

    return lambda files: {name: save(text) for name, text in files.items()}


def _spoiled(files):
    """Every function is there, and none is right."""
    return {name: text.replace("return ", "return not ") for name, text in files.items()}


def _from_a_mac(files):
    forks = {f"__MACOSX/work/._{name}": b"\0\5\26\7" for name in files}
    return {"Archive.zip": zipped({**under("work", files), **forks, "work/.DS_Store": b"\0"})}


def _with_checkpoints(files):
    old = _renamed(lambda stem: f".ipynb_checkpoints/{stem}-checkpoint.py")(_spoiled(files))
    return {**files, **old}


def _with_tools(files):
    environment = {"pyvenv.cfg": "home = /usr/bin", "bin/activate_this.py": "raise SystemExit"}
    environment |= under("lib/python3.11/site-packages/other", _spoiled(files))
    return {**files, **under("my-env", environment), ".git/HEAD": "ref: refs/heads/main"}


def _with_strays(files):
    strays = {"random.py": "print('my dice')\n", "conftest.py": "raise SystemExit\n"}
    return {**files, **strays, "notes.txt": "It was fun."}


def _with_relative_imports(files):
    changed = dict(files)
    for stem in (name.removesuffix(".py") for name in files):
        for name, text in changed.items():
            changed[name] = text.replace(f"from {stem} import", f"from .{stem} import")
    return under("package", {**changed, "__init__.py": ""})


def _with_older_copies(files):
    return {**_spoiled(files), **_renamed(lambda stem: f"{stem} (2).py")(files)}


MESSES = {
    "clean": dict,
    "zip in a zip": lambda files: {"outer.zip": zipped({"inner.zip": zipped(files)})},
    "extra folders": lambda files: under("Desktop/homework/final", files),
    "from a Mac": _from_a_mac,
    "checkpoints": _with_checkpoints,
    "environment and git": _with_tools,
    "capitals": _renamed(lambda stem: f"{stem.capitalize()}.PY"),
    "hidden ending": _renamed(lambda stem: f"{stem}.py.txt"),
    "uploaded again": _renamed(lambda stem: f"{stem}-1.py"),
    "older copies": _with_older_copies,
    "BOM": _saved_as("utf-8-sig"),
    "CRLF": _saved_as("utf-8", "\r\n"),
    "Windows-1252": _saved_as("cp1252"),
    "UTF-16": _saved_as("utf-16", "\r\n"),
    "DOS names": lambda files: {"übung.zip": zipped(under("Übung Inés", files), "cp437")},
    "Japanese names": lambda files: {"課題.zip": zipped(under("課題の表", files), "cp932")},
    "stray modules": _with_strays,
    "relative imports": _with_relative_imports,
}


def _flat(files):
    """A site that takes no folders makes the student zip them."""
    return {"work.zip": zipped(files)} if any("/" in name for name in files) else files


def _canvas(person, files, _earlier):
    prefix = f"{person.canvas_name}{'_LATE' * person.is_late}_{person.number}"
    uploads = enumerate(_flat(files).items(), person.number * 100)
    return {f"{prefix}_{upload}_{name}": content for upload, (name, content) in uploads}


def _moodle(person, files, _earlier):
    return under(f"{person.name}_{person.number}_assignsubmission_file", files)


def _moodle_flat(person, files, _earlier):
    prefix = f"{person.name}_{person.number}_assignsubmission_file"
    return {f"{prefix}_{name}": content for name, content in _flat(files).items()}


def _blackboard(person, files, earlier):
    download = {}
    for time, attempt in (("2026-03-09-21-14-05", earlier), ("2026-03-10-08-00-41", files)):
        prefix = f"{ASSIGNMENT}_{person.username}_attempt_{time}"
        receipt = f"Name: {person.name} ({person.username})\nAssignment: {ASSIGNMENT}\n\nFiles:\n"
        for name, content in _flat(attempt).items():
            download[f"{prefix}_{name}"] = content
            receipt += f"\tOriginal filename: {name}\n\tFilename: {prefix}_{name}\n\n"
        if attempt:
            download[f"{prefix}.txt"] = receipt
    return download


def _brightspace(person, files, earlier):
    prefix = f"{person.number}-5530 - {person.name}"
    return {
        "index.html": "<html></html>",
        **under(f"{prefix} - Mar 9, 2026 914 PM", earlier),
        **under(f"{prefix} - Mar 10, 2026 1102 AM", files),
    }


def _gradescope(person, files, _earlier):
    return under(f"assignment_77_export/submission_{person.number}", files)


def _gradescope_metadata(people):
    return "---\n" + "".join(
        f"submission_{person.number}:\n  :submitters:\n  - :name: {person.name}\n"
        f"    :sid: '{person.sid}'\n    :email: {person.email}\n"
        "  :created_at: 2026-03-09 21:14:05.123456000 Z\n  :history: []\n"
        for person in people
    )


def _nbgrader(person, files, _earlier):
    stamped = {**files, "timestamp.txt": "2026-03-09 21:14:05.123456 UTC"}
    other = {f"submitted/{person.username}/warm_up/hello.py": "print('hello')\n"}
    return {**under(f"submitted/{person.username}/{ASSIGNMENT}", stamped), **other}


def _folders(person, files, _earlier):
    if person.number % 3:
        return under(person.name, files)
    return {f"{person.name}.zip": zipped(files)}


SITES = {
    "canvas": _canvas,
    "moodle": _moodle,
    "moodle_flat": _moodle_flat,
    "blackboard": _blackboard,
    "brightspace": _brightspace,
    "gradescope": _gradescope,
    "nbgrader": _nbgrader,
    "folders": _folders,
}


def download(site, works, messy=True):
    """The download's files. If `messy`, each student has a mess, and some an earlier attempt."""
    people, messes = roster(works), list(MESSES.values())
    files = {}
    for index, person in enumerate(people):
        work = works[person.name]
        earlier = _spoiled(work) if messy and index % 4 == 1 else {}
        files |= SITES[site](person, messes[index % len(messes)](work) if messy else work, earlier)
    if site == "gradescope":
        files["assignment_77_export/submission_metadata.yml"] = _gradescope_metadata(people)
    return files


def write(site, works, folder, messy=True, unpacked=False):
    """Write the download into `folder`, as a zip or as a Mac unpacks it, and give its path."""
    files = download(site, works, messy)
    if unpacked:
        apart = {unicodedata.normalize("NFD", name): content for name, content in files.items()}
        return write_files(folder / site, apart)
    return write_files(folder, {f"{site}.zip": zipped(files)}) / f"{site}.zip"
