"""What all requests share. They take turns, so none sees another's change half made."""

import threading
from contextlib import suppress
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.output_names import RESULTS
from autograder.results.reports.stored import read_results
from autograder.results.review.background_publishing import BackgroundPublishing
from autograder.results.review.marked_class import MarkedClass, key_for


class OpenFolder:
    def __init__(self, out: Path) -> None:
        self.out, self.lock = out, threading.Lock()
        self.marked = MarkedClass.open(out)
        self.publishing = BackgroundPublishing(out)
        self._published: tuple[int, tuple[str, ...], tuple[str, ...]] = (0, (), ())
        if self.marked.version:  # A kill may have come between saving and publishing.
            self.publishing.ask()

    @property
    def state(self) -> dict[str, str]:
        """For a tab to tell whether it is out of date, and to say whether the outputs are."""
        publishing = self.publishing
        status = "Updating pages and tables…" * publishing.is_pending
        if publishing.error:
            status = f"Marks are saved, but pages and tables wait. {publishing.error}"
        return {
            "version": key_for(str(self.marked.version), str(self.marked.marking.stamp)),
            "status": status or "Saved. Pages and tables are up to date.",
        }

    def warnings_and_uploads(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        with suppress(OSError, UsageError):
            written = (self.out / RESULTS).stat().st_mtime_ns
            if written != self._published[0]:
                results = read_results(self.out)
                self._published = (written, results.warnings, results.uploads)
        return self._published[1:]

    def close(self) -> None:
        self.lock.acquire()  # For good: a mark saved from now on would not be published.
        self.publishing.finish()
