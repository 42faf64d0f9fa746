"""The store's SQLite file: records by exercise, kind and key, each with a checksum."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import is_dataclass
from pathlib import Path
from typing import TypeVar

from msgspec import MsgspecError

from autograder.base.errors import UsageError
from autograder.base.output_names import STORE
from autograder.results.store.encoding import decode, encode

SCHEMA_VERSION = 1
_SCHEMA = """CREATE TABLE records (
    exercise TEXT, kind TEXT, key TEXT, checksum INTEGER, value BLOB,
    PRIMARY KEY (exercise, kind, key))"""
_OF_A_KIND = "FROM records WHERE exercise = ? AND kind = ?"
T = TypeVar("T")


class Damaged(Exception):
    """Raise it inside a transaction. The user is then told that the store is damaged."""


class Transaction:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, exercise: str, kind: str, type: type[T], first: str = "") -> dict[str, T]:
        """The records of one kind, in the order of their keys, from the key `first` on."""
        query = f"SELECT key, value {_OF_A_KIND} AND key >= ? ORDER BY key"
        rows = self._database.execute(query, (exercise, kind, first)).fetchall()
        try:
            return {key: decode(value, type) for key, value in rows}
        except (ValueError, MsgspecError) as error:
            raise Damaged(f"a record cannot be read: {error}") from error

    def checksums(self, exercise: str, kind: str) -> dict[str, int]:
        return dict(self._database.execute(f"SELECT key, checksum {_OF_A_KIND}", (exercise, kind)))

    def exercises(self, kind: str) -> list[str]:
        query = "SELECT DISTINCT exercise FROM records WHERE kind = ? ORDER BY 1"
        return [name for (name,) in self._database.execute(query, (kind,))]

    def put(self, exercise: str, kind: str, records: Mapping[str, object]) -> None:
        """Add or replace these records. An unchanged record is not written again."""
        is_stored = f"SELECT 1 {_OF_A_KIND} AND key = ? AND value = ?"
        for key, record in records.items():
            value = encode(record)
            if not self._database.execute(is_stored, (exercise, kind, key, value)).fetchone():
                if is_dataclass(record):
                    decode(value, type(record))  # Never write what could not be read again.
                row = (exercise, kind, key, _checksum(exercise, kind, key, value), value)
                self._database.execute("REPLACE INTO records VALUES (?, ?, ?, ?, ?)", row)

    def keep_only(self, exercise: str, kind: str, keys: Iterable[str]) -> None:
        gone = self.checksums(exercise, kind).keys() - set(keys)
        rows = [(exercise, kind, key) for key in gone]
        self._database.executemany(f"DELETE {_OF_A_KIND} AND key = ?", rows)


class Store:
    """Each transaction opens the file anew, so any thread or process may use one.

    The whole file is checked for damage on creation. With no folder, the store is empty.
    """

    def __init__(self, out: Path | None) -> None:
        self.path = out and out / STORE
        if self.exists:
            with self._connected(self.path, "BEGIN") as database:
                self._check(database)

    @property
    def exists(self) -> bool:
        return bool(self.path and os.path.lexists(self.path))

    def get(self, exercise: str, kind: str, type: type[T]) -> dict[str, T]:
        with self.reading() as records:
            return records.get(exercise, kind, type)

    def put(self, exercise: str, kind: str, records: Mapping[str, object]) -> None:
        with self.writing() as transaction:
            transaction.put(exercise, kind, records)

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """If the store does not exist yet, it reads as empty and is not created."""
        with self._connected(self.path if self.exists else None, "BEGIN") as database:
            yield Transaction(database)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """One transaction: on leaving the block, all of it is saved to disk, or none."""
        assert self.path
        # A new store is built under another name, so an empty file always means damage.
        new = None if self.exists else self.path.with_name(f".{STORE}.new")
        try:
            if new:
                new.unlink(missing_ok=True)
            with self._connected(new or self.path, "BEGIN IMMEDIATE") as database:
                yield Transaction(database)
            if new:
                new.replace(self.path)
        finally:
            if new:
                new.unlink(missing_ok=True)

    @contextmanager
    def _connected(self, path: Path | None, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(path or ":memory:", timeout=30, isolation_level=None)
            with closing(connection) as database:
                database.execute(begin)
                if not path or path != self.path:
                    database.execute(_SCHEMA)
                    database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
                yield database
                database.execute("COMMIT")
        except sqlite3.OperationalError as error:  # Such as a full disk.
            raise UsageError(f"Cannot use {self.path}: {error}.") from error
        except (sqlite3.Error, UnicodeDecodeError, Damaged) as error:
            raise UsageError(
                f"{self.path} is damaged ({error}). Put a backup in its place. If you have none,"
                " move it away and grade the class again: the marks in results.json are kept."
            ) from error

    def _check(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            raise UsageError(f"{self.path} is from a later version of `grade`: install that one.")
        if version != SCHEMA_VERSION:
            raise Damaged("it is empty, or not a file that `grade` wrote")
        if database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise Damaged("SQLite finds a fault in it")
        rows = database.execute("SELECT exercise, kind, key, checksum, value FROM records")
        for exercise, kind, key, checksum, value in rows:
            if not isinstance(value, bytes) or checksum != _checksum(exercise, kind, key, value):
                raise Damaged("a record does not match its checksum")


def _checksum(exercise: str, kind: str, key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(ascii([exercise, kind, key]).encode()))
