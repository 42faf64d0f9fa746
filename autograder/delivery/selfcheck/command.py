"""See which stars look earned so far, and what to work on next."""

import argparse
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from autograder.base.console import Console, Line
from autograder.base.errors import UsageError, sentence_for
from autograder.base.packing import write_whole, zip_bytes
from autograder.base.phrases import counted
from autograder.base.records import Submission
from autograder.delivery.selfcheck.checking import check_work
from autograder.delivery.selfcheck.hints import criteria_named, next_hints
from autograder.delivery.selfcheck.progress import Progress, exercise_in
from autograder.delivery.selfcheck.progress_text import tally
from autograder.delivery.selfcheck.screen import progress_lines
from autograder.delivery.selfcheck.work import WorkFolder
from autograder.judging.pool import Pool

DONE, NOT_DONE, WRONG_CALL, INTERRUPTED = 0, 1, 2, 130
_POLL_SECONDS = 0.25


def main(folder: str, checker: str, arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as for Ctrl-C.
    try:
        session = _Session(Path(folder), Path(checker))
        if options.hint is not None:
            return session.hint(" ".join(options.hint))
        if options.zip:
            return session.pack()
        return session.watch() if options.watch else session.check()
    except BrokenPipeError:
        return NOT_DONE
    except (UsageError, OSError) as error:
        Console(sys.stderr).show([Line(sentence_for(error))])
        return WRONG_CALL
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python check.py",
        description=__doc__,
        epilog="The exit status is 0 when every star looks earned, apart from any bonus.",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--watch", action="store_true", help="check again each time you save")
    add("--hint", nargs="*", metavar="TASK", help="show a hint; repeat for the next one")
    add("--zip", action="store_true", help="pack your files to hand in")
    return parser


class _Session:
    def __init__(self, folder: Path, checker: Path) -> None:
        self._folder = folder
        self._exercise = exercise_in(checker)
        self._work = WorkFolder(folder, self._exercise)
        self._console = Console(sys.stdout)

    def check(self) -> int:
        if sys.stdout.isatty():  # An endless loop takes some seconds to stop.
            self._console.show([Line("Checking ...", "dim")])
        return self._show(self._progress())

    def watch(self) -> int:
        exit_status, checked = NOT_DONE, None
        self._console.show([Line("Checking ...")])
        try:
            with Pool(self._exercise, 1) as pool:
                while True:
                    checked = self._next_saved(checked)
                    exit_status = NOT_DONE
                    progress = check_work(pool.grade_one, self._exercise, checked)
                    self._console.clear_screen()
                    exit_status = self._show(progress)
                    # Repeat the count, as the first line may have scrolled out of view.
                    now = f"{tally(progress)} at {time.strftime('%X')}"
                    self._console.show([Line(f"{now}. Save to check again; Ctrl-C stops.", "bold")])
        except KeyboardInterrupt:
            self._console.show([Line()])
            return exit_status

    def hint(self, task: str) -> int:
        criteria = criteria_named(self._exercise, task) if task else []
        if len(criteria) != 1:  # Check the work, to find the star that still needs a hint.
            progress = self._progress()
            earned = [each.criterion for each in progress.statuses if each.looks_earned]
            if not task and progress.next_up:
                criteria = [progress.next_up.criterion]
            criteria = [each for each in criteria if each not in earned] or criteria
        if criteria:
            self._console.show(next_hints(criteria, self._folder / "_checker/.hints.json"))
        else:
            self._console.show([Line("Every star looks earned. Name a task to see its hints.")])
        return DONE

    def pack(self) -> int:
        """Unfinished work can be handed in too, so this succeeds whatever the stars."""
        files = self._work.to_hand_in()
        path = self._folder / f"{self._exercise.name}-handin.zip"
        write_whole(path, zip_bytes(files))
        packed = f"Packed {counted(len(files), 'file')}: {', '.join(sorted(files))}."
        self._console.show([Line(packed, indent=2)])
        progress = self._progress()
        state = "Everything looks done" if progress.is_done else "Not finished yet"
        lines = [Line(f"{state}: {tally(progress)} on the examples.")]
        lines += [Line(f"Note: {note}", "yellow", 2) for note in self._work.read().notes]
        lines.append(Line("Hand in this file, and pack again if you change anything:"))
        self._console.show([*lines, Line(str(path), "bold")])
        return DONE

    def _progress(self) -> Progress:
        with Pool(self._exercise, 1) as pool:
            return check_work(pool.grade_one, self._exercise, self._work.read())

    def _show(self, progress: Progress) -> int:
        self._console.show(progress_lines(self._exercise, progress, self._console.stars))
        return DONE if progress.is_done else NOT_DONE

    def _next_saved(self, checked: Submission | None) -> Submission:
        """Wait until the files have changed and stay the same: an editor saves in several steps."""
        before = self._work.read()
        while checked is not None:
            time.sleep(_POLL_SECONDS)
            now = self._work.read()
            if now == before != checked:
                break
            before = now
        return before
