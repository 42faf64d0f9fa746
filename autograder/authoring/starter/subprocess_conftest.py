import os
import subprocess

import pytest

from autograder.testing import run_script


@pytest.fixture(autouse=True)
def students_script_in_place_of_a_process(monkeypatch):
    """A real process would run the reference, or a student's code outside the sandbox."""
    real_run = subprocess.run

    def run(command, *, input="", check=False, **options):
        words = command.split() if isinstance(command, str) else [str(each) for each in command]
        if len(words) < 2 or not words[1].endswith(".py"):
            return real_run(command, input=input or None, check=check, **options)
        typed = (input.decode() if isinstance(input, bytes) else input or "").splitlines()
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "run", real_run)
            ran = run_script(os.path.basename(words[1]), typed=typed, args=words[2:])
        is_text = any(options.get(key) for key in ("text", "encoding", "universal_newlines"))
        streams = [each if is_text else each.encode() for each in (ran.output, ran.errors)]
        done = subprocess.CompletedProcess(command, ran.exit_status, *streams)
        if check:
            done.check_returncode()
        return done

    monkeypatch.setattr(subprocess, "run", run)
