"""A process that collects the suites, and reports what Gradescope's decorators set on each test."""

import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

import pytest

from autograder.execution.processes import silence


def main() -> None:
    order, lister = Path("order.json").resolve(), _Lister()
    silence(0, 1)
    sys.path.insert(0, os.getcwd())
    options = ["--collect-only", "-c", os.devnull, "--rootdir=.", "--confcutdir=."]
    pytest.main([*options, "-pno:cacheprovider", *json.loads(order.read_bytes())], [lister])
    answer = {"tests": [*lister.tests.values()], "errors": lister.errors}
    order.write_text(json.dumps(answer, default=repr), encoding="utf-8")


class _Lister:
    def __init__(self) -> None:
        self.tests: dict[str, dict[str, Any]] = {}
        self.errors: list[str] = []

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        error = call.excinfo and (call.excinfo.value.__cause__ or call.excinfo.value)
        self.errors.append(
            f"{node.path.name}: {traceback.format_exception_only(error)[-1].strip()}"
        )

    def pytest_itemcollected(self, item: pytest.Function) -> None:
        test, name = item.obj, item.nodeid.partition("[")[0]
        self.tests[name] = {
            "suite": item.path.name,
            "id": name.partition("::")[2],
            "title": (test.__doc__ or "").strip().partition("\n")[0],
            "is_partial": hasattr(test, "__partial__"),
            "is_skipped": any(getattr(e, "__unittest_skip__", False) for e in (test, item.cls)),
            **{
                key: getattr(test, f"__{key}__", None) for key in ("weight", "number", "visibility")
            },
        }
