"""The questions that a run has asked, and the answers that the folder keeps."""

from autograder.base.input_ledger import Answer, Question
from autograder.results.review.marked_class import MarkedClass, key_for
from autograder.results.store.decisions import SavedAnswer

_WORDING = {
    "give_to": "Add it to the work of {}",
    "own_student": "Grade it as a new student: {}",
    "ignore": "Ignore it",
    "grade_version": "Grade {}",
    "combine": "Grade them together, as one student's work",
    "separate": "Grade each as a separate student",
    "same_student": "It is the same student: the marks count",
    "other_student": "It is another student: leave those marks out",
    "keep_time": "Count it as handed in at the earlier time",
    "grade_new_work": "Grade the new work instead",
    "keep_marks": "Keep those marks",
}


def in_words(marked: MarkedClass, answer: Answer) -> str:
    student = marked.by_id.get(answer.target) if answer.action == "give_to" else None
    return _WORDING[answer.action].format(student.name if student else answer.target).rstrip(": ")


def saved_answers(marked: MarkedClass) -> dict[str, SavedAnswer]:
    """By a key for forms, the latest first."""
    return {key_for(each.about): each for each in marked.marking.history.current(SavedAnswer)[::-1]}


def open_questions(marked: MarkedClass) -> dict[str, Question]:
    """By a key for forms. A question stays open if a run could not apply its answer."""
    run, answers = marked.marking.run, marked.marking.history.answers()
    return {
        key_for(each.key): each
        for each in run.ledger.questions
        if answers.get(each.key) in (None, run.answers.get(each.key))
    }
