"""The pictures of the walkthroughs."""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from html import escape
from itertools import accumulate, product
from typing import Any

from IPython.display import HTML
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from svg import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    INK,
    LETTER,
    RED,
    TINTS,
    WHITE,
    Picture,
    arrow,
    label,
    label_width,
    line,
    rectangle,
    text,
)

FELT = "#14573d"
# Outlines, since not every machine has a font with the suits.
_SUITS = {
    "H": "M0 12C-20-2-12-18 0-7C12-18 20-2 0 12Z",
    "D": "M0-14L11 0L0 14L-11 0Z",
    "S": "M0-14C-20 2-10 14-1 6L-4 14H4L1 6C10 14 20 2 0-14Z",
    "C": "M-3-2A6.5 6.5 0 1 1 3-2A6.5 6.5 0 1 1 1 6L4 14H-4L-1 6A6.5 6.5 0 1 1-3-2Z",
}


def _card(x: float, y: float, name: str) -> str:
    rank, suit = name[:-1], name[-1]
    colour = RED if suit in "HD" else INK
    return (
        rectangle(x, y, 56, 78, WHITE, GREY)
        + text(x + 6, y + 16, "10" if rank == "1" else rank, colour, "start", 20)
        + f'<path d="{_SUITS[suit]}" fill="{colour}" transform="translate({x + 28} {y + 50})"/>'
    )


def cards(rows: Mapping[str, Iterable[object]], caption: str = "") -> Picture:
    """Named rows of cards, each of which prints like `QH` or `10C`."""
    hands = {title: [str(card) for card in hand] for title, hand in rows.items()}
    shapes, y = [], 8
    for title, hand in hands.items():
        shapes.append(text(20, y + 18, title, WHITE, "start"))
        shapes += [_card(20 + at % 13 * 62, y + 36 + at // 13 * 86, n) for at, n in enumerate(hand)]
        y += 36 + 86 * max(1, -(-len(hand) // 13))
    if caption:
        shapes.append(text(20, y + 16, caption, "#ffe08a", "start"))
    widths = [62 * min(13, len(hand)) for hand in hands.values()]
    width = 36 + max(*widths, *(LETTER * len(words) for words in [*hands, caption]))
    said = [f"{title}: {' '.join(hand)}" for title, hand in hands.items()]
    description = ". ".join(filter(None, [*said, caption]))
    return Picture(width, y + (42 if caption else 10), shapes, description, FELT)


def fold_steps(step: Callable[[Any, Any], Any], items: Sequence[Any], start: Any) -> Picture:
    """Each item going into the step, with the answer so far."""
    answers = list(accumulate(items, step, initial=start))
    box = max(label_width(repr(value)) for value in [*items, *answers])
    pitch, left = box + 104, 110 + box / 2
    shapes = [text(16, 36, "items", GREY, "start"), text(16, 120, "so far", GREY, "start")]
    for at, item in enumerate(items):
        x = left + (at + 0.5) * pitch
        shapes += [
            label(x, 36, repr(item), AMBER),
            arrow(x, 54, x, 106),
            arrow(x - 52, 120, x + 52, 120),
            rectangle(x - 28, 106, 52, 28, INK, INK) + text(x - 2, 120, "step", WHITE),
        ]
    for at, answer in enumerate(answers):
        colour = GREEN if at == len(items) else BLUE
        shapes.append(label(left + at * pitch, 120, repr(answer), colour, box))
    right = left + len(items) * pitch
    shapes += [text(left, 156, "start", GREY), text(right, 156, "result", GREY)]
    description = f"A fold, step by step: {' -> '.join(map(repr, answers))}"
    return Picture(right + box / 2 + 24, 178, shapes, description)


def chain(*stages: str) -> Picture:
    """Boxes joined by arrows. The stages alternate: a box, the words on an arrow, a box."""
    shapes, x = [], 16
    for at, words in enumerate(stages):
        width = label_width(words) + 16 * (at % 2)
        if at % 2:
            shapes += [arrow(x, 48, x + width, 48), text(x + width / 2, 28, words, AMBER)]
        else:
            shapes.append(label(x + width / 2, 48, words, GREEN if words == stages[-1] else BLUE))
        x += width
    return Picture(x + 16, 86, shapes, " -> ".join(stages))


def tree(choices: Sequence[tuple[str, Sequence[int]]], limit: int) -> Picture:
    """Every way to take one number from each named choice, with the running totals."""
    options = [numbers for _, numbers in choices]
    totals = [sum(path) for path in product(*options)]
    width, left, bottom = max(104 * len(totals), 260), 90, 36 + 84 * len(choices)
    shapes = [text(16, 120 + 84 * at, name, GREY, "start") for at, (name, _) in enumerate(choices)]

    def branch(depth: int, x: float, room: float, total: int) -> None:
        y = 36 + 84 * depth
        if depth == len(choices):
            shapes.append(label(x, y, total, RED if total > limit else GREEN, 48))
            shapes.append(text(x, y + 34, "too much" if total > limit else "fits", GREY))
            return
        share = room / len(options[depth])
        for at, number in enumerate(options[depth]):
            child = x - room / 2 + share * (at + 0.5)
            side, anchor = (-12, "end") if child < x else (12, "start")
            shapes.append(line(x, y + 18, child, y + 66))
            shapes.append(text((x + child) / 2 + side, y + 34, f"+{number}", AMBER, anchor))
            branch(depth + 1, child, share, total + number)
        shapes.append(label(x, y, total, BLUE, 48))

    branch(0, left + width / 2, width, 0)
    description = f"A tree of totals that ends in {', '.join(map(str, totals))}"
    return Picture(left + width + 10, bottom + 56, shapes, description)


def bars(values: Mapping[str, float], unit: str = "", digits: int = 0) -> Picture:
    left = 30 + LETTER * max(map(len, values))
    scale = 360 / (max(values.values()) or 1)
    written = {name: f"{value:.{digits}f}{unit}" for name, value in values.items()}
    shapes = []
    for at, (name, value) in enumerate(values.items()):
        y, length = 26 + 30 * at, round(value * scale, 1)
        shapes += [
            text(left - 12, y, name, INK, "end"),
            f'<rect x="{left}" y="{y - 10}" width="{length:g}" height="20" fill="{BLUE}"/>',
            text(left + length + 8, y, written[name], INK, "start"),
        ]
    description = "; ".join(f"{name}: {value}" for name, value in written.items())
    return Picture(left + 450, 22 + 30 * len(values), shapes, description)


def queue(rows: Mapping[str, Iterable[object]], marked: Collection[object] = ()) -> Picture:
    """Named rows of items, from the front to the back."""
    lists = {title: list(items) for title, items in rows.items()}
    box = max(label_width(item) for items in lists.values() for item in items)
    left = 36 + LETTER * max(map(len, lists))
    right = left + (box + 6) * max(map(len, lists.values()))
    shapes = [text(left, 20, "front", GREY, "start"), text(right - 6, 20, "back", GREY, "end")]
    for row, (title, items) in enumerate(lists.items()):
        shapes.append(text(16, 56 + 46 * row, title, INK, "start"))
        for at, item in enumerate(items):
            colour = AMBER if item in marked else BLUE
            shapes.append(label(left + (box + 6) * at + box / 2, 56 + 46 * row, item, colour, box))
    description = "; ".join(f"{title}: {items}" for title, items in lists.items())
    return Picture(right + 14, 44 + 46 * len(lists), shapes, description)


def _panel(x: float, y: float, width: float, title: str, lines: Sequence[str]) -> str:
    return (
        rectangle(x, y, width, 46 + 24 * len(lines), WHITE, BLUE)
        + rectangle(x, y, width, 34, TINTS[BLUE], BLUE)
        + text(x + width / 2, y + 17, title)
        + "".join(text(x + 12, y + 52 + 24 * at, s, INK, "start") for at, s in enumerate(lines))
    )


def objects(**named: object) -> Picture:
    """What each name refers to, and that object's attributes. Two names may share an object."""
    distinct = list({id(each): each for each in named.values()}.values())
    lines = [[f"{key} = {value!r}" for key, value in vars(each).items()] for each in distinct]
    width = max(label_width(words) for each in lines for words in each) + 10
    middles = {id(each): 16 + width / 2 + (width + 24) * at for at, each in enumerate(distinct)}
    shapes = [
        _panel(middles[id(each)] - width / 2, 92, width, f"a {type(each).__name__}", own)
        for each, own in zip(distinct, lines, strict=True)
    ]
    total = (width + 24) * len(distinct) + 8
    for at, (name, each) in enumerate(named.items()):
        x = total * (at + 0.5) / len(named)
        shapes += [label(x, 32, name, AMBER), arrow(x, 50, middles[id(each)], 92)]
    description = "; ".join(f"{name}: {vars(each)}" for name, each in named.items())
    return Picture(total, 154 + 24 * max(map(len, lines)), shapes, description)


def classes(*parts: str) -> Picture:
    """Classes with their methods. The parts alternate: a module's source, then how it relates
    to the next one (`holds >`, `< holds`, or nothing)."""
    found = [
        next(node for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
        for source in parts[::2]
    ]
    shapes, x, longest = [], 16, 0
    for kind, link in zip(found, [*parts[1::2], ""], strict=True):
        methods = [node.name for node in kind.body if isinstance(node, ast.FunctionDef)]
        width = max(map(label_width, [kind.name, *methods]))
        shapes.append(_panel(x, 16, width, kind.name, methods))
        x, longest = x + width, max(longest, len(methods))
        if link:
            start, end = (x, x + 76) if link.endswith(">") else (x + 76, x)
            shapes += [arrow(start, 110, end, 110), text(x + 38, 90, link.strip("<> "), AMBER)]
        x += 76 if link else 20
    description = f"The classes {', '.join(kind.name for kind in found)}, with their methods"
    return Picture(x - 4, 78 + 24 * longest, shapes, description)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> HTML:
    def row(tag: str, cells: Sequence[object]) -> str:
        texts = (re.sub("`([^`]+)`", r"<code>\1</code>", escape(str(cell))) for cell in cells)
        inner = (f'<{tag} style="text-align: left">{words}</{tag}>' for words in texts)
        return f"<tr>{''.join(inner)}</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return HTML(f"<table><thead>{row('th', headings)}</thead><tbody>{body}</tbody></table>")


def listings(sources: Mapping[str, str]) -> HTML:
    """Pieces of code side by side, under their titles."""
    formatter = HtmlFormatter(noclasses=True, nowrap=True)
    style = f"text-align: left; vertical-align: top; background-color: {WHITE}; color: {INK}"
    cells = "".join(
        f'<td style="{style}"><b>{escape(title)}</b><br><br>'
        f'<pre style="{style}; white-space: pre-wrap">'
        f"{highlight(code, PythonLexer(), formatter)}</pre></td>"
        for title, code in sources.items()
    )
    return HTML(f"<table><tr>{cells}</tr></table>")


def model_answer(sources: Mapping[str, str]) -> HTML:
    """Listings behind a click. A notebook does not save that click, so they always open folded."""
    summary = '<summary style="cursor: pointer"><b>Show the model answer</b></summary>'
    return HTML(f"<details>{summary}{listings(sources).data}</details>")
