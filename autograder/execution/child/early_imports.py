"""Import an exercise's libraries once, before the fork, and not again for each student."""

import importlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress

# These start no thread on import, so a copy of the process can go on using them.
_SAFE_TO_FORK = """IPython PIL matplotlib mpl_toolkits networkx numpy pandas scipy seaborn sklearn
statsmodels sympy asyncio csv datetime decimal doctest fractions sqlite3 statistics unittest"""


def import_early(imports: Iterable[str]) -> None:
    """Before the sandbox, and only from the Python installation."""
    # The system's fonts cannot be read in the sandbox, and take long to list.
    os.environ.update(MPL_IGNORE_SYSTEM_FONTS="1", OMP_NUM_THREADS="1")
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # Or scikit-learn's `n_jobs` would start processes.
    for parts in (name.split(".") for name in imports):
        with suppress(Exception):  # The last part may be a function. The code meets other errors.
            for end in range(len(parts) if parts[0] in _SAFE_TO_FORK.split() else 0):
                importlib.import_module(".".join(parts[: end + 1]))
    if threads := sys.modules.get("threadpoolctl"):  # It reads /proc, to limit what has one thread.
        threads.ThreadpoolController._load_libraries = lambda _: None
    if "numpy" in sys.modules and hasattr(os, "register_at_fork"):  # Python does so for `random`.
        os.register_at_fork(after_in_child=sys.modules["numpy"].random.seed)
