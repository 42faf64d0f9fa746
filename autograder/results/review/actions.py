"""The requests that change something. Each is saved at once, as one step that can be undone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from flask import Blueprint, g, request

from autograder.base.errors import UsageError
from autograder.base.name_folding import squashed
from autograder.base.phrases import counted, listing, number, out_of
from autograder.base.result_text import LONGEST_TEXT, MOST_LINES, is_judged, printable
from autograder.exercise.model import Criterion
from autograder.results.overrides.mark import Mark
from autograder.results.overrides.rows import number_in
from autograder.results.review import questions
from autograder.results.review.importing import conflicts_of, read_import
from autograder.results.review.marked_class import MarkedStudent, key_for
from autograder.results.review.work_view import comment_key
from autograder.results.store.decisions import Decision, Imported, SavedAnswer
from autograder.results.store.history import HistoryStep, OutOfDate

actions = Blueprint("actions", __name__)
Reply = dict[str, object]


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
    own = [
        each
        for each in (students if request.form.get("group") else ())
        if (old := each.results[criterion.id]).override
        if old.points != points or old.override.reason not in ("", _reason(each, criterion, reason))
    ]
    if own and "own_marks" not in request.form:
        names = listing(printable(g.selection.name_of(each), 80) for each in own)
        question = f"This would replace the mark and reason that you gave to {names}."
        return {"question": question, "others": len(students) - len(own)}
    if request.form.get("own_marks") == "keep":
        kept = {each.key for each in own}
        students = [each for each in students if each.key not in kept]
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
        g.marked.mark_of((each.grade.id, result.id))
        for each in students
        for result in each.grade.criteria
        if result.override and result.override.code_changed
    ]
    told = f"{_who(students)}: {counted(len(marks), 'mark')}"
    if request.form.get("keep"):
        return _save(f"{told} confirmed", [_at_present_worth(mark) for mark in marks])
    if any(mark.key not in g.marked.marks[mark.student] for mark in marks):
        raise UsageError("Some are from an overrides file: delete their rows, and run `grade`.")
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
    step = g.marked.marking.history.undo(request.form.get("step", type=int))
    if not step:
        raise OutOfDate("There is nothing to undo, or another tab has undone it.")
    _apply(step)
    return {"message": "Undone" if g.selection.hide else f"Undone: {step.label}"}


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
    conflicts = counted(sum(each.waits for each in found.rows), "conflict")
    message = f"Imported {len(found.new):,} new, {found.known:,} already here, {conflicts}"
    if not found.rows:
        return {"message": message}
    message += f", {counted(len(found.reworded), 'reworded comment')}" * bool(found.reworded)
    # These marks are checked already, and keep the version of the code that they are about.
    return _step(message, [*found.new, *found.rows], found.reworded)


@actions.post("/conflict")
def settle_conflict() -> Reply:
    theirs = conflicts_of(g.marked).get(request.form.get("conflict", ""))
    if theirs is None:
        raise OutOfDate("That conflict was settled meanwhile.")
    who, takes = _who([g.marked.by_id[theirs.student]]), request.form.get("take") == "theirs"
    outcome = "the imported mark now counts" if takes else "the current mark stays"
    return _step(f"{who}, {theirs.criterion}: {outcome}", [*[theirs] * takes, Imported(theirs)])


@actions.post("/answer")
def answer() -> Reply:
    question = questions.open_questions(g.marked).get(request.form.get("question", ""))
    options = {key_for(str(each)): each for each in question.options} if question else {}
    if not question or not (option := options.get(request.form.get("option", ""))):
        raise OutOfDate("That question was answered meanwhile, or has changed in a new run.")
    typed = printable(request.form.get("target", "").strip(), 200)
    everyone = g.marked.in_name_order
    if option.action == "give_to":
        ids = [each.grade.id for each in everyone if typed in (each.name, each.grade.id)]
        if len(ids) != 1:
            raise UsageError("Choose a student from the list.")
        batches = g.marked.marking.run.batches.values()
        if not any(ids[0] in each.work for each in batches if question in each.ledger.questions):
            raise UsageError(
                f"The work of {typed} was read by another `grade` command. Put this file with that"
                " work, and grade it again."
            )
        option = replace(option, target=ids[0])
    elif option.action == "own_student":
        taken = {squashed(name) for e in everyone for name in (e.name, e.grade.student, e.grade.id)}
        if squashed(typed) in {"", *taken}:
            raise UsageError("Type the new student's name. It must be one that nobody here has.")
        option = replace(option, target=typed)
    saved = SavedAnswer(question.key, option, question.path, question.message)
    return _step(_answer_text(saved), [saved])


@actions.post("/remove-answer")
def remove_answer() -> Reply:
    if not (saved := questions.saved_answers(g.marked).get(request.form.get("question", ""))):
        raise OutOfDate("That answer was taken back meanwhile.")
    return _step(f"Taken back: {_answer_text(saved)}", remove=[saved])


@actions.post("/regrade")
def regrade() -> Reply:
    g.folder.background.ask(regrade=True)
    return {"message": "Trying again"}


def _answer_text(saved: SavedAnswer) -> str:
    return printable(f"{saved.path}: {questions.in_words(g.marked, saved.answer)}".lstrip(": "))


def _students() -> list[MarkedStudent]:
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


def _reason(student: MarkedStudent, criterion: Criterion, typed: str) -> str:
    """If the reason was not edited, keep the original, with its line breaks and hidden names."""
    override = student.results[criterion.id].override
    old = override.reason if override else ""
    shown = g.marked.hider(student).text(old) if g.selection.hide else old
    return old if typed == printable(shown) else typed


def _at_present_worth(mark: Mark) -> Mark:
    earned, points = mark.decision(g.marked.criteria[mark.criterion].points)
    return replace(mark, earned=earned, points=None if mark.points is None else points)


def _marks_of(students: Iterable[MarkedStudent]) -> list[Mark]:
    return [mark for each in students for mark in g.marked.marks[each.grade.id].values()]


def _comments_named(students: Iterable[MarkedStudent], key: str) -> list[Mark]:
    """The key names one comment, or every comment with the same text on a criterion."""
    return [
        mark
        for mark in (_marks_of(students) if key else ())
        if mark.is_comment and key in (comment_key(mark), key_for(mark.criterion, mark.reason))
    ]


def _who(students: Sequence[MarkedStudent]) -> str:
    name = g.selection.name_of(students[0]) if len(students) == 1 else ""
    return printable(name, 80) or counted(len(students), "student")


def _save(message: str, marks: Sequence[Mark] = (), remove: Sequence[Mark] = ()) -> Reply:
    if not (marks or remove):
        raise OutOfDate("There is no such mark or comment to change.")
    return _step(message, list(map(g.marked.marking.checked, marks)), remove)


def _step(message: str, made: Sequence[Decision] = (), remove: Sequence[Decision] = ()) -> Reply:
    history = g.marked.marking.history
    step = history.save(message, made, remove, request.form.get("seen", 0, int))
    _apply(history.steps[step - 1])
    return {"message": message, "step": step}


def _apply(step: HistoryStep) -> None:
    # An answer that is undone during its own regrade matches the old run, but needs another.
    is_answer = any(key[:2] == ("", "answer") for key in step.changes)
    g.folder.background.ask(regrade=is_answer or g.marked.marking.awaits_regrade)
