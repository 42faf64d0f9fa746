"""A made-up class for Twenty-One in which everyone chooses a style for each function."""

import random
import re

from autograder.base.records import SourceFile
from benchmarks.classes import EXERCISE, Files
from benchmarks.disguises import disguised

# The bodies of each function. A `;` starts a new line, and «a|b» is a choice.
_FOLD = (
    "return reduce(lambda a, b: «a if a OP b else b|b if b OP a else a|NAME(a, b)», xs)",
    "def pick(a, b):; if a «OP|OP=» b:;  return a; return b;return reduce(pick, xs«|[1:], xs[0]»)",
    "best = xs[«0|-1»];for x in «xs|xs[:]|list(xs)»:; if x «OP|OP=» best:;  best = x;return best",
    "if «len(xs) == 1|not xs[1:]|len(xs) < 2»:; return xs[0];rest = NAME_of(xs[1:]);"
    "return «rest if rest OP xs[0] else xs[0]|NAME(xs[0], rest)»",
    "at = 0;for i in range(«|1, |0, »len(xs)):; if xs[i] OP xs[at]:;  at = i;return xs[at]",
)
_BODIES = {
    "max_of(xs)": [each.replace("OP", ">").replace("NAME", "max") for each in _FOLD],
    "min_of(xs)": [each.replace("OP", "<").replace("NAME", "min") for each in _FOLD],
    "sum_of(xs)": [
        "return reduce(«lambda a, b: a + b|add», «xs, 0|[0] + xs|[0, *xs]»)",
        "total = 0;for x in «xs|reversed(xs)»:; total += x;return total",
        "if «not xs|xs == []|len(xs) == 0»:; return 0;return xs[0] + sum_of(xs[1:])",
        "total, i = 0, 0;while i «<|!=» len(xs):; total += xs[i]; i += 1;return total",
    ],
    "parse(card)": [
        "if card == 'A':; return 11;«if|elif» card in «'JQK'|['J', 'Q', 'K']|('K', 'Q', 'J')»:;"
        " return 10;return int(card)",
        "faces = {«'A': 11, 'J': 10|'J': 10, 'A': 11», 'Q': 10, 'K': 10};"
        "return «faces[card] if card in faces else int(card)|int(faces.get(card, card))»",
        "if card.«isdigit|isnumeric»():; return int(card);return «11 if card == 'A' else 10|"
        "10 + (card == 'A')»",
        "try:; return int(card);except ValueError:; return «10 if card != 'A' else 11|"
        "{'A': 11}.get(card, 10)»",
    ],
    "parse_all(cards)": [
        "return «list(map(parse, cards))|[parse(c) for c in cards]|[*map(parse, cards)]»",
        "out = «[]|list()»;for c in cards:; «out.append(parse(c))|out += [parse(c)]»;return out",
        "return reduce(lambda out, c: «out + [parse(c)]|[*out, parse(c)]», cards, [])",
    ],
    "values(card)": [
        "return «[1, 11]|[11, 1]|[card, 1]» if card «== 11|> 10» else [card]",
        "if card «!= 11|< 11»:; return [card];return «[1, 11]|[11, 1]|[1, card]»",
        "out = [card];if card == 11:; out.«append(1)|insert(0, 1)|extend([1])»;return out",
    ],
    "determine_hand_value(strategy)": [
        "return lambda hand: sum_of(«[strategy(values(c)) for c in hand]|"
        "list(map(strategy, map(values, hand)))»)",
        "def value(hand):; total = 0; for c in hand:;  total += strategy(values(c)); return total;"
        "return value",
        "def value(hand):; options = «[values(c) for c in hand]|map(values, hand)»;"
        " return sum_of([strategy(o) for o in options]);return value",
    ],
    "is_bust(value)": [
        "return «value > 21|value >= 22|value - 21 > 0»",
        "if value «> 21|>= 22»:; return True;«return False|else:; return False»",
    ],
}


def honest(chance: random.Random) -> str:
    functions = ["from functools import reduce\nfrom operator import add"]
    for head, bodies in _BODIES.items():
        body = re.sub("«(.*?)»", lambda m: chance.choice(m[1].split("|")), chance.choice(bodies))
        lines = (re.sub("^ *", lambda m: "    " + m[0] * 4, line) for line in body.split(";"))
        functions.append("\n".join([f"def {head}:", *lines]))
    return "\n\n\n".join(functions) + "\n"


def varied_class(students: int, copies: int, seed: int) -> dict[str, Files]:
    """`copy3` is a disguised `student3`."""
    chance = random.Random(seed)
    codes = [honest(chance) for _ in range(students - copies)]
    work: dict[str, Files] = {
        f"student{number}": [SourceFile("homework.py", code)] for number, code in enumerate(codes)
    }
    return work | {f"copy{n}": disguised(codes[n], EXERCISE.targets, chance) for n in range(copies)}
