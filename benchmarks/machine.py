"""What the figures were taken on."""

import os
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path


def best_cores() -> list[int]:
    """The usable CPUs. A second thread of the same physical core comes after all the first ones."""
    usable = sorted(os.sched_getaffinity(0))
    firsts = {_physical_core(cpu): cpu for cpu in reversed(usable)}.values()
    return sorted(usable, key=lambda cpu: cpu not in firsts)


def _physical_core(cpu: int) -> str:
    siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
    return siblings.read_text() if siblings.exists() else str(cpu)


def describe(packages: Iterable[str]) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    usable = best_cores()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    return (
        f"Machine: {model[1] if model else platform.machine()}; usable CPUs: {len(usable)},"
        f" physical cores: {len(set(map(_physical_core, usable)))}; {memory / 1e9:.0f} GB;"
        f" Linux {platform.release()}; load average {os.getloadavg()[0]:.1f} at the start.\n\n"
        f"Versions: Python {platform.python_version()}, {versions}."
    )
