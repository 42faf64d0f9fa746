"""Keep a copy of each input that raised a question, so that a later answer can be applied.

A course site gives every download the same name, so the path may hold another homework by then.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from autograder.base.stamps import entries_under, stamp_of
from autograder.results.store.database import Store, Transaction
from autograder.results.store.run import Batch, Run

_INPUT = "input"
MOST_BYTES = 50_000_000
_Copy = dict[str, bytes | None]  # By path. None is a folder.


def put_copies(records: Transaction, run: Run, leave_out: Sequence[Path]) -> None:
    wanted = {batch.stamp: batch for batch in run.batches.values() if _raised_a_question(batch)}
    records.keep_only(run.exercise, _INPUT, wanted)
    for stamp in wanted.keys() - records.checksums(run.exercise, _INPUT).keys():
        paths = wanted[stamp].paths
        entries = dict(entries_under(paths, leave_out))
        if sum(status.st_size for status in entries.values()) > MOST_BYTES:
            continue
        copy: _Copy = {path: None for path, status in entries.items() if S_ISDIR(status.st_mode)}
        for path in (path for path, status in entries.items() if S_ISREG(status.st_mode)):
            with suppress(OSError):
                copy[path] = Path(path).read_bytes()
        if stamp_of(paths, leave_out) == stamp:
            records.put(run.exercise, _INPUT, {stamp: copy})


@contextmanager
def original_input(
    store: Store, exercise: str, batch: Batch, leave_out: Sequence[Path]
) -> Iterator[Sequence[Path]]:
    """The batch's input as it was first read: the files themselves, the stored copy, or nothing."""
    if stamp_of(batch.paths, leave_out) == batch.stamp:
        yield batch.paths
        return
    copy = store.get(exercise, _INPUT, _Copy).get(batch.stamp, {})
    with tempfile.TemporaryDirectory(prefix="grade-") as scratch:
        for path, content in copy.items():
            target = _inside(scratch, Path(path))
            (target if content is None else target.parent).mkdir(parents=True, exist_ok=True)
            if content is not None:
                target.write_bytes(content)
        yield [_inside(scratch, path) for path in batch.paths if copy]


def _raised_a_question(batch: Batch) -> bool:
    """Optional questions about stray files do not count: they are common, and change no grade."""
    asked = any(each.needs_answer or each.submission for each in batch.ledger.questions)
    return bool(batch.stamp and (asked or batch.ledger.answered))


def _inside(scratch: str, path: Path) -> Path:
    return Path(scratch, *(part for part in path.parts if part not in (path.anchor, "..")))
