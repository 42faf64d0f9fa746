"""A stand-in for Canvas and for its file store, on two loopback ports.

It follows the API docs (pagination, throttling, file_uploads, oauth) and the behaviour of
instructure/canvas-lms in submissions_api_controller.rb, late_policy.rb, submission.rb and
abstract_assignment.rb. It has not been compared with a live site.
"""

import itertools
import math
import socket
import threading
from contextlib import contextmanager
from datetime import datetime
from urllib.parse import urlencode

from flask import Flask, Response, abort, jsonify, redirect, request
from werkzeug.serving import WSGIRequestHandler, make_server

TOKEN = "1234~made-up-token-that-must-not-leak"
VERIFIER = "secret-verifier"
COURSE, TEACHER, TEST_STUDENT = 1234, 7, 9999
DUE = "2026-03-09T22:59:00Z"
LARGEST_PAGE = 2  # A site may cap `per_page` as it likes.
THROTTLED = ("403", "429")
FAULTS = (*THROTTLED, "500", "html", "cut before", "cut after", "silence")


class Site:
    def __init__(self):
        self.url = self.store_url = ""
        self.reset()

    def reset(self):
        self.students, self.assignments, self.submissions, self.files = {}, {}, {}, {}
        self.late_policy = None
        self.requests = []  # Of (server, method, path, token).
        self.fault = lambda number: None  # For the request with that number, one of FAULTS.
        self.before = lambda: None
        self.next_page_at = self.downloads_at = ""
        self.upload_redirects = True
        self._ids = itertools.count(88001)

    def enrol(self, user, name):
        last_first = ", ".join(reversed(name.split(" ", 1)))
        self.students[user] = {"id": user, "name": name, "sortable_name": last_first}
        self.students[user]["login_id"] = f"login{user}"

    def assign(self, number, name, due=DUE, **fields):
        self.assignments[number] = {"id": number, "name": name, "points_possible": 20.0}
        self.assignments[number] |= {"due_at": due, "post_manually": False, **fields}
        for user in (*self.students, TEST_STUDENT):
            empty = ("attempt", "submitted_at", "entered_score", "excused", "grader_id")
            self.submissions[number, user] = dict.fromkeys(
                (*empty, "posted_at", "late_policy_status")
            ) | {
                "user_id": user,
                "cached_due_date": due,
                "grade_matches_current_submission": True,
                "group": {"id": None, "name": None},
                "submission_comments": [],
            }

    def submit(self, number, users, files, at="2026-03-09T20:00:00Z", group=None):
        attachments = [self._stored(name, text.encode()) for name, text in files.items()]
        for user in users if group else [users]:
            own = self.submissions[number, user]
            own.update(attempt=(own["attempt"] or 0) + 1, submitted_at=at, attachments=attachments)
            own["grade_matches_current_submission"] = own["entered_score"] is None
            if group:
                own["group"] = {"id": sum(group.encode()), "name": group}
                own["members"] = list(users)

    def shown(self, number, user):
        """With what Canvas works out: lateness, and the late policy's deduction."""
        own = self.submissions[number, user]
        late = 0
        if own["submitted_at"] and own["cached_due_date"] and not own["late_policy_status"]:
            handed_in, due = (
                datetime.fromisoformat(own[key][:-1]) for key in ("submitted_at", "cached_due_date")
            )
            late = max(0, (handed_in - due).total_seconds())
        late = own.get("seconds_late_override", late)
        score, deducted = own["entered_score"], None
        if score is not None and late and self.late_policy:
            percent = self.late_policy["late_submission_deduction"] * math.ceil(late / 86400)
            deducted = min(score, self.assignments[number]["points_possible"] * percent / 100)
            score -= deducted
        worked_out = {"late": late > 0, "seconds_late": late, "missing": not own["submitted_at"]}
        return own | worked_out | {"score": score, "points_deducted": deducted}

    def scores(self, number):
        return {user: self.shown(number, user)["score"] for user in self.students}

    def comments(self, number):
        own = {user: self.submissions[number, user] for user in self.students}
        return {user: len(each["submission_comments"]) for user, each in own.items()}

    def count(self, method, part=""):
        return sum(each[1] == method and part in each[2] for each in self.requests)

    def _stored(self, name, content):
        number = next(self._ids)
        self.files[number] = name, content
        url = f"{self.url}/files/{number}/download?verifier={VERIFIER}"
        return {"id": number, "display_name": name, "size": len(content), "url": url}

    def _grade(self, number, user, text):
        assignment, own = self.assignments[number], self.submissions[number, user]
        score = float(text)
        is_pass_fail = assignment.get("grading_type") == "pass_fail"
        if is_pass_fail and score not in (0, assignment["points_possible"]):
            abort(400)
        is_shared = not assignment.get("grade_group_students_individually")
        for member in own.get("members", [user]) if is_shared else [user]:
            theirs = self.submissions[number, member]
            if member == user or not theirs["excused"]:
                theirs.update(entered_score=score, excused=False, grader_id=TEACHER)
                theirs["grade_matches_current_submission"] = True
                if not assignment["post_manually"]:
                    theirs["posted_at"] = "2026-03-20T10:00:00Z"


def _canvas(site):
    app = _failing("canvas", site)
    course = f"/api/v1/courses/{COURSE}"
    assignment = f"{course}/assignments/<int:number>"

    @app.before_request
    def sign_in():
        if "/api/" in request.path and request.headers.get("Authorization") != f"Bearer {TOKEN}":
            errors = jsonify(errors=[{"message": "Invalid access token."}])
            return errors, 401, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
        if "number" in (request.view_args or {}):
            site.assignments.get(request.view_args["number"]) or abort(404)
        return None

    def paged(items):
        size = min(LARGEST_PAGE, request.args.get("per_page", 10, int))
        page = request.args.get("page", 1, int)
        query = urlencode([*(p for p in request.args.items(multi=True) if p[0] != "page")])
        address = f"{site.next_page_at or site.url}{request.path}?{query}&page="
        links = [f'<{address}{page}>; rel="current"']
        links += [f'<{address}{page + 1}>; rel="next"'] * (page * size < len(items))
        return jsonify(items[(page - 1) * size : page * size]), {"Link": ",".join(links)}

    def included(submission):
        wanted = request.args.getlist("include[]")
        left_out = {"group", "submission_comments"}.difference(wanted) | {"members"}
        return {key: value for key, value in submission.items() if key not in left_out}

    @app.get(f"{course}/users")
    def users():
        teacher = [{"id": TEACHER, "name": "Tea Cher"}]
        only_students = request.args.getlist("enrollment_type[]") == ["student"]
        return paged([*site.students.values(), *teacher * (not only_students)])

    @app.get(f"{course}/late_policy")
    def late_policy():
        return jsonify(late_policy=site.late_policy or abort(404))

    @app.get(assignment)
    def one_assignment(number):
        values = site.assignments[number]
        if request.args.get("override_assignment_dates") != "false":  # Then it is the latest.
            dates = [s["cached_due_date"] for (n, _), s in site.submissions.items() if n == number]
            values = values | {"due_at": max(filter(None, dates), default=None)}
        return jsonify(values)

    @app.get(f"{assignment}/submissions")
    def submissions(number):
        users = [
            user for user in (*site.students, TEST_STUDENT) if (number, user) in site.submissions
        ]
        return paged([included(site.shown(number, user)) for user in users])

    @app.get(f"{assignment}/users/<int:user>/group_members")
    def group_members(number, user):
        members = site.submissions[number, user].get("members", [user])
        return jsonify([{"id": str(each), "name": site.students[each]["name"]} for each in members])

    @app.route(f"{assignment}/submissions/<int:user>", methods=["GET", "PUT"])
    def submission(number, user):
        if request.method == "PUT":
            if site.assignments[number].get("moderated_grading"):
                return jsonify(errors=[{"message": "user not authorized"}]), 401
            if grade := request.form.get("submission[posted_grade]"):
                site._grade(number, user, grade)
            if text := request.form.get("comment[text_comment]"):
                files = map(int, request.form.getlist("comment[file_ids][]"))
                attachments = [{"id": each, "display_name": site.files[each][0]} for each in files]
                comment = {"id": next(site._ids), "comment": text, "attachments": attachments}
                comment["attempt"] = request.form.get("comment[attempt]", type=int)
                site.submissions[number, user]["submission_comments"].append(comment)
        return jsonify(included(site.shown(number, user)))

    @app.post(f"{assignment}/submissions/<int:user>/comments/files")
    def start_upload(number, user):
        parameters = {"filename": request.form["name"], "signature": "signed"}
        return jsonify(upload_url=f"{site.store_url}/upload", upload_params=parameters)

    @app.get("/api/v1/files/<int:file>/create_success")
    def confirm_upload(file):
        site.files[file] = site.files.pop(-file, None) or site.files[file]
        return jsonify(id=file, url=f"{site.url}/files/{file}/download")

    @app.get("/files/<int:file>/download")
    def download(file):
        return redirect(f"{site.downloads_at or site.store_url}/stored/{file}?verifier={VERIFIER}")

    return app


def _file_store(site):
    app = _failing("store", site)

    @app.get("/stored/<int:file>")
    def stored(file):
        return Response(site.files[file][1]) if file in site.files else abort(404)

    @app.post("/upload")
    def upload():
        body = request.get_data()
        assert body.rindex(b'; name="') == body.index(b'; name="file"'), "`file` must come last"
        assert request.form["signature"] == "signed"
        number = next(site._ids)
        site.files[-number] = request.form["filename"], request.files["file"].read()  # Pending.
        location = f"{site.url}/api/v1/files/{number}/create_success"
        return (
            redirect(location, 301) if site.upload_redirects else ("", 201, {"Location": location})
        )

    return app


def _failing(server, site):
    """An app that logs each request, and fails as `site.fault` says."""
    app = Flask(server)

    def cut():
        request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)

    @app.before_request
    def fail():
        site.before()
        fault = request.environ["fault"] = site.fault(len(site.requests))
        token = request.headers.get("Authorization", "")
        site.requests.append((server, request.method, request.path, token))
        request.get_data()
        if fault in THROTTLED:
            return f"{fault} Forbidden (Rate Limit Exceeded)\n", int(fault)
        if fault == "silence":
            request.environ["werkzeug.socket"].recv(1)  # Until the client gives up.
        elif fault == "cut before":
            cut()
        elif fault == "html":
            return "<html>Down for maintenance</html>", 200
        return ("", 500) if fault and fault != "cut after" else None

    @app.after_request
    def lose_the_answer(response):
        if request.environ.get("fault") == "cut after":
            cut()
        return response

    return app


class _Unlogged(WSGIRequestHandler):
    def log(self, *arguments):
        pass


@contextmanager
def running_site():
    site = Site()
    servers = [
        make_server("127.0.0.1", 0, make(site), threaded=True, request_handler=_Unlogged)
        for make in (_canvas, _file_store)
    ]
    site.url, site.store_url = (f"http://127.0.0.1:{each.server_port}" for each in servers)
    for server in servers:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield site
    finally:
        for server in servers:
            server.shutdown()
            server.server_close()
