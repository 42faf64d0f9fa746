"""Post one homework's grades to Canvas, never replacing a grade that a person entered there."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from autograder.base.ledger import digest_of_facts
from autograder.base.output_names import inside, page_name
from autograder.base.phrases import number
from autograder.base.records import Grade
from autograder.results.store.database import Store
from autograder.term.canvas.client import Canvas, Json, NoAnswer, NotFound, Refused
from autograder.term.canvas.fetching import read_assignment, standard_time
from autograder.term.running import Term
from autograder.term.term_file import Homework
from autograder.term.totals import Score

_INCLUDE = ["submission_comments", "group"]
_BOTH_APPLY = (
    "Canvas would take points off for late days that the term allows."
    " Turn off Canvas's deduction for late submissions."
)


@dataclass(frozen=True, slots=True)
class Sent:
    """The record of one student's posts."""

    points: float | None = None  # The last that was read back from Canvas.
    feedback: str = ""
    unconfirmed: tuple[float, ...] = ()  # Noted before sending, in case of a kill.


class Post(NamedTuple):
    user: str
    name: str
    points: float | None = None  # None if there is nothing to post.
    feedback: str = ""  # The file's name, which changes with what the page says.
    held: str = ""  # Why it is not posted.
    is_problem: bool = True  # Whether the instructor has to do something about that.
    is_new: bool = False
    before: float | None = None
    shows_at_once: bool = False


class Poster:
    def __init__(self, canvas: Canvas, term: Term, homework: Homework) -> None:
        self._canvas, self._homework, self._store = canvas, homework, Store(term.out)
        self._folder, self._path = term.out / homework.name, f"assignments/{homework.assignment}"
        self._kind = f"posted to {canvas.address}/{self._path}"
        self._sent = self._store.get(homework.name, self._kind, Sent)
        self._entries = {each.user: each for each in term.indexes[homework.name].entries}
        self._scores: dict[str, tuple[str, Score]] = {}
        for standing in term.standings:
            score = standing.scores[term.file.homeworks.index(homework)]
            unsure = (each for each in standing.scores if each.state == "waiting")
            if score.slip_days and any(not s.grade or s.grade.penalty is None for s in unsure):
                score = replace(score, state="waiting")  # That work may need these slip days.
            user = score.grade and score.grade.origin.site_id or standing.student.person.key
            self._scores[user] = standing.student.name, score
        self.assignment = read_assignment(canvas, homework)
        self.maximum = float(self.assignment.get("points_possible") or 0)
        if self.maximum <= 0:
            raise Refused("It is worth no points in Canvas: set its points there.")
        self.canvas_deducts = False
        with suppress(NotFound):  # A course has no late policy until somebody sets one.
            late = canvas.get("late_policy").get("late_policy") or {}
            is_on = late.get("late_submission_deduction_enabled")
            self.canvas_deducts = bool(is_on and late.get("late_submission_deduction") != 0)

    def plan(self) -> list[list[Post]]:
        """What to post, in lists of students who share a grade in Canvas: usually just one."""
        listed = self._canvas.every(f"{self._path}/submissions", include=_INCLUDE)
        on_site = {str(each["user_id"]): each for each in listed}
        groups: dict[object, list[str]] = defaultdict(list)
        for user in (user for user in self._scores if user in on_site):
            groups[self._members(user, on_site[user], groups)].append(user)
        return [self._decide_all(users, on_site) for users in groups.values()]

    def send(self, group: list[Post]) -> Iterator[Post]:
        """Yields each post with its outcome."""
        for post in group:
            try:
                if post.is_new:
                    yield self._send(post, [each.user for each in group])
                else:
                    self._confirm(post)  # A run that was killed may have sent it.
                    yield post
            except Refused as error:
                yield post._replace(held=str(error), is_new=False)

    def _confirm(self, post: Post) -> None:
        """Record what Canvas is seen to hold."""
        sent = self._sent.get(post.user, Sent())
        if not post.held and (sent.unconfirmed or sent.feedback != post.feedback):
            self._record({post.user: Sent(post.points, post.feedback)})

    def _members(self, user: str, site: Json, known: Mapping[object, object]) -> object:
        number = (site.get("group") or {}).get("id")
        is_individual = self.assignment.get("grade_group_students_individually")
        if is_individual or not (number or self.assignment.get("group_category_id")):
            return user
        if group := next((g for g in known if isinstance(g, frozenset) and user in g), None):
            return group
        # A grade reaches the group as it is now, not as it was when it handed in.
        with suppress(NotFound):
            members = self._canvas.get(f"{self._path}/users/{user}/group_members")
            return frozenset([user, *(str(each["id"]) for each in members)])
        return number or user

    def _decide_all(self, users: list[str], on_site: Mapping[str, Json]) -> list[Post]:
        posts = [self._decide(user, on_site[user]) for user in users]
        reached = [each for each in posts if not on_site[each.user].get("excused")]
        if len({each.points for each in reached}) < 2:
            return posts
        held = "Canvas gives a whole group one grade, but its members have different grades here."
        return [each._replace(held=held, is_new=False) if each.is_new else each for each in posts]

    def _decide(self, user: str, site: Json) -> Post:
        (name, score), entry = self._scores[user], self._entries.get(user)
        grade, sent = score.grade, self._sent.get(user, Sent())
        before = site.get("entered_score", site.get("score"))
        post = Post(user, name, before=before)
        if site.get("excused") or score.state == "excused":
            return post._replace(held="Excused.", is_problem=False)
        if (site.get("attempt") or 0) > (entry.attempt if entry else 0):
            return post._replace(held="There is a newer attempt: run `grade fetch`.")
        if score.state == "waiting":
            return post._replace(held="The grade is not final yet: see `grade term`.")
        if not grade:
            return post._replace(held="Nothing was handed in.", is_problem=False)
        due = standard_time(site.get("cached_due_date", self.assignment.get("due_at")))
        status = site.get("late_policy_status") or ""
        if not entry or (due, status) != (entry.due_at, entry.late_status):
            return post._replace(held="Its due date or status has changed: run `grade fetch`.")
        if self.canvas_deducts and site.get("late", site.get("seconds_late")) and score.percent:
            if self._forgives_lateness(score, grade, due):
                return post._replace(held=_BOTH_APPLY)
            score = replace(score, grade=replace(grade, penalty=0.0))  # Canvas takes its own.
        points = round(self.maximum * score.percent / 100 + 1e-9, 2)
        # Canvas's own score for missing work has no grader, and is nobody's decision.
        was_missing = site.get("missing") or site.get("grade_matches_current_submission") is False
        is_automatic = was_missing and site.get("grader_id", 0) is None and sent.points is None
        ours = (points, sent.points, *sent.unconfirmed)
        if not is_automatic and not any(_is_same(before, each) for each in ours):
            change = "removed" if before is None else f"set to {number(before)}"
            held = f"The grade was {change} in Canvas; the grader's is {number(points)}."
            return post._replace(held=held)
        feedback = f"{self._homework.name}-feedback-{_version(grade, points)}.html"
        is_recorded = sent.feedback == feedback and not sent.unconfirmed
        has_feedback = is_recorded or self._last_feedback(site) == feedback
        return post._replace(
            points=points,
            feedback=feedback,
            is_new=not (has_feedback and _is_same(before, points)),
            shows_at_once=not self.assignment.get("post_manually") or bool(site.get("posted_at")),
        )

    def _forgives_lateness(self, score: Score, grade: Grade, due_in_canvas: str) -> bool:
        has_more_time = score.due and score.due.isoformat() > due_in_canvas  # Both are in UTC.
        is_free = (self._homework.rules.per_day or self._homework.rules.grace) and not grade.penalty
        return bool(score.slip_days or has_more_time or is_free)

    def _last_feedback(self, site: Json) -> str:
        comments = sorted(site.get("submission_comments") or (), key=lambda c: c.get("id", 0))
        ours = rf"{re.escape(self._homework.name)}-feedback-\w{{8}}\.html"
        return str(["", *re.findall(ours, json.dumps(comments, ensure_ascii=False))][-1])

    def _send(self, post: Post, users: list[str]) -> Post:
        path, grade = f"{self._path}/submissions/{post.user}", self._scores[post.user][1].grade
        assert grade and post.points is not None
        page = inside(self._folder, page_name(grade.id)).read_bytes()
        file = self._canvas.upload(f"{path}/comments/files", post.feedback, page)
        # A class takes minutes, in which somebody may have changed this grade.
        group = self._decide_all(users, {user: self._read(user) for user in users})
        if not (fresh := group[users.index(post.user)]).is_new:
            return fresh
        earlier = {each.user: self._sent.get(each.user, Sent()) for each in group if each.is_new}
        self._record(
            {u: replace(s, unconfirmed=(*s.unconfirmed, post.points)) for u, s in earlier.items()}
        )
        comment = {
            "text_comment": f"For your feedback, open {post.feedback} in a browser.",
            "file_ids": [file],
            "attempt": self._entries[post.user].attempt or 1,
        }
        with suppress(NoAnswer):  # It is never repeated blindly. Reading back tells what happened.
            submission = {"posted_grade": number(post.points)}
            self._canvas.put(
                path, submission=submission, comment=comment, prefer_points_over_scheme=True
            )
        now = self._decide(post.user, self._read(post.user))
        if now.is_new:
            raise Refused("Canvas does not show what was sent: post again.")
        self._confirm(now)
        return now if now.held else post

    def _read(self, user: str) -> Json:
        return dict(self._canvas.get(f"{self._path}/submissions/{user}", include=_INCLUDE))

    def _record(self, records: dict[str, Sent]) -> None:
        self._store.put(self._homework.name, self._kind, records)
        self._sent |= records


def _is_same(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else abs(one - other) < 0.005


def _version(grade: Grade, points: float) -> str:
    """A digest of the points and comments only, so that restyled pages are not posted again."""
    verdicts = [(c.id, c.points, c.override and c.override.reason) for c in grade.criteria]
    comments = [(each.text, each.criterion, each.line) for each in grade.comments]
    return digest_of_facts([points, grade.origin.attempt, verdicts, comments])[:8]
