"""Tell newer Python's syntax from a real syntax error, by rewriting it in the older syntax."""

import re
import sys
from collections.abc import Iterator

_STRING_OR_COMMENT = re.compile(r"""\#.*|(?:\b([a-zA-Z]{1,2}))?('''|\"\"\"|'|")""")
_IN_A_FIELD = re.compile(rf"{_STRING_OR_COMMENT.pattern}|!=|[(\[{{}}\])!:]")
_IN_TEXT = re.compile(r"""\\N\{.*?\}|\\[^{}]|\{\{|\}\}|[{}\n'"]""")
_BRACKETS = r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])+\]"
_GENERIC = re.compile(rf"\b(def|class|type)[ \t]+(\w+)[ \t]*({_BRACKETS})(?=[ \t]*[(:=])")
_REWRITES = (
    (11, r"\bexcept[ \t]*\*(?=[ \t]*[\w(])", "except "),
    (11, r"(\*\w+[ \t]*:[ \t]*)\*", r"\1"),
    (11, r"(?<=[\w\])])\[((?:[^\[\]\n]*,[ \t]*)?)\*(?=[\w(\[])", r"[\1"),
    (12, r"(?m)^([ \t]*)type[ \t]+(?=[^\W\d]\w*[ \t]*=[^=])", r"\1"),
    # In `except ValueError, error:`, the lower-case name shows that Python 2 was meant.
    (
        14,
        r"\bexcept[ \t]+([\w.]+(?:[ \t]*,[ \t]*(?:\w+\.\w|[A-Z])[\w.]*)+)[ \t]*:",
        r"except (\1):",
    ),
)


def in_older_syntax(text: str) -> tuple[str, int]:
    """The rewritten code, and the minor version that `text` needs (0 if this Python will do).

    The code has the same names on the same lines. It is meant for analysis, and cannot be run.
    """
    rewriter = _Rewriter(text)
    try:
        code = "".join(rewriter.code())
    except (ValueError, RecursionError):
        return text, 0
    code = _GENERIC.sub(rewriter.without_type_parameters, code)
    for minor, pattern, replacement in _REWRITES:
        code, count = re.subn(pattern, replacement, code)
        rewriter.need(minor if count else 0)
    return code, rewriter.minor if rewriter.minor > sys.version_info.minor else 0


class _Rewriter:
    """Reduces each string to its `{...}` expressions. Raises ValueError for an invalid string."""

    def __init__(self, text: str) -> None:
        self._text, self._at, self.minor = text, 0, 0

    def need(self, minor: int) -> None:
        self.minor = max(self.minor, minor)

    def without_type_parameters(self, found: re.Match[str]) -> str:
        inner, count = found[3][1:-1], 1
        while count:
            inner, count = re.subn(r"\([^()]*\)|\[[^\[\]]*\]", "_", inner)
        parts = [part.strip() for part in inner.strip().removesuffix(",").split(",")]
        if not all(re.fullmatch(r"\*{0,2}[^\W\d]\w*\s*([:=].+)?", part) for part in parts):
            return found[0]
        self.need(13 if "=" in inner else 12)
        return f"{found[1]} {found[2]}" + " \\\n" * found[3].count("\n")

    def code(self) -> Iterator[str]:
        while found := _STRING_OR_COMMENT.search(self._text, self._at):
            yield self._text[self._at : found.start()]
            self._at = found.end()
            if found[2]:
                yield self._string(found[1] or "", found[2])
        yield self._text[self._at :]

    def _next(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.search(self._text, self._at)):
            raise ValueError
        self._at = found.end()
        return found

    def _string(self, prefix: str, quote: str) -> str:
        if prefix.lower() not in ("", "u", "b", "r", "br", "rb", "f", "rf", "fr", "t", "rt", "tr"):
            return f"{prefix} {self._string('', quote)}"  # A keyword, as in `if"a"`.
        start, has_fields = self._at, not {"f", "t"}.isdisjoint(prefix.lower())
        self.need(14 if "t" in prefix.lower() else 0)
        fields = "".join(self._fields(quote, has_fields=has_fields))
        lines = self._text.count("\n", start, self._at) - fields.count("\n")
        literal = "''" if not lines else "'''" + "\n" * lines + "'''"
        # Another string may follow at once, so the result must begin and end with a string.
        return f"'' % ({fields}) + {literal} " if fields else f"{literal} "

    def _fields(self, quote: str, *, has_fields: bool, in_format: bool = False) -> Iterator[str]:
        while True:
            token = self._next(_IN_TEXT)[0]
            if in_format and token in ("{{", "}}"):
                token, self._at = token[0], self._at - 1
            if token == quote[0] and self._text.startswith(quote, self._at - 1):
                if in_format:
                    raise ValueError
                self._at += len(quote) - 1
                return
            if token == "}" and in_format:
                return
            if (token == "\n" and len(quote) == 1) or (token == "}" and has_fields):
                raise ValueError
            if token == "{" and has_fields:
                yield from self._field(quote)

    def _field(self, quote: str) -> Iterator[str]:
        start, depth, code = self._at, 0, ""
        while True:
            before, found = self._at, self._next(_IN_A_FIELD)
            code += self._text[before : found.start()]
            if found[2]:
                code += self._string(found[1] or "", found[2])
            elif found[0] in ("}", "!", ":") and not depth:
                break
            elif found[0].startswith("#"):
                self.need(12)
            else:
                depth += (found[0] in "([{") - (found[0] in ")]}")
                code += found[0]
        written = self._text[start : found.start()]
        is_new = quote in written or "\\" in written or ("\n" in written and len(quote) == 1)
        self.need(12 if is_new else 0)
        if not code.strip():
            raise ValueError
        yield f"({re.sub(r'(?<![=!<>])=(?= *$)', '', code)}),"
        if found[0] != "}":
            yield from self._fields(quote, has_fields=True, in_format=True)
