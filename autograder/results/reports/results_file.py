"""`results.json`: a run's records, written and read back whole."""

import json
import os
from collections.abc import Collection, Iterator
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
_FIRST_KEYS = "id student name section status stars possible bonus points points_possible score"


def results_json(results: Results) -> Iterator[str]:
    """The file in pieces, so that a large class is never held twice. A line per criterion."""
    run = _fields(results, but=("grades", "ledger"))
    run["input"] = {"counts": results.ledger.counts, **_fields(results.ledger)}
    yield f'{OPENING},\n {_members(run)},\n "submissions": ['
    for number, grade in enumerate(results.grades):
        criteria = ",\n    ".join(map(_criterion_line, grade.criteria))
        yield ",\n" if number else "\n"
        yield f'  {{{_members(_submission(grade))},\n   "criteria": [\n    {criteria}]}}'
    yield "]}\n"


def _members(values: dict[str, Any]) -> str:
    return _encode(values)[1:-1]


def _fields(record: Any, but: Collection[str] = ()) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__ if name not in but}


_encode = json.JSONEncoder(default=_fields, check_circular=False).encode


def _submission(grade: Grade) -> dict[str, Any]:
    """The documented fields come first."""
    first = {name: getattr(grade, name) for name in _FIRST_KEYS.split()}
    return first | _fields(grade, but=("criteria",))


@lru_cache(maxsize=4096)  # Many students have identical results.
def _criterion_line(result: CriterionResult) -> str:
    diagnosis = result.diagnosis
    worked_out = {
        "points": result.points,
        "partial": result.is_partial,
        "hint": diagnosis.hint if diagnosis else hint(result),
        "mistake": diagnosis and diagnosis.id,
        "mistake_title": diagnosis and diagnosis.title,
        "follow_through": result.by_follow_through,
    }
    return _encode(_fields(result, but=("is_partial", "diagnosis")) | worked_out)


def read_results(path: str | os.PathLike[str]) -> Results:
    """Read a `results.json`. `path` is the file, or the folder that holds it."""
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
        raise UsageError(f"{path} is damaged, or is not a results.json from `grade`.") from error
