"""Student code runs within limits, and not for longer than its parent."""

import select
import subprocess
import sys

import pytest

from tests.execution.sandbox.world import ENVIRONMENT, needs_linux_sandbox, play

pytestmark = needs_linux_sandbox


@pytest.mark.parametrize("user", ["same", "ordinary"])
@pytest.mark.parametrize("without", ["", "landlock,seccomp"])
def test_limits_hold_and_cannot_be_raised(user, without):
    expected = {
        "bytes(10 * 2**30)": "MemoryError",
        "[bytes(100 * 2**20) for _ in range(6)]": "MemoryError",
        "open('big', 'wb').write(bytes(9 * 2**20))": "EFBIG",
        "[open(os.devnull) for _ in range(200)]": "EMFILE",
        "assert resource.getrlimit(resource.RLIMIT_CPU) == (30, 31)": "ok",
        "assert resource.getrlimit(resource.RLIMIT_CORE) == (0, 0)": "ok",
        "ctypes.string_at(0)": "SIGSEGV",
    }
    for kind in ("AS", "CPU", "FSIZE", "CORE", "NPROC"):
        expected[f"resource.setrlimit(resource.RLIMIT_{kind}, (-1, -1))"] = "ValueError"
    report = play({source: source for source in expected}, user=user, without=without)
    assert report.results == expected


def test_an_endless_loop_ends_at_the_cpu_limit():
    setup = "prepare.__defaults__ = (1, None)"
    assert play({"loop": "while True: pass"}, setup=setup).results == {"loop": "SIGXCPU"}


def test_a_stricter_limit_stays():
    setup = "resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))"
    check = "assert resource.getrlimit(resource.RLIMIT_NOFILE) == (64, 64)"
    assert play({"check": check}, setup=setup).results == {"check": "ok"}


PARENT = """
import ctypes, os, sys, threading, time
from pathlib import Path
from autograder.execution.sandbox import prepare
sandbox = prepare(Path.cwd(), [])
def linger():
    print("ready", flush=True)
    time.sleep(60)
if os.fork() == 0:
    {child}
    os._exit(0)
time.sleep(60)
"""


@pytest.mark.parametrize("without", ["", "landlock"])
@pytest.mark.parametrize(
    "child",
    [
        "sandbox.enter(); linger()",
        "sandbox.enter(); ctypes.CDLL(None).prctl(1, 0, 0, 0, 0); linger()",
        # The first thread, which asked for the signal, ends and leaves another running.
        "sandbox.enter(); threading.Timer(0.05, linger).start();"
        "ctypes.CDLL(None).syscall(60 if os.uname().machine == 'x86_64' else 93, 0)",
    ],
)
def test_a_child_dies_with_its_parent(tmp_path, child, without):
    with subprocess.Popen(
        [sys.executable, "-B", "-c", PARENT.format(child=child)],
        stdout=subprocess.PIPE,
        cwd=tmp_path,
        env={**ENVIRONMENT, "AUTOGRADER_WITHOUT": without},
    ) as parent:
        assert parent.stdout.readline() == b"ready\n"
        parent.kill()
        # The pipe ends only when the child, which shares it, is gone too.
        assert select.select([parent.stdout], [], [], 30)[0]
        assert parent.stdout.read() == b""
