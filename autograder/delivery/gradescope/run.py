"""What `run_autograder` starts. It outlives the grading, and alone writes the results."""

import os
import signal
import stat
import sys
import tempfile
from pathlib import Path

from autograder.delivery.gradescope.bundle_settings import Settings
from autograder.delivery.gradescope.processes import supervise
from autograder.delivery.gradescope.results import NO_VERDICT, unjudged_json
from autograder.exercise.kit import PACKAGE, Kit


def main(root: Path) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as for Ctrl-C.
    settings = Settings.read(PACKAGE.parent)
    command = [
        sys.executable,
        "-Es",
        "-Xutf8",
        "-m",
        "autograder.delivery.gradescope.grade_submission",
        str(root),
    ]
    with (
        tempfile.TemporaryDirectory(dir=_open_to_all(), ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile(dir=root / "results") as output,
    ):
        os.chmod(scratch, 0o711)
        os.environ["TMPDIR"] = scratch
        ending = supervise(command, output, settings.most_seconds, settings.most_megabytes)
        output.seek(0)
        results = output.read()
    if ending != "finished":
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


def _open_to_all() -> Path:
    """A temporary folder that `nobody` can reach, or student code would keep root's rights."""
    folder = Path(tempfile.gettempdir()).resolve()
    is_open = all(each.stat().st_mode & stat.S_IXOTH for each in (folder, *folder.parents))
    return folder if is_open or os.geteuid() != 0 else Path("/tmp")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
