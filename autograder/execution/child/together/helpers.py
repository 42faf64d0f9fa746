"""This process's versions of those helpers in `autograder.testing` that need the grader."""

import io
import random
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from copy import deepcopy
from functools import partial
from types import ModuleType
from typing import Any

from pytest import MonkeyPatch

from autograder.execution.child import folds
from autograder.execution.child.checks.origins import Origins
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.together.student_work import MissingName, Placeholder, StudentWork
from autograder.execution.protocol.fakes import taking_any_keywords
from autograder.execution.protocol.plan import CALL_HOOK
from autograder.execution.protocol.wire import Message

Function = Callable[..., Any]
_REPLACED_HELPERS = {"assert_fold", "assert_adds_up_by_fold", "assert_made_by", "replaced"}
_REPLACED_HELPERS |= {"fresh_process", "is_started", "works"}


class NotBuiltAsAsked(AssertionError):
    """Its arguments are the rule, the target and perhaps its maker. The host writes the message."""


class Helpers:
    """See their namesakes in `judging/`. The request's `builds` say what the source shows."""

    def __init__(self, request: Message, work: StudentWork) -> None:
        self._request, self._work = request, work
        self._fakes: dict[str, Function] = {}
        self.begin_test(())

    def install(self, testing: ModuleType, run_script: Function) -> None:
        """Provide `autograder.testing`. Its other helpers work here as under plain pytest."""
        module = sys.modules["autograder.testing"] = ModuleType(testing.__name__)
        vars(module).update(vars(testing), run_script=run_script)
        vars(module).update({name: getattr(self, name) for name in _REPLACED_HELPERS})
        package = sys.modules.setdefault("autograder", ModuleType("autograder"))
        vars(package).update(__path__=vars(package).get("__path__", []), testing=module)

    def begin_test(self, stopping: Collection[int]) -> None:
        """`stopping` numbers the calls of `works` that hung or crashed in an earlier process."""
        self._stopping, self._tries = stopping, 0
        self.trying: list[int] = []  # The calls of `works` that are under way.

    def works(self, check: Callable[[], object]) -> bool:
        self._tries += 1
        self.trying.append(self._tries)
        try:
            return self._tries not in self._stopping and check() is not False
        except (Exception, SystemExit, MissingName):
            return False
        finally:
            self.trying.pop()

    def is_started(self, function: Function) -> bool:
        is_stub = self._work.target_of(function) in self._request["unwritten"]
        return type(function) is not Placeholder and not is_stub

    def assert_fold(self, function: Function, items: list[Any]) -> None:
        target = self._target(function)
        for purpose in self._request["builds"][target]["folds_in"]:
            with self._loaded(purpose) as loader:
                if folds.is_fold(partial(loader.call_afresh, target), items):
                    return
        raise NotBuiltAsAsked("fold", target)

    def assert_adds_up_by_fold(
        self, function: Function, argument: Any, other_argument: Any
    ) -> None:
        target = self._target(function)
        build = self._request["builds"][target]

        def answer(given: Any) -> Any:
            with redirect_stdout(io.StringIO()) as output:
                return self._work.loader.call_afresh(target, deepcopy(given)), output.getvalue()

        try:
            first, second = partial(answer, argument), partial(answer, other_argument)
            adds_up = folds.adds_up_by_fold(first, second)
        except NotImplementedError:
            raise
        except Exception:
            adds_up = not build["counts_in_a_loop"]  # It raised, so go by the source alone.
        if not (adds_up and build["may_add_up"]):
            raise NotBuiltAsAsked("sum", target)

    def assert_made_by(self, function: Function, maker: Function) -> None:
        target, origins = self._target(function), Origins(self._target(maker))
        with self._loaded("calls", wrap=origins.wrap) as loader:
            is_made = origins.is_made_by_maker(loader.values.get(target), loader.redirects)
        if not is_made or self._request["builds"][target]["is_own_function"]:
            raise NotBuiltAsAsked("origin", target, self._target(maker))

    @contextmanager
    def replaced(self, function: Function, fake: Function) -> Iterator[None]:
        before = self._fakes
        self._fakes = {**before, self._target(function, is_needed=False): taking_any_keywords(fake)}
        try:
            with self._loaded(self._request["purpose_for_fakes"]):
                yield
        finally:
            self._fakes = before

    def fresh_process(self) -> bool:
        random.seed()
        self._load(ExitStack(), "calls")
        return True

    def _target(self, function: Function, *, is_needed: bool = True) -> str:
        is_missing = type(function) is Placeholder
        target = function.__name__ if is_missing else self._work.target_of(function)
        if not target:
            raise LookupError("This check needs a name imported from a stub module.")
        if is_needed and not self.is_started(function):
            raise MissingName(target)
        return target

    @contextmanager
    def _loaded(self, purpose: str, **options: Any) -> Iterator[Loader]:
        with ExitStack() as undo:
            yield self._load(undo, purpose, **options)

    def _load(self, undo: ExitStack, purpose: str, **options: Any) -> Loader:
        """Load the work again, and point the suite's imported names at the new objects."""
        work, old = self._work, self._work.loader
        homes = {name: sys.modules[name] for name in work.homes if name in sys.modules}
        plan = self._request["steps_plan"] if purpose == "steps" else work.plan
        undo.callback(sys.modules.update, homes)
        undo.callback(vars(work).update, loader=old, replacements=work.replacements)
        old.changes.toggle()
        undo.callback(old.changes.toggle)
        work.loader = work.new_loader(plan, self._fakes, **options)
        undo.callback(work.loader.changes.toggle)
        # A stray `input()` must not take an answer that the test has meant for a function.
        with redirect_stdout(io.StringIO()), MonkeyPatch.context() as patch:
            patch.setattr("builtins.input", _no_input)
            modules = {name: work.home(name) for name in work.homes}
        sys.modules.update(modules)
        new: dict[int, Any] = {id(module): modules[name] for name, module in homes.items()}
        values = work.loader.values
        for target, value in old.values.items():
            if callable(value) and target in values:
                new[id(value)] = values[target]
        work.replacements = {key: new.get(id(v), v) for key, v in work.replacements.items()} | new
        for names in _suite_namespaces():
            before = {name: value for name, value in names.items() if id(value) in new}
            names.update({name: new[id(value)] for name, value in before.items()})
            undo.callback(names.update, before)
        return work.loader


def _suite_namespaces() -> list[dict[str, Any]]:
    modules = (each for each in sys.modules.values() if type(each) is ModuleType)
    return [names for names in map(vars, modules) if CALL_HOOK in names]


def _no_input(*_: object, **__: object) -> str:
    raise EOFError
