"""Grade the notebooks of a class. A run of the author's notebook shows what to expect."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.base.phrases import listing
from autograder.base.records import CriterionResult, Finding, Grade, Outcome, SourceFile, Submission
from autograder.execution.runner import (
    NOT_JUDGED,
    CellRun,
    GraderTrouble,
    NotebookRun,
    Runner,
)
from autograder.exercise.kit_files import files_in
from autograder.exercise.model import Criterion, Exercise
from autograder.exercise.notebook import CELL_SECONDS
from autograder.exercise.notebook_cells import NotebookCell
from autograder.judging import stars
from autograder.judging.notebook.explaining import CellExplainer
from autograder.judging.notebook.grader_limits import BY_HAND
from autograder.judging.notebook.scoring import share_of
from autograder.judging.notebook.steps import CellPlanner, CellStep, StepRun
from autograder.judging.notes import MAX_NOTES
from autograder.source.cell_matching import cells_in, likeliest_work
from autograder.source.cells import notebook_source
from autograder.source.handed_out import Handout
from autograder.source.machinery import reaches
from autograder.source.program import Program

_TIME_FACTOR = 5  # A student's cell may take this many times as long as the reference's slowest.
_MOST_VERSIONS = 4
_HOW = "The tests ran together with the student's code, because they are cells of the notebook."


class NotebookJudge:
    def __init__(self, exercise: Exercise, runner: Runner) -> None:
        assert exercise.notebook
        self._exercise, self._notebook, self._runner = exercise, exercise.notebook, runner
        self.is_worth_repeating = False  # The last grade failed for a reason that may be temporary.
        source = self._notebook.source() if exercise.solutions else self._notebook.release()
        self._planner = CellPlanner(self._notebook, source)
        self._files = {
            path.relative_to(folder).as_posix(): path.read_bytes()
            for folder in filter(None, (exercise.folder, exercise.solutions))
            for path in files_in(folder)
            if path not in (self._notebook.path, folder / "rubric.toml")
        }
        self._seconds = {each.id: each.seconds for each in exercise.criteria if each.seconds}
        self._seconds[""] = max(exercise.seconds, CELL_SECONDS)
        self._reference: list[StepRun] = []
        self._reference_texts: list[tuple[str, bool]] | None = None
        self._expected: dict[int, CellRun] = {}  # By the number of the author's cell.
        self._broken_tests: dict[str, str] = {}
        self._handout = Handout(exercise)
        self._allowed: set[str] = set()  # What looks like tampering, but the solution does it too.
        if exercise.solutions:
            self._try_reference(self._notebook.as_work(source))

    @property
    def warnings(self) -> list[str]:
        return [f"A test cell is broken. {name}: {why}" for name, why in self._broken_tests.items()]

    def grade_one(self, submission: Submission) -> Grade:
        self.is_worth_repeating = False
        files = [file for file in submission.files if file.path not in self._files]
        works = likeliest_work(self._notebook, files)[:_MOST_VERSIONS]
        if not works:
            problem = f"There is no copy of {self._notebook.path.name}."
            return stars.ungraded(submission, self._exercise, problem)
        grades = [self._grade(submission, work) for work in works]
        results = (each for grade in grades for each in stars.without_manual(grade).criteria)
        if submission.doubt and not any(e.earned is not False or e.points for e in results):
            return stars.ungraded(submission, self._exercise, submission.doubt)
        doubt = f"It is not clear which version counts: {listing(each.path for each in works)}."
        return stars.merge_readings(self._exercise, grades, doubt)

    def _try_reference(self, reference: SourceFile) -> None:
        """A test that the author's own answers fail says nothing about any student."""
        nobody = Submission("", "")
        with closing(self._new_run(nobody, reference)) as run:
            steps = list(self._planner.of(reference, self._seconds))
            self._reference = ran = self._run(run, steps)
        self._reference_texts = _texts(steps)
        self._expected = {step.released.number: each for step, each in ran if step.released}
        own = ((n, step.code.text) for n, step in enumerate(steps) if step.code.is_own)
        program = self._program(nobody, notebook_source(reference.path, own))
        explainer = CellExplainer(ran, {}, run, program)
        for index, (step, each) in enumerate(ran):
            if each.trouble:
                raise each.trouble
            if step.released and step.code.is_test and (each.has_failed or each.wildcard):
                self._broken_tests[step.released.name] = explainer.why_reference_fails(index)
        self._allowed = {*self._suspicious_code(program)}
        slowest = max((each.seconds for _, each in ran if not each.stopped), default=0)
        self._seconds[""] = max(self._exercise.seconds, round(_TIME_FACTOR * slowest))

    def _new_run(self, submission: Submission, work: SourceFile) -> NotebookRun:
        """As in nbgrader, the author's files replace the student's."""
        own = {each.path: each.text.encode() for each in submission.files if not each.document}
        own |= {each.path: each.content for each in submission.attachments}
        home = PurePosixPath(work.path).parent
        inside = (path for path in map(PurePosixPath, own) if path.is_relative_to(home))
        files = {str(path.relative_to(home)): own[str(path)] for path in inside}
        modules = [name for name in files if name.endswith(".py") and name not in self._files]
        files[self._notebook.path.name] = _saved(work)
        return NotebookRun(self._runner, work, files | self._files, modules)

    def _run(self, run: NotebookRun, steps: list[CellStep]) -> list[StepRun]:
        last = max((index for index, step in enumerate(steps) if step.code.is_test), default=-1)
        ran: list[StepRun] = []
        try:
            for index, step in enumerate(steps[: last + 1]):  # Later cells cannot change a verdict.
                ran.append((step, run.run(index, step.code)))
        except GraderTrouble as trouble:
            self.is_worth_repeating |= trouble.is_temporary
            ran += [(step, CellRun(trouble=trouble)) for step in steps[len(ran) :]]
        return ran

    def _grade(self, submission: Submission, work: SourceFile) -> Grade:
        steps = list(self._planner.of(work, self._seconds))
        with closing(self._new_run(submission, work)) as run:
            is_reference = _texts(steps) == self._reference_texts and not submission.files[1:]
            ran = self._reference if is_reference else self._run(run, steps)
            program = self._program(submission, work)
            explainer = CellExplainer(ran, self._expected, run, program)
            tampering, results = self._tampering(program), []
            for criterion in self._exercise.criteria:
                try:
                    result = self._result(criterion, ran, explainer)
                    if doubt := tampering if result.points else _lacking_data(submission, result):
                        raise doubt
                    results.append(result)
                except GraderTrouble as trouble:
                    self.is_worth_repeating |= trouble.is_temporary
                    results.append(stars.unjudged(criterion, str(trouble), trouble.for_the_student))
        notes = (*map(Finding, submission.notes), *dict.fromkeys(explainer.notes()))[:MAX_NOTES]
        problem = next((r.message for r in results if r.outcome is Outcome.GRADER_ERROR), "")
        grade = stars.ungraded(submission, self._exercise, problem)
        return replace(grade, criteria=tuple(results), notes=notes, how_tests_ran=_HOW)

    def _program(self, submission: Submission, work: SourceFile) -> Program:
        modules = (f for f in submission.files if not (f.document or f.path in self._files))
        files = tuple(dict.fromkeys([work, *modules]))
        return Program(replace(submission, files=files), self._handout)

    def _suspicious_code(self, program: Program) -> dict[str, tuple[SourceFile, int]]:
        solutions = self._exercise.solutions
        return reaches(program, [p.stem for p in solutions.glob("*.py")] if solutions else (), ())

    def _tampering(self, program: Program) -> GraderTrouble | None:
        for what, (file, line) in self._suspicious_code(program).items():
            if what not in self._allowed and self._exercise.solutions:
                cause = f"the code {what} ({file.place(line)}), which could change a verdict"
                return GraderTrouble(cause, "Read it, and mark this by hand")
        return None

    def _result(
        self, criterion: Criterion, ran: list[StepRun], explainer: CellExplainer
    ) -> CriterionResult:
        cell = self._notebook.cell(criterion.id)
        if criterion.kind.is_manual or not cell:
            return stars.result_for(criterion, Outcome.MANUAL)
        if fault := self._broken_tests.get(criterion.id):
            told = f"{NOT_JUDGED}: its test does not work, which is no fault of yours."
            return stars.unjudged(criterion, f"{NOT_JUDGED}: {fault}", told)
        # Where the student copied a test cell, it is enough to pass it in one of the places.
        places = [
            n for n, (step, _) in enumerate(ran) if step.code.is_test and step.released is cell
        ]
        expected = self._expected.get(cell.number)
        share, place = max((share_of(ran[n][1], cell, expected), n) for n in places)
        if share and (command := ran[place][0].shell_check):
            cause = "its test has a shell command, which the grader does not run"
            cure = "Write that check in Python, delete the command, or mark this by hand"
            raise GraderTrouble(cause, cure, detail=command[:60])
        if share == 1:
            return stars.result_for(criterion, Outcome.PASSED)
        return replace(explainer.of(criterion, place), share=share)


def _lacking_data(submission: Submission, result: CriterionResult) -> GraderTrouble | None:
    if (
        result.earned is not False
        or result.outcome is Outcome.NOT_STARTED
        or not submission.left_behind
    ):
        return None
    cause = f"the code may need {submission.left_behind[0]}, which is over the limit for data files"
    return GraderTrouble(cause, BY_HAND)


def _texts(steps: list[CellStep]) -> list[tuple[str, bool]]:
    return [(step.code.text, step.code.is_test) for step in steps]


def _saved(work: SourceFile) -> bytes:
    """For a test that reads the notebook's own file."""
    no_output: dict[str, object] = {"outputs": [], "execution_count": None}
    cells = [
        {"cell_type": cell.kind, "source": cell.text.splitlines(keepends=True), "metadata": {}}
        | (no_output if cell.is_code else {})
        for cell in cells_in(work) or [NotebookCell(1, "code", work.text)]
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()
