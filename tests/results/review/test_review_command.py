"""`grade review` as a process."""

import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from itertools import count
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from autograder.cli import main
from autograder.results.reports.results_file import read_results
from autograder.results.review.marked_class import MarkedClass
from tests.results.publishing.runs import publish, scores
from tests.results.review.reviewing import reviewing


@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_publishes_and_ends_cleanly(tmp_path, stop):
    if signal.getsignal(stop) == signal.SIG_IGN:
        pytest.skip("a background job ignores this signal")
    publish(tmp_path)
    ada = MarkedClass(tmp_path).by_id["ada"].form_value
    with reviewing(tmp_path) as (server, address):
        origin, _, query = address.partition("/?")
        assert origin.startswith("http://127.0.0.1:")
        form = urlencode({"student": ada, "points": 1}).encode()
        request = Request(f"{origin}/points?{query}&criterion=style", form, {"Origin": origin})
        build_opener(ProxyHandler({})).open(request).close()
        server.send_signal(stop)
        assert (server.communicate()[1], server.returncode) == ("", 0)
    assert scores(read_results(tmp_path))["ada"] == 5


@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
def test_stopping_amid_saves_prints_no_traceback_and_publishes_what_was_saved(tmp_path):
    publish(tmp_path)
    ada = MarkedClass(tmp_path).by_id["ada"].form_value
    saved = threading.Semaphore(0)

    def comment_until_stopped(origin, query, name):
        with suppress(OSError, HTTPException):
            for number in count():
                form = urlencode({"student": ada, "text": f"{name} {number}"}).encode()
                request = Request(f"{origin}/comment?{query}", form, {"Origin": origin})
                build_opener(ProxyHandler({})).open(request).close()
                saved.release()

    with reviewing(tmp_path) as (server, address), ThreadPoolExecutor() as tabs:
        for name in "abc":
            tabs.submit(comment_until_stopped, *address.split("/?"), name)
        assert all(saved.acquire(timeout=60) for _ in range(6))
        server.terminate()
        assert (server.communicate()[1], server.returncode) == ("", 0)
    comments = read_results(tmp_path).grades[0].comments
    assert len(comments) >= 6 and comments == MarkedClass(tmp_path).by_id["ada"].grade.comments


def test_a_taken_port_or_a_folder_without_results_is_a_wrong_call(tmp_path, capsys):
    def complaint(*arguments):
        assert main(["review", "--no-browser", *map(str, arguments)]) == 2
        return capsys.readouterr().err

    assert "holds no results" in complaint(tmp_path / "none") and not list(tmp_path.iterdir())
    (tmp_path / "results.json").write_text("{")
    assert "damaged" in complaint(tmp_path)
    publish(tmp_path / "out")
    assert "--port" in complaint(tmp_path / "out", "--port", 70000)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in complaint(tmp_path / "out", "--port", taken.getsockname()[1])


def test_no_other_command_imports_flask():
    script = (
        "import importlib, sys\nfrom autograder.cli.commands import COMMANDS\n"
        "for name in {*COMMANDS, 'grading'} - {'review'}:\n"
        "    importlib.import_module(f'autograder.cli.{name}')\n"
        "import autograder.results.publishing.writing\n"
        "sys.exit('flask' in sys.modules or 'werkzeug' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
