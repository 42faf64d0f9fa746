"""The requests that change something. Each is one step to undo, on the disk before it answers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from flask import Blueprint, g, request

from autograder.base.errors import UsageError
from autograder.base.phrases import counted, number, out_of
from autograder.base.result_text import LONGEST_TEXT, MOST_LINES, is_judged, printable
from autograder.exercise.model import Criterion
from autograder.results.overrides.mark import Mark
from autograder.results.overrides.rows import number_in
from autograder.results.review import questions
from autograder.results.review.importing import conflicts_of, read_import
from autograder.results.review.marked_class import Student, key_for
from autograder.results.review.work_view import comment_key
from autograder.results.store.decisions import Decision, Imported

actions = Blueprint("actions", __name__)
Reply = dict[str, object]


class OutOfDate(UsageError):
    """The tab showed something that is no longer so."""


@actions.post("/points")
def give_points() -> Reply:
    students, criterion = _students(), _criterion()
    typed = request.form.get("choice") or request.form.get("points", "").strip()
    points = {"full": criterion.points, "none": 0.0}.get(typed, number_in(typed))
    if points is None:
        raise UsageError(f"Give {criterion.id} from 0 to {number(criterion.points)} points.")
    mark = Mark("", criterion.id, points=points)
    if not criterion.points or (points in (0, criterion.points) and not criterion.kind.is_manual):
        mark = Mark("", criterion.id, earned=typed == "full" or points > 0)
    reason = _text("reuse" if "reuse" in request.form else "reason")
    marks = [
        replace(mark, student=each.grade.id, reason=_reason(each, criterion, reason))
        for each in students
    ]
    return _save(f"{_who(students)}: {out_of(points, criterion.points)} for {criterion.id}", marks)


@actions.post("/no-points")
def give_nothing() -> Reply:
    students = _students()
    marks = [
        Mark(each.grade.id, result.id, earned=False, reason=_text("reason"))
        for each in students
        for result in each.grade.criteria
        if result.earned is None
        # Work that was judged in part still waits for its marks by hand.
        if not (result.is_manual and any(map(is_judged, each.grade.criteria)))
    ]
    return _save(f"{_who(students)}: no points for what was not judged", marks)


@actions.post("/remove-mark")
def remove_mark() -> Reply:
    students, criterion = _students(), _criterion()
    marks = [m for m in _marks_of(students) if m.criterion == criterion.id and not m.is_comment]
    return _save(f"{_who(students)}: mark for {criterion.id} removed", remove=marks)


@actions.post("/outdated")
def settle_outdated() -> Reply:
    students = _students()
    marks = [
        mark
        for each in students
        for mark in _marks_of([each])
        if not mark.is_comment and mark.criterion in each.results
        if (override := each.results[mark.criterion].override) and override.code_changed
    ]
    told = f"{_who(students)}: {counted(len(marks), 'mark')}"
    if request.form.get("keep"):
        return _save(f"{told} confirmed", [_at_present_worth(mark) for mark in marks])
    return _save(f"{told} removed", remove=marks)


@actions.post("/comment")
def comment() -> Reply:
    students, text, form = _students(), _text("text"), request.form
    criterion = _criterion().id if form.get("about") else ""
    replaced = _comments_named(students, form.get("replaces", ""))
    marks = []
    for each in students:
        mark = Mark(each.grade.id, replaced[0].criterion if replaced else criterion, reason=text)
        places = [
            (file.path, form.get("line", 0, int))
            for at, file in enumerate(each.work.files)
            if str(at) == form.get("file")
        ]
        if form.get("where_it_fails"):
            paths = {file.path for file in each.work.files}
            findings = each.results[_criterion().id].findings
            places = [(one.file, one.line) for one in findings if one.file in paths and one.line]
        marks.append(replace(mark, file=places[0][0], line=places[0][1]) if places else mark)
    return _save(f"{_who(students)}: comment saved", marks, replaced)


@actions.post("/remove-comment")
def remove_comment() -> Reply:
    students = _students()
    marks = _comments_named(students, request.form.get("comment", ""))
    return _save(f"{_who(students)}: comment removed", remove=marks)


@actions.post("/undo")
def undo() -> Reply:
    step = g.marked.marking.history.undo(request.form.get("action", type=int))
    if not step:
        raise UsageError("There is nothing to undo.")
    g.folder.publishing.ask()
    ids = dict.fromkeys(key[0] for key in step.changes)
    students = [g.marked.by_id[each] for each in ids if each in g.marked.by_id]
    return {"message": f"Undone: the change for {_who(students)}"}


@actions.post("/import")
def import_files() -> Reply:
    files = [
        (each.filename, each.read()) for each in request.files.getlist("files") if each.filename
    ]
    if not files:
        raise UsageError("Choose one or more overrides files first.")
    try:
        found = read_import(g.marked, files)
    except UsageError:
        if g.selection.hide:
            raise UsageError(
                "Nothing was imported. Show names, and try again to see why."
            ) from None
        raise
    waiting = [Imported(mark, waits=True) for mark in found.conflicts]
    reply = _store([*found.new, *waiting]) if found.new or waiting else {}
    message = f"Imported {len(found.new):,} new, {found.known:,} already here"
    return {**reply, "message": f"{message}, {counted(len(found.conflicts), 'conflict')}"}


@actions.post("/conflict")
def settle_conflict() -> Reply:
    theirs = conflicts_of(g.marked).get(request.form.get("conflict", ""))
    if theirs is None:
        raise OutOfDate("That conflict was settled meanwhile.")
    takes = request.form.get("take") == "theirs"
    reply = _store([*[theirs] * takes, Imported(theirs)], _seen())
    return {**reply, "message": "Their mark now counts" if takes else "The folder's mark stays"}


@actions.post("/answer")
def answer() -> Reply:
    marking, chosen = g.marked.marking, request.form.get("option", "")
    asked = questions.questions_of(marking).get(request.form.get("question", ""))
    if asked and asked.saved and chosen == "remove":
        questions.remove_answer(marking, asked.saved)
        return {
            "message": "Answer taken back" + ". Grade again to apply that" * (not asked.question)
        }
    question = asked and asked.question
    options = {key_for(str(each)): each for each in question.options} if question else {}
    if not question or chosen not in options:
        raise OutOfDate("The class was graded again, and that question has changed.")
    option = options[chosen]
    if option.action == "give_to":
        typed = request.form.get("target", "").strip()
        ids = [
            each.grade.id for each in g.marked.in_name_order if typed in (each.name, each.grade.id)
        ]
        if len(ids) != 1:
            raise UsageError("Choose a student from the list.")
        option = replace(option, target=ids[0])
    questions.save_answer(marking, question, option)
    return {"message": "Answer saved. Grade again to apply it"}


def _students() -> list[Student]:
    values = request.form.getlist("student")
    found = [g.marked.by_key.get(value.partition(".")[0]) for value in values]
    if [each and each.form_value for each in found] != values:
        raise OutOfDate("The work has changed in a new run, so nothing was saved. Look again.")
    if not found:
        raise UsageError("Tick at least one student.")
    return found


def _criterion() -> Criterion:
    criterion: Criterion | None = g.marked.criteria.get(request.args.get("criterion"))
    if criterion is None:
        raise OutOfDate("The rubric has changed in a new run, so nothing was saved.")
    return criterion


def _text(name: str) -> str:
    text = request.form.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > LONGEST_TEXT or text.count("\n") >= MOST_LINES:
        raise UsageError(f"A page shows up to {LONGEST_TEXT:,} characters, on {MOST_LINES} lines.")
    return text


def _reason(student: Student, criterion: Criterion, typed: str) -> str:
    """A reason that comes back as it was shown keeps its line breaks, and any name in it."""
    override = student.results[criterion.id].override
    old = override.reason if override else ""
    shown = g.marked.hider(student).text(old) if g.selection.hide else old
    return old if typed == printable(shown) else typed


def _at_present_worth(mark: Mark) -> Mark:
    earned, points = mark.decision(g.marked.criteria[mark.criterion].points)
    return replace(mark, earned=earned, points=None if mark.points is None else points)


def _marks_of(students: Iterable[Student]) -> list[Mark]:
    return [mark for each in students for mark in g.marked.marks[each.grade.id].values()]


def _comments_named(students: Iterable[Student], key: str) -> list[Mark]:
    """A key is that of one comment, or of a text on a criterion wherever it stands."""
    return [
        mark
        for mark in (_marks_of(students) if key else ())
        if mark.is_comment and key in (comment_key(mark), key_for(mark.criterion, mark.reason))
    ]


def _who(students: Sequence[Student]) -> str:
    name = g.selection.name_of(students[0]) if len(students) == 1 else ""
    return printable(name, 80) or counted(len(students), "student")


def _seen() -> int:
    return request.form.get("seen", 0, int)


def _save(message: str, marks: Sequence[Mark] = (), remove: Sequence[Mark] = ()) -> Reply:
    if not (marks or remove):
        raise OutOfDate("There is nothing of that kind to change.")
    action = g.marked.marking.save(marks, remove, _seen())
    g.folder.publishing.ask()
    return {"message": message, "action": action}


def _store(marks: Sequence[Decision], seen: int | None = None) -> Reply:
    """Imported marks are checked already, and keep the version of the code that they are about."""
    action = g.marked.marking.history.save("Import", marks, seen=seen)
    g.folder.publishing.ask()
    return {"action": action}
