"""The marks of `grade review`, in an SQLite file of the output folder.

No mark is ever deleted: an action adds a row for each mark that it sets or takes away, and
the newest row of a key holds. No run writes here, so marks can be saved while one is at work.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.output_names import MARKS
from autograder.results.overrides.mark import Mark

SOURCE = "grade review"
_TABLES = (
    "TABLE IF NOT EXISTS actions (number INTEGER PRIMARY KEY, exercise TEXT, can_undo INTEGER)",
    "TABLE IF NOT EXISTS marks (exercise TEXT, key TEXT, action INTEGER, mark TEXT,"
    " PRIMARY KEY (exercise, key, action))",
    "TABLE IF NOT EXISTS undecided (exercise TEXT, mark TEXT, UNIQUE (exercise, mark))",
    "INDEX IF NOT EXISTS by_action ON marks (action)",
)
_LAST = 2**62


class MarkConflict(UsageError):
    """Somebody, perhaps in another tab, has changed a mark since it was seen."""


class MarkStore:
    """Each call opens the file anew, so any thread or process may use one."""

    def __init__(self, out: Path, exercise: str) -> None:
        self._path, self._exercise = out / MARKS, exercise

    def version(self) -> int:
        """The number of the latest action. Read it before the marks that a page shows."""
        with self._open() as database:
            return int(database.execute("SELECT max(number) FROM actions").fetchone()[0] or 0)

    def marks(self) -> list[Mark]:
        return [_parsed(mark) for exercise, mark in self._newest() if exercise == self._exercise]

    def changes(self, since: int) -> list[tuple[int, tuple[str | int, ...], Mark | None]]:
        """What happened after a version, in order: the action, the key, and its mark if any."""
        query = "SELECT action, key, mark FROM marks INDEXED BY by_action"
        query += " WHERE action > ? AND exercise = ? ORDER BY action, rowid"
        with self._open() as database:
            rows = database.execute(query, (since, self._exercise)).fetchall()
        return [
            (at, tuple(json.loads(key)), _parsed(mark) if mark else None) for at, key, mark in rows
        ]

    def other_exercises(self) -> list[str]:
        return sorted({exercise for exercise, _ in self._newest()} - {self._exercise})

    def save(
        self, marks: Iterable[Mark] = (), remove: Iterable[Mark] = (), seen: int | None = None
    ) -> int:
        """One action, on the disk when this returns. Gives its number, which is the new version.

        With `seen`, a version, it raises `MarkConflict` rather than replace a later mark.
        """
        changes: dict[str, str | None] = {json.dumps(mark.key): None for mark in remove}
        for mark in marks:
            changes[json.dumps(mark.key)] = json.dumps(asdict(replace(mark, source=SOURCE, row=0)))
        with self._open(to_write=True) as database:
            for key, mark_json in changes.items() if seen is not None else ():
                now = self._at(database, key, _LAST)
                if now not in (mark_json, self._at(database, key, seen or 0)):
                    raise _conflict(key)
            return self._record(database, changes, can_undo=True)

    def undo(self, action: int | None = None) -> list[str]:
        """Take back an action, by default the latest. Gives the ids of the students concerned."""
        with self._open(to_write=True) as database:
            query = "SELECT max(number) FROM actions WHERE can_undo AND exercise = ?"
            query += " AND number = coalesce(?, number)"
            (number,) = database.execute(query, (self._exercise, action)).fetchone()
            if number is None:
                return []
            rows = database.execute("SELECT key, mark FROM marks WHERE action = ?", (number,))
            changes = {}
            for key, mark_json in rows.fetchall():
                if self._at(database, key, _LAST) != mark_json:
                    raise _conflict(key)
                changes[key] = self._at(database, key, number - 1)
            database.execute("UPDATE actions SET can_undo = 0 WHERE number = ?", (number,))
            self._record(database, changes, can_undo=False)
        return list(dict.fromkeys(json.loads(key)[0] for key in changes))

    def undecided(self) -> list[Mark]:
        """Imported marks that differ from the folder's. They count for nothing while they wait."""
        query = "SELECT mark FROM undecided WHERE exercise = ? ORDER BY rowid"
        with self._open() as database:
            return [_parsed(mark) for (mark,) in database.execute(query, (self._exercise,))]

    def set_undecided(self, add: Iterable[Mark] = (), remove: Iterable[Mark] = ()) -> None:
        with self._open(to_write=True) as database:
            for query, marks in (
                ("INSERT OR IGNORE INTO undecided VALUES (?, ?)", add),
                ("DELETE FROM undecided WHERE exercise = ? AND mark = ?", remove),
            ):
                database.executemany(
                    query, [(self._exercise, json.dumps(asdict(m))) for m in marks]
                )

    def _newest(self) -> list[tuple[str, str]]:
        query = "SELECT exercise, mark, max(action) FROM marks GROUP BY exercise, key ORDER BY 3"
        with self._open() as database:
            return [(exercise, mark) for exercise, mark, _ in database.execute(query) if mark]

    def _at(self, database: sqlite3.Connection, key: str, version: int) -> str | None:
        query = "SELECT mark, max(action) FROM marks WHERE exercise = ? AND key = ? AND action <= ?"
        mark: str | None = database.execute(query, (self._exercise, key, version)).fetchone()[0]
        return mark

    def _record(
        self, database: sqlite3.Connection, changes: Mapping[str, str | None], can_undo: bool
    ) -> int:
        new = database.execute(
            "INSERT INTO actions VALUES (NULL, ?, ?)", (self._exercise, can_undo)
        )
        rows = [(self._exercise, key, new.lastrowid, mark) for key, mark in changes.items()]
        database.executemany("INSERT INTO marks VALUES (?, ?, ?, ?)", rows)
        return new.lastrowid or 0

    @contextmanager
    def _open(self, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction. Reading makes no file."""
        path = self._path if to_write or self._path.exists() else ":memory:"
        try:
            with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE")
                for table in _TABLES:
                    database.execute(f"CREATE {table}")
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OverflowError) as error:
            raise UsageError(f"Cannot use the marks in {self._path}: {error}.") from error


def _parsed(mark_json: str) -> Mark:
    try:
        return Mark(**json.loads(mark_json))
    except (ValueError, TypeError) as error:
        raise UsageError(f"{MARKS} holds a damaged mark: {mark_json[:200]}") from error


def _conflict(key: str) -> MarkConflict:
    student, criterion, *_ = json.loads(key)
    what = f"{student} {criterion}".strip()
    return MarkConflict(f"The mark of {what} was changed meanwhile, so nothing was saved.")
