"""The pages of the app. They change nothing."""

import getpass
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from flask import Blueprint, Response, abort, current_app, g, request, url_for
from jinja2 import Environment, FileSystemLoader
from werkzeug.utils import secure_filename

from autograder.base.output_names import REPORT, SIMILAR, inside, page_name
from autograder.results.policy.policy_file import FROM_TERM, reworded_for_term
from autograder.results.reports import pages
from autograder.results.review import questions, reuse
from autograder.results.review.failure_groups import failure_groups
from autograder.results.review.importing import conflicts_of
from autograder.results.review.marked_class import MarkedClass, MarkedStudent, key_for
from autograder.results.review.selection import FILTERS, groups_of, sections_of
from autograder.results.review.version_view import compared
from autograder.results.review.work_view import WorkView

screens = Blueprint("screens", __name__)
MOST_LISTED = 41  # Of a long list, only the neighbours of the current one are sent.
T = TypeVar("T")


@screens.get("/")
def attention() -> str:
    marked: MarkedClass = g.marked
    everyone, run = g.selection.everyone(marked), marked.marking.run
    return _page(
        "attention",
        reworded=reworded_for_term if str(run.options.policy).endswith(FROM_TERM) else str,
        answers=questions.saved_answers(marked),
        in_words=partial(questions.in_words, marked),
        compared=partial(compared, run.versions),
        everyone=everyone,
        outdated=[each for each in everyone if each.outdated],
        unmarked=[each for each in everyone if each.grade.unmarked],
        results_by_criterion={
            key: [each.results[key] for each in everyone] for key in marked.criteria
        },
        published=g.folder.published,
        grading_error=g.folder.background.grading_error,
    )


@screens.get("/mark")
def by_student() -> str:
    marked: MarkedClass = g.marked
    selection, wanted = g.selection, marked.by_key.get(request.args.get("student", ""))
    chosen = selection.students(marked)
    # A student who was just marked stays in the list, even with the Unmarked filter.
    listed = [each for each in chosen if each is wanted or selection.shows(each)]
    at = next((at for at, each in enumerate(listed) if each is wanted), 0)
    return _marking_page(
        "by_student",
        listed[at] if listed else None,
        total=len(chosen),
        done=sum(each.results[selection.criterion].override is not None for each in chosen),
        **_around(listed, at),
    )


@screens.get("/groups")
def by_failure() -> str:
    students = filter(g.selection.shows, g.selection.students(g.marked))
    groups = failure_groups(students, g.selection.criterion)
    wanted = request.args.get("student", "")
    places = {member.key: at for at, group in enumerate(groups) for member in group.members}
    at = places.get(wanted, 0)
    members = groups[at].members if groups else []
    example = g.marked.by_key[wanted] if wanted in places else next(iter(members), None)
    return _marking_page(
        "by_failure",
        example,
        members=members,
        shared_comments=reuse.comments_of(g.marked, members, g.selection),
        **_around(groups, at),
    )


@screens.get("/exchange")
def exchange() -> str:
    return _page("exchange", count=sum(map(len, g.marked.marks.values())))


@screens.get("/export")
def export() -> Response:
    name = "marks.csv"
    with suppress(OSError, KeyError):  # A conflict names the file, and so its author.
        name = secure_filename(f"marks-{getpass.getuser()}.csv")
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(g.marked.marking.export(), headers=headers, mimetype="text/csv")


@screens.get("/pages/<token>/<path:name>")
def written_page(token: str, name: str) -> Response:
    """The token is in the path, so that these pages' links to one another work."""
    if name not in (REPORT, SIMILAR, *map(page_name, g.marked.by_id)):
        abort(404)
    # The page's own policy narrows this to its one style sheet and script.
    policy = "default-src 'none'; img-src data:; frame-ancestors 'none'"
    policy += "; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
    page = inside(g.folder.out, name).read_bytes()
    return Response(page, headers={"Content-Security-Policy": policy})


@screens.get("/state")
def state() -> dict[str, object]:
    return dict(g.folder.state)


def _around(items: Sequence[T], at: int) -> dict[str, object]:
    start = max(0, min(at - MOST_LISTED // 2, len(items) - MOST_LISTED))
    return {"items": items, "at": at, "start": start, "near": items[start : start + MOST_LISTED]}


def _marking_page(name: str, student: MarkedStudent | None, **values: object) -> str:
    marked, selection = g.marked, g.selection
    groups = groups_of(marked)
    if selection.hide:  # A group's name would reveal whose work it is.
        groups = {key: f"Group {number}" for number, key in enumerate(sorted(groups), 1)}
    return _page(
        name,
        view=student and WorkView(marked, student, bool(selection.hide)),
        criterion=marked.criteria[selection.criterion],
        filters={key: label for key, (label, _) in FILTERS.items()},
        sections=sections_of(marked),
        groups=groups,
        used_marks=reuse.used_marks(marked, selection),
        used_comments=reuse.used_comments(marked, selection),
        **values,
    )


def _page(name: str, **values: object) -> str:
    marked, selection = g.marked, g.selection
    asked = questions.open_questions(marked)
    problems = [each for each in selection.everyone(marked) if each.has_problem]
    # A choice among versions needs an answer too, if a star depends on it.
    unjudged = {each.grade.id for each in problems if each.grade.unjudged}
    needed = {key: q for key, q in asked.items() if q.needs_answer or q.submission in unjudged}
    # Work with a question that is answered is about to be graded again.
    in_question = {q.submission for q in marked.marking.run.ledger.open_questions}
    problems = [each for each in problems if each.grade.id not in in_question]
    waiting = {q.submission or key for key, q in needed.items()} | {p.grade.id for p in problems}
    current = {key: value for key, value in asdict(selection).items() if value}

    def link(screen: str = name, **changes: str | None) -> str:
        values = {key: value for key, value in (current | changes).items() if value}
        return url_for(f"screens.{screen}", **values)  # type: ignore[arg-type]

    def shown(student: MarkedStudent, value: T) -> T:
        return marked.hider(student).record(value) if selection.hide else value

    return (_environment().get_template(f"{name}.html")).render(
        values,
        screen=name,
        root=request.script_root,
        homeworks=current_app.config.get("HOMEWORKS"),
        marked=marked,
        selection=selection,
        state=g.folder.state,
        out=str(g.folder.out.absolute()),
        asked=asked,
        needed=needed,
        problems=problems,
        waiting=len(waiting),
        similar=[match.pair for match in marked.marking.run.matches],
        latest=marked.marking.history.last_undoable,
        page_link=lambda name: url_for("screens.written_page", name=name),
        conflicts=conflicts_of(marked),
        link=link,
        shown=shown,
        url_for=url_for,
        key_for=key_for,
    )


@cache
def _environment() -> Environment:
    """The reports' Jinja settings, which show every value as plain text."""
    return pages.environment().overlay(
        loader=FileSystemLoader(Path(__file__).with_name("templates"))
    )
