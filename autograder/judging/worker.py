"""A trusted process that collects the suites once, and then grades what it is sent."""

import contextlib
import gc
import os
import pickle
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NoReturn

from autograder.base.errors import UsageError
from autograder.execution.host.launcher import Launcher, remove_tree
from autograder.execution.host.own_limits import limit_memory
from autograder.execution.host.trouble import GraderTrouble, incidents, trouble_from
from autograder.execution.processes import silence
from autograder.execution.protocol.wire import read_frame, write_frame

if TYPE_CHECKING:
    from autograder.judging.judge import Judge


def main() -> NoReturn:
    """Both ends of these pipes are trusted, so records cross them pickled."""
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence(0, 1)
    scratch = Path.cwd()
    os.chdir(scratch.anchor)
    _avoid_needless_switches()
    exercise, private, has_plain_suites = pickle.loads(read_frame(orders))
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
        from autograder.judging.apart.plain_suites import PlainSession
        from autograder.judging.judge import Judge

        if not has_plain_suites:  # Now, so that the second fork server has it too.
            from autograder.execution.embedded_pytest import Pytest

        launcher.start()
        gc.freeze()
        gc.enable()
        gc.set_threshold(100_000)  # Little here is garbage in circles. The fork keeps Python's own.
        for number in (signal.SIGTERM, signal.SIGINT):  # Or a suite would take it for a failure.
            signal.signal(number, leave)
        root = exercise.solutions or exercise.folder
        judge_in = partial(Judge, exercise, launcher=launcher)
        if has_plain_suites:
            _serve(judge_in(PlainSession()), orders, reports)
        else:  # `suite_fixtures.py` has a `tmp_path` that the student's code can reach.
            Pytest.run(lambda s: _serve(judge_in(s), orders, reports), root, "tmpdir", "logging")
    except (EOFError, BrokenPipeError):
        pass
    except (UsageError, GraderTrouble) as error:
        _send(reports, error)
    except Exception as error:
        _send(reports, trouble_from("its own process failed", error))
    finally:
        leave()


def _avoid_needless_switches() -> None:
    """Worker and student take turns. Waking the other must not put the writer off its core."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _serve(judge: "Judge", orders: IO[bytes], reports: IO[bytes]) -> None:
    gc.freeze()
    limit_memory()
    while True:
        incidents.clear()
        grade = judge.grade(pickle.loads(read_frame(orders)))
        warnings = _warnings(judge.launcher.off, judge.suites.details) + [*judge.suites.warnings]
        _send(reports, (grade, warnings, judge.is_worth_repeating, bool(incidents)))


def _warnings(off: Sequence[str], broken: Sequence[str]) -> list[str]:
    unsafe = f"On this system these protections are off: {'; '.join(off)}."
    return [*([unsafe] if off else []), *(f"A suite is broken. {detail}" for detail in broken)]


def _send(stream: IO[bytes], message: object) -> None:
    write_frame(stream, pickle.dumps(message))
