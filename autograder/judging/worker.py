"""A trusted process that collects the suites once, and then grades what it is sent."""

import contextlib
import gc
import os
import signal
import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NoReturn

from autograder.base.errors import UsageError
from autograder.execution.launching.launcher import Launcher, remove_tree
from autograder.execution.launching.worker_limits import limit_memory
from autograder.execution.launching.worker_messages import (
    GraderTrouble,
    incidents,
    receive,
    send,
    trouble_from,
)
from autograder.execution.processes import silence
from autograder.execution.sandbox.protections import warning_about
from autograder.exercise.model import Exercise

if TYPE_CHECKING:
    from autograder.judging.judge import Judge
    from autograder.judging.notebook.judge import NotebookJudge

    AnyJudge = Judge | NotebookJudge


def main() -> NoReturn:
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence(0, 1)
    scratch = Path.cwd()
    os.chdir(scratch.anchor)
    _avoid_needless_switches()
    exercise, private = receive(orders)
    launcher: Launcher | None = None

    def leave(*_: Any) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with contextlib.suppress(OSError):
            if launcher:
                launcher.close()
        remove_tree(scratch)
        os._exit(0)

    try:
        gc.disable()  # Importing makes no garbage.
        launcher = Launcher(scratch, private, [orders.fileno(), reports.fileno()], exercise)
        new_judge = _judge_for(exercise)
        launcher.get_ready()
        gc.freeze()
        gc.enable()
        gc.set_threshold(100_000)  # The worker makes few cycles. The fork servers keep the default.
        for number in (signal.SIGTERM, signal.SIGINT):  # A suite would take Ctrl-C for a failure.
            signal.signal(number, leave)
        _serve(new_judge(exercise, launcher), launcher, orders, reports)
    except (EOFError, BrokenPipeError):
        pass
    except (UsageError, GraderTrouble) as error:
        send(reports, error)
    except Exception as error:
        send(reports, trouble_from("one of its own processes failed", error))
    finally:
        leave()


def _judge_for(exercise: Exercise) -> "type[AnyJudge]":
    if exercise.notebook:
        from autograder.judging.notebook.judge import NotebookJudge

        return NotebookJudge
    from autograder.judging.judge import Judge  # It imports pytest, for the later fork servers.

    return Judge


def _avoid_needless_switches() -> None:
    """The worker and the student take turns. Waking one must not push the other off its core."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _serve(judge: "AnyJudge", launcher: Launcher, orders: IO[bytes], reports: IO[bytes]) -> None:
    gc.freeze()
    limit_memory()
    while True:
        incidents.clear()
        grade = judge.grade_one(receive(orders))
        warnings = ([warning_about(launcher.off)] if launcher.off else []) + judge.warnings
        send(reports, (grade, warnings, judge.is_worth_repeating, bool(incidents)))
