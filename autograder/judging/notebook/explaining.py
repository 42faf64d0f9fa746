"""Add a cause, a marked line, a trace and a hint to each failed test cell."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from autograder.base.records import CriterionResult, Finding, Outcome
from autograder.execution.runner import CellRun, GraderTrouble, Missing, NotebookRun
from autograder.exercise.model import Criterion
from autograder.judging import general_hints, stars
from autograder.judging.failure_key import failure_key
from autograder.judging.failure_record import Failure, Kind, is_leftover
from autograder.judging.messages import error_text, finding_at, stop_remark, where
from autograder.judging.notebook import wording
from autograder.judging.notebook.grader_limits import BY_HAND, limit_behind
from autograder.judging.notebook.steps import CellStep, StepRun
from autograder.judging.tracing.marked_lines import where_it_ended
from autograder.judging.tracing.replay import Replay
from autograder.judging.tracing.step_table import step_table
from autograder.judging.tracing.trace_reader import read_trace
from autograder.source.program import Program


class CellExplainer:
    """`expected` is the reference's run of each of the author's cells, by its number."""

    def __init__(
        self,
        ran: Sequence[StepRun],
        expected: Mapping[int, CellRun],
        run: NotebookRun,
        program: Program,
    ) -> None:
        self._ran, self._run, self._program = ran, run, program
        # Some cells fail for the author too, on purpose.
        self._failed_cells = [
            index
            for index, (step, each) in enumerate(ran)
            if (each.has_failed or each.lacks_ipython) and not step.code.is_test
            if not (step.released and expected.get(step.released.number, CellRun()).has_failed)
            or wording.missing_module(each)
            or (step.code.is_own and not step.is_unchanged)
        ]
        self._blamed: set[int] = set()

    def of(self, criterion: Criterion, index: int) -> CriterionResult:
        """Raises `GraderTrouble` if the cause may be one of the grader's limits."""
        step, run = self._ran[index]
        answers = self._answers_above(index)
        if run.trouble:
            raise run.trouble
        if answers and all(self._ran[each][0].is_unchanged for each in answers):
            self._blamed.update(answers)
            message = f"{wording.cell_name(self._ran[answers[0]][0])} is not filled in yet"
            return stars.result_for(criterion, Outcome.NOT_STARTED, message)
        cause = self._causing_cell(index)
        suspects = [each for each in answers if not _is_for_colab(self._ran[each][0])] + [index]
        for each in (*suspects, *map(self._causing_cell, suspects)):
            if each is not None and (trouble := self._limit_behind(each)):
                raise trouble
        if cause is not None:
            self._blamed.add(cause)
            step, run = self._ran[cause]
        failure = replace(_failure(step, run, self._program), test=criterion.id)
        result = stars.result_for(criterion, failure.outcome, failure.message)
        result = replace(result, findings=tuple(filter(None, [failure.finding])))
        with suppress(Exception):  # A trace can be forged, and must not change a grade.
            result = self._with_help(result, failure, self._replay(index, failure))
        if not result.findings and answers:
            start = self._ran[answers[0]][0].code
            if file := self._program.file_at(start.path):
                place = file.place(start.first_line)
                about = Finding("This test is about this cell.", file.path, start.first_line, place)
                result = replace(result, findings=(about,))
        is_advised = criterion.hints and not result.diagnosis
        return replace(result, next_step=criterion.hints[0] if is_advised else "")

    def why_reference_fails(self, index: int) -> str:
        """For the author, about the test cell at `index`."""
        test, failure = self._ran[index]
        place = wording.cell_name(test).lower() + f", line {failure.line}" * bool(failure.line)
        told = f"the solution fails {place}. {wording.test_failure(test, failure).rstrip('.')}."
        if (cause := self._causing_cell(index)) is not None:
            told += f" Before that: {wording.cell_failure(*self._ran[cause])}."
        for trouble in filter(None, map(self._limit_behind, range(index + 1))):
            cure = "Change the notebook" if trouble.cure == BY_HAND else trouble.cure
            return f"{told} The likely cause: {trouble.cause}. {cure}."
        return told

    def notes(self) -> Iterator[Finding]:
        has_names = any(step.own and step.own.name for step, _ in self._ran)  # Not with Otter.
        for index, (step, run) in enumerate(self._ran):
            if index in self._failed_cells and index not in self._blamed and run.has_failed:
                if step.code.is_own and not step.is_unchanged:
                    told = f"{wording.cell_failure(step, run)}. The cells below it still ran."
                    yield Finding(told)
            elif not (step.code.is_own or step.own) and has_names:
                yield Finding("A test or locked cell was missing, so the grader put it back.")
            elif step.own and step.own.text != step.code.text and not step.is_unchanged:
                yield Finding(
                    f"{wording.cell_name(step)} was changed. The grader ran the original."
                )
            if not step.is_unchanged and step.code.is_own and step.shell_commands:
                yield Finding(f"{wording.cell_name(step)} has a shell command, which was not run.")

    def _answers_above(self, index: int) -> list[int]:
        """The nearest answer cells, and the added cells among them."""
        answers: list[int] = []
        has_answer = False
        for each in reversed(range(index)):
            step = self._ran[each][0]
            if step.code.is_test and has_answer:
                break
            answers += [each] * step.is_answer
            has_answer |= bool(step.released and step.is_answer)
        return answers[::-1]

    def _causing_cell(self, index: int) -> int | None:
        """The cell that failed before it could define a name that this cell needs."""
        if not (name := wording.unknown_name(self._ran[index][1])):
            return None
        above = [each for each in self._failed_cells if each < index]
        pattern = rf"(?m)^[^#\n]*\b{name}\b|import +\*"
        naming = [each for each in above if re.search(pattern, self._ran[each][0].code.text)]
        found = naming or [each for each in above if each in self._answers_above(index)]
        if not (found and self._ran[found[-1]][1].has_failed):
            return None
        earlier = self._causing_cell(found[-1])  # That cell may have missed a name too.
        return found[-1] if earlier is None else earlier

    def _limit_behind(self, index: int) -> GraderTrouble | None:
        commands = [each for step, _ in self._ran[:index] for each in step.shell_commands]
        return limit_behind(*self._ran[index], self._program, commands)

    def _replay(self, index: int, failure: Failure) -> Replay | None:
        stopped = self._ran[index][1].stopped
        if not failure.call or failure.kind is Kind.NOT_WRITTEN or (stopped and not stopped.place):
            return None
        reply = self._run.trace(index, is_endless=bool(stopped))
        trace = read_trace(reply, self._program) if reply.get("fails_alike") else None
        return Replay(trace, True) if trace else None

    def _with_help(
        self, result: CriterionResult, failure: Failure, replay: Replay | None
    ) -> CriterionResult:
        gives_value = "NoneType" in str(failure.cause) or None
        hint = general_hints.diagnose(failure, self._program, replay, (), gives_value)
        findings: list[Finding | None] = [*result.findings]
        if replay:
            findings = findings or [where_it_ended(failure, replay.trace, True, gives_value)]
            result = replace(result, trace=step_table(replay.trace, failure.error, True))
        if hint and hint.place and hint.place.line not in [each and each.line for each in findings]:
            findings.append(finding_at(hint.place, f"{hint.diagnosis.title}."))
        return replace(
            result,
            diagnosis=hint and hint.diagnosis,
            failure_key=failure_key(failure, replay),
            findings=tuple(filter(None, findings)),
        )


def _is_for_colab(step: CellStep) -> bool:
    """A cell that only fetches files in Colab. The grader has the files already."""
    code = re.findall(r"(?m)^[^#\n]*\w", step.code.python)
    return bool(code) and all(
        re.search(r"google\.colab|drive\.mount|files\.upload", e) for e in code
    )


def _failure(step: CellStep, run: CellRun, program: Program) -> Failure:
    """The record that hints are matched with."""
    call, error, stopped = run.call, run.error, run.stopped
    message = (wording.test_failure if step.code.is_test else wording.cell_failure)(step, run)
    failure = Failure(Outcome.FAILED, message, call=call, function=call.callee if call else "")
    if stopped:
        remark = stop_remark(stopped)
        outcome = Outcome.TIMED_OUT if stopped.is_endless else Outcome.CRASHED
        failure = replace(failure, outcome=outcome, kind=Kind.STOPPED, cause=stopped)
        return replace(failure, place=stopped.place, finding=finding_at(stopped.place, remark))
    if step.code.is_test and not call and (name := wording.missing_name(run)):
        return replace(failure, kind=Kind.MISSING, cause=Missing(name))
    if error and not (step.code.is_test and wording.is_wrong_answer(run)):
        kind, outcome = Kind.ERROR, Outcome.CRASHED
        if error.base == "NotImplementedError" and not is_leftover(error, program):
            kind, outcome = Kind.NOT_WRITTEN, Outcome.NOT_STARTED
            if step.code.is_test and error.place:
                name = failure.function or "The answer"
                message = f"{name} is not written yet{where(error.place)}"
        elif error.base in wording.SYNTAX_ERRORS:
            kind = Kind.SYNTAX_ERROR
        failure = replace(failure, outcome=outcome, kind=kind, raised=error, place=error.place)
        return replace(failure, message=message, finding=finding_at(error.place, error_text(error)))
    if len(run.compared) == 2:
        actual, expected = run.compared
        actual = call.result if call and run.is_result else actual
        return replace(failure, kind=Kind.WRONG_VALUE, actual=actual, expected=expected)
    return replace(failure, actual=call and call.result, cause=AssertionError(error and error.text))
