from units import GRAMS_IN


def to_grams(amount: str) -> float:
    number, unit = amount.split()
    if unit not in GRAMS_IN:
        raise ValueError(f"There is no unit {unit}")
    return float(number) * GRAMS_IN[unit]


def print_heaviest(amounts: list[str]) -> None:
    heaviest = 0.0
    for grams in map(to_grams, amounts):
        if grams > heaviest:
            heaviest = grams
    print(round(heaviest), "g")
