"""Write into the output folder, replacing only files that `grade` wrote and nobody edited."""

import errno
import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import filelock

from autograder.base.errors import UsageError
from autograder.base.ledger import digest_of, ledger_bytes, parse_ledger
from autograder.base.output_names import (
    FEEDBACK,
    GRADES,
    REPORT,
    RESULTS,
    STATE,
    STORE,
    TERM_PAGE,
    inside,
    is_output_name,
    page_name,
)
from autograder.base.records import Grade, Results, Submission
from autograder.results.reports import pages, results_file, spreadsheet
from autograder.results.reports.changes import changes, removals
from autograder.results.reports.staging import Staging

_LOCK = f"{STATE}/lock"
# For each file that the last run wrote, its digest and, for a page, that of what it was made from.
_LEDGER = f"{STATE}/written.json"

# Without the ledger, as in a copied folder, our files are recognised by how they start.
_OPENINGS = tuple(module.OPENING.encode() for module in (results_file, spreadsheet, pages))


class OutputFolder:
    """A context manager. Nothing shows in the folder before `commit`."""

    def __init__(self, out: Path, wait: float = 0) -> None:
        """`wait` is how many seconds to wait for the folder's lock."""
        self.out, self._wait = out, wait
        self._kept: set[str] = set()
        self._staging = Staging(out, out / STATE / "staging")
        self._staged: dict[str, str] = {}
        self._written: dict[str, str] = {}
        self._made_from: dict[str, str] = {}

    def __enter__(self) -> "OutputFolder":
        if os.path.exists(self.out / TERM_PAGE):
            raise UsageError(f"{self.out} is a term's folder: use --out {self.out / 'EXERCISE'}.")
        with self._clear_errors(), ExitStack() as cleanup:
            self._make_folders(cleanup)
            cleanup.enter_context(filelock.FileLock(self.out / _LOCK, timeout=self._wait))
            cleanup.callback(_remove, self.out / _LOCK)
            self._staging.close()
            cleanup.callback(self._close_staging)
            self._read_ledger()
            for name in (RESULTS, GRADES, REPORT):
                self._check_replaceable(name)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    @cached_property
    def earlier(self) -> Results | None:
        """None if the folder has no results that can be read."""
        with suppress(UsageError):
            return results_file.read_results(self.out / RESULTS)
        return None

    def keep(self, name: str, made_from: str | None = None, if_intact: bool = False) -> bool:
        """Keep an existing page if `made_from` is None or unchanged. Returns whether it is kept."""
        if made_from not in (None, self._made_from.get(name)):
            return False
        if name in self._staged or name in self._kept:
            return True
        path = inside(self.out, name)
        with suppress(OSError):
            if digest_of(path) == self._written.get(name, "") if if_intact else path.is_file():
                self._kept.add(name)
        return name in self._kept

    def add_feedback(self, grade: Grade, work: Submission, title: str, made_from: str = "") -> None:
        self.add(page_name(grade.id), [pages.feedback_page(grade, work, title).encode()])
        self._made_from[page_name(grade.id)] = made_from

    def feedback_page(self, grade_id: str) -> bytes:
        with self._clear_errors():
            name = page_name(grade_id)
            is_staged = name in self._staged
            return self._staging.read(name) if is_staged else inside(self.out, name).read_bytes()

    def commit(
        self,
        results: Results,
        is_new_run: bool = True,
        before_moving: Callable[[], None] = lambda: None,
    ) -> Results:
        """Put everything in place, and return `results` with its `changes`."""
        with self._clear_errors():
            names = dict.fromkeys([*self._staged, GRADES, REPORT, RESULTS])
            written = {n: d for n, d in self._written.items() if n in names or n not in self._kept}
            present = {name: digest_of(inside(self.out, name)) for name in names | written}
            intact = {name for name, digest in written.items() if present[name] == digest}
            edited = [n for n in names if n in written and present[n] and n not in intact]
            stale = sorted(intact.difference(names))
            # Saving a mark is not a new run, so the last run's list of changes is kept.
            same_run = None if is_new_run else self.earlier
            changed = [*same_run.changes] if same_run else self._changes(results)
            changed += [*map(self._keep_edited, edited), *removals(stale)]
            results = replace(results, changes=tuple(changed))
            self.add(GRADES, [spreadsheet.grades_csv(results).encode()])
            self.add(REPORT, [pages.report_page(results).encode()])
            self.add(RESULTS, map(str.encode, results_file.results_json(results)))
            # An edited file stays in the ledger, in case a later run needs its name.
            kept = {
                n: self._written[n] for n in self._written.keys() - intact if present.get(n, True)
            }
            ledger = kept | {name: self._staged[name] for name in names}
            arriving = self._arriving(ledger, intact)
            before_moving()
            self._staging.publish(arriving, stale, last=RESULTS)
        return results

    def _read_ledger(self) -> None:
        path = self.out / _LEDGER
        for name, entry in parse_ledger(path.read_bytes() if path.exists() else None).items():
            if is_output_name(name) and name != STORE:
                self._written[name], _, self._made_from[name] = str(entry).partition(" ")

    def _arriving(self, ledger: dict[str, str], intact: set[str]) -> dict[str, str]:
        """The staged files that differ from those in place, with the new ledger."""
        arriving = {
            name: digest
            for name, digest in self._staged.items()
            if name != RESULTS and not (name in intact and digest == self._written[name])
        }
        for name in [*arriving, RESULTS]:
            self._check_replaceable(name)  # Again: grading took a while.
        entries = {n: f"{d} {self._made_from.get(n, '')}".strip() for n, d in ledger.items()}
        return arriving | {_LEDGER: self._staging.write(_LEDGER, [ledger_bytes(entries)])}

    def _changes(self, results: Results) -> list[str]:
        if not (self.out / RESULTS).is_file():
            return []
        if self.earlier is None:
            return [f"The earlier {RESULTS} could not be read, so no stars were compared."]
        return list(changes(self.earlier, results))

    def _keep_edited(self, name: str) -> str:
        """Stage a copy of a file of ours that somebody has changed, and say so."""
        stem, suffix = os.path.splitext(name)
        copies = (f"{stem}.edited-{number}{suffix}" for number in itertools.count(1))
        copy = next(each for each in copies if not os.path.lexists(inside(self.out, each)))
        self.add(copy, [inside(self.out, name).read_bytes()])
        return f"{name} had been edited, and is kept as {copy}."

    def add(self, name: str, pieces: Iterable[bytes]) -> None:
        if not is_output_name(name):
            raise UsageError(f"{name!r} cannot be the name of a file in {self.out}.")
        with self._clear_errors():
            self._check_replaceable(name)
            self._staged[name] = self._staging.write(name, pieces)

    def _check_replaceable(self, name: str) -> None:
        path = inside(self.out, name)
        if not os.path.lexists(path):
            return
        if path.is_symlink() or not path.is_file():
            raise _not_replaceable(path)
        # On Windows, opening to write finds a file that Excel holds before the grading starts.
        with path.open("r+b" if sys.platform == "win32" else "rb") as file:
            if name not in self._written and not file.read(500).startswith(_OPENINGS):
                raise _not_replaceable(path)

    def _make_folders(self, cleanup: ExitStack) -> None:
        for path in (self.out / STATE, self.out / FEEDBACK):
            if path.is_symlink() or (path.exists() and not path.is_dir()):
                raise _not_replaceable(path)
        for folder in (*reversed(self.out.parents), self.out, self.out / STATE):
            if not os.path.lexists(folder):
                folder.mkdir(exist_ok=True)
                cleanup.callback(_remove, folder)
            elif not folder.is_dir():
                raise UsageError(f"Cannot write to {self.out}: {folder} is not a folder.")
        for folder in (self.out, self.out / FEEDBACK):
            if folder.exists() and not os.access(folder, os.W_OK | os.X_OK):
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
                f"Another run is writing to {self.out}: wait for it, or choose another --out."
            ) from error
        except OSError as error:
            raise UsageError(self._complaint(error)) from error

    def _complaint(self, error: OSError) -> str:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"Cannot write to {self.out}: the disk is full, so nothing there was changed."
        paths = [name for name in (error.filename, error.filename2) if name]
        held = [name for name in paths if STATE not in Path(name).parts and os.path.isfile(name)]
        if isinstance(error, PermissionError) and held:
            return f"Cannot replace {held[0]}: it is protected, or open in a program such as Excel."
        return f"Cannot write to {self.out}: {error.strerror or error}."


def _not_replaceable(path: Path) -> UsageError:
    fault = "is a link" if path.is_symlink() else "was not written by `grade`"
    return UsageError(f"{path} {fault}: move it, or choose another --out.")


def _remove(path: Path) -> None:
    """A file, or a folder if it is empty."""
    with suppress(OSError):
        (path.rmdir if path.is_dir() else path.unlink)()
