"""Fork student processes from a copy of the worker that has read no suite or solution."""

import contextlib
import errno
import os
import socket
from collections.abc import Callable, Sequence
from functools import partial

from autograder.execution.host import trouble
from autograder.execution.launching.process import Process
from autograder.execution.processes import kill_group, silence
from autograder.execution.protocol.wire import NUMBER, Message, read_request, write_request


class ForkServer:
    def __init__(
        self, serve: Callable[[socket.socket, Message], None], inherited: Sequence[int]
    ) -> None:
        """The server closes the `inherited` descriptors, and runs `serve` when first needed."""
        self.control, theirs = socket.socketpair()
        self._is_serving = False
        self._pid = os.fork()
        if self._pid == 0:
            try:
                self.control.close()
                silence(*inherited)
                with theirs.makefile("rb") as stream:  # No more data comes until this is answered.
                    settings = read_request(stream)
                serve(theirs, settings)
            except (OSError, MemoryError) as error:
                number = getattr(error, "errno", errno.ENOMEM) or errno.EACCES
                theirs.sendall(NUMBER.pack(-number))
            finally:
                os._exit(0)
        theirs.close()

    def fork(self, settings: Callable[[], Message]) -> Process:
        if not self._is_serving:
            # If the server has ended, the error that it sent before can still be read.
            with contextlib.suppress(ConnectionError), self.control.makefile("wb") as stream:
                write_request(stream, settings())
            _unless_error(self._receive())
            self._is_serving = True
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            socket.send_fds(self.control, [b"f"], [their_requests, their_replies])
            pid = _unless_error(self._receive())
        finally:  # Close them only after the answer: some systems lose a descriptor in transit.
            os.close(their_requests)
            os.close(their_replies)
        return Process(pid, *streams, kill=partial(kill_group, pid), reap=partial(self._ask, b"r"))

    def close(self) -> None:
        self.control.shutdown(socket.SHUT_RDWR)
        os.waitpid(self._pid, 0)

    def _ask(self, request: bytes) -> int:
        with contextlib.suppress(OSError):
            self.control.sendall(request)
        return self._receive()

    def _receive(self) -> int:
        with contextlib.suppress(OSError):
            if len(data := self.control.recv(NUMBER.size, socket.MSG_WAITALL)) == NUMBER.size:
                return int(NUMBER.unpack(data)[0])
        raise trouble.killed()


def _unless_error(number: int) -> int:
    """A negative number means that the server ended with that `errno`."""
    if number < 0:
        raise OSError(-number, os.strerror(-number))
    return number
