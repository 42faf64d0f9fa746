"""End the student's code where there is no process to end, even if it catches every exception."""

import sys
from types import CodeType
from typing import Any

monitoring: Any = vars(sys).get("monitoring")  # The page's Python has it; 3.11 does not.
_TOOL = 4
_NOT_THE_STUDENTS = ("/lib/", "/checker/", "<frozen ", "<string>")


class Unwinding(BaseException):
    """Raised on each line of the student's code, so that no `except` or `finally` goes on."""


def set_unwinding(is_on: bool) -> None:
    if is_on and not monitoring.get_tool(_TOOL):
        monitoring.use_tool_id(_TOOL, "unwinding")
        monitoring.register_callback(_TOOL, monitoring.events.LINE, _on_line)
        monitoring.set_events(_TOOL, monitoring.events.LINE)
    elif not is_on and monitoring.get_tool(_TOOL):
        monitoring.free_tool_id(_TOOL)


def _on_line(code: CodeType, line: int) -> None:
    if not code.co_filename.startswith(_NOT_THE_STUDENTS):
        raise Unwinding
