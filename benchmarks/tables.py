"""Measurements as Markdown, each beside its target."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchmarks.tools import Graded, Tool, Verdicts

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


def agreement(ours: Verdicts, theirs: Verdicts) -> int:
    """On how many of our verdicts a peer says the same. A missing one never agrees."""
    return sum(theirs.get(key) == passed for key, passed in ours.items())


def comparison(students: int, graded: Sequence[tuple[Tool, Graded]]) -> str:
    """The first tool is `grade`."""
    (tool, ours), *peers = graded

    def times(each: Graded) -> list[str]:
        return [f"{each.seconds:.1f} s", f"{each.seconds / students * 1000:,.0f} ms"]

    rows = [[tool.title, *times(ours), "", "", ""]]
    for peer, theirs in peers:
        ratio, same = theirs.seconds / ours.seconds, agreement(ours.verdicts, theirs.verdicts)
        share = same / len(ours.verdicts)
        judged = [f"{ratio:.2f}×", _against(ratio, "×", peer.at_least, None)]
        rows.append(
            [
                peer.title,
                *times(theirs),
                *(judged if share >= LEAST_AGREEMENT else ["not comparable", ""]),
                f"{same} of {len(ours.verdicts)} ({share:.1%})",
            ]
        )
    header = ["Per submission", "Against `grade`", "Target", "Same verdict as `grade`"]
    return _markdown(["Tool, on one core", f"Class of {students}", *header], rows)


def figures(measured: Iterable[Figure]) -> str:
    rows = [
        [
            each.what,
            each.measured,
            f"{each.value:.2f}{each.unit}",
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
