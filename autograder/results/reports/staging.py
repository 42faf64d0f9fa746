"""Files that enter a folder all together or not at all.

They are written under `new/`. To publish them, a journal names them, what they replace moves to
`old/`, and they move into place. The last file's move decides: until it has happened, `close`
undoes the others, in this run or, after a kill, in the next.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.ledger import digest_of
from autograder.base.output_names import inside
from autograder.base.packing import write_whole


class Staging:
    def __init__(self, folder: Path, area: Path) -> None:
        self._folder = folder
        self._area = area
        self._new = area / "new"
        self._old = area / "old"
        self._journal = area / "journal.json"

    def write(self, name: str, pieces: Iterable[bytes]) -> str:
        """Stage a file, and return its digest."""
        path = inside(self._new, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256()
        with path.open("wb") as file:
            for piece in pieces:
                file.write(piece)
                digest.update(piece)
        return digest.hexdigest()

    def read(self, name: str) -> bytes:
        return inside(self._new, name).read_bytes()

    def publish(self, arriving: Mapping[str, str], leaving: Iterable[str], last: str) -> None:
        """Move in the `arriving` files (name: digest) and then `last`; take out `leaving`."""
        displaced = [*leaving, *arriving]
        journal = {"arriving": arriving, "displaced": displaced, "last": last}
        write_whole(self._journal, json.dumps(journal).encode())
        for name in displaced:
            if os.path.lexists(inside(self._folder, name)):
                _move(inside(self._folder, name), inside(self._old, name))
            if name in arriving:
                _move(inside(self._new, name), inside(self._folder, name))
        _move(inside(self._new, last), inside(self._folder, last))

    def close(self) -> None:
        """Undo an unfinished `publish`, and clear the area. Safe to interrupt."""
        if self._journal.exists():
            try:
                journal = json.loads(self._journal.read_bytes())
                if (self._new / journal["last"]).exists():
                    self._undo(journal["arriving"], journal["displaced"])
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise UsageError(
                    f"An earlier run was interrupted, and {self._journal} is damaged: move"
                    f" {self._area} away, and grade everyone again. You will lose no marks."
                ) from error
            self._journal.unlink()
        if self._area.exists():
            shutil.rmtree(self._area)

    def _undo(self, arriving: Mapping[str, str], displaced: Iterable[str]) -> None:
        for name, digest in arriving.items():
            if (
                not inside(self._new, name).exists()
                and digest_of(inside(self._folder, name)) == digest
            ):
                _move(inside(self._folder, name), inside(self._new, name))
        for name in displaced:
            if inside(self._old, name).exists() and not os.path.lexists(inside(self._folder, name)):
                _move(inside(self._old, name), inside(self._folder, name))


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    os.replace(source, target)
