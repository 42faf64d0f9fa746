from operator import sub
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def words(picture):
    return [node.text for node in ElementTree.fromstring(picture._repr_svg_()).iter(f"{SVG}text")]


def test_a_card_shows_its_rank_in_either_way_of_writing_a_ten(load):
    assert words(load("pictures").cards({"Hand": ["AS", "10H", "1C"]})) == ["Hand", "A", "10", "10"]


def test_a_fold_shows_each_answer_on_the_way(load):
    assert {"10", "7", "3"} <= set(words(load("pictures").fold_steps(sub, [3, 4], 10)))


def test_a_tree_marks_each_total_as_fitting_or_not(load):
    drawn = words(load("pictures").tree([("ace", [11, 1])] * 2 + [("nine", [9])], limit=21))
    leaves = [
        (drawn[at - 1], word) for at, word in enumerate(drawn) if word in ("fits", "too much")
    ]
    assert leaves == [("31", "too much"), ("21", "fits"), ("21", "fits"), ("11", "fits")]


def test_markup_in_a_label_stays_text(load):
    pictures = load("pictures")
    chart = pictures.bars({'"><script>': 0})
    assert words(chart) == ['"><script>', "0"]
    assert "<script>" not in chart._repr_html_() + pictures.table(["a"], [["<script>"]]).data
