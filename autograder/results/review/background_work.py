"""Apply answers, and bring pages and tables up to date, while the marking goes on."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from autograder.base.errors import UsageError, sentence_for
from autograder.results.publishing.writing import republish

QUIET_SECONDS = 2  # Pages are rewritten once the marking pauses for this long,
LONGEST_DELAY = 30  # or after this long at the latest.
_LAST_WAIT = 15
# Grades a folder again, and reports the number judged so far and the total.
Regrade = Callable[[Path, Callable[[int, int], None]], object]


class BackgroundWork:
    def __init__(self, out: Path, regrade: Regrade) -> None:
        self._out, self._regrade = out, regrade
        self._asked = self._published = self._answered = self._regraded = 0
        self._wanted, self._urgent = threading.Event(), threading.Event()
        self._thread, self._is_closing = threading.Thread(target=self._run, daemon=True), False
        self._judged = (0, 0)
        self.error = self.grading_error = ""

    @property
    def is_pending(self) -> bool:
        return self._asked != self._published

    @property
    def grading(self) -> tuple[int, int] | None:
        """How far a regrade is, if one is under way."""
        return self._judged if self._answered != self._regraded else None

    def ask(self, regrade: bool = False) -> None:
        self._answered += regrade
        self._asked += 1
        self._wanted.set()
        if regrade:
            self._urgent.set()
        if self._thread.ident is None:
            self._thread.start()

    def finish(self) -> None:
        self._is_closing = True
        self._wanted.set()
        self._urgent.set()
        if self._thread.is_alive():
            self._thread.join()
        if self.is_pending:
            self._work(_LAST_WAIT)
        if error := self.error or self.grading_error:
            raise UsageError(
                f"Every change is saved, but the pages do not show them all yet. {error}"
                " The next `grade` or `grade review` brings them up to date."
            )

    def _run(self) -> None:
        while self._wanted.wait() and not self._is_closing:
            deadline = time.monotonic() + LONGEST_DELAY
            while self._wanted.is_set() and time.monotonic() < deadline:
                self._wanted.clear()
                if self._urgent.wait(QUIET_SECONDS):
                    break
            self._urgent.clear()
            if self._is_closing:
                return
            self._work(0)
            if self.error:
                self._wanted.set()

    def _work(self, wait: float) -> None:
        asked, answered = self._asked, self._answered
        if answered != self._regraded:
            try:
                self._regrade(self._out, lambda *judged: setattr(self, "_judged", judged))
                self._published, self.error, self.grading_error = asked, "", ""
                return
            except (UsageError, OSError) as error:  # The marks can be published all the same.
                self.grading_error = sentence_for(error)
            finally:
                self._regraded, self._judged = answered, (0, 0)
        try:
            republish(self._out, wait)
            self._published, self.error = asked, ""
        except (UsageError, OSError) as error:
            self.error = sentence_for(error)
