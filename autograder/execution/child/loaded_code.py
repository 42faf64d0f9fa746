"""One load of the student's code, with the stand-ins and watchers that the request asks for."""

import sys
from collections.abc import Callable, Collection, Mapping
from itertools import islice
from types import ModuleType
from typing import Any

from autograder.execution.child import folds
from autograder.execution.child.checks import own_tests
from autograder.execution.child.checks.broken_versions import Breaker
from autograder.execution.child.checks.origins import Origins
from autograder.execution.child.loading import stand_ins
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.loading.module_index import ModuleIndex
from autograder.execution.child.loading.snapshot import Snapshot
from autograder.execution.child.tracebacks import describe
from autograder.execution.protocol.wire import Message


class LoadedCode:
    def __init__(
        self,
        request: Message,
        index: ModuleIndex,
        fakes: Mapping[str, Any],
        announce: Callable[[int], None],
    ) -> None:
        plan, is_for_tests = index.plan, request["purpose"] == "tests"
        reference: dict[str, ModuleType] = {}
        provided = stand_ins.build(request["stand_ins"], request["reference"], plan, reference)
        self.origins, self.breaker = Origins(request["maker"]), Breaker(plan)
        adopt = self.breaker.adopt if is_for_tests else self.origins.adopt
        self.loader = loader = Loader(
            index, {**provided, **fakes}, adopt, request["skip"], announce, request["shaped"]
        )
        for number, module in enumerate(plan["modules"]):
            if module["is_needed"]:
                loader.module(number)
        self.test_modules = own_tests.modules_with_tests(plan, loader) if is_for_tests else {}
        errors = [[step, describe(error)] for step, error in islice(loader.errors.items(), 200)]
        self.reply = {"defined": list(loader.values), "errors": errors}
        self._modules = {m.__name__: m for m in (*reference.values(), *loader.modules.values())}
        self._snapshot = None
        if request["may_reuse"]:
            names = [vars(module) for module in (*reference.values(), *loader.modules.values())]
            built_ins = (each.get("__builtins__") for each in names)
            fixed = (loader, self.breaker, *folds.SWITCHES, *built_ins)
            roots = [*names, reference, loader.modules, loader.values]
            self._snapshot = Snapshot(roots, self._modules, fixed)

    @property
    def is_worth_keeping(self) -> bool:
        return bool(self._snapshot and self._snapshot.is_complete)

    def take_up_again(self, shared: Collection[int]) -> bool:
        """Serve in place of a new load, if that would make no difference."""
        if is_unchanged := bool(self._snapshot and self._snapshot.holds(shared)):
            sys.modules.update(self._modules)
        return is_unchanged
