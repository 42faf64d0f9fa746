"""Whether code could tell that `time.sleep` returns at once, as it does under the grader."""

import re

_CLOCKS = re.compile(
    r"\b(import|from) .*\b(threading|concurrent|signal|timeit)\b|\btimeout\b *[=(]"
    r"|\b(perf_counter|monotonic|time_ns|time\.time\b)|\b(time|now|utcnow|datetime\.today)\("
)


def may_read_a_clock(code: str) -> bool:
    return bool(_CLOCKS.search(code))
