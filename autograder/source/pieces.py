"""Parse a student's file so that a syntax error loses only the top-level statement it is in."""

import ast
import keyword
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from autograder.base.records import SourceFile
from autograder.exercise.stubs import NamedFunction
from autograder.source.bindings import bindings, first_line_of
from autograder.source.newer_syntax import in_older_syntax
from autograder.source.statement_starts import STATEMENT, statement_starts

# After this many errors, no more are reported, and only likely statements are still parsed.
_MAX_ERRORS = 500
_MAX_REWRITE_LENGTH = 50_000  # Characters. A longer statement is not checked for newer syntax.

_DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)", re.IGNORECASE)
_MISSPELT_DEFINITION = re.compile(r"(?:\w+ +)?(\w+) *\(.*[:{]\s*(?:#.*)?$")
_ASSIGNMENT = re.compile(r"\s*(\w[\w, ]*)(?::[^=]*)?=(?!=)")
_INDENTED_RESULT = re.compile(r"^[ \t]+(?:return|yield)\b", re.MULTILINE)


class Broken(NamedTuple):
    """A top-level statement that does not parse."""

    line: int  # Of the error, in the file's text.
    message: str
    names: tuple[str, ...]  # The top-level names that it was evidently meant to bind.
    first_line: int
    needs_minor: int = 0  # 12 if it is valid from Python 3.12 on. 0 for a real error.
    rewritten: tuple[ast.stmt, ...] = ()  # Newer code in this Python's syntax, only for analysis.


class Parsed(NamedTuple):
    """A file's top-level statements: those that parse, and those that do not."""

    file: SourceFile
    statements: tuple[ast.stmt, ...]
    broken: tuple[Broken, ...]

    @property
    def readable(self) -> list[ast.stmt]:
        """All that can be analysed: the statements, and those rewritten from a newer syntax."""
        statements = list(self.statements)
        for newer in (statement for each in self.broken for statement in each.rewritten):
            later = (at for at, each in enumerate(statements) if each.lineno > newer.lineno)
            statements.insert(next(later, len(statements)), newer)
        return statements


def parse(file: SourceFile) -> Parsed:
    """Parse a module, or a notebook cell by cell. This never raises and never warns."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pieces = [each for text, line in _cells_or_file(file) for each in _pieces(file, text, line)]
    return Parsed(
        file,
        tuple(piece for piece in pieces if not isinstance(piece, Broken)),
        tuple(piece for piece in pieces if isinstance(piece, Broken)),
    )


@lru_cache(maxsize=128)
def kit_statements(file: SourceFile) -> tuple[ast.stmt, ...]:
    """The statements of one of the kit's own files. They are cached, so do not change them."""
    return parse(file).statements


def _cells_or_file(file: SourceFile) -> Iterator[tuple[str, int]]:
    """The texts that Python would be given one at a time, each with its first line."""
    if not file.cells:
        yield file.text, 1
        return
    lines = file.text.split("\n")
    for start, end in pairwise([1, *(cell.first_line for cell in file.cells), len(lines) + 1]):
        yield "\n".join(lines[start - 1 : end - 1]), start


def _try_parse(text: str, first_line: int) -> list[ast.stmt] | SyntaxError:
    """The statements, numbered from `first_line`, or the error, numbered from 1."""
    try:
        if sys.version_info < (3, 11) and len(text) > 20_000:
            # There `ast.parse` overflows the C stack on a tree so deep that `compile` refuses it.
            with suppress(SyntaxError):
                compile("pass\n" + text, "<depth>", "exec", dont_inherit=True)
        module = ast.parse(text)
    except SyntaxError as error:
        failure = error
    except ValueError:
        failure = SyntaxError("source code contains a character that Python cannot read")
    except (RecursionError, MemoryError):
        failure = SyntaxError("this statement is nested too deeply for Python to read")
    else:
        return (ast.increment_lineno(module, first_line - 1) if first_line > 1 else module).body
    if "\0" in text:
        failure = SyntaxError("source code cannot contain null bytes")
        failure.lineno = text.count("\n", 0, text.index("\0")) + 1
    return failure


def _pieces(file: SourceFile, text: str, line: int) -> list[ast.stmt | Broken]:
    whole = _try_parse(text, line)
    if not isinstance(whole, SyntaxError):
        return [*whole]
    pieces: list[ast.stmt | Broken] = []
    errors = 0
    for start, end in pairwise([*statement_starts(text), len(text)]):
        piece = text[start:end]
        if errors < _MAX_ERRORS or STATEMENT.match(piece):
            result = _try_parse(piece, line)
            if isinstance(result, SyntaxError):
                errors += 1
                if errors <= _MAX_ERRORS and (newer := _in_newer_syntax(piece, line, result)):
                    pieces.append(newer)
                elif errors <= _MAX_ERRORS:
                    _add_broken(file, piece, line, result, pieces)
            elif not (pieces and isinstance(pieces[-1], Broken) and piece.startswith("return")):
                pieces.extend(result)
        line += piece.count("\n")
    return pieces


def _in_newer_syntax(text: str, line: int, error: SyntaxError) -> Broken | None:
    older, minor = in_older_syntax(text) if len(text) < _MAX_REWRITE_LENGTH else (text, 0)
    if not minor or isinstance(statements := _try_parse(older, line), SyntaxError):
        return None
    names = tuple(name for statement in statements for name, _ in bindings(statement))
    at = line + min(error.lineno or 1, text.count("\n") + 1) - 1
    return Broken(at, f"it needs Python 3.{minor}", names, line, minor, tuple(statements))


def _add_broken(
    file: SourceFile, text: str, line: int, error: SyntaxError, pieces: list[ast.stmt | Broken]
) -> None:
    """Add text that does not parse to `pieces`, with the names that it was meant to define."""
    lines = text.rstrip().split("\n")
    at = min(max(error.lineno or 1, 1), len(lines)) - 1
    message = re.sub(
        r"(?<=[nt] )line (\d+)", lambda found: file.line_name(int(found[1]) + line - 1), error.msg
    )
    broken = Broken(line + at, message, _intended_names(lines), line)
    last = pieces[-1] if pieces else None
    if isinstance(last, NamedFunction) and _interrupts(text, last):
        pieces[-1] = broken._replace(names=(last.name,), first_line=first_line_of(last))
    elif before := _complete_before(lines, at, line, error):
        pieces.extend(before)
        pieces.append(broken._replace(names=_intended_names(lines[at:]), first_line=line + at))
    elif broken.names or not isinstance(last, Broken) or not _is_rest_of_body(text):
        pieces.append(broken)


def _is_rest_of_body(text: str) -> bool:
    """Whether an unindented line is followed by what can only be part of a function."""
    head = text.partition("\n")[0]
    is_header = _DEFINITION.match(head) or _misspelt_name(head) or head.startswith("@")
    return not is_header and bool(_INDENTED_RESULT.search(text))


def _interrupts(text: str, function: NamedFunction) -> bool:
    """Whether `text` is the rest of the function. Its first half must not be graded alone."""
    return not _is_finished(function) and _is_rest_of_body(text)


def _is_finished(function: NamedFunction) -> bool:
    last = function.body[-1]
    while isinstance(last, ast.If) and last.orelse:
        last = last.orelse[-1]
    return isinstance(last, ast.Return | ast.Raise | ast.Try | ast.Match)


def _complete_before(lines: list[str], at: int, line: int, error: SyntaxError) -> list[ast.stmt]:
    """The statement above a wrongly indented line, if that line is no part of it."""
    if not isinstance(error, IndentationError):
        return []
    before = _try_parse("\n".join(lines[:at]), line)
    if isinstance(before, SyntaxError) or not before:
        return []
    last = before[-1]
    if not hasattr(last, "body"):
        return before
    if not isinstance(last, NamedFunction):
        return []
    return before if _indent(lines[at]) < last.body[0].col_offset and _is_finished(last) else []


def _intended_names(lines: list[str]) -> tuple[str, ...]:
    code = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    # Several statements that are all indented by mistake make one piece.
    margin = _indent(code[0]) if code else 0
    heads = [line for line in code if _indent(line) == margin]
    if heads and not margin:
        is_decorated = heads[0].startswith("@")
        heads = [line for line in heads if not is_decorated or _DEFINITION.match(line)][:1]
    names = (name.strip() for head in heads for name in _names_in(head).split(","))
    return tuple(name for name in names if name.isidentifier() and not keyword.iskeyword(name))


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs())


def _names_in(head: str) -> str:
    found = _DEFINITION.match(head) or _ASSIGNMENT.match(head)
    return found[1] if found else _misspelt_name(head)


def _misspelt_name(head: str) -> str:
    """The name in a header such as `deff total(hand):`, or nothing."""
    found = _MISSPELT_DEFINITION.match(head[:200])
    return found[1] if found and not keyword.iskeyword(re.split(r"\W", head)[0]) else ""
