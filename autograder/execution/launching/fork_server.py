"""A copy of the worker as it was before it held any secret, which forks student processes."""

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
        """The copy drops the `inherited` descriptors, and runs `serve` once it is first needed."""
        self.control, theirs = socket.socketpair()
        self._is_serving = False
        self._pid = os.fork()
        if self._pid == 0:
            try:
                self.control.close()
                silence(*inherited)
                with theirs.makefile("rb") as stream:  # Nothing follows before the answer.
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
            # A server that has ended has left its reason.
            with contextlib.suppress(ConnectionError), self.control.makefile("wb") as stream:
                write_request(stream, settings())
            _unless_error(self._receive())
            self._is_serving = True
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            socket.send_fds(self.control, [b"f"], [their_requests, their_replies])
            pid = _unless_error(self._receive())
        finally:  # Not before the answer: some systems lose a descriptor that is on its way.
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
    """A negative one is the number of the error with which the server ended."""
    if number < 0:
        raise OSError(-number, os.strerror(-number))
    return number
