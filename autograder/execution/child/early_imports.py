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
    """It runs outside the sandbox, so it imports only the libraries that are listed above."""
    # The system's fonts cannot be read in the sandbox, and take long to list.
    os.environ.update(MPL_IGNORE_SYSTEM_FONTS="1", OMP_NUM_THREADS="1")
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # Or scikit-learn's `n_jobs` would start processes.
    for name in imports:
        if name.partition(".")[0] in _SAFE_TO_FORK.split():
            # If the last part is a function, the modules before it are imported all the same.
            with suppress(Exception):
                importlib.import_module(name)
    if threads := sys.modules.get("threadpoolctl"):  # It would read /proc, which the sandbox hides.
        threads.ThreadpoolController._load_libraries = lambda _: None
    if "numpy" in sys.modules and hasattr(os, "register_at_fork"):
        # Each student gets their own random numbers, as Python arranges for `random`.
        os.register_at_fork(after_in_child=sys.modules["numpy"].random.seed)
