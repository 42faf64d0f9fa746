"""Save and load a run. Each student's work and verdict is a record; the rest is the outline."""

from collections.abc import Callable
from dataclasses import replace

from autograder.base.ledger import digest
from autograder.base.records import Submission
from autograder.results.store.database import Damaged, Store, Transaction
from autograder.results.store.run import Run, Verdict

_OUTLINE, _WORK, _VERDICT, _FINGERPRINTS = "outline", "work", "verdict", "fingerprints"
_DATA = "data"  # By digest, since many students hand in the same large data file.
_FOLDER, _SHOWN = "", "shown"  # Which exercise has the folder's pages.


def shown_exercise(store: Store) -> str:
    return store.get(_FOLDER, _SHOWN, str).get("", "")


def outlines(store: Store) -> dict[str, Run]:
    """Each exercise's run, without its work and verdicts. The one that is shown comes first."""
    shown = shown_exercise(store)
    with store.reading() as records:
        names = sorted(records.exercises(_OUTLINE), key=lambda name: name != shown)
        return {name: records.get(name, _OUTLINE, Run)[""] for name in names}


def run_stamp(store: Store) -> object:
    """A value that changes whenever the run shown in the folder's pages changes."""
    shown = shown_exercise(store)
    with store.reading() as records:
        return shown, [records.checksums(shown, kind) for kind in (_OUTLINE, _WORK, _VERDICT)]


def load_run(store: Store, exercise: str) -> Run | None:
    with store.reading() as records:
        if not (run := records.get(exercise, _OUTLINE, Run).get("")):
            return None
        work: dict[int, dict[str, Submission]] = {number: {} for number in run.batches}
        data = records.get(exercise, _DATA, bytes)
        for key, each in records.get(exercise, _WORK, Submission).items():
            if any(file.content.hex() not in data for file in each.attachments):
                raise Damaged("a student's data file is missing")
            whole = _with_contents(each, lambda name: data[name.hex()])
            work[int(key.partition("/")[0])][each.id] = whole
        verdicts = records.get(exercise, _VERDICT, Verdict)
        if not all(name in work[at] and name in verdicts for name, at in run.counts.items()):
            raise Damaged("a student's record is missing")
        return replace(
            run,
            batches={at: replace(batch, work=work[at]) for at, batch in run.batches.items()},
            verdicts=verdicts,
            fingerprints=records.get(exercise, _FINGERPRINTS, dict[str, bytes]).get("", {}),
        )


def put_run(records: Transaction, run: Run) -> None:
    """Save a run, and make it the one that the folder's pages show."""
    batches = {at: replace(batch, work={}) for at, batch in run.batches.items()}
    data: dict[str, bytes] = {}

    def set_aside(content: bytes) -> bytes:
        data[name := digest(content)] = content
        return bytes.fromhex(name)

    work = {
        f"{at}/{name}": _with_contents(each, set_aside)
        for at, batch in run.batches.items()
        for name, each in batch.work.items()
    }
    outline = replace(run, batches=batches, verdicts={}, fingerprints={})
    for kind, rows in ((_WORK, work), (_DATA, data), (_VERDICT, run.verdicts)):
        records.put(run.exercise, kind, rows)
        records.keep_only(run.exercise, kind, rows)
    put_outline(records, outline)
    records.put(run.exercise, _FINGERPRINTS, {"": run.fingerprints})
    records.put(_FOLDER, _SHOWN, {"": run.exercise})


def put_outline(records: Transaction, outline: Run) -> None:
    records.put(outline.exercise, _OUTLINE, {"": outline})


def _with_contents(work: Submission, change: Callable[[bytes], bytes]) -> Submission:
    files = tuple(replace(each, content=change(each.content)) for each in work.attachments)
    return replace(work, attachments=files) if files else work
