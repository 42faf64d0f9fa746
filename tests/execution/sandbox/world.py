"""Make a small world of files, and run `stage.py` in it."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import autograder

PRIVATE = ("packages/grader/kit/solutions", "submissions")
FILES = (
    "home/diary.txt",
    "home/victim.txt",
    "checkout/beside_the_grader.py",
    "elsewhere/linked_package/__init__.py",
    "submissions/neighbour.py",
    "packages/library.py",
    "packages/grader/__init__.py",
    "packages/grader/kit/exercises/sheet.md",
    "packages/grader/kit/solutions/reference.py",
)
LINKS = {
    "packages/linked_package": "elsewhere/linked_package",
    "packages/link_to_home": "home",
    "packages/link_to_neighbour.py": "submissions/neighbour.py",
    "packages/grader/link_to_kit": "packages/grader/kit",
}
ENVIRONMENT = {
    "PYTHONPATH": str(Path(autograder.__file__).parents[1]),
    "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
}

if sys.platform == "linux":
    from autograder.execution.sandbox import landlock, seccomp

    LANDLOCK = landlock.version() if seccomp.available() else 0
    IS_ROOT = os.geteuid() == 0
else:
    LANDLOCK, IS_ROOT = 0, False

needs_linux_sandbox = pytest.mark.skipif(not LANDLOCK, reason="needs Landlock and seccomp")
needs_root = pytest.mark.skipif(not IS_ROOT, reason="needs root")


def python_for_everyone():
    """An interpreter that every user can read: this one, or else the system's."""
    folders = [Path(os.__file__), Path(sys.prefix, "lib")]
    if all(folder.stat().st_mode & 1 for path in folders for folder in path.parents):
        return sys.executable
    system = "/usr/bin/python3"
    is_recent = "import sys; sys.exit(sys.version_info < (3, 10))"
    if not os.path.exists(system) or subprocess.run([system, "-c", is_recent]).returncode:
        pytest.skip("needs a Python that other users can read")
    return system


def play(attempts, *, user="same", without="", setup="", private=PRIVATE, python=None):
    """Return what is `off`, and the `results` of the attempts by name."""
    if user == "ordinary" and IS_ROOT:
        python = python_for_everyone()
    # Not pytest's tmp_path, which other users cannot enter.
    with tempfile.TemporaryDirectory() as folder:
        world = Path(folder).resolve()
        world.chmod(0o755)
        (world / "scratch").mkdir(0o700)
        for name in FILES:
            (world / name).parent.mkdir(parents=True, exist_ok=True)
            (world / name).write_text("value = 1\n")
        for name, target in LINKS.items():
            (world / name).symlink_to(world / target)
        plan = {"attempts": attempts, "user": user, "setup": setup, "private": private}
        finished = subprocess.run(
            [python or sys.executable, "-B", "-s", Path(__file__).with_name("stage.py")],
            input=json.dumps(plan),
            stdout=subprocess.PIPE,
            text=True,
            cwd=world,
            env={**ENVIRONMENT, "AUTOGRADER_WITHOUT": without, "TMPDIR": str(world / "scratch")},
            check=True,
        )
    return SimpleNamespace(**json.loads(finished.stdout))
