"""A run in the store: an outline, and a record for each student's work and verdict."""

from dataclasses import replace
from pathlib import Path

from autograder.base.records import Submission
from autograder.results.store.database import Damaged, Store, Transaction
from autograder.results.store.run import Run, Verdict

_OUTLINE, _WORK, _VERDICT, _FINGERPRINTS = "outline", "work", "verdict", "fingerprints"
_FOLDER, _SHOWN = "", "shown"  # Which exercise has the folder's pages.


def shown_exercise(store: Store) -> str:
    return store.get(_FOLDER, _SHOWN, str).get("", "")


def outlines(store: Store) -> dict[str, Run]:
    """Each exercise's run, without its work and verdicts. The one that is shown comes first."""
    shown = shown_exercise(store)
    with store.reading() as records:
        names = sorted(records.exercises(_OUTLINE), key=lambda name: name != shown)
        return {name: records.get(name, _OUTLINE, Run)[""] for name in names}


def remembered_paths(out: Path) -> list[Path]:
    """The work and the instructor's files that were read for the results in a folder."""
    return [path for run in outlines(Store(out)).values() for path in run.paths]


def run_stamp(store: Store) -> object:
    """It changes when the run that is shown does."""
    shown = shown_exercise(store)
    with store.reading() as records:
        return shown, [records.checksums(shown, kind) for kind in (_OUTLINE, _WORK, _VERDICT)]


def load_run(store: Store, exercise: str) -> Run | None:
    with store.reading() as records:
        if not (run := records.get(exercise, _OUTLINE, Run).get("")):
            return None
        work: dict[int, dict[str, Submission]] = {number: {} for number in run.batches}
        for key, each in records.get(exercise, _WORK, Submission).items():
            work[int(key.partition("/")[0])][each.id] = each
        verdicts = records.get(exercise, _VERDICT, Verdict)
        if not all(name in work[at] and name in verdicts for name, at in run.counts.items()):
            raise Damaged("a student's record is missing")
        return replace(
            run,
            batches={at: replace(batch, work=work[at]) for at, batch in run.batches.items()},
            verdicts=verdicts,
            fingerprints=records.get(exercise, _FINGERPRINTS, str).get("", ""),
        )


def put_run(records: Transaction, run: Run) -> None:
    """It becomes the one that the folder shows."""
    batches = {at: replace(batch, work={}) for at, batch in run.batches.items()}
    work = {f"{at}/{n}": w for at, batch in run.batches.items() for n, w in batch.work.items()}
    outline = replace(run, batches=batches, verdicts={}, fingerprints="")
    for kind, rows in ((_WORK, work), (_VERDICT, run.verdicts)):
        records.put(run.exercise, kind, rows)
        records.keep_only(run.exercise, kind, rows)
    records.put(run.exercise, _OUTLINE, {"": outline})
    records.put(run.exercise, _FINGERPRINTS, {"": run.fingerprints})
    records.put(_FOLDER, _SHOWN, {"": run.exercise})
