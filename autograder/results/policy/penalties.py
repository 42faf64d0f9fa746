"""Work out a late penalty, and explain it to the student. No time or zone is ever guessed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from autograder.base.phrases import counted, in_points, number
from autograder.base.records import Grade, add_up
from autograder.base.result_text import printable
from autograder.base.written_times import iso_time
from autograder.results.policy.local_times import DAY, days_begun, moments, written

ISO_TIME = re.compile("[-0-9]{10}T[0-9]{2}:")
SITES_WITH_PENALTIES = {"canvas": "Canvas", "moodle": "Moodle", "nbgrader": "nbgrader"}


class _UnknownTime(Exception):
    """A sentence that says why nobody can tell how late the work is."""


@dataclass(frozen=True, slots=True)
class Policy:
    due: datetime  # All its times are in UTC.
    zone: ZoneInfo | None = None
    grace: timedelta = timedelta(0)
    per_day: float = 0.0  # Of the possible points.
    max_days: int | None = None
    extensions: Mapping[str, datetime] = field(default_factory=dict)  # By submission id.
    handed_in: Mapping[str, datetime] = field(default_factory=dict)
    slip_days: Mapping[str, int] = field(default_factory=dict)  # Late days that cost nothing.

    def days_late(self, grade: Grade) -> int | None:
        """Before any slip days. None if nobody can tell."""
        with suppress(_UnknownTime):
            return self._lateness(grade)[1]
        return None

    def due_on_site(self, grade: Grade) -> datetime:
        """The later date that Moodle showed to this student, if there is one."""
        with suppress(_UnknownTime):
            return self._due(grade, self.due + self.grace + DAY)
        return self.due

    def apply(self, grade: Grade) -> Grade:
        try:
            time, days = self._lateness(grade)
        except _UnknownTime as cause:
            has_penalty = self.per_day or self.max_days is not None
            return replace(grade, penalty=None if has_penalty else 0.0, penalty_reason=str(cause))
        if time is None:
            return replace(grade, penalty=0.0, penalty_reason="")
        free = min(days, self.slip_days.get(grade.id, 0))
        days -= free
        share = 1.0 if self._is_too_late(days) else min(1.0, days * self.per_day)
        grade = replace(grade, penalty=add_up([share * grade.points_possible]))
        cost = self._penalty_sentence(grade, days)
        if free:
            rest = f". Beyond that, {cost}" if days else ", so there is no penalty."
            cost = f"{counted(free, 'slip day')} used{rest}"
        return replace(grade, penalty_reason=f"{self._dates(self._due(grade, time), time)} {cost}")

    def warnings(self, grades: Sequence[Grade], gradebook_site: str = "") -> Iterator[str]:
        """For grades to which the policy has been applied."""
        # Canvas gives no time, but says what is not late.
        untimed = [g.name for g in grades if not g.penalty_reason and g.origin.late is None]
        if untimed:
            yield (
                "No penalty, as no time of handing in is known (give those of late work under"
                f" [handed_in] in the policy): {_list(untimed)}."
            )
        late = [grade for grade in grades if grade.penalty != 0 or grade.origin.late]
        sites = {site for grade in late for site in (grade.origin.site, gradebook_site)}
        for site in sorted(sites & SITES_WITH_PENALTIES.keys()):
            yield (
                f"{SITES_WITH_PENALTIES[site]} may apply a late penalty of its own as well:"
                " turn that off, or late work is penalised twice."
            )

    def _lateness(self, grade: Grade) -> tuple[datetime | None, int]:
        """When the work was handed in, if anything says, and how many days late that is."""
        times = self._times(grade)
        if not times:
            return None, 0
        due = self._due(grade, times[-1])
        days = self._days_late(due, times[0])
        if days != self._days_late(due, times[-1]):
            both = " or ".join(map(self._written, times))
            raise _UnknownTime(f"The work was handed in at {both}, as the clocks went back.")
        is_in_policy = grade.id in self.extensions or grade.id in self.handed_in
        # In any language, a status about an extension has a year, and one about lateness has none.
        if days and not is_in_policy and (status := _status_with(grade, r"\d{4}")):
            raise _UnknownTime(
                f"Moodle's status, `{status}`, may grant an extension. If it does, add that"
                " under [extensions] in the policy. If not, the time needs confirming."
            )
        return times[0], days

    def _times(self, grade: Grade) -> list[datetime]:
        """When the work may have been handed in; empty if nothing says, or hints at lateness."""
        if grade.id in self.handed_in:
            return [self.handed_in[grade.id]]
        origin = grade.origin
        if origin.attempt:
            return self._moments(origin.attempt, origin.zone)
        if texts := {person.handed_in for person in grade.people} - {""}:
            return max(self._moments(text) for text in sorted(texts))
        if origin.late:
            raise _UnknownTime("The course site marks the work as late, but gives no time.")
        if status := _status_with(grade, r"\d"):
            raise _UnknownTime(f"Moodle's status, `{status}`, may mean late, and gives no time.")
        if origin.site == "moodle" and _status_with(grade, "."):
            raise _UnknownTime("Moodle's worksheet has no time for this work: it may be too old.")
        if origin.site == "brightspace":  # Its names always hold a time.
            raise _UnknownTime(f"The time in `{printable(origin.prefix, 200)}` cannot be read.")
        return []

    def _due(self, grade: Grade, handed_in: datetime) -> datetime:
        """A later date that Moodle showed to the student is an extension."""
        if grade.id in self.extensions or not self._days_late(self.due, handed_in):
            return self.extensions.get(grade.id, self.due)
        dates = [self.due]
        for text in sorted({person.due for person in grade.people} - {""}):
            try:
                dates += self._moments(text)
            except _UnknownTime:
                if grade.id not in self.handed_in:
                    raise _UnknownTime(
                        f"Moodle's due date for this student, `{printable(text, 200)}`, may be an"
                        " extension. If it is, add that under [extensions] in the policy. If not,"
                        " the time needs confirming."
                    ) from None
        return max(dates)

    def _moments(self, text: str, zone_name: str = "") -> list[datetime]:
        told = printable(f"{text} {zone_name}".strip(), 200)
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(text if ISO_TIME.match(text) else iso_time(text))
            if found := moments(time, self.zone, zone_name):
                return found
            if self.zone is None:
                raise _UnknownTime(f"The time of handing in, {told}, needs the policy's timezone.")
            raise _UnknownTime(f"The time of handing in, {told}, does not exist in {self.zone}.")
        raise _UnknownTime(f"The time of handing in, {told}, cannot be read with certainty.")

    def _days_late(self, due: datetime, time: datetime) -> int:
        return days_begun(due + self.grace, time, self.zone or timezone.utc)

    def _is_too_late(self, days: int) -> bool:
        return self.max_days is not None and days > self.max_days

    def _written(self, moment: datetime) -> str:
        return written(moment, self.zone or timezone.utc)

    def _dates(self, due: datetime, time: datetime) -> str:
        extended = " by extension" * (due != self.due)
        minutes = self.grace / timedelta(minutes=1)
        grace = f", with {number(minutes)} minute{'s' * (minutes != 1)} of grace" * bool(minutes)
        return f"Handed in {self._written(time)}; due {self._written(due)}{extended}{grace}."

    def _penalty_sentence(self, grade: Grade, days: int) -> str:
        if not days:
            return "On time."
        late = f"{counted(days, 'day')} late"
        if self._is_too_late(days):
            limit = f"more than {counted(self.max_days, 'day')} " if self.max_days else ""
            return f"{late}: work that is {limit}late scores 0."
        if not grade.penalty:
            return f"{late}, with no penalty."
        penalty = number(grade.penalty)
        rate = f"{number(100 * self.per_day)}% of {in_points(grade.points_possible)}"
        cost = f"{late} x {rate} = {penalty}{' (the maximum)' * (days * self.per_day > 1)} off."
        if grade.points is None or grade.score is None:
            return cost
        result = (
            f" = {number(grade.score)}" if grade.points >= grade.penalty else ", but at least 0"
        )
        return f"{cost} Score: {number(grade.points)} - {penalty}{result}."


def _status_with(grade: Grade, pattern: str) -> str:
    statuses = (each.status for each in grade.people)
    return next((printable(status, 200) for status in statuses if re.search(pattern, status)), "")


def _list(names: Sequence[str]) -> str:
    return "; ".join(map(printable, names))
