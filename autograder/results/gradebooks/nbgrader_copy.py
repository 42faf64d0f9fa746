"""Open a scratch copy of nbgrader's database, or say why that cannot be done."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from autograder.base.errors import UsageError
from autograder.base.result_text import printable


@contextmanager
def open_copy(path: Path, folder: Path) -> Iterator[Any]:
    """nbgrader's gradebook on `folder/copy.db`. Merely opening one writes to it."""
    try:
        from nbgrader.api import Gradebook
        from sqlalchemy.event import listen
    except ImportError as error:
        raise UsageError(
            f"Filling in {path.name} needs nbgrader; "
            'install it with `pip install ".[notebooks]"` in the kit\'s folder.'
        ) from error
    copy = folder / "copy.db"
    try:
        for suffix in ("", "-wal", "-journal"):  # SQLite may hold recent changes beside the file.
            if Path(f"{path}{suffix}").is_file():
                shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
        with Gradebook(f"sqlite:///{copy}", _course_id(copy)) as book:
            # nbgrader commits at every step, and a scratch copy need not wait for the disk.
            listen(book.engine, "checkout", lambda db, *_: db.execute("PRAGMA synchronous=OFF"))
            yield book
    except UsageError:
        raise
    except Exception as error:  # On a damaged database, SQLAlchemy raises errors of every kind.
        cause = printable(str(getattr(error, "orig", error)), 200)
        raise UsageError(
            f"{path.name} is not a database that nbgrader can use ({cause}); "
            "if an older nbgrader made it, run `nbgrader db upgrade`."
        ) from error


def _course_id(database: Path) -> str:
    """The course that the database is for. nbgrader would add any other that it is opened with."""
    with closing(sqlite3.connect(database)) as connection:
        (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError("it is damaged")
        course = connection.execute(
            "SELECT id FROM course ORDER BY"
            " (SELECT count(*) FROM assignment WHERE course_id = course.id) DESC,"
            " id = 'default_course'"
        ).fetchone()
    return str(course[0]) if course else "default_course"
