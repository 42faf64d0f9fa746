"""Write the message for a failed test of a script, with the dialogue and the student's line."""

import shlex
from dataclasses import replace
from typing import Any

from autograder.base.phrases import listing
from autograder.base.private_details import without_private_details
from autograder.base.records import Outcome, SourceFile
from autograder.execution.runner import (
    END,
    OUT,
    GraderTrouble,
    Missing,
    Place,
    RunAccount,
    Stopped,
    Student,
    checked_run,
    place_in,
    reference_stands_in,
    shorten,
    text_of,
)
from autograder.exercise.model import Criterion
from autograder.judging.failure_record import Failure, Kind, check_named
from autograder.judging.messages import MAX_MESSAGE, ending, error_text, finding_at, where
from autograder.judging.scripts.dialogue import Dialogue, difference
from autograder.source.program import Program

_RAN_OUT = "asked for more input than was typed"
_WANTS = {"contains": "contain", "endswith": "end with", "lacks": "not contain"}


def untouched_script(criterion: Criterion, program: Program) -> Failure | None:
    """The failure of a criterion for which the student has not started any script."""
    scripts = {name: program.scripts[name] for name in criterion.scripts}
    if not scripts or any(each.is_started for each in scripts.values()):
        return None
    name = criterion.scripts[0]
    if scripts[name].file is None:
        return Failure(Outcome.NOT_STARTED, f"{name} was not found in your files")
    return Failure(Outcome.NOT_STARTED, f"{name} is not written yet")


def script_in_doubt(criterion: Criterion, program: Program) -> GraderTrouble | None:
    for name in criterion.scripts:
        if question := program.scripts[name].question:
            return GraderTrouble(question, f"Rename the right file to {name}, or mark this by hand")
    return None


def with_dialogue(failure: Failure, student: Student) -> Failure:
    """A failure that has nothing to do with a script is returned unchanged."""
    cause = failure.cause
    if isinstance(cause, Missing) and cause.name.endswith(".py"):
        return replace(failure, message=f"{cause.name} was not found in your files")
    facts = cause.doing.get("script") if isinstance(cause, Stopped) else vars(cause).get("script")
    if not facts:
        return failure
    try:
        return _about_the_run(replace(failure, call=None, function=""), facts, student)
    except Exception:  # The run's account may be forged. Then keep the plain message.
        return failure


def _about_the_run(failure: Failure, facts: dict[str, Any], student: Student) -> Failure:
    run, cause = checked_run(facts["run"]), failure.cause
    output, how, wanted = text_of(run, OUT), facts.get("how", ""), facts.get("wanted")
    differs = None
    if isinstance(wanted, str) and how != "lacks" and not run["raised"]:
        differs = difference(output, how, wanted, facts.get("span", (0, 0)))
    dialogue = Dialogue(run, differs)
    place, remark = _last_place(run, student, differs.offset if differs else None), ""
    failure = replace(failure, outcome=Outcome.FAILED, kind=Kind.ASSERTION, raised=None)
    failure = replace(failure, actual=output, expected=wanted)
    if run["ran_out"]:
        ends = (event[2:] for event in run["events"] if event[0] == END)
        place = place_in([next(ends)], _files(student))
        what, remark = f"{_RAN_OUT}{where(place)}", "No typed line was left for this."
    elif isinstance(cause, Stopped):
        place = cause.place
        remark = "This loop was still running." if cause.in_loop else "It was stopped here."
        what = f"{ending(cause)}{where(place)}"
        outcome = Outcome.TIMED_OUT if cause.is_endless else Outcome.CRASHED
        failure = replace(failure, outcome=outcome, kind=Kind.STOPPED)
    elif run["raised"]:
        error = student.error_of_run(run)
        place, remark = error.place, error_text(error)
        what = f"raised {remark}{where(place)}"
        failure = replace(failure, outcome=Outcome.CRASHED, kind=Kind.ERROR, raised=error)
        if run["raised"].get("is_unreadable"):
            what = f"has a syntax error: {error.text}{where(place)}"
            failure = replace(failure, kind=Kind.SYNTAX_ERROR, raised=None)
        elif error.base == "NotImplementedError":
            what = f"is not written yet{where(place)}"
            failure = replace(failure, outcome=Outcome.NOT_STARTED, kind=Kind.NOT_WRITTEN)
    elif differs:
        got, expected = (repr(text) if text else "nothing more" for text in dialogue.excerpts())
        what = f"printed {got if output else 'nothing'}, expected {expected}"
        is_inside = differs.offset < len(output)
        remark = "The output first differs here." if is_inside else "The output ended after this."
        failure = replace(failure, kind=Kind.WRONG_VALUE)
    else:
        what, remark = _objection(facts, run, failure.test), "This is the last line that printed."
    command = shlex.join(["python", run["name"], *run["args"]])
    command = without_private_details(command.replace(f"{student.scratch.resolve()}/", ""))[:200]
    subject = f"`{command}`"
    if run["typed"]:
        subject += f", with {listing(shorten(each) for each in run['typed'])} typed,"
    lines = tuple(
        replace(line, text=without_private_details(line.text)) for line in dialogue.shown(command)
    )
    if reference_stands_in():  # What the script printed could leak the reference.
        script = run["name"] if run["name"] in student.program.scripts else "The script"
        subject, lines = script, ()
        what = what if run["ran_out"] or isinstance(cause, Stopped) else "does not pass its check"
    if failure.kind is Kind.SYNTAX_ERROR:
        subject, lines = place.file.path if place else subject, ()
    return replace(
        failure,
        message=without_private_details(f"{subject} {what}")[:MAX_MESSAGE],
        place=place,
        finding=finding_at(place, remark),
        dialogue=lines,
    )


def _objection(facts: dict[str, Any], run: RunAccount, test: str) -> str:
    if "objection" in facts:
        return str(facts["objection"])
    if facts.get("how") == "status":
        return f"ended with exit status {run['status']}, expected {facts['wanted']}"
    if facts.get("how") in _WANTS:
        wanted = shorten(facts["wanted"])
        return f"ran, and its output should {_WANTS[facts['how']]} {wanted}"
    if facts.get("said"):
        return f"ran, but: {facts['said']}"
    if "values" in facts:
        return "ran. In {}: got {}, expected {}".format(check_named(test), *facts["values"])
    return f"ran, but fails {check_named(test)}"


def _last_place(run: RunAccount, student: Student, offset: int | None) -> Place | None:
    """The line that printed the character at `offset`, or else the last that printed any."""
    frames, end = [], 0
    for _, text, path, line in (event for event in run["events"] if event[0] == OUT):
        frames.append((path, line))
        if offset is not None and offset < (end := end + len(text)):
            break
    return place_in(frames[-1:], _files(student))


def _files(student: Student) -> list[SourceFile]:
    return [each.file for each in student.program.files]
