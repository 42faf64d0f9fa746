from amounts import to_grams


class Pantry:
    """Task 2: how much there is of each food."""

    def __init__(self) -> None:
        raise NotImplementedError

    def add(self, food: str, amount: str) -> None:
        raise NotImplementedError

    def take(self, food: str, amount: str) -> None:
        raise NotImplementedError

    def grams_of(self, food: str) -> float:
        raise NotImplementedError
