"""The names that every notebook has without an import. What they show is not printed text."""

import sys
from typing import Any


def _show_nothing(*arguments: Any, **keywords: Any) -> None:
    return None


class _Shell:
    """As `get_ipython()` in a notebook that was saved as a script, where it runs the magics."""

    def __init__(self) -> None:
        if "-packages" in sys._getframe(1).f_code.co_filename:  # A library would take it for real.
            raise NameError("name 'get_ipython' is not defined")

    def __getattr__(self, name: str) -> Any:
        return _show_nothing


def notebook_names() -> dict[str, Any]:
    history = {"In": [""], "Out": {}, "_": "", "__": "", "___": ""}
    return {"display": _show_nothing, "get_ipython": _Shell, "__IPYTHON__": True, **history}
