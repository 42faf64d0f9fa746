from amounts import to_grams
from pantry import Pantry


def test_two_kilograms():
    assert to_grams("2 kg") == 2000


def test_a_new_pantry_has_no_salt():
    assert Pantry().grams_of("salt") == 0
