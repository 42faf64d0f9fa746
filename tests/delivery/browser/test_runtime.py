"""Each source gives the pinned bytes, once. The only server here is the test's own."""

import io
import sys
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from autograder.base.errors import UsageError
from autograder.base.ledger import digest
from autograder.delivery.browser import runtime
from autograder.delivery.browser.runtime import Pin, pins, runtime_files
from tests.folders import write_files

CODE = "export const cards = 52;"
PIN = Pin(digest(CODE.encode()), "@made-up/editor", "1.2.3", "dist/index.js")
FETCHED = {PIN: CODE.encode()}


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """It also takes the default address's place. `asked` are the paths that it has served."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            server.asked.append(self.path)

    write_files(tmp_path / "mirror", {PIN.path: CODE})
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "mirror"))
    server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path / "programs"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(runtime, "DEFAULT_ADDRESS", server.url)
    monkeypatch.setattr(runtime, "pins", lambda: [PIN])
    yield server
    server.shutdown()
    server.server_close()


def packed(folder):
    folder.mkdir()
    with tarfile.open(folder / "made-up-editor-1.2.3.tgz", "w:gz") as archive:
        entry = tarfile.TarInfo("package/dist/index.js")
        entry.size = len(CODE)
        archive.addfile(entry, io.BytesIO(CODE.encode()))
    return folder


def test_every_line_of_the_list_is_a_pin():
    assert len(pins()) == len(runtime._PINS.read_text().splitlines())
    assert {len(pin.sha256) for pin in pins()} == {64}


def test_without_node_it_is_downloaded_once(mirror):
    assert runtime_files() == runtime_files() == FETCHED
    assert mirror.asked == ["/@made-up/editor@1.2.3/dist/index.js"]


def test_a_damaged_cache_is_fetched_again(mirror):
    write_files(runtime.cache_folder(), {PIN.path: CODE[:5]})
    assert runtime_files(f"{mirror.url}/") == FETCHED
    assert (runtime.cache_folder() / PIN.path).read_text() == CODE


def test_other_bytes_are_refused_and_not_kept(mirror, tmp_path):
    write_files(tmp_path / "mirror", {PIN.path: "<p>Sign in to this network</p>"})
    with pytest.raises(UsageError, match="index.js.*checksum is wrong.*--runtime"):
        runtime_files()
    assert not runtime.cache_folder().exists()


@pytest.mark.parametrize("copy", ["mirror", "packed"])
def test_a_local_copy_needs_no_network(mirror, tmp_path, copy):
    packed(tmp_path / "packed")
    assert runtime_files(str(tmp_path / copy)) == FETCHED
    assert mirror.asked == []


def test_a_source_that_lacks_a_file_is_named_and_nothing_else_is_asked(mirror, tmp_path):
    with pytest.raises(UsageError, match="nowhere"):
        runtime_files(str(tmp_path / "nowhere"))
    with pytest.raises(UsageError, match="404"):
        runtime_files(f"{mirror.url}/old")
    assert mirror.asked == [f"/old/{PIN.path}"]


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in for npm is a shell script.")
@pytest.mark.parametrize("works", [True, False])
def test_npm_is_asked_first_where_it_is_installed(mirror, tmp_path, works):
    action = f'[ "$3" = @made-up/editor@1.2.3 ] && /bin/cp {packed(tmp_path / "packed")}/* .'
    write_files(tmp_path / "programs", {"npm": f"#!/bin/sh\n{action if works else 'exit 1'}\n"})
    (tmp_path / "programs/npm").chmod(0o755)
    assert runtime_files() == FETCHED
    assert bool(mirror.asked) != works
