"""Talk to Canvas through canvasapi, adding time-outs, retries and care for the token."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

from autograder.base.errors import UsageError
from autograder.intake.size_limits import READ_BYTES
from autograder.term.term_file import TermFile, is_secure

try:
    import requests
    from canvasapi import exceptions
    from canvasapi.paginated_list import PaginatedList
    from canvasapi.requester import Requester
    from canvasapi.util import combine_kwargs
except ImportError:
    raise UsageError("This needs canvasapi: pip install 'card-game-autograder[canvas]'") from None

T = TypeVar("T")
Json = dict[str, Any]
TIMEOUT = 30.0  # Seconds of silence.
PAUSES = (1.0, 2.0, 4.0, 8.0, 16.0)  # Before each further try.


class Refused(UsageError):
    """Canvas said no to this one request. Others may still work."""


class NotFound(Refused):
    pass


class NoAnswer(UsageError):
    """Canvas did not answer, so the request may or may not have been carried out."""


class _TokenAdapter(requests.adapters.HTTPAdapter):
    """Every request passes here, each step of a redirect too. Nothing else holds the token."""

    def __init__(self, site: str, token: str) -> None:
        super().__init__()
        self._site, self._token = site, token

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:  # type: ignore[override]
        url = request.url or ""
        if not is_secure(url):
            raise Refused(f"Canvas redirected to {urlsplit(url).hostname}, without HTTPS.")
        # An upload goes without the token, but the GET that confirms it needs it.
        wants_token = request.headers.pop("Authorization", None) or request.method == "GET"
        if wants_token and url.startswith(f"{self._site}/"):
            request.headers["Authorization"] = f"Bearer {self._token}"
        if url.startswith("http:"):
            options["proxies"] = {}  # It is on this computer, and a proxy could read the token.
        options["timeout"] = TIMEOUT
        return super().send(request, **options)


class Canvas(Requester):  # type: ignore[misc]
    """One course. Paths are relative to it."""

    def __init__(self, file: TermFile) -> None:
        token = os.environ.get("CANVAS_TOKEN", "").strip()
        if not re.fullmatch("[!-~]+", token):
            raise UsageError(
                "Set the environment variable CANVAS_TOKEN to your Canvas access token."
                " Canvas makes one under Account, Settings, New Access Token."
            )
        super().__init__(file.canvas_url, "added by _TokenAdapter")
        self.course = f"courses/{file.canvas_course}"
        self.address = f"{file.canvas_url}/{self.course}"
        for scheme in ("https://", "http://"):
            self._session.mount(scheme, _TokenAdapter(file.canvas_url, token))

    def get(self, path: str, **parameters: object) -> Any:
        return self._json("GET", path, parameters)

    def put(self, path: str, **parameters: object) -> Any:
        return self._json("PUT", path, parameters)

    def every(self, path: str, **parameters: object) -> list[Json]:
        """All pages, as plain values: canvasapi's objects try to read each value as a date."""
        pages = PaginatedList(
            lambda _, values: values,
            self,
            "GET",
            f"{self.course}/{path}",
            _kwargs=combine_kwargs(**parameters),
        )
        try:
            return list(pages)
        except AttributeError:
            raise UsageError(
                f"The list of {path} continues at another site, or is not a list:"
                f" check that `url` is Canvas's own address, not {self.original_url}."
            ) from None

    def download(self, url: str, size: int | None, path: Path) -> None:
        def attempt() -> None:
            with self._session.get(url, stream=True) as response, path.open("wb") as file:
                if response.status_code in (401, 403, 404, 410):
                    raise exceptions.Forbidden(response.text)
                response.raise_for_status()
                for piece in response.iter_content(2**16):
                    if file.write(piece) and file.tell() > (size or READ_BYTES):
                        raise Refused("It is larger than expected.")
                if size not in (None, file.tell()):  # Such as a page that asks to sign in.
                    raise Refused("Canvas sent something of another size.")

        self._with_retries(attempt, "a student's file")

    def upload(self, path: str, name: str, content: bytes) -> int:
        """The file's id. It shows nowhere until a comment names it, so a repeat does no harm."""
        place = self._json("POST", path, {"name": name, "size": len(content)})
        try:
            fields = [*place["upload_params"].items(), ("file", (name, content))]
            sent = self.request("POST", _url=place["upload_url"], use_auth=False, _kwargs=fields)
            if location := sent.headers.get("Location"):
                sent = self.request("GET", _url=urljoin(sent.url, location))
            return int(sent.json()["id"])
        except (KeyError, ValueError):
            raise Refused("Canvas did not take the feedback page.") from None

    def request(self, method: str, endpoint: str | None = None, **options: Any) -> Any:
        def attempt() -> requests.Response:
            fields = list(options.get("_kwargs", ()))  # canvasapi changes the list.
            response = super(Canvas, self).request(
                method, endpoint, **options | {"_kwargs": fields}
            )
            if response.status_code != 201:
                response.json()  # So that a page of text in its place counts as a failure.
            return response  # type: ignore[no-any-return]

        what = (endpoint or "an upload").partition("?")[0]
        return self._with_retries(attempt, what, may_repeat=method != "PUT")

    def _json(self, method: str, path: str, parameters: Json) -> Any:
        fields = combine_kwargs(**parameters)
        return self.request(method, f"{self.course}/{path}", _kwargs=fields).json()

    def _with_retries(self, attempt: Callable[[], T], what: str, may_repeat: bool = True) -> T:
        """No error's own text is passed on: it may hold an address with a secret in it."""
        for pause in (*PAUSES, None):
            try:
                return attempt()
            except exceptions.InvalidAccessToken:
                raise UsageError(
                    f"{self.original_url} does not accept the token in CANVAS_TOKEN."
                    " It may have expired: make a new one in Canvas."
                ) from None
            except exceptions.ResourceDoesNotExist:
                raise NotFound(f"Canvas cannot find {what}.") from None
            except (exceptions.BadRequest, exceptions.UnprocessableEntity):
                raise Refused(f"Canvas does not accept what was sent for {what}.") from None
            except (exceptions.Unauthorized, exceptions.Forbidden) as error:
                if "Rate Limit Exceeded" not in str(error):  # As a 429, or formerly a 403.
                    raise Refused(f"Canvas does not give your account access to {what}.") from None
                cause = "it keeps replying that there are too many requests"
            except requests.exceptions.SSLError:
                raise UsageError(f"No secure connection for {what}: bad certificate.") from None
            except (requests.RequestException, exceptions.CanvasException) as error:
                is_slow = isinstance(error, requests.Timeout)
                cause = "it timed out" if is_slow else "the connection or the site failed"
                if not may_repeat:
                    break
            if pause is not None:
                time.sleep(pause)
        raise NoAnswer(
            f"No usable answer from {self.original_url} about {what}: {cause}."
            " Run the command again later: it will continue where it stopped."
        )
