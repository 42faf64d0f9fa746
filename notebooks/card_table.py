"""A round of blackjack to play with buttons."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets
from imperative_blackjack import verdict
from pictures import cards
from svg import Picture

NamedPoints = tuple[str, int]


def _score(hand: list[NamedPoints]) -> int:
    return sum(points for _, points in hand)


class CardTable:
    """`new_pack` gives the cards for one round, each as a name and its points."""

    def __init__(self, new_pack: Callable[[], Iterable[NamedPoints]]) -> None:
        self.new_pack = new_pack
        self.hit_button = self._button("Another card", self.hit)
        self.stand_button = self._button("Stand", self.stand)
        self.again_button = self._button("New round", self.start)
        self.view = ipywidgets.HTML()
        buttons = ipywidgets.HBox([self.hit_button, self.stand_button, self.again_button])
        self.widget = ipywidgets.VBox([buttons, self.view])
        self.start()

    def start(self) -> None:
        self.pack = iter(self.new_pack())
        self.player = [next(self.pack), next(self.pack)]
        self.dealer = [next(self.pack)]
        self.outcome = ""
        self._redraw()

    def hit(self) -> None:
        if self.outcome:  # A quick second click can arrive after the round has ended.
            return
        self.player.append(next(self.pack))
        if _score(self.player) >= 21:
            self.stand()
        self._redraw()

    def stand(self) -> None:
        while _score(self.player) <= 21 and _score(self.dealer) < 17:
            self.dealer.append(next(self.pack))
        self.outcome = verdict(_score(self.player), _score(self.dealer))
        self._redraw()

    def picture(self) -> Picture:
        hands = {"Dealer": self.dealer, "Player": self.player}
        rows = {
            f"{who} has {_score(hand)}": [name for name, _ in hand] for who, hand in hands.items()
        }
        return cards(rows, self.outcome or "Another card, or do you stand?")

    def _button(self, words: str, action: Callable[[], None]) -> ipywidgets.Button:
        button = ipywidgets.Button(description=words, button_style="primary")
        button.on_click(lambda _: action())
        return button

    def _redraw(self) -> None:
        self.hit_button.disabled = self.stand_button.disabled = bool(self.outcome)
        self.view.value = self.picture()._repr_html_()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """The buttons, and a still picture for where no kernel runs."""
        picture = self.picture()
        still = {"text/html": picture._repr_html_(), "text/plain": repr(picture)}
        return self.widget._repr_mimebundle_(**options) | still
