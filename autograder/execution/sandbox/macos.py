"""The sandbox on macOS: a Seatbelt profile, used only if it passes a trial."""

import ctypes
import importlib
import json
import os
import socket
import sys
import tempfile
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from autograder.execution.interpreter import start_python
from autograder.execution.sandbox import installation, protections, resource_limits
from autograder.execution.sandbox.protections import Sandbox
from autograder.execution.sandbox.trial_process import is_true_in_child, refused

_SYSTEM = (
    "/System/Library",
    "/System/Volumes/Preboot/Cryptexes",
    "/private/var/db/dyld",
    "/private/var/db/timezone",
)
# Homebrew and MacPorts keep the libraries of extension modules outside Python's own folder.
_PACKAGE_MANAGERS = r"^/(opt/homebrew|usr/local|opt/local)/.*\.dylib$"
_HARMLESS_SYSCTLS = (
    *("hw.", "machdep.cpu.", "sysctl.proc_"),
    *("kern.os", "kern.hostname", "kern.usrstack", "kern.version", "kern.maxfilesperproc"),
)


def prepare(
    scratch: Path, private: Sequence[Path], cpu_seconds: int, off_before: Sequence[str] | None
) -> Sandbox:
    limit = partial(resource_limits.apply, cpu_seconds)
    readable = [*installation.readable(private), *map(Path, _SYSTEM)]
    text = profile(scratch, readable, [*private, *installation.other_graders()])
    if off_before is None:
        does_work = _passes_trial(text, scratch)
    else:
        does_work = protections.READING not in off_before
    if does_work:
        return Sandbox((protections.MEMORY, protections.ORPHANS), (limit, partial(_apply, text)))
    off = tuple(name for name in protections.EVERYTHING if name != protections.FILE_SIZE)
    return Sandbox(off, (limit,))


def _passes_trial(text: str, scratch: Path) -> bool:
    # The default place for a temporary file is the scratch folder itself, where all is allowed.
    with tempfile.NamedTemporaryFile(dir=scratch.parent) as outside:
        trial = start_python(__name__, "try_profile", scratch)  # A fork could crash.
        trial.communicate(json.dumps([text, outside.name]).encode())
    return trial.returncode == 0


def profile(scratch: Path, readable: Sequence[Path], hidden: Sequence[Path]) -> str:
    """The profile's text. The last rule that matches wins, so deeper paths come later."""
    verdicts = [(path, "allow") for path in readable]
    verdicts += [(path, "deny") for path in hidden if any(map(path.is_relative_to, readable))]
    verdicts.sort(key=lambda verdict: len(verdict[0].parts))
    sysctls = " ".join(f'(sysctl-name-prefix "{name}")' for name in _HARMLESS_SYSCTLS)
    return "\n".join(
        [
            "(version 1)",
            "(deny default)",
            "(allow file-read-metadata)",
            '(allow file-read-data (literal "/"))',  # The loader of libraries opens this folder.
            # Named one by one, as kern.procargs2 would show the environment of other processes.
            f"(allow sysctl-read {sysctls})",
            "(deny process-info*)",
            "(allow process-info* signal (target self))",
            f'(allow file-read-data file-map-executable (regex #"{_PACKAGE_MANAGERS}"))',
            *(
                f"({verdict} file-read-data file-map-executable (subpath {_quoted(path)}))"
                for path, verdict in verdicts
            ),
            '(allow file-write-data (literal "/dev/null"))',
            f"(allow file-read* file-write* (subpath {_quoted(scratch)}))",
        ]
    )


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def _apply(text: str) -> None:
    reason = ctypes.c_char_p()
    if ctypes.CDLL(None).sandbox_init(os.fsencode(text), ctypes.c_uint64(0), ctypes.byref(reason)):
        raise OSError(f"Seatbelt refused the profile: {reason.value!r}")


def try_profile() -> None:
    """The entry point of the trial's process. The profile comes on standard input."""
    text, outside = json.load(sys.stdin)
    sys.exit(0 if _profile_works(text, Path.cwd(), outside) else 1)


def _profile_works(text: str, scratch: Path, outside: str) -> bool:
    """Whether honest work still runs under this profile, and the bans hold."""
    _apply(text)
    for name in ("decimal", "fractions", "hashlib", "statistics", "unicodedata"):
        importlib.import_module(name)
    with tempfile.NamedTemporaryFile(dir=scratch) as inside:
        thread = threading.Thread(target=inside.flush)
        thread.start()
        thread.join()
    return (
        refused(open, outside, "rb")
        and refused(open, outside, "ab")
        and refused(os.kill, os.getppid(), 0)
        and refused(lambda: socket.socket().bind(("127.0.0.1", 0)))
        and refused(is_true_in_child, bool)
    )
