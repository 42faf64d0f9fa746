"""Use IPython for the cells that need it, only to translate them and to supply the magics."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any


def new_shell(main: ModuleType, on_error: Callable[[BaseException], None]) -> Any:
    """Raises `ImportError` without IPython. `on_error` is called for errors inside a cell magic."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    def show_error(*_: Any, **__: Any) -> None:
        on_error(sys.exc_info()[1] or RuntimeError())

    names = dict(vars(main))
    config = Config(HistoryManager={"enabled": False})
    shell: Any = InteractiveShell.instance(user_module=main, config=config)
    vars(main).update(names, exit=sys.exit, quit=sys.exit)
    shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = show_error
    shell.display_formatter.active_types = ["text/plain"]
    shell.enable_matplotlib = lambda gui=None: (gui, "inline")
    # Nobody sees what is displayed, and the sandbox lets no other program start.
    shell.display_pub.publish = shell.display_pub.clear_output = _nothing
    shell.enable_gui = shell.system = _nothing
    shell.magics_manager.magics["line"].update(pip=_nothing, conda=_nothing)
    return shell


def _nothing(*_: Any, **__: Any) -> None:
    return None
