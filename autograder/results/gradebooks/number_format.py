"""Numbers as a gradebook writes them, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from autograder.base.errors import UsageError

MOST_BONUS_WORTH = 100
NUMBER = re.compile(
    r"(?P<whole>-?[0-9]{1,9}|[0-9]{1,3}[., '\u00a0\u202f][0-9]{3}(?=[.,]))"
    r"(?:(?P<mark>[.,])(?P<decimals>[0-9]{1,15}))?"
)


def check_bonus_worth(worth: float) -> None:
    if not 0 <= worth <= MOST_BONUS_WORTH:
        raise UsageError(f"--bonus-worth must be from 0 to {MOST_BONUS_WORTH}, not {worth}.")


def parse_number(text: str) -> Decimal | None:
    found = NUMBER.fullmatch(text)
    if found is None:
        return None
    return Decimal(re.sub("[^-0-9]", "", found["whole"]) + "." + (found["decimals"] or ""))


@dataclass(frozen=True, slots=True)
class Notation:
    mark: str = "."
    decimals: int = 0  # At least so many are written.

    @classmethod
    def of(cls, samples: Iterable[str]) -> "Notation":
        """The notation of the first number that has decimals."""
        for found in map(NUMBER.fullmatch, samples):
            if found and found["mark"]:
                return cls(found["mark"], min(len(found["decimals"]), 5))
        return cls()

    def rounded(self, points: Decimal) -> Decimal:
        return points.quantize(Decimal(10) ** -max(self.decimals, 2), ROUND_HALF_UP)

    def write(self, points: Decimal) -> str:
        whole, _, decimals = f"{points:f}".partition(".")
        decimals = decimals.rstrip("0").ljust(self.decimals, "0")
        return whole + self.mark + decimals if decimals else whole
