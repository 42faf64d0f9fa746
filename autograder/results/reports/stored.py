"""`results.json`: a run's records, written and read back whole."""

import json
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from autograder.base.errors import UsageError
from autograder.base.output_names import RESULTS
from autograder.base.records import CriterionResult, Grade, Results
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


@lru_cache(maxsize=4096)  # A class has the same results over and over.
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
        "how_tests_ran": grade.how_tests_ran,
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


def read_results(path: str | os.PathLike[str]) -> Results:
    """Read a `results.json`, given itself or its folder."""
    path = Path(path, RESULTS) if os.path.isdir(path) else Path(path)
    try:
        run = json.loads(path.read_bytes())
        if run["format"] != FORMAT:
            raise UsageError(f"{path} is in format {run['format']}; this grader reads {FORMAT}.")
        for each in (each for grade in run["submissions"] for each in grade["criteria"]):
            each["is_partial"] = each.get("partial", False)
            if each["mistake"] is not None:
                each["diagnosis"] = {**each, "id": each["mistake"], "title": each["mistake_title"]}
        run |= {"grades": run["submissions"], "ledger": run.get("input", {})}
        return msgspec.convert(run, Results)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, RecursionError, msgspec.MsgspecError) as error:
        raise UsageError(f"{path} is damaged, or is no results.json that `grade` wrote.") from error
