"""The game of blackjack.py with no classes: only variables, loops and lists.

This file is finished, and needs none of your code. Type `python imperative_blackjack.py`.
"""

import random

POINTS = {"A": 1, **{str(n): n for n in range(2, 11)}, **dict.fromkeys("JQK", 10)}
PACK = [(rank + suit, points) for rank, points in POINTS.items() for suit in "SDHC"]


def mixed_pack() -> list[tuple[str, int]]:
    """Every card as a name and its points, in a random order."""
    return random.sample(PACK, len(PACK))


def says_yes(question: str) -> bool:
    answer = ""
    while answer not in ("y", "yes", "n", "no"):
        answer = input(f"{question} (y/n) ").strip().lower()
    return answer.startswith("y")


def verdict(player: int, dealer: int) -> str:
    if player > 21:
        return "You are bust. The dealer wins."
    if dealer > 21:
        return "The dealer is bust. You win!"
    if player == dealer:
        return "It is a tie."
    return "You win!" if player > dealer else "The dealer wins."


def play_round(pack: list[tuple[str, int]]) -> None:
    mine = [pack[0][0], pack[1][0]]
    my_score = pack[0][1] + pack[1][1]
    theirs = [pack[2][0]]
    their_score = pack[2][1]
    top = 3
    print("Dealer", theirs, their_score)
    print("Player", mine, my_score)

    while my_score < 21 and says_yes("Another card?"):
        mine.append(pack[top][0])
        my_score += pack[top][1]
        top += 1
        print("Player", mine, my_score)

    if my_score <= 21:
        while their_score < 17:
            theirs.append(pack[top][0])
            their_score += pack[top][1]
            top += 1
        print("Dealer", theirs, their_score)

    print(verdict(my_score, their_score))


if __name__ == "__main__":
    try:
        play_round(mixed_pack())
    except (EOFError, KeyboardInterrupt):
        print()
