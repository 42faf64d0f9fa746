"""Start a fresh Python that can import the grader and knows none of the user's secrets."""

import os
import site
import subprocess
import sys
import sysconfig
from pathlib import Path

if sys.platform == "win32":
    from autograder.execution.win32 import job_objects

_KEPT_VARIABLES = (
    "AUTOGRADER_WITHOUT",
    "DYLD_LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONHOME",
    "PYTHONPYCACHEPREFIX",
    "SYSTEMROOT",
)


def kept_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}


def start_python(module: str, function: str, scratch: Path) -> subprocess.Popen[bytes]:
    """Run a function of the grader, with pipes for its standard input and output."""
    # Importing makes many objects and no garbage, so collecting garbage would only cost time.
    code = (
        "import gc, sys; sys.path[:] = sys.argv[1:]; gc.disable();"
        f" from {module} import {function}; gc.freeze(); gc.enable(); {function}()"
    )
    environment = kept_variables()
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(scratch))
    environment |= {
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",  # The order of a set must not change a grade.
        "PYTHONUTF8": "1",
        "PYTHONWARNINGS": "ignore",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "OPENBLAS_NUM_THREADS": "1",  # Otherwise importing NumPy reserves memory for every core.
        "MPLBACKEND": "Agg",
        "LOGNAME": "student",  # For `getpass.getuser`.
    }
    python, flags = sys.executable, 0
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS  # Keep it away from the user's console and Ctrl-C.
        if sys.prefix != sys.base_prefix:
            # A venv's python.exe only starts the real one as a child process. Start the real one
            # directly, as `multiprocessing` does.
            environment["__PYVENV_LAUNCHER__"], python = python, vars(sys)["_base_executable"]
    process = subprocess.Popen(
        [python, "-c", code, *import_path()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=scratch,
        env=environment,
        start_new_session=True,  # Ctrl-C is for the main process, which then stops the others.
        creationflags=flags,
    )
    if sys.platform == "win32":
        job_objects.keep(process.pid)
    return process


def import_path() -> list[str]:
    """`sys.path` without the current and the script's folder, which may hold students' files."""
    script = Path(sys.argv[0] if sys.argv else "").resolve().parent
    # Under `python -m ipykernel_launcher`, say, the script's folder is site-packages itself.
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    near = {Path.cwd().resolve(), script} - {Path(folder).resolve() for folder in installed}
    entries = [path for entry in sys.path if (path := Path(entry).resolve()) not in near]
    home = Path(__file__).resolve().parents[2]  # It goes first, or an installed copy would win.
    return list(map(str, entries if home in entries else [home, *entries]))
