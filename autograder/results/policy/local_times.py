"""Convert local times to UTC and count days late, allowing for daylight saving time."""

from datetime import datetime, timedelta, timezone, tzinfo

DAY = timedelta(days=1)


def moments(time: datetime, zone: tzinfo | None, zone_name: str = "") -> list[datetime]:
    """What a time may mean, in UTC: two moments where the clocks go back, and none where they skip.

    `zone_name`, such as `CST`, must be what the zone is called at that time.
    """
    if time.tzinfo:
        return [time.astimezone(timezone.utc)]
    if zone is None:
        return []
    readings = {time.replace(tzinfo=zone, fold=fold).astimezone(timezone.utc) for fold in (0, 1)}
    return sorted(
        moment
        for moment in readings
        if (local := moment.astimezone(zone)).replace(tzinfo=None) == time
        and zone_name in ("", local.tzname())
    )


def days_begun(start: datetime, end: datetime, zone: tzinfo) -> int:
    """A day lasts 24 hours, or until the same time on the clock if that is longer.

    So a change of the clocks costs no student a day.
    """
    elapsed = end.astimezone(timezone.utc) - start.astimezone(timezone.utc)
    if elapsed <= timedelta(0):
        return 0
    first, last = (time.astimezone(zone).replace(tzinfo=None) for time in (start, end))
    return max(1, -(-min(elapsed, last - first) // DAY))


def written(moment: datetime, zone: tzinfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00") + f" {local.tzname()}"
