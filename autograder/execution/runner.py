"""The interface between judging and the running of a student's code.

`judging/` imports nothing else from `execution/`. It asks a `Student` to run the code, and gets
back the records that are named here.
"""

from autograder.execution.host.active import as_active_student, has_active_student, is_guarded, show
from autograder.execution.host.calls import Batch, Call, Table
from autograder.execution.host.compiled import Piece
from autograder.execution.host.display import kind_of, shorten
from autograder.execution.host.failures import (
    ChangedArgument,
    Error,
    Mismatch,
    Missing,
    NeedsApart,
    NeedsTogether,
    Place,
    Raised,
    Stopped,
    as_raised,
)
from autograder.execution.host.object_history import lead_up
from autograder.execution.host.proxies import (
    FunctionHandle,
    Handle,
    Method,
    Name,
    Operation,
    Proxy,
    function_called,
    remote_part,
    target_of,
)
from autograder.execution.host.reference_code import Reference
from autograder.execution.host.student_code import Student, active_student
from autograder.execution.host.trouble import NOT_JUDGED, GraderTrouble
from autograder.execution.plain_tests import pytest_outcome
from autograder.execution.protocol.codec import Unseen
from autograder.execution.protocol.script_runs import (
    END,
    ERROR,
    OUT,
    TYPED,
    ScriptRun,
    checked_run,
    run_through,
    text_of,
)
from autograder.execution.protocol.time_limits import IN_ALL, IN_ALL_ON_FAILED
from autograder.execution.protocol.wire import Message

__all__ = [
    "Batch",
    "Call",
    "ChangedArgument",
    "END",
    "ERROR",
    "Error",
    "FunctionHandle",
    "GraderTrouble",
    "Handle",
    "IN_ALL",
    "IN_ALL_ON_FAILED",
    "Message",
    "Method",
    "Mismatch",
    "Missing",
    "NOT_JUDGED",
    "Name",
    "NeedsApart",
    "NeedsTogether",
    "OUT",
    "Operation",
    "Piece",
    "Place",
    "Proxy",
    "Raised",
    "Reference",
    "ScriptRun",
    "Stopped",
    "Student",
    "TYPED",
    "Table",
    "Unseen",
    "active_student",
    "as_active_student",
    "as_raised",
    "checked_run",
    "function_called",
    "has_active_student",
    "is_guarded",
    "kind_of",
    "lead_up",
    "pytest_outcome",
    "remote_part",
    "run_through",
    "shorten",
    "show",
    "target_of",
    "text_of",
]
