import pytest
from pantry import Pantry


@pytest.fixture
def pantry():
    stocked = Pantry()
    stocked.add("rice", "1 kg")
    return stocked


@pytest.mark.criterion("stock")
def test_a_new_pantry_is_empty(pantry):
    assert Pantry().grams_of("rice") == 0


@pytest.mark.criterion("stock")
def test_amounts_add_up(pantry):
    pantry.add("rice", "5 g")
    assert pantry.grams_of("rice") == 1005


@pytest.mark.criterion("stock")
def test_all_can_be_taken(pantry):
    pantry.take("rice", "1000 g")
    assert pantry.grams_of("rice") == 0


@pytest.mark.criterion("stock")
def test_more_than_there_is_cannot_be_taken(pantry):
    with pytest.raises(ValueError):
        pantry.take("rice", "1000.5 g")
    assert pantry.grams_of("rice") == 1000
