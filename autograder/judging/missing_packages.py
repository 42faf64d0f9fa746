"""Whether a failure may come from a package or a newer Python that the grader lacks."""

import ast
import re
import sys
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from autograder.execution.runner import GraderTrouble
from autograder.exercise.model import Criterion
from autograder.judging.failure_record import Failure, Kind
from autograder.source.absent_modules import cure_for, lacks_module
from autograder.source.bindings import Definition
from autograder.source.meanings import Member, Outside
from autograder.source.newer_names import NEWER_KEYWORDS, NEWER_NAMES
from autograder.source.program import Program
from autograder.source.reach import Reach, Use
from autograder.source.scopes import Bound, Function
from autograder.source.shared_state import imported_modules

_LOOKING_UP = ("NameError", "ImportError", "ModuleNotFoundError", "AttributeError", "TypeError")
# These failures show that the code ran, so a missing package is unlikely to be their cause.
_EVIDENT = (Kind.WRONG_VALUE, Kind.CHANGED_ARGUMENT, Kind.ERROR, Kind.STOPPED, Kind.NOT_WRITTEN)
# For each feature of a newer Python, the words that any code which uses it must contain.
_NEWER_WORDS = [
    *({*name.removeprefix("builtins").split(".")} - {""} for name in NEWER_NAMES),
    *map(set, NEWER_KEYWORDS),
]


class MissingFeature(NamedTuple):
    trouble: GraderTrouble
    words: frozenset[str]  # An error that it causes names one of these.
    is_at_load: bool = False  # A top-level statement failed, which could cause any failure.
    minor: int = 0  # The Python that has it, as in 3.minor.


def missing_package_behind(
    failure: Failure, criterion: Criterion, program: Program, stand_ins: Collection[str]
) -> GraderTrouble | None:
    is_source_rule = failure.kind is Kind.RULE and failure.cause is None
    if is_source_rule or not _may_lack_something(program):
        return None
    has_error = failure.error in _LOOKING_UP
    judged = [*criterion.judges, *(f"{name}.__init__" for name in criterion.targets)]
    if has_error or failure.kind is Kind.SYNTAX_ERROR:  # A suite may call more than it judges.
        earlier = program.exercise.prerequisites(criterion)
        judged += [name for each in (criterion, *earlier) for name in each.targets]
    tests = criterion.kind.judges_own_tests
    reach = Reach(
        program, judged, stand_ins, is_generous=True, tests=tests, whole_classes=has_error
    )
    named = set(re.findall(r"\w+", failure.error_text)) if has_error else set()
    is_undefined = failure.error == "NameError" and any(
        name in named and isinstance(module.names[name][-1].value, Definition | ast.alias)
        for module in reach.lookup.modules.values()
        for name in module.names
    )
    may_be_hidden = any(isinstance(use.step.node, ast.Try) for use in reach.uses)
    is_evident = failure.kind in _EVIDENT and not (may_be_hidden or is_undefined)
    if failure.kind is Kind.SYNTAX_ERROR and not any(_is_newer(t, program) for t in judged):
        return None
    lacks = [
        each
        for each in _missing_features(reach)
        if each.is_at_load or each.words & named or not is_evident
    ]
    return max(lacks, key=lambda each: each.minor).trouble if lacks else None


def _is_newer(target: str, program: Program) -> bool:
    found = program.found.get(target)
    return bool(found and getattr(found.site.statement, "needs_minor", 0))


@lru_cache(maxsize=1)
def _may_lack_something(program: Program) -> bool:
    """A quick first check, since most code needs nothing that the grader lacks."""
    if any(b.needs_minor for p in program.files for b in p.broken):
        return True
    if any(words <= program.all_words for words in _NEWER_WORDS):
        return True
    return any(lacks_module(name, program) for name in imported_modules(program.statements) if name)


def _missing_features(reach: Reach) -> Iterator[MissingFeature]:
    program = reach.lookup.program
    for parsed in program.files:
        for broken in parsed.broken:
            parts = {node for statement in broken.rewritten for node in ast.walk(statement)}
            if not parts.isdisjoint(reach.units):
                what = f"the syntax in {parsed.file.place(broken.line)}"
                is_value = not isinstance(broken.rewritten[0], Definition)
                yield _newer(what, broken.needs_minor, broken.names, is_at_load=is_value)
    # The reference passed its tests, so they must supply a fake of any missing package it uses.
    faked = imported_modules(program.handout.reference_statements)
    for dotted, use in reach.outside_names():
        first = dotted.partition(".")[0]
        words = {*dotted.split("."), getattr(use.step.node, "id", "")}
        is_at_load = not isinstance(use.unit, Function)
        if _has_fallback(use):
            continue
        if newer := next((n for n in NEWER_NAMES if f"{dotted}.".startswith(f"{n}.")), None):
            what = newer.removeprefix("builtins.")
            yield _newer(what, NEWER_NAMES[newer], words, is_at_load=is_at_load)
        elif first not in (*NEWER_NAMES, *faked) and lacks_module(first, program):
            trouble = GraderTrouble(f"it uses {first}, which is not installed", cure_for(first))
            yield MissingFeature(trouble, frozenset(words), is_at_load)
    for use in reach.uses:
        match use.step.node:
            case ast.Attribute(attr=name) if f".{name}" in NEWER_NAMES:
                if any(isinstance(each, Member | Outside) for each in use.meanings):
                    yield _newer(f"the method {name}", NEWER_NAMES[f".{name}"], [name])
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), keywords=keywords):
                for keyword in (each.arg or "" for each in keywords):
                    if minor := NEWER_KEYWORDS.get((name, keyword)):
                        yield _newer(f"{name}({keyword}=...)", minor, [name, keyword])


def _has_fallback(use: Use) -> bool:
    """Whether an `except` block defines the name in another way, as after `ImportError`."""
    bounds = [each for each in use.meanings if isinstance(each, Bound)]
    return any(
        isinstance(block, ast.Try) and any(bound.statement is each for each in handler.body)
        for bound in bounds
        for block in bound.scope.body
        for handler in getattr(block, "handlers", ())
    )


def _newer(
    what: str, minor: int, words: Collection[str], *, is_at_load: bool = False
) -> MissingFeature:
    cause = f"{what} is newer than the grader's Python 3.{sys.version_info.minor}"
    trouble = GraderTrouble(cause, f"Grade with Python 3.{minor} or later")
    return MissingFeature(trouble, frozenset(words), is_at_load, minor)
