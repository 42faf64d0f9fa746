import pytest
from amounts import print_heaviest, to_grams
from pantry import Pantry


@pytest.mark.criterion("grams")
def test_kilograms_become_grams():
    assert to_grams("0.25 kg") == 250


@pytest.mark.criterion("stock")
def test_what_is_added_is_there():
    pantry = Pantry()
    pantry.add("oats", "40 g")
    assert pantry.grams_of("oats") == 40


@pytest.mark.criterion("heaviest")
def test_the_heaviest_is_printed(capsys):
    print_heaviest(["3 g", "17 g"])
    assert capsys.readouterr().out == "17 g\n"
