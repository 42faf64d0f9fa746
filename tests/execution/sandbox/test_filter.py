"""The seccomp filter for each machine, run by a small interpreter of its instructions."""

import errno
import re
import struct
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.execution.sandbox.syscalls import MACHINES, NUMBERS

seccomp = pytest.importorskip("autograder.execution.sandbox.seccomp", reason="needs a Unix")
pytestmark = [
    pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="needs Linux's constants"),
    pytest.mark.parametrize("machine", MACHINES),
]
HEADERS = {
    "x86_64": "/usr/include/x86_64-linux-gnu/asm/unistd_64.h",
    "aarch64": "/usr/include/asm-generic/unistd.h",
}
ARGUMENTS = st.lists(st.integers(0, 2**64 - 1), min_size=6, max_size=6)


def listed(machine):
    column = MACHINES[machine][0]
    return {name: row[column] for name, row in NUMBERS.items() if row[column] is not None}


def verdict(machine, number, arguments=(0,) * 6, arch=None):
    data = struct.pack("=IIQ6Q", number, arch or MACHINES[machine][1], 0, *arguments)
    program = list(struct.iter_unpack("=HBBI", seccomp.build(machine, allow_truncate=True)))
    at = held = 0
    while True:
        operation, if_so, if_not, value = program[at]
        at += 1
        match operation:
            case 0x20:
                (held,) = struct.unpack_from("=I", data, value)
            case 0x54:
                held &= value
            case 0x15:
                at += if_so if held == value else if_not
            case 0x35:
                at += if_so if held >= value else if_not
            case _:
                return "ok" if value == 0x7FFF0000 else errno.errorcode[value - 0x50000]


def test_the_numbers_are_the_kernels(machine):
    header = Path(HEADERS[machine])
    if not header.exists():
        pytest.skip("needs the kernel's headers")
    found = re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", header.read_text())
    numbers = {name: int(number) for name, number in found}
    numbers.setdefault("newfstatat", numbers.get("fstatat"))
    assert listed(machine) == {name: numbers[name] for name in listed(machine)}


def test_calls_without_conditions_are_allowed(machine):
    for name, number in listed(machine).items():
        assert name in seccomp._CONDITIONS or verdict(machine, number) == "ok"


def test_every_other_call_is_refused(machine):
    others = set(range(500)) - set(listed(machine).values())
    for number in others:
        assert verdict(machine, number) == ("EPERM" if number < 424 else "ENOSYS")


def test_calls_by_another_convention_are_refused(machine):
    read = listed(machine)["read"]
    assert verdict(machine, read) == "ok"
    assert verdict(machine, read, arch=0x40000003) == "ENOSYS"  # i386
    assert verdict(machine, read | 0x40000000) == "ENOSYS"  # x32


@given(arguments=ARGUMENTS)
def test_clone_makes_only_threads(machine, arguments):
    if verdict(machine, listed(machine)["clone"], arguments) == "ok":
        assert arguments[0] & 0x10000
    assert verdict(machine, listed(machine)["clone"], [0x3D0F00, *arguments[1:]]) == "ok"


@given(pid=st.integers(-(2**22), 2**22), call=st.sampled_from(["kill", "tkill", "tgkill"]))
def test_no_other_process_or_group_can_be_signalled(machine, pid, call):
    assert verdict(machine, listed(machine)[call], [pid % 2**64, 9, 9, 0, 0, 0]) == "EPERM"
