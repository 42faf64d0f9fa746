"""Bring pages, tables and gradebook copies up to date while the marking goes on."""

import threading
import time
from pathlib import Path

from autograder.base.errors import UsageError, sentence_for
from autograder.results.publishing.writing import republish

QUIET_SECONDS = 2  # Publishing waits for such a pause in the marking,
LONGEST_DELAY = 30  # but no longer than this.
_LAST_WAIT = 15


class BackgroundPublishing:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._asked = self._done = 0
        self._wanted, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self.error = ""

    @property
    def is_pending(self) -> bool:
        return self._asked != self._done

    def ask(self) -> None:
        self._asked += 1
        self._wanted.set()
        if self._thread.ident is None:
            self._thread.start()

    def finish(self) -> None:
        self._closing.set()
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join()
        if self.is_pending:
            self._publish(_LAST_WAIT)
        if self.is_pending:
            raise UsageError(
                f"The marks are saved, but the pages do not show them all yet. {self.error}"
                " The next `grade` or `grade review` brings them up to date."
            )

    def _run(self) -> None:
        while self._wanted.wait() and not self._closing.is_set():
            deadline = time.monotonic() + LONGEST_DELAY
            while self._wanted.is_set() and time.monotonic() < deadline:
                self._wanted.clear()
                if self._closing.wait(QUIET_SECONDS):
                    return
            self._publish(0)
            if self.error:
                self._wanted.set()

    def _publish(self, wait: float) -> None:
        asked = self._asked
        try:
            republish(self._out, wait)
            self._done, self.error = asked, ""
        except (UsageError, OSError) as error:
            self.error = sentence_for(error)
