"""One load of the student's code, with the stand-ins and watchers that the request asks for."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from autograder.execution.child.checks import own_tests
from autograder.execution.child.checks.broken_versions import Breaker
from autograder.execution.child.checks.origins import Origins
from autograder.execution.child.loading import stand_ins
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.loading.module_index import ModuleIndex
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
        provided = stand_ins.build(request["stand_ins"], request["reference"], plan)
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
