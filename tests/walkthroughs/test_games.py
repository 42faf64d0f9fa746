"""The given game, its imperative twin and the table with buttons play by the same rules."""

import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

STUBS = Path(__file__).resolve().parents[2] / "exercises/classes"


def answering(monkeypatch, *answers):
    """Give these answers to `input`. An exception among them is raised."""
    remaining = iter(answers)

    def answer(_):
        if isinstance(given := next(remaining), str):
            return given
        raise given

    monkeypatch.setattr("builtins.input", answer)


def test_the_three_games_end_alike(load, monkeypatch, capsys):
    imperative, given, Card = load("imperative_blackjack"), load("blackjack"), load("card").Card
    endings = set()
    for seed in range(200):
        pack, hits = random.Random(seed).sample(imperative.PACK, 52), seed % 4
        answering(monkeypatch, *["y"] * hits, "n")
        imperative.play_round(pack)
        ending = capsys.readouterr().out.splitlines()[-1]

        answering(monkeypatch, *["y"] * hits, "n")
        cards = (Card(name[:-1], name[-1]) for name, _ in pack)
        given.play_round(SimpleNamespace(deal_card=cards.__next__))
        assert capsys.readouterr().out.splitlines()[-1] == ending

        table = load("card_table").CardTable(pack.copy)
        for _ in range(hits):
            table.hit_button.click()
        table.stand_button.click()
        assert table.outcome == ending
        assert ending in table.view.value
        endings.add(ending)
    assert len(endings) == 5


def test_a_new_round_gives_the_buttons_back(load):
    table = load("card_table").CardTable(load("imperative_blackjack").mixed_pack)
    table.stand_button.click()
    assert table.hit_button.disabled and table.stand_button.disabled
    table.again_button.click()
    assert not (table.hit_button.disabled or table.stand_button.disabled)
    assert (len(table.player), len(table.dealer)) == (2, 1)


@pytest.mark.parametrize("interruption", [EOFError, KeyboardInterrupt])
def test_the_given_game_asks_again_and_ends_politely(interruption, load, monkeypatch, capsys):
    answering(monkeypatch, "perhaps", " N ", "YES", interruption)
    load("blackjack").main()
    printed = capsys.readouterr().out
    assert printed.count("Please type y or n.") == 1
    assert printed.count("Dealer's hand contains 1 cards") == 2
    assert printed.endswith("Thanks for playing.\n")


@pytest.mark.parametrize("module", ["team", "card", "deck", "blackjack_hand", "blackjack"])
def test_an_unfilled_stub_says_what_to_do(module):
    command = [sys.executable, "-B", STUBS / f"{module}.py"]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert "Task" in run.stdout
