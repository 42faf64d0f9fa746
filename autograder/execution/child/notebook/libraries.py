"""The libraries that notebooks use: imported before the fork, and set up as in a kernel."""

import importlib
import os
import random
import re
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from multiprocessing.context import BaseContext
from types import ModuleType
from typing import Any, cast

from autograder.execution.child.early_imports import import_early

_BACKEND = "module://notebook_plots"
_MAGIC = re.compile(r"(?m)^\s*%(?:matplotlib|pylab) +(?!-)(\w+)")


class _PlotBackend(Loader):
    """Supplies the matplotlib backend `_BACKEND`. It is Agg, but its `show` closes the figures."""

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if f"module://{name}" == _BACKEND else None

    def exec_module(self, module: ModuleType) -> None:
        canvas = importlib.import_module("matplotlib.backends.backend_agg").FigureCanvasAgg
        vars(module).update(FigureCanvas=canvas, show=lambda *_, **__: close_figures())


def import_ahead(imports: Iterable[str]) -> None:
    sys.meta_path.append(_PlotBackend())
    os.environ.update(MPLBACKEND=_BACKEND, NBGRADER_EXECUTION="autograde")
    # `ThreadPool` asks for a lock between processes, which the sandbox refuses.
    cast(Any, BaseContext).Lock = lambda _: threading.Lock()
    import_early(imports)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with suppress(Exception):  # The first figure imports and caches much more.
            pyplot.subplots()[1].plot([0, 1])
            close_figures()


def seed() -> None:
    """Seed the random numbers, so that a submission always gets the same grade."""
    random.seed(0)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(0)


def follow_plot_magic(cell: str) -> None:
    """Choose the backend that `%matplotlib` names. Only `inline`, the default, closes figures."""
    for mode in _MAGIC.findall(cell):
        backend = os.environ["MPLBACKEND"] = _BACKEND if mode == "inline" else "agg"
        if "matplotlib" in sys.modules:
            sys.modules["matplotlib"].use(backend)


def close_figures() -> None:
    """A kernel draws and closes the figures after each cell. A test can notice only the closing."""
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_backend() == _BACKEND:
        pyplot.close("all")
