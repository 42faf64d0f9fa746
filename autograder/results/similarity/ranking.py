"""Rank pairs by what they share and their classmates do not, without trying every pair.

Only a submission's nearest classmates are scored, and those are found through its rarest hashes.
"""

import heapq
import math
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from autograder.results.similarity.matches import LEAST_CLASS

MOST_PAIRS = 50
LEAST_SCORE = 0.55
LEAST_SHARED = 20  # Hashes, however rare. A line of code gives about four.
LEAST_EVIDENCE = 6  # In hashes that only the two have.
_EXTRA_UNSHARED = 6  # Added to every pair, so that a long match ranks above a short one.
_NEIGHBOURS = 12
_LOOKED_AT = 600  # The most index entries read to find one submission's neighbours.
_SLICES = 16  # The index is made a slice of the hashes at a time, to keep it small.
Hashes = Sequence[int]  # Sorted, each once.


def ranked_pairs(
    work: Sequence[Hashes], obvious: Hashes, are_one_group: Callable[[int, int], bool]
) -> list[tuple[float, int, int]]:
    """The score and the positions of each pair. `obvious` is the reference solution."""
    if sum(map(bool, work)) < LEAST_CLASS:
        return []
    # The reference counts as two classmates, for a class too small to show what is obvious.
    index = _Index([*work, obvious, obvious])

    def are_apart(one: int, other: int) -> bool:
        return other >= len(work) or (one != other and not are_one_group(one, other))

    best: list[tuple[float, int, int]] = []
    for one in range(len(work)):
        neighbours = [each for each in index.neighbours(one) if are_apart(one, each)]
        traits = set(index.traits[one])
        for other in (each for each in neighbours if each < len(work)):
            rivals = (each for each in neighbours if are_apart(other, each))
            if (score := index.score(one, traits, other, rivals)) >= LEAST_SCORE:
                best.append((score, min(one, other), max(one, other)))
    scores = {(one, other): score for score, one, other in sorted(best)}
    pairs = ((score, one, other) for (one, other), score in scores.items())
    return heapq.nsmallest(MOST_PAIRS, pairs, key=lambda pair: (-pair[0], pair[1:]))


class _Index:
    """Hashes held by exactly the same submissions form one trait. Rarer traits weigh more."""

    def __init__(self, work: Sequence[Hashes]) -> None:
        count = sum(map(bool, work[:-2]))
        self._totals = list(map(len, work))
        sizes = Counter(_holders(work))
        self._holders = [memoryview(each).cast("I") for each in sorted(sizes, key=len)]
        self._sizes = [sizes[each.tobytes()] for each in self._holders]
        self._weights = [
            size * _rarity(len(holders), count + 2)
            for size, holders in zip(self._sizes, self._holders, strict=True)
        ]
        self.traits = [array("I") for _ in work]  # The rarest first.
        for trait, holders in enumerate(self._holders):
            for holder in holders:
                self.traits[holder].append(trait)
        # How many may share code before it counts as common: 2 of 6, 3 of 12, 6 of 100.
        self._most_rivals = max(1, int(math.log2(count / 1.5)))
        # A small class says little about what is rare, so it takes a longer match.
        self._least_evidence = LEAST_EVIDENCE * (1 + 25 / count)

    def neighbours(self, one: int) -> list[int]:
        shared: dict[int, float] = defaultdict(float)
        room = _LOOKED_AT
        for trait in self.traits[one]:
            weight, holders = self._weights[trait], self._holders[trait][:room]
            for holder in holders:
                shared[holder] += weight
            if not (room := room - len(holders)):
                break
        shared.pop(one, None)
        return sorted(shared, key=shared.__getitem__, reverse=True)[:_NEIGHBOURS]

    def score(self, one: int, traits: set[int], other: int, rivals: Iterator[int]) -> float:
        """From 0 to 1. `traits` are `one`'s. What `rivals` (other classmates) share counts less."""
        shared = traits.intersection(self.traits[other])
        weight, size = self._weight(shared), sum(map(self._sizes.__getitem__, shared))
        less, more = sorted((self._totals[one] - size, self._totals[other] - size))
        # Adding code to a copy hides little, so the longer submission's surplus counts little.
        unshared = 0.5 * less + 0.03 * (more - less) + _EXTRA_UNSHARED
        if size < LEAST_SHARED or weight / (weight + unshared) < LEAST_SCORE:
            return 0
        held = [self._weight(shared.intersection(self.traits[each])) for each in rivals]
        held = [*sorted(held, reverse=True), *[0] * self._most_rivals][: self._most_rivals]
        held = held[1:] or held  # The nearest classmate may be a third copier.
        evidence = weight - sum(held) / len(held)
        return evidence / (evidence + unshared) if evidence >= self._least_evidence else 0

    def _weight(self, traits: set[int]) -> float:
        return sum(map(self._weights.__getitem__, traits))


def _holders(work: Sequence[Hashes]) -> Iterator[bytes]:
    """For each hash that several submissions have, their positions."""
    bounds = [(2**64 * step) // _SLICES - 2**63 for step in range(_SLICES + 1)]
    for low, high in pairwise(bounds):
        holders: defaultdict[int, list[int]] = defaultdict(list)
        for position, hashes in enumerate(work):
            for each in hashes[bisect_left(hashes, low) : bisect_left(hashes, high)]:
                holders[each].append(position)
        yield from (array("I", each).tobytes() for each in holders.values() if len(each) > 1)


def _rarity(holders: int, count: int) -> float:
    """1 for what only two have, and 0 for what all have."""
    return math.log(count / holders) / math.log(count / 2)
