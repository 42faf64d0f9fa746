"""Load the student's code in a process, skipping each top-level statement that hangs or crashes."""

import ast
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from autograder.execution.host.compiled import Compiled
from autograder.execution.host.failures import Error, Stopped
from autograder.execution.host.process_session import Doubts, ProcessSession
from autograder.execution.host.reference_code import Reference
from autograder.execution.host.trouble import GraderTrouble
from autograder.execution.protocol.channel import Channel, Needs, Runner
from autograder.execution.protocol.loops import Loop, loops_in
from autograder.execution.protocol.plan import Purpose
from autograder.execution.protocol.wire import Message
from autograder.exercise.model import loose
from autograder.source.bindings import Definition
from autograder.source.definitions import module_name
from autograder.source.program import Program
from autograder.source.shared_state import (
    STATELESS_LIBRARIES,
    imported_modules,
    may_change_shared_state,
)

# After this many statements have run out of time, others that could hang are skipped.
MAX_HUNG = 8
MAX_STOPPED = 100
_BY_HAND = "Remove those statements from a copy of the work and grade that, or mark this by hand"


@dataclass(frozen=True, slots=True)
class LoadOptions:
    """How the student's code is to be loaded."""

    stand_ins: frozenset[str] = frozenset()
    shaped: frozenset[str] = frozenset()  # Stand-ins that return the same types as the student's.
    are_pasted: bool = False  # The stand-ins use the student's classes and variables.
    replaced: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    purpose: Purpose = "calls"
    maker: str = ""  # For `assert_made_by`: the function whose results are remembered.


class Loaded(NamedTuple):
    options: LoadOptions
    session: ProcessSession
    defined: frozenset[str]
    troubles: Mapping[int, Error | Stopped]  # By statement id.


class Loading:
    def __init__(
        self, program: Program, runner: Runner, reference: Reference, *, is_together: bool
    ) -> None:
        self._program, self._runner, self._reference = program, runner, reference
        self._is_together, self.doubts = is_together, Doubts()
        # Each statement that ended a process: its id, the stand-ins that it used, and how it ended.
        self._stops: list[tuple[int, frozenset[str], Stopped]] = []
        self.loaded: Loaded | None = None
        self._plan_sent: object = None  # The plan that the running process already has.
        self._process_needs: Needs = "calls"  # What the running process was started for.
        self._tests_need_pytest = False
        self.first_troubles: dict[int, Error | Stopped] | None = None
        self.untried: GraderTrouble | None = None  # Set once statements are skipped untried.

    @cached_property
    def compiled(self) -> Compiled:
        return Compiled(self._program, is_together=self._is_together)

    @cached_property
    def with_visible_steps(self) -> Compiled:
        return Compiled(self._program, is_together=self._is_together, visible_steps=True)

    @cached_property
    def _loops(self) -> dict[str, list[Loop]]:
        return {each.file.path: list(loops_in(each.statements)) for each in self._program.files}

    def close(self) -> None:
        if self.loaded:
            self.loaded.session.close()
        self.loaded = None

    def ensure(self, options: LoadOptions) -> Loaded:
        loaded = self.loaded
        if loaded and loaded.options == options and not loaded.session.stopped:
            return loaded
        return self.reload(options)

    def reload(self, options: LoadOptions, *, as_new_program: bool = False) -> Loaded:
        """`as_new_program` also resets the given modules and `random`, and empties the folder."""
        had_suite = bool(self.loaded and self.loaded.session.has_suite)
        used = self._end_last_load(options, as_new_program)
        while len(self._stops) < MAX_STOPPED:
            try:
                self.loaded = self._load(options, used)
                self.loaded.session.has_suite = had_suite and used is not None
            except Stopped as stopped:
                self.loaded = used = None
                self._remember_stop(stopped, options)
                continue
            if self.first_troubles is None and options == LoadOptions():
                self.first_troubles = dict(self.loaded.troubles)
            return self.loaded
        raise GraderTrouble(f"{MAX_STOPPED} top-level statements hung or crashed", _BY_HAND)

    def _end_last_load(self, options: LoadOptions, as_new_program: bool) -> Channel | None:
        """Keep the session, or return its process for a new session, or close both."""
        if not (old := self.loaded):
            return None
        seen, used = old.options.stand_ins, None
        is_prepared = self._process_needs != "calls" or self._needs == "calls"
        if old.session.has_suite and not old.session.stopped:
            if seen == options.stand_ins and options.purpose != "tests" and not as_new_program:
                used = old.session.release()  # Good for hints and traces, but not for a verdict.
        elif is_prepared and not old.session.stopped and self._can_run_twice:
            if seen == options.stand_ins and not as_new_program:
                return None
            # A process that has held a part of the reference never runs without that stand-in.
            if seen <= options.stand_ins and self._uses_only_stateless_libraries:
                self._runner.empty_scratch()
                used = old.session.release()
        self.close()
        return used

    def add_pytest(self) -> bool:
        """Start later processes with pytest. Returns False if the running one has it already."""
        self._tests_need_pytest = True
        return self._process_needs == "calls"

    @property
    def _needs(self) -> Needs:
        if self._is_together:
            return "suite"
        libraries = self._libraries | self._libraries_among(self._reference.imports) - {"pytest"}
        # The quickest process has imported very little, which other libraries might notice.
        is_plain = libraries <= STATELESS_LIBRARIES - {"pytest"}
        is_asked_for = self._program.handout.runs_scripts or self._tests_need_pytest
        return "calls" if is_plain and not is_asked_for else "tests"

    def is_tidy(self) -> bool:
        """Whether no earlier task has left an open file, a thread or another working folder."""
        session = self.loaded and self.loaded.session
        may_litter = not self._uses_only_stateless_libraries or "open" in self._program.all_words
        if not (session and may_litter) or session.stopped:
            return True
        with suppress(Stopped):  # Then the next call gets a new process, which is tidy.
            return session.ask({"do": "tidy"}, 1).get("verdict") is True
        return True

    @property
    def _uses_only_stateless_libraries(self) -> bool:
        """If so, a run with stand-ins can take over the process: no library remembers this run."""
        return self._libraries <= STATELESS_LIBRARIES

    @cached_property
    def _libraries(self) -> set[str]:
        """The libraries imported by the given modules, and by the student's files that are run."""
        program = self._program
        runs_tests = any(each.kind.judges_own_tests for each in program.exercise.criteria)
        modules = zip(program.files, self.compiled.plan["modules"], strict=True)
        files = (parsed for parsed, module in modules if runs_tests or module["is_needed"])
        imported = imported_modules(each for parsed in files for each in parsed.statements)
        return self._libraries_among(imported | program.handout.given_imports)

    def _libraries_among(self, imported: set[str]) -> set[str]:
        return {name for name in imported if name == "pytest" or loose(name) not in self._own_names}

    @cached_property
    def _own_names(self) -> set[str]:
        """The names of the submission's and the exercise's modules."""
        program = self._program
        files = (*(each.file for each in program.files), *program.exercise.stubs)
        own = {loose(module_name(file)) for file in (*files, *program.exercise.given)}
        return own - sys.stdlib_module_names

    @cached_property
    def always_loads_alike(self) -> bool:
        """False if a given module or a library, such as `random`, may carry state between loads."""
        has_outside_state = self._program.exercise.given or "random" in self._libraries
        return self._uses_only_stateless_libraries and self._can_run_twice and not has_outside_state

    @cached_property
    def _can_run_twice(self) -> bool:
        return not may_change_shared_state(self._program.statements, self._program.all_words)

    def _remember_stop(self, stopped: Stopped, options: LoadOptions) -> None:
        """Skip the statement next time. If none is to blame, the whole load fails."""
        step, steps = stopped.step, range(len(self.compiled.pieces))
        if type(step) is not int or step not in steps or step in self._skipped(options):
            raise stopped
        self._stops.append((step, self._stand_ins_of(step, options), stopped))

    def _stand_ins_of(self, step: int, options: LoadOptions) -> frozenset[str]:
        """The stand-ins and fakes that a statement uses. With a new one, it may no longer hang."""
        targets = self.compiled.plan["targets"]
        used = frozenset(targets.get(name, "") for name in self.compiled.pieces[step].uses)
        return used & {*options.stand_ins, *options.replaced}

    def _skipped(self, options: LoadOptions) -> dict[int, Stopped]:
        return {
            step: stopped
            for step, stand_ins, stopped in self._stops
            if stand_ins >= self._stand_ins_of(step, options)
        }

    def _given_up(self) -> list[int]:
        hung = {step for step, _, stopped in self._stops if stopped.used_its_time}
        if len(hung) < MAX_HUNG:
            return []
        pieces = self.compiled.pieces
        own = {each.node.name for each in pieces if isinstance(each.node, Definition)}
        own.update(self.compiled.plan["targets"])
        given_up = [
            step
            for step, piece in enumerate(pieces)
            if not piece.targets and step not in hung and _may_hang(piece.node, own)
        ]
        if given_up:
            cause = f"{len(hung)} top-level statements hung, so {len(given_up)} more were not tried"
            self.untried = GraderTrouble(cause, _BY_HAND)
        return given_up

    def _load(self, options: LoadOptions, used: Channel | None) -> Loaded:
        old = self.loaded
        session = old.session if old else self._new_session(used)
        skipped = self._skipped(options)
        request: Message = {
            "do": "load",
            "purpose": options.purpose,
            "maker": options.maker,
            "stand_ins": sorted(options.stand_ins),
            "shaped": sorted(options.shaped),
            "pastes": options.are_pasted or self._must_paste(options.stand_ins),
            "reference": self._reference.code_for(options.stand_ins) if options.stand_ins else b"",
            "replaced": {
                name: session.codec.encode(fake) for name, fake in options.replaced.items()
            },
            "skip": [*skipped, *self._given_up()],
        }
        if not (old or used):
            request["loops"], self._plan_sent = self._loops, None
        compiled = self.with_visible_steps if options.purpose == "steps" else self.compiled
        if self._plan_sent is not compiled.plan:
            request["plan"] = self._plan_sent = compiled.plan
        reply = session.ask(request, self._program.exercise.most_seconds)
        with session.reading_a_reply():
            session.check_set_up(reply, "the student's code could not be loaded")
            steps = range(len(self.compiled.pieces))
            errors = {steps[step]: session.error(error) for step, error in reply["errors"]}
            return Loaded(options, session, frozenset(reply["defined"]), {**errors, **skipped})

    def _must_paste(self, stand_ins: frozenset[str]) -> bool:
        """Whether the stand-ins change a variable of the stubs, which a test may then read."""
        changed = self._reference.names_changed_by(stand_ins) if stand_ins else set()
        return not changed.isdisjoint(self._data_names - stand_ins)

    def could_paste(self, stand_ins: frozenset[str]) -> bool:
        """Whether it could matter that the stand-ins run among the student's own definitions."""
        if not stand_ins or self._must_paste(stand_ins):
            return False
        shared = self._reference.names_used_by(stand_ins) & self._data_names - stand_ins
        may_patch = not self._program.handout.suite_words.isdisjoint(("patch", "monkeypatch"))
        return bool(shared or may_patch)

    @cached_property
    def _data_names(self) -> set[str]:
        """The classes and variables of the stubs."""
        targets = self._program.exercise.targets.values()
        return {each.name for each in targets if each.kind != "function"}

    def _new_session(self, used: Channel | None) -> ProcessSession:
        if not used:
            self._process_needs = self._needs
        channel = used or self._runner.start(self._process_needs)
        return ProcessSession(channel, self._program, self.doubts)


def _may_hang(node: object, own: set[str]) -> bool:
    """Whether a statement has a `while` loop, or calls something and names the student's code."""
    if isinstance(node, Definition) or not isinstance(node, ast.stmt):
        return False
    kinds = set(map(type, ast.walk(node)))
    words = {getattr(each, "id", None) or getattr(each, "attr", "") for each in ast.walk(node)}
    return ast.While in kinds or (ast.Call in kinds and not own.isdisjoint(words))
