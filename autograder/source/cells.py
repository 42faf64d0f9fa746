"""A notebook's code cells as one `SourceFile`. The self-check uses it: standard library only."""

import re
from collections.abc import Iterable, Iterator

from autograder.base.records import Cell, SourceFile

# Cell magics whose body is Python.
_PYTHON_CELL = re.compile(
    r"%%(?:time|timeit|capture|prun|debug|memit|i?pytest|run_pytest|python3?|script\s+python3?)\b"
    r"|%%(?:writefile|file)\s.*\.py\b"
)
_IPYTHON_LINE = re.compile(
    r"""[%!?]
    | [\w.,*()\[\] \t]+ = [ \t]* (?: !(?!=) | %[^\W\d] )  # files = !ls
    | [\w.*\[\]]+ \?\?? \s* $                             # reduce?
    | (?:pip3?|conda) [ \t]+ install \b
    """,
    re.VERBOSE,
)
# `%time` runs its statement, which may bind a name.
_TIMED = re.compile(r"^([\w., \t]+=[ \t]*)?%time[ \t]+(?=[^\s-])")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.)(?: |$)")
_TOKEN = re.compile(r"""\\.?|'''|\"\"\"|['"#()\[\]{}]""")


def notebook_source(path: str, cells: Iterable[tuple[int, str]]) -> SourceFile:
    """Join (number, source) pairs, leaving out the self-check. No line is added or removed."""
    lines: list[str] = []
    starts = []
    for number, source in cells:
        if source.strip() and not source.lstrip().startswith("# Self-check"):
            starts.append(Cell(number, len(lines) + 1))
            lines += python_of(source).split("\n")
    return SourceFile(path, "".join(f"{line}\n" for line in lines), tuple(starts))


def python_of(cell: str) -> str:
    """The same lines, with IPython's own syntax turned into comments."""
    return "\n".join(_python_lines(re.split(r"\r\n?|\n", cell.rstrip())))


def _python_lines(lines: list[str]) -> Iterable[str]:
    first = next((line for line in lines if line.strip()[:1] not in ("", "#")), "")
    code = first.lstrip()
    if code.startswith("%%") and not _PYTHON_CELL.match(code):
        return [f"# {line}" for line in lines]
    # Like IPython, accept a cell that was pasted with its indentation or its prompts.
    lines = [line.removeprefix(first.removesuffix(code)) for line in lines]
    if code.startswith(">>>"):
        lines = [_PROMPT.sub("", line) for line in lines]
    return _without_magics(lines)


def _without_magics(lines: list[str]) -> Iterator[str]:
    """Only a line that starts a statement can be a magic: in brackets, `% 2` is Python."""
    quote, depth, is_continued, in_magic = "", 0, False, False
    for line in lines:
        if in_magic:
            in_magic = line.endswith("\\")
            yield f"# {line}"
            continue
        if not (quote or depth or is_continued):
            code = line.lstrip()
            indent = line.removesuffix(code)
            code = _TIMED.sub(r"\1", code)
            if _IPYTHON_LINE.match(code):
                in_magic = line.endswith("\\")
                yield f"{indent}pass  # {code}" if indent else f"# {code}"
                continue
            line = indent + code
        quote, depth, is_continued = _state_after(line, quote, depth)
        yield line


def _state_after(line: str, quote: str, depth: int) -> tuple[str, int, bool]:
    """The open quote, the number of open brackets, and whether a backslash ends the line."""
    token = ""
    for token in _TOKEN.findall(line):
        if quote:
            quote = "" if token.startswith(quote) else quote
        elif token == "#":
            break
        elif token[0] in "'\"":
            quote = token
        elif token in "([{":
            depth += 1
        elif token in ")]}":
            depth = max(depth - 1, 0)
    is_continued = token == "\\"
    return quote if len(quote) == 3 or is_continued else "", depth, is_continued
