"""Tell a real shuffle from a cut, a few swaps, or a shuffle of some of the items."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

_FEWEST_TRIES, _ENOUGH_TRIES, _MOST_TRIES = 3, 16, 3000


def is_well_mixed(orders: Iterable[Sequence[int]], *, may_stay: int = 0) -> bool:
    """Each order lists, for each place, where its item was before one shuffle.

    Give at least 16 orders of at least 50 items. A fair shuffle then fails far less often than
    once in a billion times. An endless iterator is best: only as many orders are taken as are
    needed, and a borderline shuffle then gets the same verdict each time. Up to `may_stay` places
    may never exchange items with the others.
    """
    kept = alike = travel = 0.0
    previous: set[frozenset[int]] = set()
    groups: list[int] = []  # Places that have exchanged items have the same number.
    is_mixed = False
    for tries, order in enumerate(islice(orders, _MOST_TRIES), 1):
        size, neighbours = len(order), set(map(frozenset, pairwise(order)))
        kept += sum(abs(left - right) == 1 for left, right in pairwise(order)) / size
        alike += len(neighbours & previous) / size  # A fixed pattern, followed by a cut.
        travel += sum(abs(place - origin) for place, origin in enumerate(order)) / size**2
        previous, groups = neighbours, _joined(groups or list(range(size)), order)
        # A fair shuffle keeps 2 pairs of neighbours, and moves an item a third of the way.
        # `margin` is how far it is inside the nearer limit, in standard deviations of one try.
        # The two limits are set so that no number of swaps is borderline for both.
        same = max(kept, alike) / tries
        margin = min((0.2 - same) / 0.055, (travel / tries - 0.18) / 0.032)
        is_connected = max(Counter(groups).values()) >= size - may_stay
        is_mixed = is_connected and margin > 0
        if is_mixed and tries >= _FEWEST_TRIES and same < 0.08 and travel / tries > 0.28:
            break
        if tries >= _ENOUGH_TRIES and abs(margin) * tries**0.5 > 6:
            break
    return is_mixed


def _joined(groups: list[int], order: Sequence[int]) -> list[int]:
    for place, origin in enumerate(order):
        if (one := groups[place]) != (other := groups[origin]):
            groups = [one if group == other else group for group in groups]
    return groups
