"""Python source as lines of HTML."""

import html


def highlight(source: str) -> list[str]:
    return html.escape(source).split("\n")
