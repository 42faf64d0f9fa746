"""Add a marked line, a trace and a hint to each lost star.

This runs the student's code again, so it waits until that process is done with the grading.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from autograder.base.phrases import listing
from autograder.base.records import CriterionResult, Finding, Grade, Outcome
from autograder.execution.runner import Student, may_quote, show
from autograder.exercise.model import Criterion
from autograder.judging import general_hints, notes
from autograder.judging.diagnosis import Diagnoser
from autograder.judging.failure_key import failure_key
from autograder.judging.failure_record import Failure, Kind
from autograder.judging.general_hints.hint_texts import OUTRANK_KNOWN_MISTAKES, Hint
from autograder.judging.known_mistakes import MistakeMatch
from autograder.judging.messages import finding_at, told, worded
from autograder.judging.tracing import marked_lines
from autograder.judging.tracing.causing_lines import causing_line, remembered_names
from autograder.judging.tracing.replay import Replay, needs_its_test, replay
from autograder.judging.tracing.step_table import step_table
from autograder.source.bindings import names_used

_ABOUT_SOURCE = (Kind.RULE, Kind.WEAK_TESTS, Kind.SYNTAX_ERROR, Kind.NOT_WRITTEN, Kind.MISSING)


@dataclass(slots=True)
class _LostStar:
    criterion: Criterion
    failure: Failure
    seconds: float
    ruled_out: frozenset[str]  # Functions that are not the cause: it also fails with stand-ins.
    known: MistakeMatch = MistakeMatch()
    replay: Replay | None = None


class Explainer:
    def __init__(self, student: Student, diagnoser: Diagnoser) -> None:
        self._student, self._program, self._diagnoser = student, student.program, diagnoser
        self._lost: dict[str, _LostStar] = {}
        # Each has the stand-ins that it needs, and True for a trace or False for known mistakes.
        self._to_do: list[tuple[frozenset[str], bool, _LostStar]] = []

    def add(self, criterion: Criterion, failure: Failure) -> None:
        seconds, stand_ins = self._student.seconds, self._student.stand_ins
        lost = self._lost[criterion.id] = _LostStar(criterion, failure, seconds, stand_ins)
        # The failure may come from an earlier try, which had other stand-ins.
        self._to_do += [(stand_ins, False, lost), (failure.stand_ins, True, lost)]

    def before_loading(self, stand_ins: frozenset[str]) -> None:
        """Loading other stand-ins ends the process, so first do the work that needs it."""
        if (loaded := self._student.loaded_stand_ins) is not None and loaded != stand_ins:
            self._run_again(loaded)

    def explained(self, grade: Grade) -> Grade:
        if self._to_do and (loaded := self._student.loaded_stand_ins) is not None:
            self._run_again(loaded)
        while self._to_do:
            self._run_again(self._to_do[0][0])
        results = {result.id: result for result in grade.criteria}
        remarks = list(grade.notes)
        for key, lost in self._lost.items():
            if results[key].earned is False and results[key].message == lost.failure.message:
                with self._student.loaded_with(stand_ins=lost.failure.stand_ins):
                    causes = notes.statements_behind(lost.failure, self._student)
                    found = list(causes.values())
                    try:
                        results[key] = self._result(results, lost, found)
                    except Exception:  # A trace can be forged, and must not change a grade.
                        results[key] = self._result(results, replace(lost, replay=None), found)
                remarks = [note for note in remarks if note not in causes]
        # Notes cost nothing, so drop those on a line that did cost a star.
        marks = (each for key in self._lost for each in results[key].findings if each.line)
        marked = {(each.file, each.line) for each in marks}
        remarks = [note for note in remarks if (note.file, note.line) not in marked]
        return replace(grade, criteria=tuple(results.values()), notes=tuple(remarks))

    def _run_again(self, stand_ins: frozenset[str]) -> None:
        student, program, to_do = self._student, self._program, self._to_do
        self._to_do = [each for each in to_do if each[0] != stand_ins]
        tasks = [each for each in to_do if each[0] == stand_ins]
        # Replays that rerun a whole test go first: after another replay they need a new process.
        tasks.sort(key=lambda t: (t[1], t[1] and not needs_its_test(t[2].failure)))
        with student.loaded_with(stand_ins=stand_ins):
            for _, is_replay, lost in tasks:  # Replays come last, as they seed `random`.
                functions = marked_lines.functions_involved(lost.failure, lost.criterion, program)
                with student.only_for_feedback(lost.seconds):
                    if not is_replay:
                        known = self._diagnoser.known_mistakes
                        lost.known = known.find(lost.criterion.id, lost.failure, functions)
                    elif lost.failure.function in functions:
                        student.forget_hangs()
                        lost.replay = replay(student, lost.failure)

    def _result(
        self, results: Mapping[str, CriterionResult], lost: _LostStar, causes: list[Finding]
    ) -> CriterionResult:
        criterion, failure, program = lost.criterion, lost.failure, self._program
        result, hint = results[criterion.id], self._hint(lost, causes)
        if lost.replay and lost.replay.fails_alike:
            earned = (each for each in program.exercise.criteria if results[each.id].earned)
            right = {name for each in earned for name in each.judges} - set(criterion.judges)
            result = self._with_trace(result, failure, lost.replay, right)
        findings: list[Finding | None] = [*result.findings, *causes]
        lines = {(each.file, each.line) for each in findings if each and each.line}
        if hint and hint.place and (hint.place.file.path, hint.place.line) not in lines:
            findings.append(finding_at(hint.place, f"{hint.diagnosis.title}."))
        elif not lines:
            findings += marked_lines.fallback_lines(failure, criterion, program)
        findings.append(self._second_mistake(lost.known))
        remark = self._stand_in_remark(lost)
        is_misplaced = failure.kind is Kind.MISSING and hint and hint.place
        # The rubric's hints are about getting the answer right, so they do not fit a crash.
        needs_next_step = not hint and failure.outcome in (Outcome.FAILED, Outcome.NOT_STARTED)
        return replace(
            result,
            message=result.message.removesuffix(".") + remark if remark else result.message,
            outcome=Outcome.FAILED if is_misplaced else result.outcome,
            failure_key=failure_key(failure, lost.replay),
            diagnosis=hint and hint.diagnosis,
            next_step=self._next_step(failure) if needs_next_step else "",
            findings=tuple(filter(None, dict.fromkeys(findings))),
        )

    def _second_mistake(self, known: MistakeMatch) -> Finding | None:
        found = marked_lines.definition_of(known.second_is_in, self._program)
        if not (known.second and found):
            return None
        message = f"A second mistake: {known.second.title}."
        finding = finding_at(found[0], message, known.second.hint)
        return finding and replace(finding, kind=known.second.id)

    def _next_step(self, failure: Failure) -> str:
        """The rubric's first hint, unless it is about another function than the failed one."""
        # If the same failure costs several stars, all get the hint of the first.
        alike = (e.criterion for e in self._lost.values() if e.failure.message == failure.message)
        first = next(iter((criterion := next(alike)).hints), "")
        quoted = set(re.findall(r"`(\w+)`", first))
        found = marked_lines.definition_of(failure.function, self._program)
        if quoted and found and found[1] and len(criterion.targets) > 1:
            own = {failure.function, *re.findall(r"\w+", ast.unparse(found[1]))}
            return first if quoted & own else ""
        return first

    def _hint(self, lost: _LostStar, causes: list[Finding]) -> Hint | None:
        failure = lost.failure
        gives_value = self._diagnoser.gives_value.get(failure.function)
        hint = general_hints.diagnose(failure, self._program, lost.replay, causes, gives_value)
        if hint and hint.place:
            is_about_return = hint.diagnosis.id == "forgotten_return"
            no_result = (name for name, gives in self._diagnoser.gives_value.items() if not gives)
            ruled_out = lost.ruled_out.union(no_result if is_about_return else ())
            hint = None if marked_lines.is_within(hint.place, ruled_out, self._program) else hint
        is_unknown_name = failure.error in ("NameError", "UnboundLocalError")
        if hint and (is_unknown_name or hint.diagnosis.id in OUTRANK_KNOWN_MISTAKES):
            return hint
        return Hint(lost.known.cause, None) if lost.known.cause else hint

    def _with_trace(
        self, result: CriterionResult, failure: Failure, replay: Replay, right: set[str]
    ) -> CriterionResult:
        """`right` are the functions that earned their own stars."""
        trace = replay.trace
        findings = [each for each in result.findings if each != failure.finding]
        # With a stand-in, the values or even the order of lines could leak the reference.
        shows_lines = may_quote() and not trace.varies
        shows_values = shows_lines and not _hides_input(failure)
        failure = worded(failure, self._program) if replay.needed else failure
        moved = marked_lines.moved_to_cause(failure, trace, right, self._program)
        marks = [moved.finding, causing_line(failure, replay)]
        is_right = marked_lines.is_within(trace.root.steps[0].place, right, self._program)
        if not (any(marks) or is_right):
            gives_value = self._diagnoser.gives_value.get(failure.function)
            marks.append(marked_lines.where_it_ended(failure, trace, shows_values, gives_value))
        if replay.needed and failure.call and marks[1] and failure.kind is Kind.ASSERTION:
            calls = told(failure.call, after=True).removeprefix("After ")
            marks[1] = replace(marks[1], advice=f"To see it, run these calls in order: {calls}")
        steps = step_table(trace, failure.error, shows_values, remembered_names(replay))
        return replace(
            result,
            message=moved.message,
            findings=tuple(filter(None, [*marks, *findings])),
            trace=steps if shows_lines else (),
        )

    def _stand_in_remark(self, lost: _LostStar) -> str:
        """Say which stand-ins were used, since the student gets another result without them."""
        program, failure = self._program, lost.failure
        is_one_call = failure.kind is not Kind.ASSERTION and failure.function in program.found
        targets = [failure.function] if is_one_call else lost.criterion.targets
        behind = (s for name in targets for s in program.statements_behind(name))
        words = {*re.findall(r"\w+", failure.message), *(n for s in behind for n in names_used(s))}
        spelled = [*map(program.spelling, sorted(failure.stand_ins))]
        is_unknown = not is_one_call and words.isdisjoint(spelled)
        used = [f"`{each}`" for each in spelled if each in words or is_unknown]
        if not used or failure.kind in _ABOUT_SOURCE:
            return ""
        return f". This ran with the grader's own {listing(used)} in place of yours"


def _hides_input(failure: Failure) -> bool:
    """Whether the test's own message leaves out the arguments. The trace then hides them too."""
    if failure.kind is not Kind.ASSERTION or not failure.call:
        return False
    given = [*failure.arguments, *(failure.call.keywords or {}).values()]
    return failure.call.text not in failure.message and not all(
        show(each) in failure.message for each in given
    )
