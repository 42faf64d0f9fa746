import pytest
from basics import count_digits, count_words, remove_repeats, search, sort_by_age, top_k


@pytest.mark.criterion("search")
def test_search():
    assert search(7, [1, 5, 10]) == 2
    assert search(-5, (1, 5, 10)) == 0
    assert search(42, (-5, 1, 3, 5, 7, 10)) == 6
    assert search(5, [1, 5, 10]) == 1
    assert search(3, []) == 0


@pytest.mark.criterion("remove_repeats")
def test_remove_repeats():
    assert remove_repeats([1, 1, 1, 2, 3]) == [1, 2, 3]
    assert remove_repeats([3, 4, 5, 1, 3]) == [3, 4, 5, 1]
    assert remove_repeats([2, 2, 2, 2]) == [2]
    assert remove_repeats([]) == []


@pytest.mark.criterion("sort_by_age")
def test_sort_by_age():
    assert sort_by_age([("Al", 19)]) == [("Al", 19)]
    people = [("Al", 18), ("Bo", 23), ("Cy", 19), ("Di", 30)]
    assert sort_by_age(people) == [("Di", 30), ("Bo", 23), ("Cy", 19), ("Al", 18)]
    assert sort_by_age([]) == []


@pytest.mark.criterion("top_k")
def test_top_k():
    assert top_k([9, 9, 4, 9, 7, 3, 1, 6], 5) == [9, 9, 9, 7, 6]
    assert top_k([4, -5, 2], 3) == [4, 2, -5]
    assert top_k([4, 5], 0) == []


@pytest.mark.criterion("count_words")
def test_count_words():
    assert count_words("to be or not to be") == {"to": 2, "be": 2, "or": 1, "not": 1}
    assert count_words("Go go") == {"go": 2}
    assert count_words("") == {}


@pytest.mark.criterion("count_digits")
def test_count_digits():
    assert count_digits(472) == 3
    assert count_digits(10) == 2
    assert count_digits(0) == 1
