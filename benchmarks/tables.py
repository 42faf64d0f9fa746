"""Measurements as Markdown, each beside its target."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from benchmarks.tools import Tool, Verdicts

# Rules that only `grade` checks account for a few verdicts. A peer that differs more is broken.
LEAST_AGREEMENT = 0.85


@dataclass(frozen=True, slots=True)
class Figure:
    what: str
    measured: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    runs: Sequence[float] = ()  # Of which `value` is the median.

    @classmethod
    def of(
        cls, what: str, measured: str, runs: Sequence[float], unit: str, **target: float
    ) -> "Figure":
        return cls(what, measured, median(runs), unit, runs=runs, **target)


@dataclass(frozen=True, slots=True)
class Timed:
    """A tool's runs on the class, and each one's time as a multiple of `grade`'s."""

    tool: Tool
    seconds: Sequence[float]
    ratios: Sequence[float]
    verdicts: Verdicts


def agreement(ours: Verdicts, theirs: Verdicts) -> int:
    """On how many of our verdicts a peer says the same. A missing one never agrees."""
    return sum(theirs.get(key) == passed for key, passed in ours.items())


def comparison(students: int, timed: Sequence[Timed]) -> str:
    """The first tool is `grade`."""
    ours, *peers = timed

    def times(each: Timed) -> list[str]:
        seconds = median(each.seconds)
        whole = f"{seconds:.1f} s{_spread(each.seconds, '.1f')}"
        return [each.tool.title, whole, f"{seconds / students * 1000:,.0f} ms"]

    rows = [[*times(ours), "", "", ""]]
    for peer in peers:
        ratio, same = median(peer.ratios), agreement(ours.verdicts, peer.verdicts)
        share = same / len(ours.verdicts)
        target = _against(ratio, "×", peer.tool.at_least, None)
        judged = [f"{ratio:.2f}×{_spread(peer.ratios)}", target]
        rows.append(
            [
                *times(peer),
                *(judged if share >= LEAST_AGREEMENT else ["not comparable", ""]),
                f"{same} of {len(ours.verdicts)} ({share:.1%})",
            ]
        )
    header = ["Per submission", "Against `grade`", "Target", "Same verdict as `grade`"]
    return _markdown(["Tool, on one core", f"Class of {students}", *header], rows)


def profile(shares: Mapping[str, float]) -> str:
    return _markdown(["Part", "Share"], ([part, f"{share:.0%}"] for part, share in shares.items()))


def _spread(values: Sequence[float], form: str = ".2f") -> str:
    if len(values) < 2:
        return ""
    return f" ({min(values):{form}} to {max(values):{form}} in {len(values)} runs)"


def figures(measured: Iterable[Figure]) -> str:
    rows = [
        [
            each.what,
            each.measured,
            f"{each.value:.2f}{each.unit}{_spread(each.runs)}",
            _against(each.value, each.unit, each.at_least, each.at_most),
        ]
        for each in measured
    ]
    return _markdown(["`grade`", "Measured", "Result", "Target"], rows)


def _against(value: float, unit: str, at_least: float | None, at_most: float | None) -> str:
    if at_least is not None:
        return f"at least {at_least:g}{unit}: {'met' if value >= at_least else '**missed**'}"
    if at_most is not None:
        return f"at most {at_most:g}{unit}: {'met' if value <= at_most else '**missed**'}"
    return "none"


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
