"""Find where top-level statements start in text that Python's own tokenizer gives up on."""

import re

_NEVER_IN_BRACKETS = r"(?:async +)?def +\w|class +\w|import +\w|from +[\w.]+ +import\b"
_DECORATOR = r"@ *[\w.]+ *(?:[(\[#]|$)"

# The start of a line that is more likely a statement than prose or the inside of a literal.
STATEMENT = re.compile(
    rf"^\f*(?:{_NEVER_IN_BRACKETS}|{_DECORATOR}|assert\b|try:|(?:if|for|while|with)\b.*:[ \t]*$"
    r"|(?![^(\[{\n]*,[ \t]*$)[^\W\d][\w.]*(?:\(|(?:, *\w+)* *(?::[^=\n]+)?=))",
    re.MULTILINE,
)
_DEFINITION = re.compile(rf"\f*(?:{_NEVER_IN_BRACKETS})")
_DECORATED = re.compile(r"\f*(?:@|(?:async|def|class)\b)")
_IS_DECORATOR = re.compile(rf"\f*{_DECORATOR}", re.MULTILINE)
_HAS_CLAUSES = re.compile(r"\f*(?:if|for|while|try|async +for)\b")
_CLAUSE = re.compile(r"\f*(?:elif|else|except|finally)\b")
_CONFLICT_IN_A_BODY = re.compile(r"(?:<{7}|={7}|\|{7}).*\n+[ \t]+\S")
_TOKEN = re.compile(
    r"""(?P<line>\n(?=\f*[^ \t\f\n\#]))
      | (?P<triple>\"{3}|'{3})
      | (?P<open>[(\[{]) | (?P<close>[)\]}])
      | "(?:[^"\\\n]|\\.)*"? | '(?:[^'\\\n]|\\.)*'? | \#[^\n]*
      | \\(?!\n(?:def|class)\ ).""",
    re.VERBOSE | re.DOTALL,
)
_STRING_END = {quote: re.compile(rf"\\.|({quote})", re.DOTALL) for quote in ('"""', "'''")}
_BEFORE_OPENING_QUOTES = re.compile(r"(?::[ \t]*\n[ \t]+|\w = )[rf]?\Z")


def statement_starts(text: str) -> list[int]:
    """The offsets at which top-level statements start, from 0, in one pass over the text."""
    starts = [0]
    brackets: list[int] = []  # For each open bracket, how many starts lie before it.
    position = 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token.lastgroup == "open":
            brackets.append(len(starts))
        elif token.lastgroup == "close" and brackets:
            del starts[brackets.pop() :]
        elif token.lastgroup == "triple":
            position = _string_end(text, position, token[0])
        elif token.lastgroup == "line":
            if _DEFINITION.match(text, position):
                brackets.clear()
            # A start inside a bracket is kept only if the bracket is never closed.
            if not brackets or STATEMENT.match(text, position):
                starts.append(position)
    return _without_continuations(text, starts)


def _string_end(text: str, start: int, quote: str) -> int:
    """Where code resumes after triple quotes: if they were never closed, at the next statement."""
    closing = next((found for found in _STRING_END[quote].finditer(text, start) if found[1]), None)
    end = closing.start() if closing else len(text)
    statement = STATEMENT.search(text, start, end)
    if not closing:
        return statement.start() - 1 if statement else end
    opens_the_next_string = text[end + 3 : end + 4].isalpha() or _BEFORE_OPENING_QUOTES.search(
        text, max(start, end - 80), end
    )
    return statement.start() - 1 if statement and opens_the_next_string else closing.end()


def _without_continuations(text: str, starts: list[int]) -> list[int]:
    """Drop the unindented lines that continue the statement above them, such as `else:`."""
    kept = [0]
    after_decorator = bool(_IS_DECORATOR.match(text))
    for start in starts[1:]:
        if not (
            (after_decorator and _DECORATED.match(text, start))
            or (_CLAUSE.match(text, start) and _HAS_CLAUSES.match(text, kept[-1]))
            or _CONFLICT_IN_A_BODY.match(text, start)
        ):
            kept.append(start)
        after_decorator = bool(_IS_DECORATOR.match(text, start))
    return kept
