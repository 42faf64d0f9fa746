"""What the output folder keeps of a run, so that it can be published again without grading."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.base.errors import UsageError
from autograder.base.ledger import digest_of
from autograder.base.output_names import RESULTS, RUN, inside
from autograder.base.records import Cell, Grade, Results, SourceFile, Submission
from autograder.exercise.model import Criterion, Exercise
from autograder.results.notebooks.questions import with_questions
from autograder.results.overrides.mark import Mark
from autograder.results.overrides.mark_warnings import marks_shown_in
from autograder.results.publishing.run_options import COURSE_FILES, RunOptions
from autograder.results.reports.folder import OutputFolder, written_files
from autograder.results.reports.stored import read_results, results_json
from autograder.results.similarity.matches import Match, read_match

_SETTINGS, VERDICTS, _WORK = (
    f"{RUN}/{name}" for name in ("run.json", "verdicts.json", "work.jsonl")
)
_OF_A_CRITERION = (
    "id",
    "title",
    "check",
    "task",
    "is_bonus",
    "points",
    "is_partial",
    "question",
    "model_answer",
)
Versions = Mapping[str, Sequence[SourceFile]]  # Those that the input's questions offer, by path.


@dataclass(frozen=True, slots=True)
class StoredRun:
    rubric: Exercise  # Its name, title and criteria; the kit may have moved or changed since.
    verdicts: Results  # As the grader gave them: before weights, marks and penalties.
    work: Mapping[str, Submission]  # By id, without attachments.
    options: RunOptions = RunOptions()
    overrides: tuple[Mark, ...] = ()  # From files. Those of `grade review` have their own store.
    notices: tuple[str, ...] = ()  # Warnings that hold until somebody is graded again.
    without_code: tuple[str, ...] = ()  # The ids of those graded by a version that kept no code.
    is_stored: bool = True  # False if it was made from `results.json` alone.
    matches: Sequence[Match] = ()  # Of similar work.
    versions: Versions = field(default_factory=dict)

    def save(self, folder: OutputFolder) -> None:
        options = asdict(self.options)
        for kind in COURSE_FILES:
            if path := options[kind]:
                folder.add_state(f"{RUN}/{kind}/{path.name}", [path.read_bytes()])
        settings = {
            "criteria": [
                {key: getattr(each, key) for key in _OF_A_CRITERION}
                for each in with_questions(self.rubric)
            ],
            "options": options,
            "overrides": list(map(asdict, self.overrides)),
            "notices": self.notices,
            "without_code": self.without_code,
            "matches": [(astuple(pair), excerpts) for pair, excerpts in self.matches],
            "versions": {path: _plain_files(files) for path, files in self.versions.items()},
        }
        text = json.dumps(settings, default=lambda path: str(path.absolute()))
        folder.add_state(_SETTINGS, [text.encode()])
        folder.add_state(VERDICTS, map(str.encode, results_json(self.verdicts)))
        folder.add_state(_WORK, map(_work_line, self.work.values()))


def read_run(out: Path) -> StoredRun:
    """It needs no lock, but may raise `UsageError` at the moment when a run moves its files in."""
    if not (out / RESULTS).is_file():
        raise UsageError(f"{out} holds no results yet: grade the class into it first.")
    if _SETTINGS not in (written := written_files(out)):
        return _from_results(read_results(out / RESULTS))
    try:
        if any(digest_of(out / name) != written[name] for name in (_SETTINGS, VERDICTS, _WORK)):
            raise ValueError("a file is not as it was written")
        settings = json.loads((out / _SETTINGS).read_bytes())
        verdicts = read_results(out / VERDICTS)
        return StoredRun(
            _rubric(verdicts, [Criterion(**each) for each in settings["criteria"]]),
            verdicts,
            {each.id: each for each in _read_work(out / _WORK, verdicts)},
            _read_options(out, settings["options"]),
            tuple(Mark(**each) for each in settings["overrides"]),
            tuple(settings["notices"]),
            tuple(settings["without_code"]),
            matches=tuple(map(read_match, settings.get("matches", ()))),
            versions={path: _files(each) for path, each in settings.get("versions", {}).items()},
        )
    except (OSError, ValueError, KeyError, TypeError, UsageError) as error:
        raise UsageError(
            f"The run kept in {out / RUN} is damaged: grade everyone again."
        ) from error


def earlier_calls(out: Path) -> Sequence[Sequence[str]]:
    """The stored run's `calls`, without the cost of reading its work. Empty if it is damaged."""
    try:
        calls = json.loads((out / _SETTINGS).read_bytes())["options"]["calls"]
        return [list(map(str, call)) for call in calls]
    except (OSError, ValueError, KeyError, TypeError):
        return ()


def run_stamp(out: Path) -> list[str | None]:
    """It changes when the stored run does."""
    written = written_files(out)
    return [written.get(name) for name in (_SETTINGS, VERDICTS, _WORK)]


def _plain_files(files: Sequence[SourceFile]) -> list[object]:
    return [
        (f.path, f.text, [(cell.number, cell.first_line) for cell in f.cells], f.document)
        for f in files
    ]


def _files(plain: Any) -> tuple[SourceFile, ...]:
    return tuple(
        SourceFile(name, text, tuple(Cell(*cell) for cell in cells), *document)
        for name, text, cells, *document in plain
    )


def _work_line(work: Submission) -> bytes:
    files = _plain_files(work.files)
    return json.dumps([work.id, work.problem, work.doubt, files]).encode() + b"\n"


def _read_work(path: Path, verdicts: Results) -> Iterator[Submission]:
    grades = {grade.id: grade for grade in verdicts.grades}
    with path.open("rb") as lines:
        for work_id, problem, doubt, files in map(json.loads, lines):
            work = _submission_of(grades[work_id])
            yield replace(work, files=_files(files), problem=problem, doubt=doubt)


def _read_options(out: Path, values: dict[str, Any]) -> RunOptions:
    for kind in ("kit", *COURSE_FILES):
        values[kind] = values[kind] and Path(values[kind])
    for kind in (kind for kind in COURSE_FILES if values[kind]):
        copy = inside(out, f"{RUN}/{kind}/{values[kind].name}")
        # The original is better while it is the same: nbgrader's database has files beside it.
        if digest_of(values[kind]) != digest_of(copy):
            values[kind] = copy
    return replace(RunOptions(**values), drop=tuple(values["drop"]))


def _from_results(results: Results) -> StoredRun:
    """All that can be told of a folder that has only its outputs."""
    criteria = [
        Criterion(
            each.id,
            each.title,
            "manual" if each.is_manual else "suite",
            is_bonus=each.is_bonus,
            points=each.points_possible,
            is_partial=each.is_partial,
        )
        for grade in results.grades[:1]
        for each in grade.criteria
    ]
    grades = tuple(map(_unmarked, results.grades))
    verdicts = replace(results, grades=grades, changes=(), gradebook_has_gaps=False, uploads=())
    if results.uploads:  # The warnings may be about a gradebook, which is filled in anew or not.
        verdicts = replace(verdicts, warnings=())
    work = {grade.id: _submission_of(grade) for grade in grades}
    marks = tuple(marks_shown_in(results))
    rubric = _rubric(results, criteria)
    return StoredRun(
        rubric, verdicts, work, overrides=marks, without_code=tuple(work), is_stored=False
    )


def _unmarked(grade: Grade) -> Grade:
    criteria = tuple(
        replace(each, earned=each.override.was_earned, override=None) if each.override else each
        for each in grade.criteria
    )
    return replace(grade, criteria=criteria, comments=())


def _submission_of(grade: Grade) -> Submission:
    return Submission(grade.id, grade.student, origin=grade.origin)


def _rubric(results: Results, criteria: list[Criterion]) -> Exercise:
    return Exercise(
        name=results.exercise,
        title=results.title,
        folder=Path(),
        solutions=None,
        criteria=tuple(criteria),
        stubs=(),
        given=(),
        examples=SourceFile("", ""),
        rules="",
        targets={},
        spellings={},
    )
