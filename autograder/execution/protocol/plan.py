"""A compiled submission, in the plain form in which it goes to the student's process."""

from types import CodeType
from typing import Literal, TypedDict

Purpose = Literal["calls", "steps", "tests"]
STEP_HOOK = "__step__"
# For a suite in the student's process.
CALL_HOOK, EXPECT_HOOK, SEEN_HOOK = "__watch__", "__expect__", "__seen__"


class Binding(TypedDict):
    spelling: str
    target: str
    is_chosen: bool  # It is the definition that is judged, not a copy.
    is_superseded: bool  # It is a stub, and the work is elsewhere.
    may_be_shared: bool  # Other names may lead to its value, as after `f = Helper.f`.


class Statement(TypedDict):
    id: int
    code: CodeType | None  # None if it does not parse.
    names: list[str]
    bindings: list[Binding]
    is_risky: bool  # It may hang or crash, so it is announced before it runs.


class Module(TypedDict):
    name: str
    path: str
    statements: list[Statement]
    is_notebook: bool
    is_needed: bool
    has_tests: bool
    open_names: dict[str, str]  # Spelling to target: where a stand-in is bound from the start.


class Plan(TypedDict):
    modules: list[Module]
    given: dict[str, CodeType]
    attachments: dict[str, bytes]
    homes: dict[str, str]  # Target to the module of its stub.
    found_in: dict[str, int]  # Target to the index of the module that defines it.
    targets: dict[str, str]  # Each way in which the student spells a target, to that target.
    judged: list[str]  # The functions, classes and methods that criteria name.
    spellings: dict[str, tuple[str, ...]]
    words: set[str]
    stub_methods: list[tuple[str, int]]  # File and line.
    runs_together: bool
    reads_output: bool  # A suite may look at what a call prints.
    # These two only where a suite may run a script or read the source.
    texts: dict[str, str]  # By path.
    scripts: dict[str, tuple[str, dict[str, str]]]  # A stub's name to its path and its imports.


class SourceFacts(TypedDict):
    """What a function's source says of how it is built. A run must show that it is no decoy."""

    folds_in: list[Purpose]  # The forms of the code in which a fold may be seen at work.
    may_add_up: bool
    counts_in_a_loop: bool
    is_own_function: bool


class SuitePlan(TypedDict):
    """Suites that run together. Paths start at `folder`."""

    folder: str
    paths: list[str]
    files: dict[str, bytes]
    copies: dict[str, str]  # Those files that are the student's, to their paths as handed in.
    code: dict[str, CodeType]
    own_modules: set[str]
    has_conftest: bool
    plugins: list[str]
    homes: dict[str, list[str]]  # The stubs' modules, with the names that suites may import.
    methods: list[str]
    unwritten: list[str]
    imported_from: list[str]  # Libraries that a suite may patch, and the student imports from.
    builds: dict[str, SourceFacts]
    purpose_for_fakes: Purpose
    watch_lifetimes: list[str]  # Suites that would notice if a value were kept alive.
    sleeps: bool
    uses_any: bool
    starts_python: bool
