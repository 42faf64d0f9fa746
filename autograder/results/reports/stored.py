"""`results.json`: a run's records, written and read back whole."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, fields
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


def results_json(results: Results) -> Iterator[str]:
    """The file in pieces, so that a large class is never held twice. A line per criterion."""
    run = {
        "exercise": results.exercise,
        "title": results.title,
        "is_class": results.is_class,
        "strays": results.strays,
        "input": {"counts": results.ledger.counts, **asdict(results.ledger)},
        "warnings": results.warnings,
        "changes": results.changes,
        "gradebook_has_gaps": results.gradebook_has_gaps,
        "uploads": results.uploads,
        "similar": list(map(asdict, results.similar)),
    }
    yield f'{OPENING},\n {_members(run)},\n "submissions": ['
    for number, grade in enumerate(results.grades):
        criteria = ",\n    ".join(json.dumps(_criterion(result)) for result in grade.criteria)
        yield ",\n" if number else "\n"
        yield f'  {{{_members(_submission(grade))},\n   "criteria": [\n    {criteria}]}}'
    yield "]}\n"


def _members(values: dict[str, Any]) -> str:
    return json.dumps(values)[1:-1]


def _flat(
    record: DialogueLine | TraceRow | Origin | Finding | Override | Comment | Person,
) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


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
        "comments": [_flat(comment) for comment in grade.comments],
        "name": grade.name,
        "section": grade.section,
        "people": [_flat(person) for person in grade.people],
        "problem": grade.problem,
        "origin": _flat(grade.origin),
        "notes": [_flat(note) for note in grade.notes],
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
        "title": result.title,
        "is_bonus": result.is_bonus,
        "hint": diagnosis.hint if diagnosis else hint(result),
        "mistake": diagnosis and diagnosis.id,
        "mistake_title": diagnosis and diagnosis.title,
        "next_step": result.next_step,
        "findings": [_flat(finding) for finding in result.findings],
        "trace": [_flat(row) for row in result.trace],
        "dialogue": [_flat(line) for line in result.dialogue],
        "failure_key": result.failure_key,
        "follow_through": result.by_follow_through,
        "stand_ins": result.stand_ins,
        "override": result.override and _flat(result.override),
    }


def read_results(path: str | os.PathLike[str]) -> Results:
    """Read a `results.json`, given itself or its folder."""
    path = Path(path, RESULTS) if os.path.isdir(path) else Path(path)
    try:
        run = json.loads(path.read_bytes(), object_hook=_record)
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


def _record(values: dict[str, Any]) -> object:
    """Make records while parsing: as dictionaries, a large class takes twice the memory."""
    if "outcome" in values:
        return _read_criterion(values)
    if "criteria" not in values:
        return values
    if not all(isinstance(result, CriterionResult) for result in values["criteria"]):
        raise ValueError("a criterion has no outcome")
    return Grade(
        id=values["id"],
        student=values["student"],
        exercise=values["exercise"],
        criteria=tuple(values["criteria"]),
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
    )
