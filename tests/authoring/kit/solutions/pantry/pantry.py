from amounts import to_grams


class Pantry:
    def __init__(self) -> None:
        self.stock: dict[str, float] = {}

    def add(self, food: str, amount: str) -> None:
        self.stock[food] = self.grams_of(food) + to_grams(amount)

    def take(self, food: str, amount: str) -> None:
        left = self.grams_of(food) - to_grams(amount)
        if left < 0:
            raise ValueError(f"There is not enough {food}")
        self.stock[food] = left

    def grams_of(self, food: str) -> float:
        return self.stock.get(food, 0)
