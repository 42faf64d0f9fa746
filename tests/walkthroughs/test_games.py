"""The given game, its imperative twin and the table with buttons play by the same rules."""

import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.browser import browser, page  # noqa: F401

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
    Round, endings = load("card_table").Round, set()
    for seed in range(200):
        pack, hits = random.Random(seed).sample(imperative.PACK, 52), seed % 4
        answering(monkeypatch, *["y"] * hits, "n")
        imperative.play_round(pack)
        ending = capsys.readouterr().out.splitlines()[-1]

        answering(monkeypatch, *["y"] * hits, "n")
        cards = (Card(name[:-1], name[-1]) for name, _ in pack)
        given.play_round(SimpleNamespace(deal_card=cards.__next__))
        assert capsys.readouterr().out.splitlines()[-1] == ending

        now = Round(pack)
        while now.hits < hits and not now.is_over:
            now = Round(pack, now.hits + 1)
        assert Round(pack, now.hits, stands=True).caption == ending
        endings.add(ending)
    assert len(endings) == 5


@pytest.mark.slow
def test_the_buttons_play_a_round_without_a_kernel(load, page, tmp_path):  # noqa: F811
    pack = load("imperative_blackjack").PACK[4:]  # The twos, then the threes, and so on.
    table = load("card_table").CardTable(pack.copy)
    (tmp_path / "table.html").write_text(table._repr_html_(), encoding="utf-8")
    page.goto((tmp_path / "table.html").as_uri())

    def press(words):
        page.get_by_role("button", name=words).click()
        return page.get_by_role("img").get_attribute("alt")

    assert "Player has 6" in press("Another card")
    assert "The dealer wins." in press("Stand")
    assert page.get_by_role("button").all_inner_texts() == ["New round"]
    assert "Player has 4" in press("New round")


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
