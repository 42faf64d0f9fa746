"""Read a policy's TOML file. Each complaint names the key, and the cure."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from autograder.base.phrases import suggestion
from autograder.exercise.tables import Table
from autograder.results.people.students import Students, UnclearName, UnknownName
from autograder.results.policy.local_times import moments
from autograder.results.policy.penalties import Policy

KEYS = ("due", "timezone", "grace_minutes", "penalty_per_day", "max_days")
MOST_DAYS = 1000
YEARS = range(2000, 3000)


def read_policy(
    path: Path, students: Students, is_enrolled: Callable[[str], object] = lambda name: False
) -> Policy:
    """A name that fits no submission is a slip, unless the gradebook knows it."""
    table = Table.read(path)
    if table.values.get("from_term") is True:
        return _from_term(table)
    table.allow_only(*KEYS, "extensions", "handed_in")
    zone = read_zone(table)
    due = read_moment(table, "due", zone)
    absent: list[str] = []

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
                if not (isinstance(complaint, UnknownName) and is_enrolled(name)):
                    entries.refuse(name, str(complaint))
                absent.append(name)
        return times

    extensions, handed_in = times_by_id("extensions"), times_by_id("handed_in")
    return replace(
        read_rules(table, due),
        extensions=extensions,
        handed_in=handed_in,
        absent=tuple(dict.fromkeys(absent)),
    )


def read_rules(table: Table, due: datetime) -> Policy:
    """What holds for every student."""
    return Policy(
        due=due,
        zone=read_zone(table),
        grace=timedelta(minutes=read_number(table, "grace_minutes", MOST_DAYS * 24 * 60)),
        per_day=read_number(table, "penalty_per_day", 1, ", where 0.1 is a tenth of the points"),
        max_days=read_count(table, "max_days") if "max_days" in table.values else None,
    )


def policy_for_term(policy: Policy) -> str:
    """The file that `grade term` gives to a homework's folder. It names submissions by id."""
    lines = [
        "from_term = true  # Made by `grade term`: edit the term's file instead.",
        f"due = {policy.due.isoformat()}",
        f"grace_minutes = {policy.grace / timedelta(minutes=1)}",
        f"penalty_per_day = {policy.per_day}",
        *[f'timezone = "{policy.zone}"'] * (policy.zone is not None),
        *[f"max_days = {policy.max_days}"] * (policy.max_days is not None),
    ]
    for key in ("extensions", "handed_in", "slip_days"):
        entries = sorted(getattr(policy, key).items())
        lines += [f"[{key}]", *(f"{json.dumps(n, ensure_ascii=False)} = {v}" for n, v in entries)]
    return "\n".join(lines) + "\n"


def _from_term(table: Table) -> Policy:
    """The term has checked the names. One that has since left the class does no harm."""
    extensions, handed_in, slip = map(table.table, ("extensions", "handed_in", "slip_days"))
    return replace(
        read_rules(table, read_moment(table, "due", None)),
        extensions={key: read_moment(extensions, key, None) for key in extensions.values},
        handed_in={key: read_moment(handed_in, key, None) for key in handed_in.values},
        slip_days={key: read_count(slip, key) for key in slip.values},
    )


def read_zone(table: Table) -> tzinfo | None:
    if "timezone" not in table.values:
        return None
    name = table.get("timezone", str).strip()
    # `EST` is a zone too, but one without the daylight time that its writer expects.
    if "/" in name or name == "UTC":
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(name)
    near = suggestion(name, (each for each in available_timezones() if "/" in each))
    return table.refuse("timezone", f'must be "UTC" or a place, such as "Europe/Berlin"{near}')


def read_moment(table: Table, key: str, zone: tzinfo | None) -> datetime:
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


def read_number(table: Table, key: str, most: int, advice: str = "") -> float:
    value = table.values.get(key, 0)
    if type(value) not in (int, float) or not 0 <= value <= most:
        unquoted = ", without quotes" * isinstance(value, str)
        table.refuse(key, f"must be a number from 0 to {most}{unquoted}{advice}")
    return float(value)


def read_count(table: Table, key: str) -> int:
    count = read_number(table, key, MOST_DAYS)
    if not count.is_integer():
        table.refuse(key, "must be a whole number")
    return int(count)
