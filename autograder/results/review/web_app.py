"""The Flask app: which requests are allowed, and how errors are reported."""

import secrets
from typing import Any

from flask import Flask, Response, abort, g, jsonify, request
from werkzeug.exceptions import HTTPException

from autograder.base.errors import UsageError, sentence_for
from autograder.results.reports.pages import TEMPLATES
from autograder.results.review.actions import actions
from autograder.results.review.open_folder import OpenFolder
from autograder.results.review.screens import screens
from autograder.results.review.selection import Selection
from autograder.results.store.history import OutOfDate

_MOST_BYTES = 50_000_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
        " img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def make_app(folder: OpenFolder, token: str, port: int) -> Flask:
    app = Flask(__name__)
    # A mark on a large group has a field for each member.
    app.config.update(
        MAX_CONTENT_LENGTH=_MOST_BYTES, MAX_FORM_MEMORY_SIZE=_MOST_BYTES, MAX_FORM_PARTS=None
    )
    app.register_blueprint(screens)
    app.register_blueprint(actions)
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.get("/page.css")
    def page_style() -> Response:
        shared = ((TEMPLATES / name).read_bytes() for name in ("page.css", "notebook.css"))
        return Response(b"".join(shared), mimetype="text/css")

    @app.url_defaults
    def add_token(endpoint: str, values: dict[str, Any]) -> None:
        # Not a cookie, which the browser would also send to other ports of this machine.
        values["token"] = token

    @app.before_request
    def check_request() -> None:
        host = request.headers.get("Host")
        origin = request.headers.get("Origin", f"http://{host}" * (request.method != "POST"))
        if host not in hosts or origin != f"http://{host}":
            abort(403, "This app answers only its own pages.")
        given = (request.view_args or {}).get("token") or request.args.get("token", "")
        if not secrets.compare_digest(given.encode(), token.encode()):
            abort(403, "Open the whole address that `grade review` printed, with its token.")
        if request.blueprint:
            g.holds_lock = folder.lock.acquire()
            g.folder = folder
            g.marked = folder.refresh()
            g.selection = Selection.read(request.args, g.marked)

    @app.teardown_request
    def release_lock(error: BaseException | None) -> None:
        if g.pop("holds_lock", False):
            folder.lock.release()

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[Response, int]:
        return _error_response(error.description or error.name), error.code or 500

    @app.errorhandler(OSError)
    @app.errorhandler(UsageError)
    def complaint(error: UsageError | OSError) -> tuple[Response, int]:
        return _error_response(sentence_for(error)), 409 if isinstance(error, OutOfDate) else 400

    return app


def _error_response(message: str) -> Response:
    if request.method == "POST":
        return jsonify(message=message)
    return Response(message.encode(errors="backslashreplace"), mimetype="text/plain")
