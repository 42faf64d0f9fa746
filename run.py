"""Run the kit from a checkout with nothing but Python and pip.

    python3 run.py demo [OPTIONS]    grade a sample class
    python3 run.py grade [OPTIONS]   any other `grade` command
    python3 run.py test [OPTIONS]    the quick tests, or --all; other options go to pytest
    python3 run.py lint              ruff, the import rules, mypy, and Deno for the JavaScript
    python3 run.py lab [OPTIONS]     the walkthroughs, in JupyterLab
    python3 run.py bench [OPTIONS]   the benchmarks

What a command needs is installed into .venv on first use, never into the system's Python.
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")

LINTERS = ["ruff check", "ruff format --check", "lint-imports", "mypy"]
LINTERS += ["deno lint --quiet", "deno fmt --check --quiet"]  # For the browser page's scripts.
# For each command, the extras that it needs and the programs that it runs.
COMMANDS: dict[str, tuple[str, list[str]]] = {
    "demo": ("", ["grade demo"]),
    "grade": ("", ["grade"]),
    "test": ("notebooks,test", ["pytest --numprocesses=auto --dist=loadfile"]),
    "lint": ("lint,notebooks", LINTERS),
    "lab": ("notebooks", ["jupyter-lab notebooks"]),
    "bench": ("bench", ["python -m benchmarks"]),
}


def main(command: str = "", *options: str) -> int:
    if sys.version_info < (3, 10):  # noqa: UP036 - this file is the first that an old Python meets.
        sys.exit("This kit needs Python 3.10 or later.")
    if command not in COMMANDS:
        print(__doc__)
        return 0 if command in ("-h", "--help") else 2
    extras, steps = COMMANDS[command]
    install(extras)
    os.environ["PATH"] = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    folder = None if command in ("demo", "grade") else ROOT
    for program, *arguments in map(str.split, steps):
        if status := run([str(PROGRAMS / program), *arguments, *options], folder):
            return status
    return 0


def install(extras: str) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing into {ENVIRONMENT} (only this once) ...", file=sys.stderr, flush=True)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        create_environment()
    project = f"{ROOT}[{extras}]" if extras else str(ROOT)
    if run([*pip(), "install", "--quiet", "--disable-pip-version-check", "--editable", project]):
        sys.exit("The installation failed; pip's own message is above.")
    # pip compiles all but an editable project, which Python may be set never to do either.
    run([PYTHON, "-m", "compileall", "-qq", str(ROOT / "autograder")])
    stamp.touch()


def create_environment() -> None:
    # Debian and Ubuntu ship `venv` without the part that puts pip into it.
    for options in ([], ["--without-pip"]):
        command = [sys.executable, "-m", "venv", "--clear", *options, str(ENVIRONMENT)]
        if subprocess.run(command, capture_output=True).returncode == 0:
            return
    shutil.rmtree(ENVIRONMENT, ignore_errors=True)
    sys.exit(f"Python could not make a virtual environment in {ENVIRONMENT}.")


def pip() -> list[str]:
    """The environment's own pip, or else this Python's, run by the environment's interpreter."""
    if subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0:
        return [PYTHON, "-m", "pip"]
    outer = importlib.util.find_spec("pip")
    if outer is None or outer.origin is None:
        sys.exit("This Python has no pip: install it first.")
    loader = (
        "import importlib.util as u, runpy, sys\n"
        "spec = u.spec_from_file_location('pip', sys.argv.pop(1))\n"
        "sys.modules['pip'] = module = u.module_from_spec(spec)\n"
        "spec.loader.exec_module(module)\n"
        "runpy.run_module('pip', run_name='__main__')"
    )
    run([PYTHON, "-c", loader, outer.origin, "install", "--quiet", "--ignore-installed", "pip"])
    return [PYTHON, "-m", "pip"]


def run(command: list[str], folder: Path | None = None) -> int:
    process = subprocess.Popen(command, cwd=folder)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:  # The command got it too, and knows best how to stop.
            continue


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
