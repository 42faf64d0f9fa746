"""A compiled submission and its suites, in the form in which they go to the student's process."""

from types import CodeType
from typing import Literal, TypedDict

# How the code is loaded: for ordinary calls, rewritten to watch a fold's steps, or for its tests.
Purpose = Literal["calls", "steps", "tests"]
STEP_HOOK = "__step__"
# The functions that `suite_hooks.py` makes a suite call.
CALL_HOOK, EXPECT_HOOK, SEEN_HOOK = "__watch__", "__expect__", "__seen__"


class Binding(TypedDict):
    spelling: str
    target: str
    is_chosen: bool  # It is the definition that is judged, and not another with the same name.
    is_superseded: bool  # It is an untouched stub, and the student's answer is elsewhere.
    may_be_shared: bool  # Other names may hold the same object, as after `f = Helper.f`.


class Statement(TypedDict):
    id: int
    code: CodeType | None  # None if it does not parse.
    names: list[str]
    bindings: list[Binding]
    is_risky: bool  # It may hang or crash, so the process reports its id before running it.


class Module(TypedDict):
    name: str
    path: str
    statements: list[Statement]
    is_notebook: bool
    is_needed: bool
    has_tests: bool
    open_names: dict[str, str]  # Spelling to target. A stand-in is bound to these before it runs.


class Plan(TypedDict):
    modules: list[Module]
    given: dict[str, CodeType]
    attachments: dict[str, bytes]
    homes: dict[str, str]  # Target to the module of its stub.
    found_in: dict[str, int]  # Target to the index of the module that defines it.
    targets: dict[str, str]  # Each way in which the student spells a target, to that target.
    judged: list[str]  # The functions, classes and methods that criteria name.
    spellings: dict[str, tuple[str, ...]]
    words: set[str]  # Every word in the student's files.
    stub_methods: list[tuple[str, int]]  # File and line.
    runs_together: bool
    reads_output: bool  # A suite may look at what a call prints.
    reads_a_clock: bool  # The student's code could tell whether `time.sleep` really waits.
    # These two are filled only if a suite may run a script or read the source.
    texts: dict[str, str]  # By path.
    scripts: dict[str, tuple[str, dict[str, str]]]  # A stub's name to its path and its imports.


class SourceFacts(TypedDict):
    """What a function's source says about how it is built. A run then has to confirm it."""

    folds_in: list[Purpose]  # The ways to load the code in which a fold may be seen running.
    may_add_up: bool  # It mentions `reduce`, `accumulate` or `sum`.
    counts_in_a_loop: bool
    is_own_function: bool  # It is a `def` or a `lambda`, and not the result of a call.


class SuitePlan(TypedDict):
    """All that a process needs to run the suites together. Paths are relative to `folder`."""

    folder: str
    paths: list[str]
    files: dict[str, bytes]
    hidden_data: list[str]  # Those of `files` that students are not given, and are not code.
    copies: dict[str, str]  # For each of `files` that is the student's, its path as handed in.
    code: dict[str, CodeType]
    own_modules: set[str]
    has_conftest: bool
    plugins: list[str]
    homes: dict[str, list[str]]  # The stubs' modules, with the names that suites may import.
    programs: list[str]  # The homes whose top level is part of the task.
    methods: list[str]
    unwritten: list[str]
    libraries: list[str]  # Those that the student imports.
    patched: set[str]  # The names that the suites patch.
    builds: dict[str, SourceFacts]
    purpose_for_fakes: Purpose
    watch_lifetimes: list[str]  # Suites that would notice if a value were kept alive.
    sleeps: bool  # `time.sleep` must really wait.
    uses_any: bool  # A suite uses `mock.ANY`.
    starts_python: bool  # A suite uses `subprocess`.
