"""Markdown, formulas and HTML from a notebook, as HTML in which nothing can run or load.

Its libraries are slow to import, so only a page that shows a notebook imports this.
"""

import base64
import html
import re
from collections.abc import Mapping
from functools import cache, lru_cache, partial
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MOST_TAGS = 10_000  # Tags inside one another take quadratic time to parse.
LONGEST_FORMULA = 2_000
_TEXT_TAGS = """a b blockquote br caption code dd del div dl dt em h4 h5 h6 hr i img ins kbd li mark
    ol p pre s span strong sub sup table tbody td tfoot th thead tr u ul"""
_MATH_TAGS = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = """accent columnalign display displaystyle fence form largeop linethickness
    mathvariant movablelimits stretchy"""
# No id, class or style, with which a notebook could pose as a part of the page.
_ATTRIBUTES = {
    **{tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()},
    **{tag: {"colspan", "rowspan"} for tag in ("td", "th")},
    "*": set(),
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "mspace": {"width"},
}
# Parsers copy these unclosed tags into every later paragraph. Without attributes, only a few.
_STYLED = re.compile(r"(?i)<(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^>]*>?")
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[\w+/=\s]*", re.ASCII)
_NOT_INSIDE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="330" height="24"><text x="6" y="17"'
    ' font-family="sans-serif" font-size="13">[A picture from outside the notebook: not loaded]'
    "</text></svg>"
)


def picture_address(form: str, content: str) -> str:
    """As the source of an `<img>`, even an SVG can neither run a script nor load a file."""
    if form == "image/svg+xml" and "<" in content:
        content = base64.b64encode(content.encode(errors="replace")).decode()
    address = f"data:{form};base64,{''.join(content.split())}"
    return address if _PICTURE.fullmatch(address) else "data:,"


@lru_cache(maxsize=1024)  # The questions are the same in every student's notebook.
def from_markdown(text: str, pictures: tuple[tuple[str, str], ...] = ()) -> str:
    """`pictures` are the cell's attachments: each one's name and address."""
    return from_html(_markdown().render(text), dict(pictures))


def from_html(text: str, pictures: Mapping[str, str] | None = None) -> str:
    if text.count("<") > MOST_TAGS:
        return "<p>[This part is too large to show.]</p>"
    text = re.sub(r"(?i)<(/?)h[123]\b", r"<\1h4", text)  # The higher ones are the page's own.
    text = _STYLED.sub(r"<\1>", text)
    return nh3.clean(
        text.encode(errors="replace").decode(),
        tags={*_TEXT_TAGS.split(), *_MATH_TAGS.split()},
        attributes=_ATTRIBUTES,
        attribute_filter=partial(_attribute, pictures or {}),
        url_schemes={"http", "https", "data", "attachment"},
    )


def _attribute(pictures: Mapping[str, str], tag: str, name: str, value: str) -> str | None:
    if name == "href":
        return value if value.startswith(("http://", "https://")) else None
    if name == "src":
        value = pictures.get(unquote(value.removeprefix("attachment:")), value)
        return value if _PICTURE.fullmatch(value) else picture_address("image/svg+xml", _NOT_INSIDE)
    return value


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # "$5 or $6" is not a formula.
        double_inline=True,
        renderer=lambda tex, options: _formula(tex, options["display_mode"]),
    )
    return parser.use(amsmath_plugin, renderer=partial(_formula, is_block=True))


def _formula(tex: str, is_block: bool) -> str:
    """As MathML, which browsers draw by themselves; or else as it was typed."""
    from latex2mathml.converter import convert

    typed = f"<code>{html.escape(tex)}</code>"
    # A few macros that use one another can grow without bound.
    if len(tex) > LONGEST_FORMULA or re.search(r"\\(def|(re)?new[a-z]+)(?<!newline)\b", tex):
        return typed
    tex = re.sub(r"\\(begin|end)\{(aligned|eqnarray\*?)\}", r"\\\1{align*}", tex)
    try:
        return convert(tex, display="block" if is_block else "inline")
    except Exception:  # It has a dozen errors of its own, and raises Python's too.
        return typed
