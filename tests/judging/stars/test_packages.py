import re
from functools import cache

import pytest

from tests.kit import grade_all, lost, reference

MODULES = {"card": "Card", "deck": "Deck", "blackjack_hand": "BlackjackHand", "team": "Team"}
TESTS = """
def test_name(): assert {0}Team("Owls", 1999, "Bath").get_name() == "Owls"
def test_rank(): assert {0}Card("4", "D").get_rank() == "4"
def test_length(): assert {0}Deck().get_length() == 52
"""
LAYOUTS = {
    "star": ("cards/", ".card", "from cards import *", ""),
    "whole": ("src/cards/", ".card", "import cards", "cards."),
    "through_the_package": ("cards/", "cards", "from cards import Card, Deck, Team", ""),
    "from_the_dot": ("cards/", ".", "import cards.deck", "cards."),
    "named_like_a_module": ("deck/", ".card", "from deck import Card, Deck, Team", ""),
    "named_like_a_given_module": ("blackjack/", ".card", "from blackjack import *", ""),
    "at_the_top": ("", ".card", "from cards import Card, Deck, Team", ""),
}


def package(folder, home_of_card, test_import, prefix):
    texts = reference("classes")
    files = {
        f"{folder}{name}.py": re.sub(
            r"from card import (.*)",
            rf"from .card import \1\nfrom {home_of_card} import Card",
            texts[f"{name}.py"],
        )
        for name in MODULES
    }
    files[f"{folder}__init__.py"] = "".join(f"from .{m} import {c}\n" for m, c in MODULES.items())
    return files | {"tests/test_all.py": test_import + TESTS.format(prefix)}


@cache
def grades():
    return grade_all({name: package(*each) for name, each in LAYOUTS.items()}, "classes", jobs=1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_package_passes_on_the_names_that_it_imports(layout):
    grade = grades()[layout]
    assert (lost(grade), grade.notes) == (set(), ())
