"""The output folder: what goes into it, and what in it is ours to replace."""

import errno
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import filelock

from autograder.base.errors import UsageError
from autograder.base.ledger import digest_of, ledger_bytes, parse_ledger
from autograder.base.output_names import FEEDBACK, GRADES, OUTPUTS, REPORT, RESULTS, page_name
from autograder.base.records import Grade, Results, Submission
from autograder.results.reports import pages, spreadsheet, stored
from autograder.results.reports.changes import changes
from autograder.results.reports.staging import Staging

STATE = ".autograder"
_LOCK = f"{STATE}/lock"
_LEDGER = f"{STATE}/written.json"  # The digest of each file that the last run wrote.
# These tell our files from others in a folder that was copied without its ledger.
_OPENINGS = tuple(text.encode() for text in (stored.OPENING, spreadsheet.OPENING, pages.OPENING))


class OutputFolder:
    """A context manager. Nothing shows in the folder before `commit`."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._staging = Staging(out, out / STATE / "staging")
        self._staged: dict[str, str] = {}
        self._written: dict[str, str] = {}

    def __enter__(self) -> "OutputFolder":
        with self._clear_errors(), ExitStack() as cleanup:
            self._make_folders(cleanup)
            cleanup.enter_context(filelock.FileLock(self._out / _LOCK, timeout=0))
            cleanup.callback(_remove, self._out / _LOCK)
            self._staging.close()
            cleanup.callback(self._close_staging)
            self._written = _read_ledger(self._out / _LEDGER)
            for name in (RESULTS, GRADES, REPORT):
                self._check_replaceable(name)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def add_feedback(self, grade: Grade, submission: Submission, title: str) -> None:
        self._stage(page_name(grade.id), [pages.feedback_page(grade, submission, title).encode()])

    def feedback_page(self, grade_id: str) -> bytes:
        with self._clear_errors():
            return self._staging.read(page_name(grade_id))

    def add_file(self, name: str, content: bytes) -> None:
        if name.casefold() in (*OUTPUTS, STATE):
            raise UsageError(f"The output folder has a {name} of its own: rename yours.")
        self._stage(name, [content])

    def commit(self, results: Results) -> Results:
        """Put everything in place, and return `results` with its `changes`."""
        with self._clear_errors():
            names = dict.fromkeys([*self._staged, GRADES, REPORT, RESULTS])
            present = {name: digest_of(self._out / name) for name in names | self._written}
            intact = {name for name, digest in self._written.items() if present[name] == digest}
            edited = [n for n in names if n in self._written and present[n] and n not in intact]
            stale = sorted(intact.difference(names))
            news = [*self._changes(results), *map(self._keep_edited, edited), *_removals(stale)]
            results = replace(results, changes=tuple(news))
            self._stage(GRADES, [spreadsheet.grades_csv(results).encode()])
            self._stage(REPORT, [pages.report_page(results).encode()])
            self._stage(RESULTS, map(str.encode, stored.results_json(results)))
            # An edited file stays in the ledger, in case a later run needs its name.
            kept = {n: self._written[n] for n in self._written.keys() - intact if present[n]}
            self._publish(kept | {name: self._staged[name] for name in names}, intact, stale)
        return results

    def _publish(self, ledger: dict[str, str], intact: set[str], stale: list[str]) -> None:
        arriving = {
            name: digest
            for name, digest in self._staged.items()
            if name != RESULTS and not (name in intact and digest == self._written[name])
        }
        for name in [*arriving, RESULTS]:
            self._check_replaceable(name)  # Again: grading took a while.
        arriving[_LEDGER] = self._staging.write(_LEDGER, [ledger_bytes(ledger)])
        self._staging.publish(arriving, stale, last=RESULTS)

    def _changes(self, results: Results) -> list[str]:
        if not (self._out / RESULTS).is_file():
            return []
        try:
            return list(changes(stored.read_results(self._out / RESULTS), results))
        except UsageError:
            return [f"The earlier {RESULTS} could not be read, so no stars were compared."]

    def _keep_edited(self, name: str) -> str:
        """Stage a copy of a file of ours that somebody has changed, and say so."""
        stem, suffix = os.path.splitext(name)
        copies = (f"{stem}.edited-{number}{suffix}" for number in itertools.count(1))
        copy = next(each for each in copies if not os.path.lexists(self._out / each))
        self._stage(copy, [(self._out / name).read_bytes()])
        return f"{name} had been edited, and is kept as {copy}."

    def _stage(self, name: str, pieces: Iterable[bytes]) -> None:
        if not _is_output_name(name):
            raise UsageError(f"{name!r} cannot be the name of a file in {self._out}.")
        with self._clear_errors():
            self._check_replaceable(name)
            self._staged[name] = self._staging.write(name, pieces)

    def _check_replaceable(self, name: str) -> None:
        path = self._out / name
        if not os.path.lexists(path):
            return
        if path.is_symlink() or not path.is_file():
            raise _in_the_way(path)
        # On Windows, opening to write finds a file that Excel holds before the grading starts.
        with path.open("r+b" if sys.platform == "win32" else "rb") as file:
            if name not in self._written and not file.read(500).startswith(_OPENINGS):
                raise _in_the_way(path)

    def _make_folders(self, cleanup: ExitStack) -> None:
        for path in (self._out / STATE, self._out / FEEDBACK):
            if path.is_symlink() or (path.exists() and not path.is_dir()):
                raise _in_the_way(path)
            for folder in (*reversed(path.parents), path):
                if not os.path.lexists(folder):
                    folder.mkdir(exist_ok=True)
                    cleanup.callback(_remove, folder)
                elif not folder.is_dir():
                    raise UsageError(f"Cannot write to {self._out}: {folder} is not a folder.")
        for folder in (self._out, self._out / FEEDBACK):
            if not os.access(folder, os.W_OK | os.X_OK):
                raise UsageError(f"Cannot write to {folder}: {os.strerror(errno.EACCES)}.")

    def _close_staging(self) -> None:
        with suppress(OSError):  # The next run tries again; the first error is the one to show.
            self._staging.close()

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout as error:
            raise UsageError(
                f"Another run is writing to {self._out}: wait for it, or choose another --out."
            ) from error
        except OSError as error:
            raise UsageError(self._complaint(error)) from error

    def _complaint(self, error: OSError) -> str:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"Cannot write to {self._out}: the disk is full, so nothing there was changed."
        paths = [name for name in (error.filename, error.filename2) if name]
        held = [name for name in paths if STATE not in Path(name).parts and os.path.isfile(name)]
        if isinstance(error, PermissionError) and held:
            return f"Cannot replace {held[0]}: it is protected, or open in a program such as Excel."
        return f"Cannot write to {self._out}: {error.strerror or error}."


def _is_output_name(name: str) -> bool:
    """Whether it stays directly in the folder or in `feedback/`, on every system."""
    plain = name.removeprefix(f"{FEEDBACK}/")
    return plain not in ("", "..") and "\0" not in plain and PureWindowsPath(plain).name == plain


def _read_ledger(path: Path) -> dict[str, str]:
    ledger = parse_ledger(path.read_bytes() if path.exists() else None)
    return {name: str(digest) for name, digest in ledger.items() if _is_output_name(name)}


def _removals(stale: list[str]) -> list[str]:
    """A page that goes with its student needs no line of its own."""
    return [
        f"{name} from the earlier run was removed, since this run did not make it."
        for name in stale
        if not name.startswith(f"{FEEDBACK}/")
    ]


def _in_the_way(path: Path) -> UsageError:
    fault = "is a link" if path.is_symlink() else "was not written by `grade`"
    return UsageError(f"{path} {fault}: move it, or choose another --out.")


def _remove(path: Path) -> None:
    """A file, or a folder if it is empty."""
    with suppress(OSError):
        (path.rmdir if path.is_dir() else path.unlink)()
