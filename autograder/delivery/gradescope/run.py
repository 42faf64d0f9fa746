"""Started by `run_autograder`. It supervises the grading process, and writes the results file."""

import os
import signal
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from autograder.delivery.gradescope.bundle_settings import BundleSettings
from autograder.delivery.gradescope.results import NO_VERDICT, unjudged_json
from autograder.execution.processes import descendants, end_descendants, wait_unless
from autograder.execution.sandbox import libc
from autograder.exercise.kit import PACKAGE, Kit

_PR_SET_CHILD_SUBREAPER = 36


def main(root: Path) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as for Ctrl-C.
    settings = BundleSettings.read(PACKAGE.parent)
    command = [
        sys.executable,
        "-Es",
        "-Xutf8",
        "-m",
        "autograder.delivery.gradescope.grade_submission",
        str(root),
    ]
    with (
        tempfile.TemporaryDirectory(dir=_public_tmp(), ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile(dir=root / "results") as output,
    ):
        os.chmod(scratch, 0o711)
        os.environ["TMPDIR"] = scratch
        ending = _run(command, output, settings)
        output.seek(0)
        results = output.read()
    if ending:
        reason = {
            "failed": NO_VERDICT,
            "time": f"Grading was stopped after {settings.most_seconds:g} seconds."
            " Does your code wait for something, or never finish?",
            "memory": f"Grading was stopped, as it took more than {settings.most_megabytes} MB of"
            " memory. Does your code start processes, or is a file very large?",
        }[ending]
        print(f"Needs attention: {reason}", file=sys.stderr)
        results = unjudged_json(Kit.at().exercise(settings.exercise), settings, reason).encode()
    with tempfile.NamedTemporaryFile(dir=root / "results", delete=False) as whole:
        whole.write(results)
    os.replace(whole.name, root / "results" / "results.json")


def _run(command: list[str], output: IO[bytes], settings: BundleSettings) -> str:
    """The limits are for all descendants together, as without seccomp student code can fork."""
    with suppress(OSError):  # Adopt orphaned processes, so that they are counted and stopped too.
        libc.prctl(_PR_SET_CHILD_SUBREAPER, 1)
    deadline = time.monotonic() + settings.most_seconds

    def exceeded() -> str:
        if time.monotonic() > deadline:
            return "time"
        return "memory" if sum(descendants().values()) > settings.most_megabytes * 2**20 else ""

    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output)
    try:
        with suppress(OSError):  # If memory runs out, the kernel should end the child first.
            Path(f"/proc/{child.pid}/oom_score_adj").write_text("1000")
        return wait_unless(child, exceeded, 0.03) or ("failed" if child.returncode else "")
    finally:
        end_descendants()


def _public_tmp() -> Path:
    """A temporary folder that `nobody` can reach, or student code would keep root's rights."""
    folder = Path(tempfile.gettempdir()).resolve()
    is_open = all(each.stat().st_mode & stat.S_IXOTH for each in (folder, *folder.parents))
    return folder if is_open or os.geteuid() != 0 else Path("/tmp")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
