"""The state that all requests share. They hold its lock, so none sees a half-made change."""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.output_names import RESULTS
from autograder.base.records import Results
from autograder.results.reports.results_file import read_results
from autograder.results.review.background_work import BackgroundWork, Regrade
from autograder.results.review.marked_class import MarkedClass, key_for


class OpenFolder:
    def __init__(self, out: Path, regrade: Regrade) -> None:
        self.out, self.lock = out, threading.Lock()
        self.marked = MarkedClass(out)
        self.background = BackgroundWork(out, regrade)
        self.grading = self.background.grading
        self._published = (0, Results("", "", ()))
        # The last review may have been killed before it rewrote the pages. Pages from version 1.0
        # show code that is not stored, so they are left alone until there is a mark.
        if self.marked.version or not self.marked.marking.run.without_code:
            self.background.ask(self.marked.marking.awaits_regrade)

    def refresh(self) -> MarkedClass:
        self.grading = self.background.grading  # First, so that an ended regrade is read too.
        self.marked = self.marked.refreshed()
        return self.marked

    @property
    def state(self) -> dict[str, object]:
        """For a tab to tell whether it is out of date, and to say whether the outputs are."""
        status = "Saved. Pages and tables are up to date."
        if self.grading:
            done, total = self.grading
            status = "Grading again" + (f": {done:,} of {total:,}" if total else "…")
        elif self.background.error:
            status = f"Marks are saved, but the pages are not updated yet. {self.background.error}"
        elif self.background.is_pending:
            status = "Updating pages and tables…"
        shown = (self.marked.version, self.marked.marking.stamp, bool(self.grading))
        version = key_for(str(shown))
        # The Attention screen also shows the warnings in results.json.
        versions = {"version": version, "attention": key_for(version, str(self._written))}
        return {"status": status, "grading": self.grading, **versions}

    @property
    def published(self) -> Results:
        """The warnings and uploads of the outputs."""
        with suppress(UsageError):
            if (written := self._written) != self._published[0]:
                self._published = (written, replace(read_results(self.out), grades=()))
        return self._published[1]

    @property
    def _written(self) -> int:
        with suppress(OSError):
            return (self.out / RESULTS).stat().st_mtime_ns
        return self._published[0]

    def close(self) -> None:
        self.lock.acquire()  # Never released: a later mark would not reach the pages.
        self.background.finish()
