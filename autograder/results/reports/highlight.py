"""Python source as lines of HTML, also when it does not parse.

Pygments would take several times as long as all the rest of a feedback page.
"""

import html
import keyword
import re

# A group's name is its CSS class: comment, string, function or class name, keyword, number.
# An unclosed string runs to the end of its line or text, so no match ever has to backtrack.
_TOKEN = re.compile(
    rf"""
    (?=[\#'"]|\b\w) (?:  # For speed: fail at once where no token can start.
      (?P<c> \#.* )
    | (?P<s> (?:\b[bBfFrRtTuU]{{1,2}})?
        (?: (?P<triple>'{{3}}|"{{3}}) (?:[^'"\\]+|\\[\s\S]?|(?!(?P=triple))['"])* (?P=triple)?
          | (?P<quote>['"]) (?:[^'"\\\n]+|\\[\s\S]?|(?!(?P=quote))['"])* (?P=quote)? ) )
    | \b(?: (?P<f> (?:(?<=\bdef\ )|(?<=\bclass\ ))\w+ )
          | (?P<k> (?:{"|".join(keyword.kwlist)})\b )
          | (?P<m> \d[\w.]* ) ) )
    """,
    re.VERBOSE,
)


def highlight(source: str) -> list[str]:
    return _TOKEN.sub(_coloured, html.escape(source, quote=False)).split("\n")


def _coloured(token: re.Match[str]) -> str:
    opening = f'<span class="{token.lastgroup}">'
    return opening + token[0].replace("\n", f"</span>\n{opening}") + "</span>"
