"""Keep the grader's code working while a test patches a built-in, say to forbid `len`."""

import builtins
from typing import Any


def use_unpatched_builtins(module_globals: dict[str, Any]) -> None:
    """Give a copy of the built-ins to the functions that the module defines after this call."""
    module_globals["__builtins__"] = {**vars(builtins)}
