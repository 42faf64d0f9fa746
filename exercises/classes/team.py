"""Task 1: a sports team that keeps its own record."""


class Team:
    """One season of one team: who it is, and how many games it has won and lost."""

    def __init__(self, name: str, year: int, city: str) -> None:
        """Task 1A: remember the name, the year and the city. Start at 0 wins and 0 losses."""
        raise NotImplementedError

    def get_name(self) -> str:
        """Task 1A: return the team's name.

        >>> Team("Wolverines", 2018, "Ann Arbor").get_name()
        'Wolverines'
        """
        raise NotImplementedError

    def get_year(self) -> int:
        """Task 1A: return the year, as the number that it was given."""
        raise NotImplementedError

    def get_city(self) -> str:
        """Task 1A: return the team's city."""
        raise NotImplementedError

    def get_wins(self) -> int:
        """Task 1A: return how many games this team has won."""
        raise NotImplementedError

    def get_losses(self) -> int:
        """Task 1A: return how many games this team has lost."""
        raise NotImplementedError

    def to_string(self) -> str:
        """Task 1A: return the team and its record as text. Do not print it.

        >>> Team("Wolverines", 2018, "Ann Arbor").to_string()
        '2018 Wolverines: 0 wins, 0 losses'
        """
        raise NotImplementedError

    def won_game(self) -> None:
        """Task 1B: count one more win.

        >>> team = Team("Wolverines", 2018, "Ann Arbor")
        >>> team.won_game()
        >>> team.get_wins()
        1
        """
        raise NotImplementedError

    def lost_game(self) -> None:
        """Task 1B: count one more loss."""
        raise NotImplementedError

    def get_win_percent(self) -> float:
        """Task 1B: return the share of its games that the team has won, from 0.0 to 1.0.

        >>> team = Team("Wolverines", 2018, "Ann Arbor")
        >>> team.get_win_percent()
        0.0
        >>> team.won_game()
        >>> team.lost_game()
        >>> team.get_win_percent()
        0.5
        """
        raise NotImplementedError


# This runs when you type `python team.py`. Change it as you like.
if __name__ == "__main__":
    try:
        otters = Team("Otters", 2024, "Lakeside")
        print(otters.to_string())
        otters.won_game()
        otters.lost_game()
        print(otters.to_string())
        print("Share of games won:", otters.get_win_percent())
    except NotImplementedError:
        print("A method of Team is still to be written. Task 1 in README.md says how.")
