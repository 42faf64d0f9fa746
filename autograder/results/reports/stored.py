"""`results.json`: a run's records, written and read back whole."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from autograder.base.errors import UsageError
from autograder.base.input_ledger import InputLedger
from autograder.base.output_names import RESULTS
from autograder.base.records import (
    Comment,
    CriterionResult,
    Diagnosis,
    DialogueLine,
    Finding,
    Grade,
    Origin,
    Outcome,
    Override,
    Person,
    Results,
    SimilarPair,
    TraceRow,
)
from autograder.base.result_text import hint

FORMAT = 1
OPENING = '{"format": 1, "generator": "card-game-autograder"'
# A class has the same results over and over, and so has the stored run beside it.
_REMEMBERED = 4096
_CRITERION_LINE = re.compile(rb'\n    (\{"id": .*"override": null\})')


def results_json(results: Results) -> Iterator[str]:
    """The file in pieces, so that a large class is never held twice. A line per criterion."""
    run = {
        "exercise": results.exercise,
        "title": results.title,
        "is_class": results.is_class,
        "strays": results.strays,
        "input": {"counts": results.ledger.counts, **_flat(results.ledger)},
        "warnings": results.warnings,
        "changes": results.changes,
        "gradebook_has_gaps": results.gradebook_has_gaps,
        "uploads": results.uploads,
        "similar": results.similar,
    }
    yield f'{OPENING},\n {_members(run)},\n "submissions": ['
    for number, grade in enumerate(results.grades):
        criteria = ",\n    ".join(map(_criterion_line, grade.criteria))
        yield ",\n" if number else "\n"
        yield f'  {{{_members(_submission(grade))},\n   "criteria": [\n    {criteria}]}}'
    yield "]}\n"


def _members(values: dict[str, Any]) -> str:
    return _encode(values)[1:-1]


def _flat(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


_encode = json.JSONEncoder(default=_flat, check_circular=False).encode


@lru_cache(maxsize=_REMEMBERED)
def _criterion_line(result: CriterionResult) -> str:
    return _encode(_criterion(result))


def _submission(grade: Grade) -> dict[str, Any]:
    return {
        "id": grade.id,
        "student": grade.student,
        "exercise": grade.exercise,
        "status": grade.status,
        "stars": grade.stars,
        "possible": grade.possible,
        "bonus": grade.bonus,
        "points": grade.points,
        "points_possible": grade.points_possible,
        "penalty": grade.penalty,
        "score": grade.score,
        "penalty_reason": grade.penalty_reason,
        "comments": grade.comments,
        "name": grade.name,
        "section": grade.section,
        "people": grade.people,
        "problem": grade.problem,
        "origin": grade.origin,
        "notes": grade.notes,
    }


def _criterion(result: CriterionResult) -> dict[str, Any]:
    diagnosis = result.diagnosis
    return {
        "id": result.id,
        "earned": result.earned,
        "outcome": result.outcome.value,
        "message": result.message,
        "points": result.points,
        "points_possible": result.points_possible,
        "partial": result.is_partial,
        "tests_passed": result.tests_passed,
        "tests_total": result.tests_total,
        "share": result.share,
        "title": result.title,
        "is_bonus": result.is_bonus,
        "hint": diagnosis.hint if diagnosis else hint(result),
        "mistake": diagnosis and diagnosis.id,
        "mistake_title": diagnosis and diagnosis.title,
        "next_step": result.next_step,
        "findings": result.findings,
        "trace": result.trace,
        "dialogue": result.dialogue,
        "failure_key": result.failure_key,
        "follow_through": result.by_follow_through,
        "stand_ins": result.stand_ins,
        "override": result.override,
    }


def exercise_in(out: Path) -> str:
    """A quick guess at the exercise of a folder's results, or nothing."""
    with suppress(OSError, ValueError), (out / RESULTS).open("rb") as file:
        if found := re.search(rb'"exercise": (".*?"),', file.read(500)):
            return str(json.loads(found[1]))
    return ""


def read_results(path: str | os.PathLike[str]) -> Results:
    """Read a `results.json`, given itself or its folder."""
    path = Path(path, RESULTS) if os.path.isdir(path) else Path(path)
    try:
        run = _parsed(path.read_bytes())
        if run["format"] != FORMAT:
            raise UsageError(f"{path} is in format {run['format']}; this grader reads {FORMAT}.")
        if not all(map(_is_usable, run["submissions"])):
            raise ValueError("a submission lacks a field, or has one of the wrong type")
        return Results(
            exercise=run["exercise"],
            title=run["title"],
            grades=tuple(run["submissions"]),
            is_class=run["is_class"],
            strays=tuple(run["strays"]),
            ledger=InputLedger.from_dict(run.get("input", {})),
            warnings=tuple(run["warnings"]),
            changes=tuple(run["changes"]),
            gradebook_has_gaps=run["gradebook_has_gaps"],
            uploads=tuple(run.get("uploads", ())),
            similar=tuple(SimilarPair(tuple(p["ids"]), p["score"]) for p in run.get("similar", ())),
        )
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(f"{path} is damaged, or is no results.json that `grade` wrote.") from error


def _parsed(content: bytes) -> Any:
    """Equal lines are parsed once. That is only quicker: any other layout gives the same."""
    with suppress(ValueError, TypeError, KeyError):
        pieces = _CRITERION_LINE.split(content)
        known = dict(enumerate(map(_criterion_in, pieces[1::2])))
        pieces[1::2] = (b"%d" % number for number in known)  # `_record` puts them back.
        return json.loads(b"".join(pieces), object_hook=partial(_record, known))
    return json.loads(content, object_hook=partial(_record, {}))


@lru_cache(maxsize=_REMEMBERED)
def _criterion_in(line: bytes) -> CriterionResult:
    return _read_criterion(json.loads(line))


def _is_usable(grade: object) -> bool:
    """People edit this file by hand. These are the values that a later run works with."""
    if not isinstance(grade, Grade):
        return False
    numbers = [grade.penalty or 0]
    numbers += (n for each in grade.criteria for n in (each.points_possible, each.points or 0))
    return (
        type(grade.id) is type(grade.student) is str
        and all(each.earned in (True, False, None) for each in grade.criteria)
        and all(isinstance(each, int | float) for each in numbers)
    )


def _record(known: dict[int, CriterionResult], values: dict[str, Any]) -> object:
    """Make records while parsing: as dictionaries, a large class takes twice the memory."""
    if "outcome" in values:
        return _read_criterion(values)
    if "criteria" not in values:
        return values
    criteria = (
        each if type(each) is CriterionResult else known[each] for each in values["criteria"]
    )
    return Grade(
        id=values["id"],
        student=values["student"],
        exercise=values["exercise"],
        criteria=tuple(criteria),
        origin=Origin(**values["origin"]),
        notes=tuple(Finding(**note) for note in values["notes"]),
        problem=values["problem"],
        comments=tuple(Comment(**comment) for comment in values.get("comments", ())),
        penalty=values.get("penalty", 0.0),
        penalty_reason=values.get("penalty_reason", ""),
        people=tuple(Person(**person) for person in values.get("people", ())),
    )


def _read_criterion(values: dict[str, Any]) -> CriterionResult:
    diagnosis = Diagnosis(values["mistake"], values["mistake_title"], values["hint"])
    return CriterionResult(
        id=values["id"],
        title=values["title"],
        earned=values["earned"],
        outcome=Outcome(values["outcome"]),
        is_bonus=values["is_bonus"],
        message=values["message"],
        diagnosis=None if values["mistake"] is None else diagnosis,
        next_step=values["next_step"],
        findings=tuple(Finding(**finding) for finding in values["findings"]),
        trace=tuple(TraceRow(**row) for row in values.get("trace", ())),
        dialogue=tuple(DialogueLine(**line) for line in values.get("dialogue", ())),
        failure_key=values.get("failure_key", ""),
        stand_ins=tuple(values["stand_ins"]),
        override=values["override"] and Override(**values["override"]),
        points_possible=values.get("points_possible", 1.0),
        is_partial=values.get("partial", False),
        tests_passed=values.get("tests_passed", 0),
        tests_total=values.get("tests_total", 0),
        share=values.get("share", 0),
    )
