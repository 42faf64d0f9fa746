"""Read a policy's TOML file. Each error names the key, and says how to fix it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from msgspec import MsgspecError

from autograder.base.errors import UsageError
from autograder.base.phrases import suggestion
from autograder.exercise.tables import TomlTable, read_text
from autograder.results.people.students import StudentFinder, UnclearName
from autograder.results.policy.local_times import moments
from autograder.results.policy.penalties import Policy
from autograder.results.store.encoding import decode

KEYS = ("due", "timezone", "grace_minutes", "penalty_per_day", "max_days")
FROM_TERM = ".term-policy.json"  # The ending of a `Policy` that `grade term` has stored.
MOST_DAYS = 1000
YEARS = range(2000, 3000)


def reworded_for_term(message: str) -> str:
    """In a term, the instructor edits term.toml, and has no policy file."""
    return re.sub(r"\[(\w+)\] in the policy", r"this homework's `\1` in term.toml", message)


def read_policy(
    path: Path, students: StudentFinder, is_enrolled: Callable[[str], object] = lambda name: False
) -> Policy:
    """A name that matches no submission is an error, unless it is in the gradebook."""
    if path.name.endswith(FROM_TERM):  # The term has checked the names.
        with suppress(ValueError, KeyError, MsgspecError):
            return decode(read_text(path).encode(), Policy)
        raise UsageError(f"{path} is damaged: delete it, and run `grade term` again.")
    table = TomlTable.read(path)
    table.allow_only(*KEYS, "extensions", "handed_in")
    zone = read_zone(table)
    due = read_moment(table, "due", zone)

    def times_by_id(key: str) -> dict[str, datetime]:
        entries, times = table.table(key), dict[str, datetime]()
        for name in entries.values:
            if name in KEYS:
                entries.refuse(name, f"belongs above the line [{key}]")
            time = read_moment(entries, name, zone)
            if key == "extensions" and time < due:
                entries.refuse(name, "is before `due`: correct it, or take it out")
            try:
                if times.setdefault(student := students.find(name.strip()), time) != time:
                    entries.refuse(name, f"gives {student} a second, different time")
            except UnclearName as complaint:
                if name in students or not is_enrolled(name):
                    entries.refuse(name, str(complaint))
        return times

    extensions, handed_in = times_by_id("extensions"), times_by_id("handed_in")
    return replace(read_rules(table, due), extensions=extensions, handed_in=handed_in)


def read_rules(table: TomlTable, due: datetime) -> Policy:
    """The rules for the whole class, without extensions or hand-in times."""
    return Policy(
        due=due,
        zone=read_zone(table),
        grace=timedelta(minutes=read_number(table, "grace_minutes", MOST_DAYS * 24 * 60)),
        per_day=read_number(table, "penalty_per_day", 1, ", where 0.1 is a tenth of the points"),
        max_days=read_count(table, "max_days") if "max_days" in table.values else None,
    )


def read_zone(table: TomlTable) -> ZoneInfo | None:
    if "timezone" not in table.values:
        return None
    name = table.get("timezone", str).strip()
    # `EST` is a zone too, but one without the daylight time that its writer expects.
    if "/" in name or name == "UTC":
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(name)
    near = suggestion(name, (each for each in available_timezones() if "/" in each))
    return table.refuse("timezone", f'must be "UTC" or a place, such as "Europe/Berlin"{near}')


def read_moment(table: TomlTable, key: str, zone: tzinfo | None) -> datetime:
    time = table.values.get(key)
    if time is None:
        table.refuse(key, "is missing")
    if isinstance(time, dict):
        table.refuse(key, "is part of a name with a dot: put the whole name in quotes")
    if isinstance(time, str) and ":" in time:
        with suppress(ValueError):
            time = datetime.fromisoformat(time.strip().replace("Z", "+00:00"))
    if not isinstance(time, datetime) or time.year not in YEARS:
        table.refuse(key, "must be a date with a time of day, such as 2026-03-09T23:59:00")
    if not (time.tzinfo or zone):
        table.refuse(key, 'has no time zone: add a line such as timezone = "Europe/Berlin"')
    meant = moments(time, zone)
    if not meant:
        table.refuse(key, f"is a time that the clocks of {zone} skip on that day")
    if meant[1:]:
        choices = " or ".join(moment.astimezone(zone).isoformat() for moment in meant)
        table.refuse(key, f"comes twice in {zone}, as the clocks go back: write {choices}")
    return meant[0]


def read_number(table: TomlTable, key: str, most: int, advice: str = "") -> float:
    value = table.values.get(key, 0)
    if type(value) not in (int, float) or not 0 <= value <= most:
        unquoted = ", without quotes" * isinstance(value, str)
        table.refuse(key, f"must be a number from 0 to {most}{unquoted}{advice}")
    return float(value)


def read_count(table: TomlTable, key: str) -> int:
    count = read_number(table, key, MOST_DAYS)
    if not count.is_integer():
        table.refuse(key, "must be a whole number")
    return int(count)
