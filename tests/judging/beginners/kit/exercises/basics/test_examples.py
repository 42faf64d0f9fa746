import pytest
from basics import search


@pytest.mark.criterion("search")
def test_search():
    assert search(7, [1, 5, 10]) == 2
