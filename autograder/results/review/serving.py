"""Listen on the loopback address until interrupted, and then finish publishing."""

import errno
import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from flask import Flask, Response
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

from autograder.base.errors import UsageError
from autograder.results.review.background_work import Regrade
from autograder.results.review.open_folder import OpenFolder
from autograder.results.review.web_app import make_app

LOOPBACK = "127.0.0.1"
_PAUSE = 0.2  # Seconds between checks for Ctrl-C.


def serve(
    out: Path,
    port: int,
    on_ready: Callable[[str], None],
    regrade: Regrade,
    homeworks: Sequence[Path] = (),
) -> None:
    """Port 0 is any free one. `on_ready` is given the address. In a term, `out` is the first of
    its `homeworks` to be shown, and each of the others is opened when it is visited."""
    with _listening(port) as listener, ExitStack() as opened:
        port, token, turn = listener.getsockname()[1], secrets.token_hex(24), threading.Lock()
        links = {each.name: f"/{quote(each.name)}/?token={token}" for each in homeworks}

        @cache
        def app_of(path: Path) -> Flask:
            opened.callback((folder := OpenFolder(path, regrade)).close)
            app = make_app(folder, token, port)
            app.config["HOMEWORKS"] = links
            return app

        def visit(path: Path, environ: Any, start_response: Any) -> Iterable[bytes]:
            try:
                with turn:
                    app: Flask | Response = app_of(path)
            except UsageError as error:
                app = Response(str(error), 400, mimetype="text/plain")
            return app(environ, start_response)

        # WSGI gives an address's UTF-8 as if it were Latin-1.
        mounts = {f"/{p.name}".encode().decode("latin-1"): partial(visit, p) for p in homeworks}
        app = DispatcherMiddleware(app_of(out), dict(mounts))
        logging.getLogger("werkzeug").disabled = True  # A line per request would bury the address.
        server = make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno())
        with server, suppress(KeyboardInterrupt):
            # In this thread, Ctrl-C could close a connection under the request that is using it.
            threading.Thread(target=server.serve_forever, args=[_PAUSE], daemon=True).start()
            try:
                on_ready(f"http://{LOOPBACK}:{port}/?token={token}")
                while True:
                    time.sleep(_PAUSE)
            finally:
                server.shutdown()


def _listening(port: int) -> socket.socket:
    """Made here because Werkzeug would end the process if the port is taken."""
    if not 0 <= port <= 65535:
        raise UsageError("--port must be from 0 to 65535.")
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        raise UsageError(
            f"Cannot listen on port {port} ({cause}): choose another --port, or leave it out."
        ) from error
