"""Task 1: a sports team that keeps its own record."""


class Team:
    """One season of one team: who it is, and how many games it has won and lost."""

    def __init__(self, name: str, year: int, city: str) -> None:
        self.name = name
        self.year = year
        self.city = city
        self.wins = 0
        self.losses = 0

    def get_name(self) -> str:
        return self.name

    def get_year(self) -> int:
        return self.year

    def get_city(self) -> str:
        return self.city

    def get_wins(self) -> int:
        return self.wins

    def get_losses(self) -> int:
        return self.losses

    def to_string(self) -> str:
        return f"{self.year} {self.name}: {self.wins} wins, {self.losses} losses"

    def won_game(self) -> None:
        self.wins += 1

    def lost_game(self) -> None:
        self.losses += 1

    def get_win_percent(self) -> float:
        games = self.wins + self.losses
        if games == 0:
            return 0.0
        return self.wins / games
