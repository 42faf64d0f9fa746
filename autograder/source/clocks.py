"""Whether code could tell that `time.sleep` returns at once, as it does under the grader."""

import re

_CLOCKS = re.compile(
    r"\b(threading|concurrent|signal|timeit|timeout)\b"
    r"|\b(time|perf_counter|monotonic|now|today|utcnow)(_ns)?\("
)


def may_read_a_clock(code: str) -> bool:
    return bool(_CLOCKS.search(code))
