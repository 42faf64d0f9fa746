"""Stop libraries from importing optional packages that take seconds and are not needed."""

import sys
from typing import Any

# Installed with Jupyter. jsonschema, and so nbformat, builds its grammar of IRIs on import.
UNUSED = ("rfc3987_syntax",)


def skip_unused() -> None:
    """This affects every library in the process, so call it only in the grader's own."""
    modules: dict[str, Any] = sys.modules
    for name in UNUSED:
        modules.setdefault(name, None)  # Importing it now raises ImportError.
