"""Stop a call when its CPU time is up, or sooner if a loop's whole state repeats."""

import dis
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import FrameType
from typing import Any, NoReturn

from autograder.execution.child.link import Alarm, Handler
from autograder.execution.child.timing.cpu_alarm import CpuAlarm
from autograder.execution.child.timing.loop_state import state_of
from autograder.execution.protocol.loops import Loop

FIRST_LOOK_SECONDS = 0.05  # A quicker call is never looked at.
_LOOK_SECONDS, _LAST_LOOK_SECONDS = 0.015, 0.06
_MAX_ROUNDS = 300


class CpuTimer:
    """A look traces only the frames that are in a loop, briefly, and at the grader's expense."""

    def __init__(
        self, stop: Callable[..., NoReturn], alarm: Callable[[Handler], Alarm] = CpuAlarm
    ) -> None:
        self.loops: Mapping[str, Sequence[Loop]] = {}  # By file.
        self._stop, self._seconds = stop, 0.0
        self._steps: Iterator[float] | None = None
        self._frame: FrameType | None = None  # Where the last signal found the code.
        self._unfinished: dict[FrameType, list[Loop]] = {}  # Innermost frame first.
        self._states: dict[tuple[FrameType, Loop], Counter[object] | None] = {}
        self._is_looking = False
        self._alarm = alarm(self._ring)

    def restart(self, seconds: float) -> None:
        self._alarm.ring_in(FIRST_LOOK_SECONDS)
        self._alarm.kill_in(seconds * 1.5 + 0.7)  # It counts the system's time too.
        self._seconds, self._steps = seconds, None
        if self._is_looking:
            self._end_look()

    def _ring(self, number: int, frame: FrameType | None) -> None:
        steps = self._steps = self._steps or self._schedule()
        self._frame = frame
        try:
            self._alarm.ring_in(next(steps))
        except (RecursionError, StopIteration):  # The code is at the limit of its depth.
            self._steps = self._time_up()
            self._alarm.ring_in(self._seconds)
        finally:
            self._frame = None

    def _schedule(self) -> Iterator[float]:
        """Acts at each signal, and gives the CPU time until the next."""
        used = FIRST_LOOK_SECONDS
        while used < self._seconds:
            if self._begin_look(is_last=False):
                yield _LOOK_SECONDS
                self._end_look()
            wait = min(3 * used, self._seconds - used + 0.001)
            yield wait
            used += wait
        yield from self._time_up()

    def _time_up(self) -> Iterator[float]:
        """Name the loop that is not left in one more look. Any other place would vary by run."""
        if self._begin_look(is_last=True):
            yield _LAST_LOOK_SECONDS
        files = [(f.f_code.co_filename, loops) for f, loops in self._unfinished.items() if loops]
        places = [(file, loop[0]) for file, loops in files for loop in loops[::-1] if loop[2]]
        places += [(file, loops[0][0]) for file, loops in files]
        if places:
            self._stop("time", None, places[:1], in_loop=True)
        codes = [frame.f_code for frame in self._own_frames()][::-1]
        recursive = [code for code, count in Counter(codes).items() if count > 1][:1]
        self._stop("time", self._frame, [(c.co_filename, c.co_firstlineno) for c in recursive])

    def _own_frames(self) -> list[FrameType]:
        frames = (frame for frame, _ in traceback.walk_stack(self._frame))
        return [frame for frame in frames if frame.f_code.co_filename in self.loops]

    def _begin_look(self, *, is_last: bool) -> bool:
        self._end_look()
        for frame in self._own_frames():
            name, line = frame.f_code.co_name, frame.f_lineno  # A jump may have no line.
            if name == "<module>" or not name.startswith("<"):
                loops = self.loops[frame.f_code.co_filename]
                self._unfinished[frame] = [
                    loop
                    for loop in loops
                    if (not line or loop[0] <= line <= loop[1])
                    and (name == "<module>" or loop[0] > frame.f_code.co_firstlineno)
                    and (is_last or loop[3] is not None)
                ]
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
        self._is_looking = True
        sys.settrace(_no_new_frames)
        return True

    def _end_look(self) -> None:
        if sys.gettrace() is _no_new_frames:
            sys.settrace(None)
        self._is_looking, self._unfinished, self._states = False, {}, {}

    def _trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        line, unfinished = frame.f_lineno, self._unfinished
        if event == "return":
            unfinished.pop(frame, None)
        elif event == "line" and frame in unfinished:
            loops = unfinished[frame] = [e for e in unfinished[frame] if e[0] <= line <= e[1]]
            if loops and loops[-1][0] == line:
                self._compare(frame, loops[-1])
        return self._trace if unfinished.get(frame) else None

    def _compare(self, frame: FrameType, loop: Loop) -> None:
        if (seen := self._states.get((frame, loop))) is None:
            return
        try:
            state = frame.f_lasti, state_of(frame, loop[3] or ())
            seen[state] += 1
        except Exception:  # Hidden state, or anything else that leaves a doubt.
            self._states[frame, loop] = None
            return
        if seen[state] > 2:  # Not twice: an equal value may yet be another object to `is`.
            self._never_ends(frame, loop)
        if len(seen) > _MAX_ROUNDS:
            self._states[frame, loop] = None

    def _never_ends(self, frame: FrameType, loop: Loop) -> NoReturn:
        place = frame.f_code.co_filename, loop[0]
        self._stop("time", None, [place], in_loop=True, never_ends=True)


def _jumps_to_itself(frame: FrameType) -> bool:
    """`while True: pass` on one line, for which some Pythons report no new round."""
    steps = (each for each in dis.get_instructions(frame.f_code) if each.offset == frame.f_lasti)
    return any(each.opname.startswith("JUMP") and each.argval == each.offset for each in steps)


def _no_new_frames(frame: FrameType, event: str, argument: Any) -> None:
    return None
