"""Which student, which version: the input's questions, and the answers that the folder keeps."""

import re
import shlex
import sys
from dataclasses import dataclass

from autograder.base.input_ledger import Answer, Question
from autograder.base.result_text import printable
from autograder.results.publishing.marking import Marking
from autograder.results.review.marked_class import key_for
from autograder.results.store.decisions import SavedAnswer

_ACTS_INSIDE_QUOTES = re.compile(r'["“”„%!$`]')  # In cmd.exe or in PowerShell.
_WORDING = {
    "give_to": "Add it to the work of {}",
    "own_student": "Grade it as a student of its own",
    "ignore": "Ignore it",
    "grade_version": "Grade {}",
    "combine": "Grade them together, as one student's work",
    "separate": "Grade each as a student of its own",
    "same_student": "It is the same student: the marks count",
    "other_student": "It is another student: leave those marks out",
    "keep_time": "Count it as handed in at the earlier time",
}


@dataclass(frozen=True, slots=True)
class Asked:
    key: str
    question: Question | None  # None once a run has applied the answer.
    saved: SavedAnswer | None


def in_words(answer: Answer) -> str:
    return _WORDING.get(answer.action, "{}").format(answer.target)


def questions_of(marking: Marking) -> dict[str, Asked]:
    saved = {each.about: each for each in marking.history.current(SavedAnswer)}
    asked = [Asked(key_for(q.key), q, saved.pop(q.key, None)) for q in marking.run.ledger.questions]
    asked += [Asked(key_for(about), None, answer) for about, answer in saved.items()]
    return {each.key: each for each in asked}


def save_answer(marking: Marking, question: Question, answer: Answer) -> None:
    saved = SavedAnswer(question.key, answer, question.path, question.message)
    marking.history.save(in_words(answer), [saved])


def remove_answer(marking: Marking, saved: SavedAnswer) -> None:
    marking.history.save("Answer taken back", remove=[saved])


def regrading_commands(marking: Marking) -> list[str]:
    """None at all if it cannot be pasted safely."""
    return list(filter(None, [command_line([f"--out={marking.out.absolute()}"])]))


def command_line(arguments: list[str], is_windows: bool = sys.platform == "win32") -> str:
    text = "".join(arguments)
    if printable(text, len(text)) != text or (is_windows and _ACTS_INSIDE_QUOTES.search(text)):
        return ""
    if is_windows:  # A backslash at the end would take the quotation mark for text.
        return "grade " + " ".join('"' + re.sub(r"\\$", "/", each) + '"' for each in arguments)
    return shlex.join(["grade", *arguments])
