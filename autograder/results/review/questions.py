"""Which student, which version: the input's questions, and the answers that the folder keeps."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from autograder.base.input_ledger import Answer, Question
from autograder.base.result_text import printable
from autograder.results.publishing.marking import Marking
from autograder.results.publishing.saved_answers import (
    SavedAnswer,
    names_of,
    read_answers,
    write_answers,
)
from autograder.results.review.marked_class import key_for

_ACTS_INSIDE_QUOTES = re.compile(r'["“”„%!$`]')  # In cmd.exe or in PowerShell.
_WORDING = {
    "give_to": "Add it to the work of {}",
    "own_student": "Grade it as a student of its own",
    "ignore": "Ignore it",
    "grade_version": "Grade {}",
    "combine": "Grade them together, as one student's work",
    "separate": "Grade each as a student of its own",
}


@dataclass(frozen=True, slots=True)
class Asked:
    key: str
    question: Question | None  # None once a run has applied the answer.
    saved: SavedAnswer | None


def in_words(answer: Answer) -> str:
    return _WORDING.get(answer.action, "{}").format(answer.target)


def questions_of(marking: Marking) -> dict[str, Asked]:
    saved = {
        each.path: each
        for each in read_answers(marking.out)
        if each.exercise == marking.exercise.name and each.inputs in ("", _inputs(marking))
    }
    asked = []
    for question in marking.run.verdicts.ledger.questions:
        answer = saved.pop(question.path, None)
        is_this_one = answer and answer.question == question.message  # Else one has followed it.
        asked.append(Asked(key_for(question.path), question, answer if is_this_one else None))
    asked += [Asked(key_for(path), None, answer) for path, answer in saved.items()]
    return {each.key: each for each in asked}


def save_answer(marking: Marking, question: Question, answer: Answer) -> None:
    inputs = "" if question.path else _inputs(marking)
    new = SavedAnswer(marking.exercise.name, question.path, question.message, answer, inputs)
    write_answers(marking.out, [*_all_but(marking, new), new])


def remove_answer(marking: Marking, saved: SavedAnswer) -> None:
    write_answers(marking.out, _all_but(marking, saved))


def regrading_commands(marking: Marking) -> list[str]:
    """None at all if one cannot be pasted safely: a student may have named a path in it."""
    out = f"--out={marking.out.absolute()}"
    commands = [command_line([*call, out]) for call in marking.run.options.calls]
    return commands if all(commands) else []


def command_line(arguments: list[str], is_windows: bool = sys.platform == "win32") -> str:
    text = "".join(arguments)
    if printable(text, len(text)) != text or (is_windows and _ACTS_INSIDE_QUOTES.search(text)):
        return ""
    if is_windows:  # A backslash at the end would take the quotation mark for text.
        return "grade " + " ".join('"' + re.sub(r"\\$", "/", each) + '"' for each in arguments)
    return shlex.join(["grade", *arguments])


def _all_but(marking: Marking, one: SavedAnswer) -> list[SavedAnswer]:
    return [
        each
        for each in read_answers(marking.out)
        if (each.exercise, each.path, each.inputs) != (one.exercise, one.path, one.inputs)
    ]


def _inputs(marking: Marking) -> str:
    last = (marking.run.options.calls or [()])[-1]
    return names_of([Path(each) for each in last if not each.startswith("--")])
