"""Blackjack to play with buttons.

Every choice is played out beforehand, and a button only shows the picture that it leads to. So the
table needs no kernel, and still works when a saved notebook is opened again.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from imperative_blackjack import verdict
from pictures import cards
from svg import Picture

NamedPoints = tuple[str, int]
ROUNDS = 6
_BUTTON = (
    '<button style="font-size: 16px; padding: 6px 14px; margin: 0 6px 8px 0" onclick="'
    "const view = this.parentNode; view.style.display = 'none'; "
    "view.parentNode.querySelector('.view-{goal}').style.display = 'block'\">{words}</button>"
)


def _score(hand: Iterable[NamedPoints]) -> int:
    return sum(points for _, points in hand)


@dataclass(frozen=True)
class Round:
    """A round once the player has taken `hits` more cards, and perhaps stands."""

    pack: list[NamedPoints]
    hits: int = 0
    stands: bool = False

    @property
    def player(self) -> list[NamedPoints]:
        return self.pack[:2] + self.pack[3 : 3 + self.hits]

    @property
    def is_over(self) -> bool:
        return self.stands or _score(self.player) >= 21

    @property
    def dealer(self) -> list[NamedPoints]:
        hand, rest = [self.pack[2]], iter(self.pack[3 + self.hits :])
        while self.is_over and _score(self.player) <= 21 and _score(hand) < 17:
            hand.append(next(rest))
        return hand

    @property
    def caption(self) -> str:
        if self.is_over:
            return verdict(_score(self.player), _score(self.dealer))
        return "Another card, or do you stand?"

    def picture(self) -> Picture:
        hands = {"Dealer": self.dealer, "Player": self.player}
        rows = {
            f"{who} has {_score(hand)}": [name for name, _ in hand] for who, hand in hands.items()
        }
        return cards(rows, self.caption)


class CardTable:
    """`new_pack` gives the cards for one round, each as a name and its points."""

    def __init__(self, new_pack: Callable[[], Iterable[NamedPoints]]) -> None:
        self.packs = [list(islice(new_pack(), 52)) for _ in range(ROUNDS)]

    def _views(self, number: int, now: Round) -> Iterator[str]:
        """This moment of a round, and all that can follow it."""
        hit, stand = Round(now.pack, now.hits + 1), Round(now.pack, now.hits, stands=True)
        choices = {} if now.is_over else {"Another card": hit, "Stand": stand}
        goals = {words: _name(number, later) for words, later in choices.items()}
        goals["New round"] = _name((number + 1) % ROUNDS, Round([]))
        buttons = "".join(_BUTTON.format(goal=goal, words=words) for words, goal in goals.items())
        display = "none" if number or now.hits or now.stands else "block"
        yield (
            f'<div class="view-{_name(number, now)}" style="display: {display}">'
            f"{buttons}<br>{now.picture()._repr_html_()}</div>"
        )
        for later in choices.values():
            yield from self._views(number, later)

    def _repr_html_(self) -> str:
        rounds = enumerate(map(Round, self.packs))
        views = (view for number, start in rounds for view in self._views(number, start))
        return f"<div>{''.join(views)}</div>"

    def __repr__(self) -> str:
        return repr(Round(self.packs[0]).picture())


def _name(number: int, now: Round) -> str:
    return f"{number}-{now.hits}-{now.stands}"
