"""Where the system offers less, honest work still runs and `off` tells the truth."""

import subprocess
import sys

import pytest

from autograder.execution.sandbox import protections
from tests.execution.sandbox import attempts
from tests.execution.sandbox.attempts import FORBIDDEN, HONEST
from tests.execution.sandbox.world import (
    ENVIRONMENT,
    needs_linux_sandbox,
    needs_root,
    play,
    python_for_everyone,
)

ON_METADATA = {name for name in attempts.WRITING if name.startswith("change")} - {
    "change a library"
}
EXCUSED_BY = {
    protections.READING: attempts.READING,
    protections.READING_AS_NOBODY: attempts.READING,
    protections.WRITING: attempts.WRITING,
    protections.METADATA: ON_METADATA,
    protections.NETWORK: attempts.NETWORK,
    protections.PROCESSES: attempts.PROCESSES,
    protections.SIGNALS: attempts.SIGNALS,
}
CLOSE_PRIVATE = (
    "for name in ('submissions', 'packages/grader/kit/solutions'): os.chmod(name, 0o700)"
)
SHOW_CAPABILITIES = """
import struct
sets = ctypes.create_string_buffer(24)
ctypes.CDLL(None).syscall(
    125 if os.uname().machine == 'x86_64' else 90, struct.pack('Ii', 0x20080522, 0), sets
) == 0 or sys.exit()
assert sets.raw == bytes(24)
"""


@needs_linux_sandbox
@pytest.mark.parametrize("user", ["same", "ordinary"])
@pytest.mark.parametrize("without", ["landlock", "seccomp", "landlock,seccomp"])
def test_whatever_gets_through_is_named_as_off(user, without):
    forbidden = {name: FORBIDDEN[name] for name in FORBIDDEN if name not in attempts.HOARDING}
    report = play(HONEST | forbidden, user=user, without=f"{without},audit")
    assert {name: report.results[name] for name in HONEST} == dict.fromkeys(HONEST, "ok")
    succeeded = {name for name in forbidden if report.results[name] == "ok"}
    assert succeeded
    assert succeeded <= {name for phrase in report.off for name in EXCUSED_BY.get(phrase, ())}


@needs_linux_sandbox
@needs_root
@pytest.mark.parametrize("without", ["landlock", "landlock,seccomp"])
def test_without_landlock_root_hands_over_to_nobody(without):
    refused = {name: FORBIDDEN[name] for name in ("read installed solutions", "signal a process")}
    refused |= attempts.WRITING | {"become root": "os.setuid(0)"}
    who = "assert (os.getuid(), os.geteuid(), os.getgid(), os.getgroups()) == (*[65534] * 3, [])"
    honest = HONEST | {"who": who}
    report = play(
        honest | refused, without=without, setup=CLOSE_PRIVATE, python=python_for_everyone()
    )
    assert {name for name, result in report.results.items() if result == "ok"} == {*honest}
    assert report.off[:2] == [protections.READING_AS_NOBODY, protections.WRITING_AS_NOBODY]


@needs_linux_sandbox
@needs_root
@pytest.mark.parametrize("mode", [0o755, 0o711])
def test_a_private_folder_that_nobody_can_enter_is_reported(mode):
    report = play(
        {"read": FORBIDDEN["read a neighbour's work"]},
        without="landlock,audit",
        setup=f"{CLOSE_PRIVATE}\nos.chmod('submissions', {mode})",
        python=python_for_everyone(),
    )
    assert report.results == {"read": "ok"}
    assert protections.READING in report.off


@needs_linux_sandbox
@needs_root
def test_imports_work_when_python_is_closed_to_nobody():
    tried = {"import": "import library", "write": FORBIDDEN["make a file"]}
    report = play(tried, without="landlock", setup="os.chmod('packages', 0o700)")
    assert report.results["import"] == "ok"
    assert protections.READING in report.off
    assert report.results["write"] == "EACCES" or protections.WRITING in report.off


@needs_linux_sandbox
@needs_root
def test_root_can_use_a_python_in_another_users_closed_folder():
    tried = {"import": "import library", "read": FORBIDDEN["read the home folder"]}
    report = play(tried, setup="os.chown('packages', 54321, 54321); os.chmod('packages', 0o700)")
    assert report.results == {"import": "ok", "read": "EACCES"}
    assert report.off == []


@needs_linux_sandbox
@needs_root
@pytest.mark.parametrize("without", ["seccomp", "landlock,seccomp"])
def test_root_keeps_no_capabilities(without):
    report = play({"none": SHOW_CAPABILITIES}, without=without, python=python_for_everyone())
    assert report.results == {"none": "ok"}


@needs_linux_sandbox
@needs_root
def test_a_root_that_cannot_change_user_still_grades_and_says_so():
    setup = "identity.NOBODY = 2**40"  # No such user can exist.
    setup += "\nos.chown = lambda *_: None"
    tried = {"import": "import library", "none": SHOW_CAPABILITIES}
    report = play(tried, without="landlock,seccomp", setup=setup)
    assert report.results == {"import": "ok", "none": "ok"}
    assert report.off[:2] == [protections.READING, protections.WRITING]


def run_as_on(platform, tmp_path, missing):
    source = f"""
import pathlib, sys, sysconfig, tempfile
sysconfig.get_config_vars()
sys.platform = {platform!r}
sys.modules.update(dict.fromkeys({missing!r}))
from autograder.execution.sandbox import prepare
sandbox = prepare(pathlib.Path.cwd(), [])
sandbox.enter()
print(*sandbox.off, sep="\\n")
"""
    command = [sys.executable, "-B", "-c", source]
    return subprocess.check_output(command, cwd=tmp_path, text=True, env=ENVIRONMENT).splitlines()


@pytest.mark.skipif(sys.platform != "linux", reason="imitates other systems on Linux")
class TestOtherSystems:
    def test_an_unknown_system_needs_no_unix_module_and_lists_everything(self, tmp_path):
        missing = ["ctypes", "fcntl", "resource", "termios"]
        assert run_as_on("other", tmp_path, missing) == list(protections.EVERYTHING)

    def test_macos_falls_back_to_limits_when_seatbelt_fails_its_trial(self, tmp_path):
        off = run_as_on("darwin", tmp_path, [])
        assert set(protections.EVERYTHING) - set(off) == {protections.FILE_SIZE}
