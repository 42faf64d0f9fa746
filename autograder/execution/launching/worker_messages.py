"""Messages between the main process and a worker. Both are trusted, so they can use pickle."""

import contextlib
import os
import pickle
import subprocess
from typing import IO, Any

from autograder.execution.host.trouble import GraderTrouble, incidents, killed, trouble_from
from autograder.execution.protocol.wire import read_frame, write_frame

__all__ = ["GraderTrouble", "ask_worker", "incidents", "receive", "send", "trouble_from"]


def send(stream: IO[bytes], record: object) -> None:
    write_frame(stream, pickle.dumps(record))


def receive(stream: IO[bytes]) -> Any:
    return pickle.loads(read_frame(stream))


def ask_worker(worker: subprocess.Popen[bytes], order: object) -> Any:
    """Return the worker's answer, or raise it if it is an exception."""
    assert worker.stdin and worker.stdout
    try:
        # A worker that has ended may have sent its error first. Windows has no BrokenPipeError.
        with contextlib.suppress(OSError if os.name == "nt" else BrokenPipeError):
            send(worker.stdin, order)
        answer = receive(worker.stdout)
    except (EOFError, ValueError) as error:
        raise killed() from error
    except OSError as error:
        raise trouble_from("its processes lost contact", error) from error
    if isinstance(answer, BaseException):
        raise answer
    return answer
