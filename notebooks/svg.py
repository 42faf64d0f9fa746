"""Shapes, and a picture that a notebook can show."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape

INK, GREY, PAPER, WHITE = "#1f2933", "#66727f", "#f5f7fa", "#ffffff"
BLUE, GREEN, RED, AMBER = "#1d5fb0", "#17694a", "#b3261e", "#9a5b00"
TINTS = {BLUE: "#e1edfb", GREEN: "#dcf3e7", RED: "#fde5e2", AMBER: "#fdf0d5"}
LETTER = 10  # The width of one character of a label.


@dataclass(frozen=True)
class Picture:
    """A drawing on its own background, so that it suits a dark theme too."""

    width: float
    height: float
    shapes: list[str]
    description: str
    background: str = PAPER

    def _repr_svg_(self) -> str:
        size = f'width="{self.width:g}" height="{self.height:g}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size}'
            f' viewBox="0 0 {self.width:g} {self.height:g}" font-size="16"'
            ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">'
            f'<rect {size} rx="10" fill="{self.background}"/>{"".join(self.shapes)}</svg>'
        )

    def _repr_html_(self) -> str:
        # JupyterLab hides a stored SVG until the notebook is trusted, but shows an <img>.
        data = b64encode(self._repr_svg_().encode()).decode()
        return f'<img alt="{escape(self.description)}" src="data:image/svg+xml;base64,{data}">'

    def __repr__(self) -> str:
        return self.description


def text(
    x: float, y: float, words: object, colour: str = INK, anchor: str = "middle", size: int = 16
) -> str:
    """`y` is the middle of the line."""
    return (
        f'<text x="{x:g}" y="{y + size * 0.35:g}" fill="{colour}" text-anchor="{anchor}"'
        f' font-size="{size}">{escape(str(words))}</text>'
    )


def rectangle(x: float, y: float, width: float, height: float, fill: str, edge: str) -> str:
    return (
        f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="6"'
        f' fill="{fill}" stroke="{edge}" stroke-width="1.5"/>'
    )


def label_width(words: object) -> int:
    return LETTER * len(str(words)) + 22


def label(x: float, y: float, words: object, colour: str = INK, width: float = 0) -> str:
    """Words in a box, centred on a point."""
    width = width or label_width(words)
    box = rectangle(x - width / 2, y - 18, width, 36, TINTS.get(colour, WHITE), colour)
    return box + text(x, y, words)


def line(x1: float, y1: float, x2: float, y2: float, colour: str = GREY) -> str:
    return f'<path d="M{x1:g} {y1:g}L{x2:g} {y2:g}" stroke="{colour}" stroke-width="2"/>'


def arrow(x1: float, y1: float, x2: float, y2: float, colour: str = GREY) -> str:
    tip = complex(x2, y2)
    back = complex(x1 - x2, y1 - y2)
    step = back / abs(back)
    corners = (tip, tip + step * (11 + 5j), tip + step * (11 - 5j))
    points = " ".join(f"{corner.real:.1f},{corner.imag:.1f}" for corner in corners)
    neck = tip + step * 8
    shaft = line(x1, y1, round(neck.real, 1), round(neck.imag, 1), colour)
    return f'{shaft}<polygon points="{points}" fill="{colour}"/>'
