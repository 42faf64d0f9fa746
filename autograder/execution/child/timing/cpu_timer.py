"""Stop a call when its CPU time is up, or sooner if a loop's whole state repeats."""

import dis
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from autograder.execution.child.link import Alarm, Handler
from autograder.execution.child.timing.cpu_alarm import CpuAlarm
from autograder.execution.child.timing.loop_state import state_of
from autograder.execution.protocol.loops import Loop

FIRST_PROBE_SECONDS = 0.05  # A quicker call is never probed.
_PROBE_SECONDS, _LAST_PROBE_SECONDS = 0.015, 0.06
_MAX_ROUNDS = 300


class _Loop(NamedTuple):
    first_line: int
    last_line: int
    is_while: bool
    names: tuple[str, ...] | None  # Those that hold its state. None if it may have other state.


class CpuTimer:
    """Now and then it probes a slow call: it briefly traces the frames that are in a loop.

    The time of a probe is not counted against the student.
    """

    def __init__(
        self, stop: Callable[..., NoReturn], alarm: Callable[[Handler], Alarm] = CpuAlarm
    ) -> None:
        self.loops: Mapping[str, Sequence[Loop]] = {}  # By file.
        self._stop, self._seconds = stop, 0.0
        self._steps: Iterator[float] | None = None
        self._frame: FrameType | None = None  # Where the last signal found the code.
        self._unfinished: dict[FrameType, list[_Loop]] = {}  # Innermost frame first.
        self._states: dict[tuple[FrameType, _Loop], Counter[object] | None] = {}
        self._is_probing = False
        self._alarm = alarm(self._on_alarm)

    def restart(self, seconds: float) -> None:
        self._alarm.ring_in(FIRST_PROBE_SECONDS)
        self._alarm.kill_in(seconds * 1.5 + 0.7)  # With a margin, as it counts system time too.
        self._seconds, self._steps = seconds, None
        if self._is_probing:
            self._end_probe()

    def _on_alarm(self, number: int, frame: FrameType | None) -> None:
        steps = self._steps = self._steps or self._schedule()
        self._frame = frame
        try:
            self._alarm.ring_in(next(steps))
        except (RecursionError, StopIteration):  # The code is at the recursion limit.
            self._steps = self._time_up()
            self._alarm.ring_in(self._seconds)
        finally:
            self._frame = None

    def _schedule(self) -> Iterator[float]:
        """Does the work for each alarm, and yields the CPU time until the next one."""
        used = FIRST_PROBE_SECONDS
        while used < self._seconds:
            if self._begin_probe(is_last=False):
                yield _PROBE_SECONDS
                self._end_probe()
            wait = min(3 * used, self._seconds - used + 0.001)
            yield wait
            used += wait
        yield from self._time_up()

    def _time_up(self) -> Iterator[float]:
        """Blame a loop that one last probe never sees end. The current line would vary by run."""
        if self._begin_probe(is_last=True):
            yield _LAST_PROBE_SECONDS
        stuck = [(f.f_code.co_filename, loops) for f, loops in self._unfinished.items() if loops]
        whiles = [(file, loop) for file, loops in stuck for loop in loops[::-1] if loop.is_while]
        outermost = [(file, loops[0]) for file, loops in stuck]
        for file, loop in whiles or outermost:
            self._stop("time", None, [(file, loop.first_line)], in_loop=True)
        codes = [frame.f_code for frame in self._own_frames()][::-1]
        recursive = [code for code, count in Counter(codes).items() if count > 1][:1]
        self._stop("time", self._frame, [(c.co_filename, c.co_firstlineno) for c in recursive])

    def _own_frames(self) -> list[FrameType]:
        frames = (frame for frame, _ in traceback.walk_stack(self._frame))
        return [frame for frame in frames if frame.f_code.co_filename in self.loops]

    def _begin_probe(self, *, is_last: bool) -> bool:
        self._end_probe()
        for frame in self._own_frames():
            loops = _loops_around(frame, self.loops[frame.f_code.co_filename])
            self._unfinished[frame] = [loop for loop in loops if is_last or loop.names is not None]
        watched = [frame for frame, loops in self._unfinished.items() if loops]
        may_compare = not is_last and self._alarm.is_only_interruption()
        if watched and may_compare and _jumps_to_itself(watched[0]):
            self._never_ends(watched[0], self._unfinished[watched[0]][-1])
        if not watched or sys.gettrace() or not (is_last or may_compare):
            if not is_last:
                self._unfinished = {}
            return False
        if not is_last:
            self._states = {(f, loop): Counter() for f in watched for loop in self._unfinished[f]}
        for frame in watched:
            frame.f_trace = self._trace
        self._is_probing = True
        sys.settrace(_ignore_new_frames)
        return True

    def _end_probe(self) -> None:
        if sys.gettrace() is _ignore_new_frames:
            sys.settrace(None)
        self._is_probing, self._unfinished, self._states = False, {}, {}

    def _trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        line, unfinished = frame.f_lineno, self._unfinished
        if event == "return":
            unfinished.pop(frame, None)
        elif event == "line" and frame in unfinished:
            loops = [e for e in unfinished[frame] if e.first_line <= line <= e.last_line]
            unfinished[frame] = loops
            if loops and loops[-1].first_line == line:
                self._compare(frame, loops[-1])
        return self._trace if unfinished.get(frame) else None

    def _compare(self, frame: FrameType, loop: _Loop) -> None:
        if (seen := self._states.get((frame, loop))) is None:
            return
        try:
            state = frame.f_lasti, state_of(frame, loop.names or ())
            seen[state] += 1
        except Exception:  # The state cannot be read in full, so stop comparing this loop.
            self._states[frame, loop] = None
            return
        if seen[state] > 2:  # A third time, as `is` may tell two equal values apart.
            self._never_ends(frame, loop)
        if len(seen) > _MAX_ROUNDS:
            self._states[frame, loop] = None

    def _never_ends(self, frame: FrameType, loop: _Loop) -> NoReturn:
        place = frame.f_code.co_filename, loop.first_line
        self._stop("time", None, [place], in_loop=True, never_ends=True)


def _loops_around(frame: FrameType, loops_in_file: Sequence[Loop]) -> Iterator[_Loop]:
    code, line = frame.f_code, frame.f_lineno  # A jump may have no line.
    if code.co_name.startswith("<") and code.co_name != "<module>":  # A lambda or a comprehension.
        return
    for loop in map(_Loop._make, loops_in_file):
        is_own = code.co_name == "<module>" or loop.first_line > code.co_firstlineno
        if is_own and (not line or loop.first_line <= line <= loop.last_line):
            yield loop


def _jumps_to_itself(frame: FrameType) -> bool:
    """Detects `while True: pass` on one line, for which some Pythons send no trace event."""
    steps = (each for each in dis.get_instructions(frame.f_code) if each.offset == frame.f_lasti)
    return any(each.opname.startswith("JUMP") and each.argval == each.offset for each in steps)


def _ignore_new_frames(frame: FrameType, event: str, argument: Any) -> None:
    return None
