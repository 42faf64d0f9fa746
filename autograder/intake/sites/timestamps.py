"""The times that Gradescope, nbgrader and Blackboard write."""

import re

_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?:\.\d+)? ?(\S*)")
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d):?([0-5]\d)?")
# Only names with one meaning: CST, CDT, PST, IST, BST and AST each stand for several zones.
_ZONES = dict(
    re.findall(
        r"([A-Z]+)([-+0-9:]+)",
        """
        HST-10:00 AKST-09:00 AKDT-08:00 MST-07:00 PDT-07:00 MDT-06:00 EST-05:00 EDT-04:00
        Z+00:00 UTC+00:00 GMT+00:00 WET+00:00 WEST+01:00 CET+01:00 MEZ+01:00 CEST+02:00 MESZ+02:00
        EET+02:00 SAST+02:00 EEST+03:00 MSK+03:00 AWST+08:00 HKT+08:00 SGT+08:00 JST+09:00
        KST+09:00 ACST+09:30 AEST+10:00 ACDT+10:30 AEDT+11:00 NZST+12:00 NZDT+13:00
        """,
    )
)


def time_and_zone(text: str) -> tuple[str, str]:
    """`2026-03-09 21:14:05.123456 EST` in ISO 8601, and the zone's name if it gives no offset."""
    parts = _TIME.match(text.strip())
    if not parts:
        return "", ""
    date, clock, zone = parts.groups()
    offset = _ZONES.get(zone, "")
    if number := _OFFSET.fullmatch(zone):
        offset = f"{number[1]}{number[2]:0>2}:{number[3] or '00'}"
    return f"{date}T{clock}{offset}", "" if offset else zone[:40]
