import pytest

from autograder.base.written_times import iso_time


@pytest.mark.parametrize(
    "text",
    [
        "Tuesday, 7 April 2026, 9:14 PM",
        "Tuesday, April 7, 2026, 9:14\u202fpm",
        "Apr 7, 2026 914 PM",
        "mardi 7 avril 2026, 21:14",
        "martes, 7 de abril de 2026, 21:14",
        "Dienstag, 7. April 2026, 21:14",
        "tiistaina 7. huhtikuuta 2026, 21.14",
        "вторник, 7 апреля 2026, 21:14",
        "Thứ Ba, 7 Tháng 4 2026, 9:14 PM",
        "2026年 04月 7日(火曜日) 21:14",
        "2026年04月7日 星期二 下午9:14",
        "2026-04-07 21:14",
    ],
)
def test_a_time_in_many_languages(text):
    assert iso_time(text) == "2026-04-07T21:14:00"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "-",
        "7 April 2026",
        "04/07/2026 21:14",
        "7 listopada 2026, 21:14",
        "7 Nisan 2026 9:14 ÖS",
    ],
)
def test_what_is_not_certain_is_no_time(text):
    assert iso_time(text) == ""
