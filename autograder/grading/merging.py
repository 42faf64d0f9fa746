"""Merge a download and its updates: which work counts, and which questions are still open."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.base.input_ledger import Answer, InputLedger, Question
from autograder.base.ledger import digest_of_facts
from autograder.base.records import Submission
from autograder.intake.saved_answers import with_answer
from autograder.results.overrides.mark import code_version
from autograder.results.store.run import DOWNLOAD, Batch, Run


def merged(run: Run, earlier: Run) -> Run:
    download = run.batches[DOWNLOAD]
    counts = {name: at for at, batch in run.batches.items() for name in batch.work}
    versions = {path: files for b in run.batches.values() for path, files in b.versions.items()}
    asked = []
    for name, at in counts.items():
        update, sites = run.batches[at], download.work.get(name)
        if at == DOWNLOAD or not sites:
            continue
        if code_version(sites) not in (update.replaces.get(name), code_version(update.work[name])):
            asked.append(
                question := with_answer(_which_counts(name, download, update), run.answers)
            )
            sources = (sites.files, update.work[name].files)
            versions |= {
                o.target: files for o, files in zip(question.options, sources, strict=True)
            }
            counts[name] = DOWNLOAD if question.answer == question.options[0] else at
    former = {
        each.id: each for each in (*earlier.former, *map(_without_files, earlier.work.values()))
    }
    return replace(
        run,
        counts={name: counts[name] for name in sorted(counts, key=str.casefold)},
        disputes={each.submission: each.message for each in asked if not each.answer},
        former=tuple(each for name, each in former.items() if name not in counts),
        ledger=with_questions(_ledger(run.batches, counts), asked),
        versions=versions,
        warnings=tuple(warning for batch in run.batches.values() for warning in batch.warnings),
    )


def with_questions(ledger: InputLedger, questions: Iterable[Question]) -> InputLedger:
    every = list(questions)
    return replace(
        ledger,
        questions=(*ledger.questions, *(each for each in every if not each.answer)),
        answered=(*ledger.answered, *(each for each in every if each.answer)),
    )


def _which_counts(name: str, download: Batch, update: Batch) -> Question:
    options = tuple(
        Answer(
            "grade_version",
            f"{name} in {what} ({_source(name, batch)})",
            code_version(batch.work[name]),
        )
        for what, batch in (("the download", download), ("the update", update))
    )
    message = (
        f"The work of {name} in the download ({_source(name, download)}) differs from the work"
        f" added with --update ({_source(name, update)}). Choose in `grade review`, or --update"
        " with the right one."
    )
    key = digest_of_facts(["download or update", name, *(each.content for each in options)])
    return Question("which_version", name, message, options, name, key=key)


def _source(name: str, batch: Batch) -> str:
    """The student may see this, so it lists no paths: they may be classmates' names."""
    own = (each.path for each in batch.ledger.work if each.submission == name)
    return batch.paths[0].name if len(batch.paths) == 1 else next(own, name)


def _without_files(work: Submission) -> Submission:
    return Submission(work.id, work.student, origin=work.origin)


def _ledger(batches: Mapping[int, Batch], counts: Mapping[str, int]) -> InputLedger:
    """A question is dropped once an update brings its submission or unmatched file again."""
    questions: list[Question] = []
    for at, batch in batches.items():
        names, own = {work.student for work in batch.work.values()}, batch.ledger.questions
        paths = {each.path for each in own}
        questions = [
            each
            for each in questions
            if each.submission
            or not (each.path in paths or names & {(p := PurePosixPath(each.path)).name, p.stem})
        ]
        questions += (
            each for each in own if not each.submission or counts.get(each.submission) == at
        )
    ledgers = [batch.ledger for batch in batches.values()]
    work = {each.submission: each for ledger in ledgers for each in ledger.work}
    work |= {w.submission: w for w in ledgers[0].work if counts.get(w.submission) == DOWNLOAD}
    return InputLedger(
        tuple(each for name, each in work.items() if name in counts),
        tuple(dict.fromkeys(each for ledger in ledgers for each in ledger.clutter)),
        tuple(questions),
        tuple(each for ledger in ledgers for each in ledger.answered),
    )
