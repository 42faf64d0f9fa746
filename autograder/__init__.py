"""Grade Python exercises: hidden pytest suites and syntax-tree rules award a rubric's stars.

The names in `__all__` are the public API, with `autograder.testing` for the authors of suites.
"""

# Nothing is imported before its first use, not even `typing`: workers need none of it, and the
# command can answer Ctrl-C only once this file has run.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from autograder.api import find_reassignments, grade
    from autograder.authoring.sample_class import make_sample_class
    from autograder.base.errors import UsageError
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
        Results,
        TraceRow,
    )
    from autograder.results.reports.results_file import read_results

__version__ = "2.0.0"
__all__ = [
    "Comment",
    "CriterionResult",
    "Diagnosis",
    "DialogueLine",
    "Finding",
    "Grade",
    "Origin",
    "Outcome",
    "Override",
    "Results",
    "TraceRow",
    "UsageError",
    "find_reassignments",
    "grade",
    "make_sample_class",
    "read_results",
]

_MODULES = {
    "UsageError": "base.errors",
    "find_reassignments": "api",
    "grade": "api",
    "make_sample_class": "authoring.sample_class",
    "read_results": "results.reports.results_file",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import importlib

    return getattr(
        importlib.import_module(f"{__name__}.{_MODULES.get(name, 'base.records')}"), name
    )


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
