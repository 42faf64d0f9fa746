"""Write a handout, or update an earlier one. A file that somebody changed is never overwritten."""

import os
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.ledger import digest, digest_of, ledger_bytes, parse_ledger
from autograder.base.packing import write_whole, zip_bytes
from autograder.base.phrases import listing
from autograder.delivery.handout.files import CHECKER, handout_files
from autograder.exercise.model import Exercise

# The digest of each file as it was written, to tell an outdated file from an edited one.
MANIFEST = f"{CHECKER}/manifest.json"


def write_handout(
    exercise: Exercise, out: Path, notebook: bytes | None = None, page: bytes | None = None
) -> list[Path]:
    """Write `NAME/`, `NAME.zip` and, if given, `NAME.ipynb` and `NAME.html`. Return their paths."""
    name = exercise.name
    folder, archive = out / name, out / f"{name}.zip"
    _check_place(exercise, folder)
    files = handout_files(exercise)
    digests = {path: digest(content) for path, content in files.items()}
    files[MANIFEST] = ledger_bytes(digests)

    wanted = {folder / path: content for path, content in files.items()}
    wanted[archive] = zip_bytes({f"{name}/{path}": content for path, content in files.items()})
    written = [folder, archive]
    untouched = _untouched_in(folder) | ({archive} if _is_untouched_zip(archive, name) else set())
    for kind, ending, content in (("notebook", "ipynb", notebook), ("page", "html", page)):
        if content is None:
            continue
        # Not in the manifest, so that the zip is the same with or without this file.
        single, record = out / f"{name}.{ending}", folder / CHECKER / f".{kind}-digest"
        wanted |= {single: content, record: digest(content).encode()}
        written.append(single)
        untouched.add(record)
        if _content(record) == digest(_content(single) or b"").encode():
            untouched.add(single)

    to_write = [path for path, content in wanted.items() if _content(path) != content]
    if changed := [path for path in to_write if os.path.lexists(path) and path not in untouched]:
        names = listing(str(path) for path in changed)
        raise UsageError(
            f"Nothing was written, as that would overwrite {names}, which may hold your changes."
            " Move it away, or choose another --out."
        )
    for path in untouched.difference(wanted):
        path.unlink()
        shutil.rmtree(path.with_name("__pycache__"), ignore_errors=True)
        with suppress(OSError):  # Unless something is left in it.
            os.removedirs(path.parent)
    # The manifest comes last, so that a run that was cut short can be repeated.
    for path in sorted(to_write, key=lambda path: path == folder / MANIFEST):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, wanted[path])
    return written


def _check_place(exercise: Exercise, folder: Path) -> None:
    for part in filter(None, (exercise.folder, exercise.solutions)):
        if folder.resolve().is_relative_to(part.parent.resolve()):
            raise UsageError(f"Choose an --out that is outside the kit's {part.parent.name}/.")
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise UsageError(f"{path} is a file, but the handout needs a folder there.")


def _untouched_in(folder: Path) -> set[Path]:
    """The files of an earlier handout that are still as they were written."""
    digests = parse_ledger(_content(folder / MANIFEST))
    paths = {folder / MANIFEST} if digests else set()
    for name, noted in digests.items():
        path = folder / name
        if path.resolve().is_relative_to(folder.resolve()) and digest_of(path) == str(noted):
            paths.add(path)
    return paths


def _is_untouched_zip(path: Path, name: str) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            digests = parse_ledger(archive.read(f"{name}/{MANIFEST}"))
            found = {
                entry.removeprefix(f"{name}/"): digest(archive.read(entry))
                for entry in archive.namelist()
                if entry != f"{name}/{MANIFEST}"
            }
    except Exception:  # Somebody else's zip can fail in many ways.
        return False
    return found == digests


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
