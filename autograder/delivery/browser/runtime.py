"""The files that the page takes from others: Pyodide, the editor, and their licences.

`runtime.sha256` pins each as `PACKAGE@VERSION/PATH`, so every source gives the same bytes. The
cache, a mirror and the default address all have that layout.
"""

import http.client
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from autograder.base.console import Console
from autograder.base.errors import UsageError
from autograder.base.ledger import digest, digest_of
from autograder.base.packing import write_whole

DEFAULT_ADDRESS = "https://cdn.jsdelivr.net/npm"
_PINS = Path(__file__).with_name("runtime.sha256")
_PIN = re.compile(r"(\w+)  (@?[^@]+)@([^/]+)/(.+)")
_SECONDS = 60
_FAILURES = (
    *(OSError, EOFError, KeyError, ValueError),
    *(tarfile.TarError, http.client.HTTPException, subprocess.SubprocessError),
)


class Pin(NamedTuple):
    sha256: str
    package: str
    version: str
    file: str

    @property
    def path(self) -> str:
        return f"{self.package}@{self.version}/{self.file}"

    @property
    def archive(self) -> str:
        """The name that `npm pack` gives its package."""
        return f"{self.package.lstrip('@').replace('/', '-')}-{self.version}.tgz"


Source = Callable[[Pin], bytes]


def pins() -> list[Pin]:
    return [Pin(*parts) for parts in _PIN.findall(_PINS.read_text("utf-8"))]


def cache_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(caches or Path.home() / ".cache", "card-game-autograder", "browser-runtime")


def runtime_files(source: str | None = None) -> dict[Pin, bytes]:
    """`source` is a folder or an address. If it is given, no other source is tried."""
    cache = cache_folder()
    cached = (pin for pin in pins() if digest_of(cache / pin.path) == pin.sha256)
    files = {pin: (cache / pin.path).read_bytes() for pin in cached}
    missing = [pin for pin in pins() if pin not in files]
    is_quiet = not missing or Console(sys.stderr).is_plain
    shown = "Downloading Python and the editor (first time only) {bar:20} {n}/{total}"
    with tempfile.TemporaryDirectory() as scratch:
        sources = _sources(source, Path(scratch))
        for pin in tqdm(missing, disable=is_quiet, leave=False, bar_format=shown):
            files[pin] = _fetch(pin, sources)
            with suppress(OSError):  # Without a cache, it is only fetched again.
                (cache / pin.path).parent.mkdir(parents=True, exist_ok=True)
                write_whole(cache / pin.path, files[pin])
    return {pin: files[pin] for pin in pins()}


def _sources(source: str | None, scratch: Path) -> dict[str, Source]:
    if source:
        is_address = source.startswith(("http://", "https://"))
        return {source: partial(_download if is_address else _from_folder, source)}
    # npm comes first, as its settings name the mirror or the proxy that works on this network.
    npm = shutil.which("npm")
    first: dict[str, Source] = {"npm": partial(_with_npm, npm, scratch)} if npm else {}
    return first | {DEFAULT_ADDRESS: partial(_download, DEFAULT_ADDRESS)}


def _fetch(pin: Pin, sources: dict[str, Source]) -> bytes:
    """A source that fails is dropped from `sources`, so that it is waited for only once."""
    reasons = []
    for name, read in list(sources.items()):
        try:
            if digest(content := read(pin)) == pin.sha256:
                return content
            reasons.append(f"{name}: its SHA-256 checksum is wrong")
        except _FAILURES as error:
            reasons.append(f"{name}: {error}")
        del sources[name]
    raise UsageError(
        f"The page needs {pin.path}, which could not be fetched ({'; '.join(reasons)})."
        " Try again, or name a folder or a mirror that has it with --runtime."
    )


def _download(address: str, pin: Pin) -> bytes:
    url = f"{address.rstrip('/')}/{pin.path}"
    request = urllib.request.Request(url, headers={"User-Agent": "card-game-autograder"})
    with urllib.request.urlopen(request, timeout=_SECONDS) as response:
        return bytes(response.read())


def _from_folder(folder: str | Path, pin: Pin) -> bytes:
    """Read from a copy of the cache, or from a folder of archives made by `npm pack`."""
    if not Path(folder, pin.archive).is_file():
        return Path(folder, pin.path).read_bytes()
    with tarfile.open(Path(folder, pin.archive)) as archive:
        member = archive.extractfile(f"package/{pin.file}")
        return member.read() if member else b""


def _with_npm(npm: str, scratch: Path, pin: Pin) -> bytes:
    if not (scratch / pin.archive).exists():
        command = [npm, "pack", "--ignore-scripts", f"{pin.package}@{pin.version}"]
        if subprocess.run(command, cwd=scratch, capture_output=True, timeout=300).returncode:
            raise OSError("`npm pack` failed")
    return _from_folder(scratch, pin)
