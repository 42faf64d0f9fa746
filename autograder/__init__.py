"""Grade Python exercises: hidden pytest suites and syntax-tree rules award a rubric's stars.

The names in `__all__` are the public API, with `autograder.testing` for the authors of suites.
"""

import importlib
from typing import TYPE_CHECKING, Any

from autograder.base.errors import UsageError
from autograder.base.records import (
    Comment,
    CriterionResult,
    Diagnosis,
    Finding,
    Grade,
    Origin,
    Outcome,
    Override,
    Results,
)

if TYPE_CHECKING:
    from autograder.api import find_reassignments, grade
    from autograder.authoring.sample_class import make_sample_class
    from autograder.results.reports.stored import read_results

__version__ = "1.0.0"
__all__ = [
    "Comment",
    "CriterionResult",
    "Diagnosis",
    "Finding",
    "Grade",
    "Origin",
    "Outcome",
    "Override",
    "Results",
    "UsageError",
    "find_reassignments",
    "grade",
    "make_sample_class",
    "read_results",
]

# Imported on first use: every worker imports this package, and needs none of them.
_HOMES = {
    "find_reassignments": "api",
    "grade": "api",
    "make_sample_class": "authoring.sample_class",
    "read_results": "results.reports.stored",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
