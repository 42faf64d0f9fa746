"""The interface between judging and the running of a student's code.

`judging/` imports nothing else from `execution/`, and knows nothing of processes or messages. It
is handed a `Runner`, makes a `Student` with it for each submission, and asks that to run the code.
The answers are the records that are named here.
"""

from autograder.execution.host.active import (
    NoActiveStudent,
    as_active_student,
    has_active_student,
    is_under_grade,
    reference_stands_in,
    show,
)
from autograder.execution.host.calls import Batch, Call, CallTable
from autograder.execution.host.compiled import Piece
from autograder.execution.host.display import kind_of, shorten
from autograder.execution.host.earlier_calls import earlier_calls_text, steps_to
from autograder.execution.host.failures import (
    CannotCross,
    ChangedArgument,
    Error,
    Mismatch,
    Missing,
    Place,
    Raised,
    Stopped,
    place_in,
)
from autograder.execution.host.handle_classes import is_instance
from autograder.execution.host.notebook_run import CellCode, CellRun, NotebookRun
from autograder.execution.host.own_tests import Break, OwnTest, OwnTests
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
from autograder.execution.host.quoting import may_quote, quotable
from autograder.execution.host.reference_code import Reference
from autograder.execution.host.student_code import Student, active_student
from autograder.execution.host.together import HowToRun, NotBuiltAsAsked, RemoteSuite, TestReport
from autograder.execution.host.trouble import NOT_JUDGED, GraderTrouble, is_shortage, trouble_from
from autograder.execution.host.visible_steps import calls_a_step
from autograder.execution.plain_tests import pytest_outcome
from autograder.execution.protocol.channel import Runner
from autograder.execution.protocol.containers import container_for
from autograder.execution.protocol.failed_checks import FailedCheck, expect, read_failed_check
from autograder.execution.protocol.fakes import taking_any_keywords
from autograder.execution.protocol.plan import Purpose, SourceFacts, SuitePlan
from autograder.execution.protocol.script_runs import (
    END,
    ERROR,
    OUT,
    TYPED,
    RunAccount,
    ScriptRun,
    checked_run,
    forget_scripts,
    run_script_with,
    script_facts,
    text_of,
)
from autograder.execution.protocol.suite_hooks import with_hooks
from autograder.execution.protocol.time_limits import CRITERION_FACTOR_AFTER_FAILURE
from autograder.execution.protocol.wire import Message
