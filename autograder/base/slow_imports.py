"""Optional imports of libraries that cost seconds, and that the grader has no use for."""

import sys
from typing import Any

# Installed with Jupyter. jsonschema, and so nbformat, builds its grammar of IRIs on import.
UNUSED = ("rfc3987_syntax",)


def skip_unused() -> None:
    """Only for a process of the grader's own: it holds for every library in it."""
    modules: dict[str, Any] = sys.modules
    for name in UNUSED:
        modules.setdefault(name, None)  # Importing it now raises ImportError.
