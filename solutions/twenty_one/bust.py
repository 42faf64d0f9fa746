"""Task 2C: going over 21."""


def is_bust(value: int) -> bool:
    return value > 21
