"""Tasks 1A and 1B.

Task 1B's methods change the record and Task 1A's show it, so each is seen through the other. To
tell whose slip it is, the record is read in three ways: getters, text and win percent. If any of
them shows the games rightly, they were counted, and the others are at fault.
"""

import re
from itertools import groupby
from math import isclose

import pytest
from getters import stand_in
from team import Team

from autograder.testing import one_of, run_all, show, works

WOLVERINES = ("Wolverines", 2018, "Ann Arbor")
OTHERS = ("red sea Otters", 1999, "lakeside")
# A season is a list of runs of games. The team is looked at before the first and after each.
SEASONS = [["W", "WW", "L", "W" * 9, "L" * 10], ["L", "L", "W"]]
READERS = [
    "get_wins",
    "get_losses",
    "get_win_percent",
    "get_name",
    "get_year",
    "get_city",
    "to_string",
]


def play(team, games):
    for game, run in groupby(games):
        run_all(team.won_game if game == "W" else team.lost_game, [() for _ in run])
    return team


def moments():
    """Each team as its season goes on, with the games that it has won and lost so far."""
    for season in SEASONS:
        team, games = Team(*WOLVERINES), ""
        for run in ["", *season]:
            games += run
            yield play(team, run), games.count("W"), games.count("L")


def text_for(name, year, wins, losses):
    """The counts may come from the getters, but the sheet writes them as whole numbers."""
    won = [f"{int(wins)} wins", *["1 win"] * (wins == 1)]
    lost = [f"{int(losses)} losses", *["1 loss"] * (losses == 1)]
    return one_of(*(f"{year} {name}: {left}, {right}" for left in won for right in lost))


def is_share(value, wins, losses):
    return isinstance(value, int | float) and isclose(value, wins / (wins + losses or 1))


def by_getters(team):
    return team.get_wins(), team.get_losses()


def by_text(team):
    without_year = team.to_string().replace(str(WOLVERINES[1]), "")
    wins, losses = re.findall(r"(?<!\d)-?\d+", without_year)
    return int(wins), int(losses)


def first_miscount(read):
    """The first games after which `read` has not grown by as much, and what it then gave."""
    for team, wins, losses in moments():
        seen = read(team)
        if wins == losses == 0:
            start = seen  # Where the count starts is a matter for Task 1A.
        if seen != (start[0] + wins, start[1] + losses):
            return wins, losses, seen
    return None


def percent_shows_the_games():
    return all(is_share(team.get_win_percent(), *record) for team, *record in moments())


def percent_follows_the_getters():
    return all(is_share(team.get_win_percent(), *by_getters(team)) for team, *_ in moments())


def percent_is_right_with_working_getters():
    broken = [
        getter
        for getter in ("get_wins", "get_losses")
        if not works(lambda getter=getter: isinstance(getattr(Team(*WOLVERINES), getter)(), int))
    ]
    for team, wins, losses in moments():
        for getter in broken:
            stand_in(team, getter, wins if getter == "get_wins" else losses)
        if not is_share(team.get_win_percent(), wins, losses):
            return False
    return True


def games_are_counted():
    return (
        works(lambda: first_miscount(by_getters) is None)
        or works(lambda: first_miscount(by_text) is None)
        # Counting every game twice gives the right percent too, but then the getters agree.
        or (works(percent_shows_the_games) and not works(percent_follows_the_getters))
    )


def changed_by_another_team(methods):
    """Those of a team's methods whose answer changes when a second team is made and plays."""
    team = play(Team(*WOLVERINES), "WL")
    before = {name: getattr(team, name)() for name in methods}
    play(Team(*OTHERS), "WWLLL")
    return [
        name
        for name, value in before.items()
        if isinstance(value, str | int | float) and getattr(team, name)() != value
    ]


def is_shared(method):
    return works(lambda: bool(changed_by_another_team([method])))


@pytest.mark.criterion("team")
def test_a_team_hands_back_what_it_was_given():
    for name, year, city in (WOLVERINES, OTHERS):
        team = Team(name, year, city)
        assert team.get_name() == name
        assert team.get_year() == year
        assert team.get_city() == city


@pytest.mark.criterion("team")
def test_a_team_starts_at_0_wins_and_0_losses():
    record = by_getters(Team(*WOLVERINES))
    if record != (0, 0) and (is_shared("get_wins") or is_shared("get_losses")):
        pytest.skip("These are another team's games, which is a matter for Task 1B.")
    team = Team(*WOLVERINES)
    assert team.get_wins() == 0
    assert team.get_losses() == 0


@pytest.mark.criterion("team")
def test_the_text_holds_the_year_the_name_and_the_record():
    for name, year, city in (WOLVERINES, OTHERS):
        team = Team(name, year, city)
        expected = text_for(name, year, *by_getters(team))
        assert team.to_string() == expected


@pytest.mark.criterion("team")
def test_the_getters_and_the_text_follow_the_games():
    if not works(lambda: play(Team(*WOLVERINES), "WL")):
        pytest.skip("No game can be played, which is a matter for Task 1B.")
    name, year, _ = WOLVERINES
    if not games_are_counted():
        disagree = works(lambda: any(by_text(team) != by_getters(team) for team, *_ in moments()))
        assert not disagree, (
            "After some games, to_string() shows other numbers than get_wins() and get_losses()"
        )
        return
    for team, wins, losses in moments():
        if wins == losses == 0:
            earlier_wins, earlier_losses = by_getters(team)
        assert team.get_wins() == earlier_wins + wins
        assert team.get_losses() == earlier_losses + losses
        assert team.to_string() == text_for(
            name, year, earlier_wins + wins, earlier_losses + losses
        )


@pytest.mark.criterion("team_record")
def test_each_game_is_counted_once():
    play(Team(*WOLVERINES), "WL")
    if games_are_counted():
        return
    for read in (by_getters, by_text):
        if works(lambda read=read: first_miscount(read)):
            wins, losses, seen = first_miscount(read)
            pytest.fail(
                f"After {wins} won_game() and {losses} lost_game(), a new team has"
                f" {show(seen[0])} wins and {show(seen[1])} losses, expected {wins} and {losses}"
            )
    # With nothing else to read the record by, the test of the percent decides.


@pytest.mark.criterion("team_record")
def test_two_teams_share_nothing():
    if works(lambda: not changed_by_another_team(READERS)):
        return
    for method in READERS:
        assert not is_shared(method), (
            f"One team's {method}() changed when a second team was made and played some games"
        )


@pytest.mark.criterion("team_record")
def test_the_win_percent_is_the_share_of_games_won():
    if works(percent_shows_the_games):
        return
    if works(percent_follows_the_getters) or works(percent_is_right_with_working_getters):
        pytest.skip("It only passes on the slip of a getter, which is a matter for Task 1A.")
    for team, wins, losses in moments():
        percent = team.get_win_percent()
        assert is_share(percent, wins, losses), (
            f"With {wins} won and {losses} lost, get_win_percent() returned {show(percent)},"
            f" expected {wins / (wins + losses or 1)}"
        )
    pytest.fail("get_win_percent() does not always give the same share for the same games")


@pytest.mark.criterion("team_record")
def test_asking_for_the_win_percent_changes_nothing():
    team = play(Team(*WOLVERINES), "WWL")
    assert not works(lambda: team.get_win_percent() != team.get_win_percent()), (
        "Two calls of get_win_percent(), with no game between them, gave different answers"
    )
