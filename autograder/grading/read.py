"""The first step of a run: read the given work, and add it to what the folder holds."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timezone
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from autograder.base.errors import UsageError
from autograder.base.input_ledger import Answer
from autograder.base.phrases import counted, listing
from autograder.base.stamps import stamp_of
from autograder.exercise.kit import Kit
from autograder.exercise.model import Exercise
from autograder.grading import updates
from autograder.grading.input_copies import original_input
from autograder.grading.merging import merged
from autograder.grading.remembering import with_moved_paths, with_options
from autograder.grading.request import Request
from autograder.intake import reading
from autograder.results.notebooks.questions import with_questions
from autograder.results.store.database import Store
from autograder.results.store.decisions import SavedAnswer
from autograder.results.store.history import History
from autograder.results.store.run import DOWNLOAD, Batch, Run
from autograder.results.store.saved_runs import load_run, outlines


class Reading(NamedTuple):
    exercise: Exercise
    earlier: Run  # Empty, if the folder has none of this exercise.
    run: Run  # With the class and the options, and still with the earlier verdicts.
    description: str


class Reader:
    def __init__(self, request: Request, store: Store) -> None:
        self._request, self._store = request, store
        self._stored = cache(lambda name: load_run(store, name) or Run(name))
        self._known = {
            name: with_moved_paths(run, request.out) for name, run in outlines(store).items()
        }
        if not (request.is_download or self._known):
            cure = "grade the class into it first" if request.paths else "give the PATH to grade"
            raise UsageError(f"{request.out} holds no results yet: {cure} (see grade --help).")
        self._candidates = self._find_candidates()
        remembered = [path for run in self._known.values() for path in run.options.files]
        # The instructor's files are never read as work, even if they are in the same folder.
        self.own_files = [*filter(None, [request.out]), *request.options.files, *remembered]
        earlier_work = (path for run in self._known.values() for path in run.paths)
        self.private = list(dict.fromkeys([*request.paths, *self.own_files, *earlier_work]))
        by_name = {each.name: each for each in self._candidates}
        self.likely_exercise = next((by_name[n] for n in self._known if n in by_name), None)

    def read(self) -> Reading:
        request, exercise, new, description = self._request, self._candidates[0], None, ""
        if request.paths:
            exercise, new, description = self._read_given()
        earlier = with_moved_paths(self._stored(exercise.name), request.out)
        if not request.options.kit and earlier.options.kit:
            self._kit_of(exercise.name)  # Raises if the remembered kit is gone.
        answers = self._answers(exercise)
        run = replace(
            with_options(request, earlier),
            title=exercise.title,
            criteria=tuple(with_questions(exercise)),
            answers=answers,
        )
        if "updates" in request.forget:
            run = replace(run, batches={at: b for at, b in run.batches.items() if at == DOWNLOAD})
        if new and request.is_download:
            run = updates.with_download(run, new)
        for number, batch in run.batches.items():
            keys = [each.key for each in (*batch.ledger.questions, *batch.ledger.answered)]
            is_new = number == DOWNLOAD and request.is_download
            if not is_new and any(earlier.answers.get(key) != answers.get(key) for key in keys):
                run = self._read_again(run, number, exercise)
        if new and request.is_update:
            run = updates.with_update(run, new)
        run = merged(run, earlier)
        if not run.counts:
            raise UsageError(
                "There is nothing to grade: every submission was ignored, or removed by --forget."
            )
        held = f"Read {counted(len(run.counts), 'submission')} from {request.out}."
        return Reading(exercise, earlier, run, description or held)

    def _find_candidates(self) -> list[Exercise]:
        """The exercises that the work may be for. One graded here before keeps its kit."""
        request, held = self._request, list(self._known)
        if request.exercise and not (request.is_download or request.exercise in held):
            raise UsageError(f"{request.out} holds {listing(held)}, and not {request.exercise}.")
        if request.exercise or not request.is_download:
            names = [request.exercise] if request.exercise else held if request.paths else held[:1]
            return [self._kit_of(name).exercise(name) for name in names]
        found = {each.name: each for each in Kit.at(request.options.kit).exercises()}
        for name in () if request.options.kit else held:
            with suppress(UsageError):
                if self._known[name].options.kit:
                    found[name] = self._kit_of(name).exercise(name)
        return sorted(found.values(), key=lambda each: each.name not in held[:1])

    def _kit_of(self, name: str) -> Kit:
        if self._request.options.kit or name not in self._known:
            return Kit.at(self._request.options.kit)
        root = self._known[name].options.kit
        if root and not root.is_dir():
            raise UsageError(f"The kit of {name} was {root}, which is gone: pass --kit.")
        return Kit.at(root)

    def _answers(self, exercise: Exercise | None) -> dict[str, Answer]:
        return History(self._store, exercise.name).answers() if exercise else {}

    def _earlier_ids(self, exercise: Exercise | None) -> Mapping[str, str]:
        """By site and number. Moodle's numbers of earlier runs may be another assignment's."""
        run = self._stored(exercise.name if exercise else "")
        known = [*(each for each in run.former if each.origin.site != "moodle"), *run.work.values()]
        return {
            f"{each.origin.site} {each.origin.site_id}": each.id
            for each in known
            if each.origin.site in ("canvas", "moodle") and each.origin.site_id
        }

    def _read_given(self) -> tuple[Exercise, Batch, str]:
        request, likely = self._request, self.likely_exercise
        paths, take_as = tuple(Path(os.path.abspath(p)) for p in request.paths), request.take_as
        if likely and (last := self._known[likely.name].batches[DOWNLOAD]).paths == paths:
            take_as = take_as or last.take_as
        stamp = stamp_of(paths, self.own_files)
        taken = self._intake(request.paths, self._candidates, take_as, request.is_update, likely)
        # If the work is for another exercise than expected, read it with that one's answers.
        if (one := taken.exercise) is not likely and any(
            known(one) != known(likely) for known in (self._answers, self._earlier_ids)
        ):
            taken = self._intake(request.paths, [one], take_as, request.is_update, one)
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        batch = _with_intake(Batch(paths, take_as, now, stamp), taken)
        return taken.exercise, batch, taken.description

    def _read_again(self, run: Run, number: int, exercise: Exercise) -> Run:
        """Read a batch again, because an answer about it was given or taken back."""
        batch = run.batches[number]
        with original_input(self._store, run.exercise, batch, self.own_files) as paths:
            if paths:
                taken = self._intake(paths, [exercise], batch.take_as, number != DOWNLOAD, exercise)
                if number == DOWNLOAD:
                    return updates.with_download(run, _with_intake(batch, taken))
                return updates.with_update(run, _with_intake(batch, taken), number)
        what = listing(path.name for path in batch.paths) or "the work"
        warning = f"Your answer was not applied, as {what} has changed or is gone. Grade it again."
        batch = replace(batch, warnings=(*batch.warnings, warning))
        return replace(run, batches={**run.batches, number: batch})

    def _intake(
        self,
        paths: Sequence[Path],
        candidates: Sequence[Exercise],
        take_as: Literal["single", "class"] | None,
        is_update: bool,
        answers_of: Exercise | None,
    ) -> reading.Intake:
        saved = History(self._store, answers_of.name).current(SavedAnswer) if answers_of else []
        # Version 1.1 saved answers by path. Those are about the download, never an update.
        answers = {a.about: a.answer for a in saved if not (is_update and a.about == a.path)}
        return reading.read(
            paths,
            candidates,
            take_as=take_as,
            leave_out=self.own_files,
            answers=answers,
            earlier_ids=self._earlier_ids(answers_of),
            other_exercises=self._kit_of(candidates[0].name).readable_exercises,
        )


def _with_intake(batch: Batch, taken: reading.Intake) -> Batch:
    return replace(
        batch,
        work={each.id: each for each in taken.submissions},
        is_class=taken.is_class,
        ledger=taken.ledger,
        warnings=(),
        versions={path: tuple(files) for path, files in taken.versions.items()},
        incomplete=(),
    )
