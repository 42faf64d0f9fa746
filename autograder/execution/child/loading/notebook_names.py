"""The names that a notebook has without an import. Here they show and do nothing."""

import sys
from typing import Any


def _show_nothing(*arguments: Any, **keywords: Any) -> None:
    return None


class _Shell:
    """Stands for `get_ipython()`, which a notebook that was saved as a script calls for magics."""

    def __init__(self) -> None:
        # A library must not think that it runs in IPython.
        if "-packages" in sys._getframe(1).f_code.co_filename:
            raise NameError("name 'get_ipython' is not defined")

    def __getattr__(self, name: str) -> Any:
        return _show_nothing


def notebook_names() -> dict[str, Any]:
    history = {"In": [""], "Out": {}, "_": "", "__": "", "___": ""}
    return {"display": _show_nothing, "get_ipython": _Shell, "__IPYTHON__": True, **history}
