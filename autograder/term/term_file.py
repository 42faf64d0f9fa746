"""Read `term.toml`. Each error names the key, and says how to fix it."""

import ipaddress
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from autograder.base.errors import UsageError
from autograder.base.phrases import suggestion
from autograder.exercise.kit import Kit
from autograder.exercise.model import Exercise
from autograder.exercise.tables import TomlTable
from autograder.results.gradebooks.number_format import MOST_BONUS_WORTH
from autograder.results.policy import policy_file
from autograder.results.policy.penalties import Policy
from autograder.results.policy.policy_file import read_count, read_moment, read_number, read_zone

DEFAULT_FILE = Path("term.toml")
FETCHED = "canvas"  # The folder that `grade fetch` fills, beside the term's file.
_TIMES = ("extensions", "handed_in")
_SHARED = (*policy_file.KEYS, *_TIMES, "bonus_worth")  # For every homework, or in one.
_TOP = ("kit", "slip_days", "drop_lowest", "left", "extra_days", "canvas", "homework")
_OWN = ("exercise", "submissions", "canvas_assignment", "weight", "column")
_NAMES = ("excused", "missing")
_FILES = ("gradebook", "people")


@dataclass(frozen=True, slots=True)
class Homework:
    exercise: Exercise
    submissions: Path
    assignment: int | None  # Canvas's number for it.
    due: datetime | None
    rules: Policy  # Without its `due`, which may come from Canvas.
    extensions: Mapping[str, datetime]  # Students are named as the instructor typed them.
    handed_in: Mapping[str, datetime]
    excused: tuple[str, ...]
    weight: float
    bonus_worth: float
    column: str | None
    gradebook: Path | None  # Of this homework alone, as a Moodle worksheet is.
    people: Path | None
    missing: tuple[str, ...] = ()  # Whose work is rightly gone from the download.

    @property
    def name(self) -> str:
        return self.exercise.name


@dataclass(frozen=True, slots=True)
class TermFile:
    path: Path
    kit: Path | None
    homeworks: tuple[Homework, ...]
    gradebook: Path | None
    people: Path | None
    slip_days: int
    drop_lowest: int
    extra_days: Mapping[str, int]
    left: tuple[str, ...]
    canvas_url: str
    canvas_course: int | None

    @property
    def fetched(self) -> Path:
        return self.path.parent / FETCHED

    def on_canvas(self, exercise: str | None) -> list[Homework]:
        found = [h for h in self.homeworks if h.assignment and exercise in (None, h.name)]
        if not found:
            which = f"no homework `{exercise}`" if exercise else "no homework"
            raise UsageError(f"{self.path} has {which} with a `canvas_assignment`.")
        return found


def starter(kit: Path | None) -> str:
    """A commented file to start from, with each exercise of the kit as a homework."""
    text = Path(__file__).with_name("starter.toml").read_text(encoding="utf-8")
    if kit:
        text = text.replace(
            '# kit = "my-kit"', f"kit = {json.dumps(kit.as_posix(), ensure_ascii=False)}"
        )
    return text + "".join(
        f'\n[[homework]]\nexercise = "{name}"\nsubmissions = "downloads/{name}.zip"\n'
        "# due = 2026-03-09T23:59:00\n"
        for name in Kit.at(kit).names
    )


def read_term_file(path: Path, kit: Path | None = None) -> TermFile:
    top = TomlTable.read(path)
    entries, extra, canvas = top.entries("homework"), top.table("extra_days"), top.table("canvas")
    for table in (top, canvas):
        for key in (key for key in table.values if "token" in key.lower()):
            table.refuse(key, "must not be in a file: put it in the variable CANVAS_TOKEN")
    # In TOML, a line belongs to the last heading above it, which surprises many.
    for table in (extra, canvas, *entries):
        for key in table.values:
            if key in _TOP or (key in (*_SHARED, *_FILES) and table in (extra, canvas)):
                table.refuse(key, "belongs at the top of the file, above the first line in [ ]")
    top.allow_only(*_TOP, *_SHARED, *_FILES)
    canvas.allow_only("url", "course")
    if not entries:
        top.refuse("homework", "is missing: add a [[homework]] with `exercise` and `submissions`")
    for key in (
        key for key in _TIMES if key in top.values and entries[1:] and "due" not in top.values
    ):
        top.refuse(key, f"would apply to all homeworks: write [homework.{key}] below one of them")
    policy_file.read_rules(top, datetime.max)  # So that a complaint names the right place.
    kit = kit or _path(top, "kit")
    homeworks: dict[str, Homework] = {}
    for entry in entries:
        entry.allow_only(*_OWN, *_NAMES, *_SHARED, *_FILES)
        shared = {key: value for key, value in top.values.items() if key in _SHARED}
        times = {key: top.table(key).values | entry.table(key).values for key in _TIMES}
        homework = _homework(replace(entry, values=shared | entry.values | times), Kit.at(kit))
        if homeworks.setdefault(homework.name, homework) is not homework:
            entry.refuse("exercise", f"names {homework.name} a second time")
        if homework.assignment and not canvas.values:
            entry.refuse("canvas_assignment", "needs a [canvas] table with `url` and `course`")
        numbers = [each.assignment for each in homeworks.values() if each.assignment]
        if len(set(numbers)) < len(numbers):
            entry.refuse("canvas_assignment", "is already used by an earlier homework")
    for name in (name for name, days in extra.values.items() if isinstance(days, dict)):
        extra.refuse(name, "is part of a name with a dot: put the whole name in quotes")
    return TermFile(
        path=path,
        kit=kit,
        homeworks=tuple(homeworks.values()),
        gradebook=_path(top, "gradebook"),
        people=_path(top, "people"),
        slip_days=read_count(top, "slip_days"),
        drop_lowest=read_count(top, "drop_lowest"),
        extra_days={name: read_count(extra, name) for name in extra.values},
        left=top.texts("left"),
        canvas_url=_site(canvas) if canvas.values else "",
        canvas_course=_canvas_id(canvas, "course") if canvas.values else None,
    )


def is_secure(url: str) -> bool:
    """Whether nobody on the network can read what is sent to this address."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme == "http" and parts.hostname != "localhost":
            return ipaddress.ip_address(parts.hostname or "").is_loopback
        return parts.scheme in ("http", "https") and bool(parts.hostname)
    return False


def _homework(table: TomlTable, kit: Kit) -> Homework:
    name = table.get("exercise", str).strip()
    if name not in kit.names:
        advice = suggestion(name, kit.names) or f" (it has {', '.join(kit.names)})"
        table.refuse("exercise", f"names `{name}`, which is not in the kit{advice}")
    submissions, zone = _path(table, "submissions"), read_zone(table)
    is_fetched = "canvas_assignment" in table.values
    if bool(submissions) == is_fetched:
        table.refuse("submissions", "or else `canvas_assignment` must be given, but not both")
    due = read_moment(table, "due", zone) if "due" in table.values else None
    extensions, handed_in = (
        {student: read_moment(times, student, zone) for student in times.values}
        for times in map(table.table, _TIMES)
    )
    for student in (student for student, time in extensions.items() if due and time < due):
        table.table("extensions").refuse(student, "is before `due`: correct it, or take it out")
    return Homework(
        exercise=kit.exercise(name),
        submissions=submissions or table.path.parent / FETCHED / name,
        assignment=_canvas_id(table, "canvas_assignment") if is_fetched else None,
        due=due,
        rules=policy_file.read_rules(table, datetime.max),
        extensions=extensions,
        handed_in=handed_in,
        excused=table.texts("excused"),
        weight=read_number(table, "weight", 1000) if "weight" in table.values else 1.0,
        bonus_worth=read_number(table, "bonus_worth", MOST_BONUS_WORTH),
        column=table.get("column", str, "") or None,
        gradebook=_path(table, "gradebook"),
        people=_path(table, "people"),
        missing=table.texts("missing"),
    )


def _path(table: TomlTable, key: str) -> Path | None:
    if key not in table.values:
        return None
    text = table.get(key, str).strip(" ")
    if re.search(r"[\0-\x1f]", text):
        table.refuse(
            key, "has a \\ that TOML reads as an escape character: write / between folders"
        )
    return table.path.parent / os.path.expanduser(text.replace("\\", "/"))


def _canvas_id(table: TomlTable, key: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,18}", text := str(table.values.get(key, "")).strip()):
        table.refuse(key, "must be the number at the end of its page's address in Canvas")
    return int(text)


def _site(table: TomlTable) -> str:
    """People paste the address of the course's page, so all after the host is left out."""
    url = table.get("url", str).strip()
    if not is_secure(url) or "@" in url:
        table.refuse("url", 'must start with https://, as in "https://canvas.example.edu"')
    parts = urlsplit(url.lower())
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' * (parts.scheme == 'https'))}"
