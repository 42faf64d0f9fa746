import amounts
import pytest

from autograder.testing import check_all, printed, table

GRAMS = {"1 g": 1, "2 kg": 2000, "0.5 kg": 500, "3 oz": 85.05}
CASES = table(GRAMS, lambda amount: pytest.approx(GRAMS[amount]))


@pytest.mark.criterion("grams")
def test_each_unit_is_converted():
    check_all(amounts.to_grams, CASES)


@pytest.mark.criterion("grams")
def test_an_unknown_unit_is_refused():
    with pytest.raises(ValueError):
        amounts.to_grams("1 cup")


@pytest.mark.criterion("heaviest")
@pytest.mark.parametrize(
    ("given", "line"), [([], "0 g"), (["1 oz"], "28 g"), (["9 g", "1 kg", "20 g"], "1000 g")]
)
def test_the_heaviest_is_printed_in_grams(given, line):
    assert printed(amounts.print_heaviest, given).strip() == line
