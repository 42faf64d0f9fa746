"""Times as course sites write them for people, such as `Monday, 9 March 2026, 9:14 PM`."""

import re
from datetime import datetime
from functools import cache

from autograder.base.name_folding import folded_words

_CLOCK = re.compile(
    r"(?:[ T]|(?P<before>[上下]午|午[前後]|오[전후]) ?)"
    r"(?P<hour>[0-9]{1,2})(?:[:_.h-]| h )?(?P<minute>[0-9]{2})(?:[:_.-](?P<second>[0-9]{2}))?"
    r"\s*(?:(?P<after>[ap])\.?\s?m\.?)?\Z",
    re.IGNORECASE,
)
_AFTERNOON = {"p", "P", "下午", "午後", "오후"}
# A line for each language, without accents. These names may be abbreviated.
_SHORTENED_MONTHS = """
january february march april may june july august september october november december
janner februar marz april mai juni juli august september oktober november dezember
janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
januari februari maart april mei juni juli augustus september oktober november december
- - mrt - - - - - - - - -
- - mrz - - - - - - - - -
"""
# Polish for November is left out, since it is Croatian for October.
_MONTHS = """
gener febrer - dabril maig juny juliol dagost setembre doctubre - desembre
- - marts - maj - - augusti - - - desember
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesakuuta heinakuuta elokuuta syyskuuta \
lokakuuta marraskuuta joulukuuta
stycznia lutego marca kwietnia maja czerwca lipca sierpnia wrzesnia pazdziernika - grudnia
ledna unora brezna dubna kvetna cervna cervence srpna zari rijna listopadu prosince
ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik
января февраля марта апреля мая июня июля августа сентября октября ноября декабря
січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня
"""


def iso_time(text: str) -> str:
    """In ISO 8601, with no zone. Empty if the date could mean two days, or none."""
    clock = _CLOCK.search(text[:200])
    if not clock:
        return ""
    date = text[: clock.start()]
    numbers = [int(number) for number in re.findall(r"[0-9]+", date)]
    words = folded_words(re.sub("[0-9]", " ", date))
    months = {month for word in words for month in _months().get(word, ())}
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), *months, min(numbers)]
    elif "thang" in words:  # Vietnamese numbers its months, and the day comes first.
        numbers.reverse()
    hour = int(clock["hour"])
    if half := clock["before"] or clock["after"]:
        hour = hour % 12 + 12 * (half in _AFTERNOON)
    try:
        year, month, day = numbers
        time = datetime(year, month, day, hour, int(clock["minute"]), int(clock["second"] or 0))
    except (ValueError, OverflowError):
        return ""
    return time.isoformat() if year >= 2000 else ""


@cache
def _months() -> dict[str, set[int]]:
    months: dict[str, set[int]] = {}
    for table in (_SHORTENED_MONTHS, _MONTHS):
        for line in table.splitlines():
            for month, name in enumerate(line.split(), 1):
                shortest = 3 if table is _SHORTENED_MONTHS else len(name)
                for length in range(shortest, len(name) + 1):
                    months.setdefault("".join(folded_words(name[:length])), set()).add(month)
    return months
