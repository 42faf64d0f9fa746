"""`grade fetch` and `grade post`, through the real canvasapi, against the stand-in."""

import copy
import shutil
import sys

import pytest

from autograder.base.errors import UsageError
from autograder.cli import main
from autograder.term.canvas import client
from autograder.term.canvas.fetching import fetch, roster
from autograder.term.canvas.posting import Poster
from autograder.term.running import grade_term
from autograder.term.term_file import read_term_file
from tests.folders import contents, write_files
from tests.term.canvas_stand_in import (
    COURSE,
    FAULTS,
    TEACHER,
    TEST_STUDENT,
    THROTTLED,
    TOKEN,
    VERIFIER,
    running_site,
)
from tests.term.terms import answer, column, homework, submissions, table, write_term

ADA, BOB, CY, DI, ONE = 4101, 4102, 4103, 4104, 5501
TWO_DAYS_LATE = "2026-03-11T12:00:00Z"
POSTED = {ADA: 20, BOB: 8, CY: None, DI: None}


@pytest.fixture(scope="module")
def server():
    with running_site() as site:
        yield site


@pytest.fixture
def site(server, tmp_path, monkeypatch):
    """Ada is on time, Bob is two days late with one slip day, and Cy and Di handed in nothing."""
    server.reset()
    for user, name in {ADA: "Ada", BOB: "Bob", CY: "Cy", DI: "Di"}.items():
        server.enrol(user, f"{name} Sample")
    server.assign(ONE, "Homework 1")
    server.submit(ONE, ADA, answer(2))
    server.submit(ONE, BOB, answer(1), at=TWO_DAYS_LATE)
    server.submit(ONE, TEST_STUDENT, answer(2))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setattr(client, "PAUSES", (0, 0))
    set_rules(server, tmp_path, "penalty_per_day = 0.1\nslip_days = 1")
    yield server
    assert [each for each in server.requests if each[0] == "store" and each[3]] == []
    for name, content in contents(tmp_path).items():
        assert TOKEN.encode() not in content and VERIFIER.encode() not in content, name


@pytest.fixture
def run(capsys):
    def run(command, status=0):
        result = main(command.split() + ["--jobs", "1"] * (not command.startswith("fetch")))
        said = "".join(capsys.readouterr())
        assert result == status, said
        assert TOKEN not in said and VERIFIER not in said
        return said

    return run


def set_rules(site, folder, rules, own=""):
    canvas = f'[canvas]\nurl = "{site.url}"\ncourse = {COURSE}'
    write_term(
        folder, rules, canvas, f'[[homework]]\nexercise = "one"\ncanvas_assignment = {ONE}', own
    )


def by_name(folder, heading):
    return {row["name"].split()[0]: row[heading] for row in table(folder).values()}


def test_fetch_brings_times_own_due_dates_and_excusals_but_no_test_student(site, run, tmp_path):
    site.submit(ONE, CY, answer(2), at="2026-03-15T12:00:00Z")
    site.submissions[ONE, CY]["cached_due_date"] = "2026-03-16T00:00:00Z"
    site.submissions[ONE, DI]["excused"] = True
    assert "one: 3 submissions, 3 new" in run("fetch")
    run("term")
    assert by_name(tmp_path, "one") == {"Ada": "100", "Bob": "40", "Cy": "100", "Di": "excused"}
    assert by_name(tmp_path, "slip_days_used") == {"Ada": "0", "Bob": "1", "Cy": "0", "Di": "0"}
    assert "sampleada-4101" in submissions(tmp_path, "one")  # As from Canvas's zip.


def test_fetch_gets_only_what_is_new_and_keeps_the_work_of_those_who_left(site, run, tmp_path):
    run("fetch")
    run("term")
    site.submit(ONE, BOB, answer(2))
    site.students[BOB].update(name="Robert Sample", sortable_name="Sample, Robert")
    del site.students[ADA]
    assert "2 submissions, 1 new" in run("fetch one")
    assert site.count("GET", "/stored/") == 3
    run("term")
    assert column(tmp_path, "one")["samplebob-4102"] == "100"
    assert "Ada" not in by_name(tmp_path, "one")
    folders = sorted(each.name for each in (tmp_path / "canvas/one").glob("user_*"))
    assert folders == ["user_4101_attempt_1", "user_4102_attempt_2"]


def test_a_student_who_left_stays_out_when_a_new_homework_is_fetched(site, run, tmp_path):
    run("fetch")
    del site.students[DI]
    site.assign(5502, "Homework 2")
    set_rules(site, tmp_path, "", '[[homework]]\nexercise = "two"\ncanvas_assignment = 5502')
    run("fetch")
    run("term")
    assert by_name(tmp_path, "total") == {"Ada": "50", "Bob": "25", "Cy": "0"}
    assert set(column(tmp_path, "two").values()) == {"missing"}  # Nobody handed in.


def test_a_site_that_leaves_out_optional_fields_gets_the_same_grades(
    site, run, tmp_path, monkeypatch
):
    site.late_policy = {"late_submission_deduction_enabled": True, "late_submission_deduction": 5}
    site.submit(ONE, [CY, DI], answer(2), at=TWO_DAYS_LATE, group="Otters")
    for own in site.submissions.values():
        for file in own.get("attachments", ()):
            file.pop("size", None)
            file.pop("id", None)
    shown, optional = site.shown, ("late", "missing", "grader_id", "points_deducted")
    monkeypatch.setattr(
        site, "shown", lambda *key: {k: v for k, v in shown(*key).items() if k not in optional}
    )
    set_rules(site, tmp_path, 'penalty_per_day = 0.1\n[extra_days]\n"Di Sample" = 2')
    run("fetch")
    assert "a whole group one grade" in run("post --yes", 1)
    assert site.scores(ONE) == POSTED


def test_a_status_that_a_person_set_in_canvas_counts(site, run, tmp_path):
    site.submissions[ONE, BOB]["late_policy_status"] = "none"
    site.submissions[ONE, ADA].update(late_policy_status="late", seconds_late_override=200_000)
    del site.submissions[ONE, DI]  # Not assigned.
    run("fetch")
    run("term")
    assert by_name(tmp_path, "one") == {"Ada": "80", "Bob": "50", "Cy": "missing", "Di": "excused"}


def test_odd_names_stay_in_the_folder_and_work_without_a_file_waits(site, run, tmp_path):
    site.submit(
        ONE, ADA, {"../../sums.py": answer()["sums.py"], "A.txt": "", "a.txt": "", "..": ""}
    )
    site.submit(ONE, CY, {})
    site.submit(ONE, DI, answer())
    del site.files[max(site.files)]
    said = run("fetch", 1)
    assert "Cy Sample: Canvas has no file" in said and "Di Sample: sums.py was not" in said
    names = sorted(each.name for each in (tmp_path / "canvas/one/user_4101_attempt_2").iterdir())
    assert names == [".._.._sums.py", "A.txt", "_", "a (2).txt"]
    run("term", 1)
    run("post --yes", 1)
    assert site.comments(ONE)[CY] == site.comments(ONE)[DI] == 0
    assert site.scores(ONE)[CY] is site.scores(ONE)[DI] is None


def test_post_first_shows_and_then_posts_each_grade_once_with_its_page(site, run, tmp_path):
    run("fetch")
    said = run("post")
    assert "2 grades to post" in said and "Students see these at once." in said
    assert "Bob Sample: would be 8" in said
    assert site.count("PUT") == site.count("POST") == 0
    run("post --yes")
    assert site.scores(ONE) == POSTED
    (comment,) = site.submissions[ONE, BOB]["submission_comments"]
    page = (tmp_path / "grades/one/feedback/samplebob-4102.html").read_bytes()
    assert (site.files[comment["attachments"][0]["id"]][1], comment["attempt"]) == (page, 1)
    assert "0 grades to post, 2 already there" in run("post --yes")
    shutil.rmtree(tmp_path / "grades")  # Even without the record.
    run("post --yes")
    assert site.count("PUT") == 2


def test_post_does_not_start_afresh_beside_the_folder_that_has_the_marks(site, run):
    run("fetch")
    run("term --out spring")
    assert "spring: pass that folder with --out" in run("post --yes", 2)
    assert site.count("PUT") == 0
    run("post --yes --out spring")
    assert site.scores(ONE) == POSTED


def test_without_the_fetched_folder_no_penalty_or_student_is_dropped(site, run, tmp_path):
    run("fetch")
    run("term")
    before = table(tmp_path)
    shutil.rmtree("canvas")
    assert "run `grade fetch`" in run("term", 1)
    assert not any(column(tmp_path, "total").values())
    run("fetch")
    run("term")
    assert table(tmp_path) == before


def test_a_regrade_replaces_our_own_grade_and_says_what_shows(site, run, tmp_path):
    site.assignments[ONE]["post_manually"], site.upload_redirects = True, False
    run("fetch")
    assert "These stay hidden" in run("post --yes")
    site.submissions[ONE, BOB]["posted_at"] = "2026-03-20T10:00:00Z"
    set_rules(site, tmp_path, "penalty_per_day = 0.1\nslip_days = 2")
    said = run("post --yes")
    assert "Bob Sample: posted 10 (was 8)" in said and "Students see these at once" in said
    assert site.comments(ONE) == {ADA: 1, BOB: 2, CY: 0, DI: 0}


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"excused": True}, 0, "Excused."),
        (
            {"entered_score": 15.0, "grader_id": TEACHER},
            1,
            "was set to 15 in Canvas; the grader's is 8",
        ),
        ({"attempt": 2}, 1, "There is a newer attempt"),
        ({"cached_due_date": "2026-03-16T00:00:00Z"}, 1, "due date or status has changed"),
    ],
)
def test_what_changes_on_the_site_even_during_the_post_is_left(site, run, change, status, message):
    run("fetch")
    bob = site.submissions[ONE, BOB]
    site.before = lambda: site.count("PUT") and bob.update(change)
    assert message in run("post --yes", status)
    assert message in run("post --yes", status)
    assert (site.count("PUT"), bob["submission_comments"]) == (1, [])


def test_a_grade_that_a_person_removed_stays_removed(site, run):
    run("fetch")
    run("post --yes")
    site.submissions[ONE, BOB]["entered_score"] = None
    assert "The grade was removed in Canvas" in run("post --yes", 1)
    assert site.count("PUT") == 2


def test_the_automatic_zero_for_missing_work_is_replaced(site, run):
    site.submissions[ONE, CY]["entered_score"] = 0.0
    site.submit(ONE, CY, answer())
    run("fetch")
    run("post --yes")
    assert site.scores(ONE)[CY] == 20


def test_a_late_penalty_is_taken_once(site, run, tmp_path):
    site.late_policy = {"late_submission_deduction_enabled": True, "late_submission_deduction": 5}
    run("fetch")
    assert "late days that the term allows" in run("post --yes", 1)
    assert site.scores(ONE) == POSTED | {BOB: None}
    set_rules(site, tmp_path, "penalty_per_day = 0.1")
    assert "Canvas takes its own penalty" in run("post --yes")
    assert site.scores(ONE)[BOB] == 10 - 2
    set_rules(site, tmp_path, "")
    assert "0 grades to post" in run("post --yes")


def test_canvas_does_not_penalise_extra_days(site, run, tmp_path):
    site.late_policy = {"late_submission_deduction_enabled": True, "late_submission_deduction": 5}
    set_rules(site, tmp_path, '[extra_days]\n"Bob Sample" = 2')
    run("fetch")
    assert "late days that the term allows" in run("post --yes", 1)


def test_slip_days_are_not_posted_while_other_work_may_need_them(site, run, tmp_path):
    write_files(
        tmp_path / "downloads/two", {f"samplebob_LATE_{BOB}_77001_sums.py": answer()["sums.py"]}
    )
    earlier = homework("two").replace("03-16", "03-02")
    set_rules(site, tmp_path, "penalty_per_day = 0.1\nslip_days = 1", earlier)
    run("fetch")
    assert "Bob Sample: The grade is not final" in run("post --yes", 1)
    assert site.scores(ONE) == POSTED | {BOB: None}


def test_a_group_gets_one_grade_or_none(site, run, tmp_path):
    site.assignments[ONE]["group_category_id"] = 3
    site.submit(ONE, [ADA, BOB, CY], answer(2), at=TWO_DAYS_LATE, group="Otters")
    site.submissions[ONE, CY]["excused"] = True
    set_rules(site, tmp_path, 'penalty_per_day = 0.1\n[extra_days]\n"Ada Sample" = 2')
    run("fetch")
    assert "Canvas gives a whole group one grade" in run("post --yes", 1)
    set_rules(site, tmp_path, "penalty_per_day = 0.1")
    site.submissions[ONE, DI].update(entered_score=3.0, grader_id=TEACHER)
    site.submissions[ONE, ADA]["members"] = [ADA, BOB, CY, DI]  # Di has joined since.
    run("post --yes", 1)
    assert site.count("PUT") == 0
    site.submissions[ONE, ADA]["members"] = [ADA, BOB, CY]
    run("post --yes")
    assert site.scores(ONE) == {ADA: 16, BOB: 16, CY: None, DI: 3}
    assert site.comments(ONE) == {ADA: 1, BOB: 1, CY: 0, DI: 0}
    assert site.submissions[ONE, CY]["excused"]


def test_a_grade_that_canvas_refuses_is_listed_and_the_rest_go_on(site, run):
    site.assignments[ONE]["grading_type"] = "pass_fail"
    run("fetch")
    assert "Not posted for Bob Sample: Canvas does not accept" in run("post --yes", 1)
    assert site.scores(ONE) == POSTED | {BOB: None}
    site.assignments[ONE]["moderated_grading"] = True
    assert "does not give your account access" in run("post --yes", 1)


def test_nothing_is_posted_while_an_extension_names_nobody(site, run, tmp_path):
    set_rules(site, tmp_path, "penalty_per_day = 0.1", "extensions = { Bbo = 2026-04-01T00:00:00 }")
    run("fetch")
    assert "Nothing was posted" in run("post --yes", 2)
    assert site.count("PUT") == 0


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ("", "Set the environment variable"),
        (f"{TOKEN}\né", "Set the environment variable"),
        (f"{TOKEN}x", "not accept"),
    ],
)
def test_a_bad_token_gets_a_clear_message(site, run, monkeypatch, token, message):
    monkeypatch.setenv("CANVAS_TOKEN", token)
    assert message in run("fetch", 2)


def test_what_cannot_be_fetched_gets_a_clear_message(site, run):
    assert "no homework `two`" in run("fetch two", 2)
    site.assignments[ONE]["anonymize_students"] = True
    assert "graded anonymously" in run("fetch", 1)
    del site.assignments[ONE]
    assert f"cannot find courses/{COURSE}/assignments/{ONE}" in run("fetch", 1)
    site.next_page_at = site.store_url
    assert "continues at another site" in run("fetch", 2)


def test_a_redirect_to_an_open_connection_is_not_followed(site, run, monkeypatch):
    monkeypatch.setattr(client, "is_secure", lambda url: not url.startswith(site.store_url))
    assert "without HTTPS" in run("fetch", 1)
    assert site.count("GET", "/stored/") == 0


def test_a_netrc_file_does_not_replace_the_token(site, run, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login somebody password else\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    run("fetch")


def test_the_token_does_not_reach_the_process_of_a_student(site, run, tmp_path):
    nosy = "import os\ndef double(n):\n    return os.environ.get('CANVAS_TOKEN', 'not here')\n"
    site.submit(ONE, ADA, {"sums.py": nosy})
    run("fetch")
    run("post --yes")
    assert "not here" in submissions(tmp_path, "one")["sampleada-4101"]["criteria"][0]["message"]


def test_without_canvasapi_it_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "canvasapi", None)
    for module in ("autograder.term.canvas.client", "autograder.cli.fetch"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    assert "card-game-autograder[canvas]" in run("fetch", 2)


@pytest.mark.parametrize("fault", THROTTLED + ("500",))
def test_a_lasting_failure_stops_with_a_message(site, run, fault):
    site.fault = lambda number: fault
    said = run("fetch", 2)
    assert ("too many requests" if fault in THROTTLED else "the site failed") in said
    assert len(site.requests) == 3


EVERY_FAULT = [
    pytest.param(each, marks=[pytest.mark.slow] * (each != "cut after"))
    for each in (*FAULTS, "kill before", "kill after")
]


def with_a_fault_at_each_request(site, fault, monkeypatch, prepare, work):
    """Yields after the work was done with one fault, and then again without."""
    send, victim = client._TokenAdapter.send, -1

    def killing(guard, request, **options):
        is_silent = len(site.requests) == victim and fault == "silence"
        monkeypatch.setattr(client, "TIMEOUT", 0.2 if is_silent else 60)
        is_now = len(site.requests) == victim and fault.startswith("kill")
        if is_now and fault == "kill before":
            raise KeyboardInterrupt
        response = send(guard, request, **options)
        if is_now:
            raise KeyboardInterrupt
        return response

    monkeypatch.setattr(client._TokenAdapter, "send", killing)
    site.fault = lambda number: fault if number == victim and fault in FAULTS else None
    prepare()
    site.requests.clear()
    work()
    for number in range(len(site.requests)):
        prepare()
        site.requests.clear()
        victim = number
        try:
            work()
        except (KeyboardInterrupt, UsageError) as error:
            assert fault.startswith("kill"), f"request {number}: {error}"
        if fault in THROTTLED:
            yield
        victim = -1
        work()
        yield


@pytest.mark.parametrize("fault", EVERY_FAULT)
def test_fetch_survives_a_failure_at_every_request(site, tmp_path, monkeypatch, fault):
    file = read_term_file(tmp_path / "term.toml")
    expected = [answer(2)["sums.py"].encode(), answer(1)["sums.py"].encode()]

    def prepare():
        shutil.rmtree(file.fetched, ignore_errors=True)

    def work():
        fetch(canvas := client.Canvas(file), file.homeworks[0], roster(canvas))

    for _ in with_a_fault_at_each_request(site, fault, monkeypatch, prepare, work):
        assert [each.read_bytes() for each in sorted(file.fetched.rglob("*.py"))] == expected


@pytest.mark.parametrize("fault", EVERY_FAULT)
def test_post_sends_nothing_twice_after_a_failure_at_any_request(
    site, run, tmp_path, monkeypatch, fault
):
    run("fetch")
    run("term")
    file, out = read_term_file(tmp_path / "term.toml"), tmp_path / "grades"
    term, untouched = grade_term(file, out), copy.deepcopy(site.submissions)
    records = {path: path.read_bytes() for path in out.rglob("*.db") if "one" not in path.parts}
    assert len(records) == 1

    def prepare():
        site.submissions = copy.deepcopy(untouched)
        for path, content in records.items():
            path.write_bytes(content)

    def work():
        poster = Poster(client.Canvas(file), term, file.homeworks[0])
        return [post for group in poster.plan() for post in poster.send(group)]

    for _ in with_a_fault_at_each_request(site, fault, monkeypatch, prepare, work):
        assert site.scores(ONE) == POSTED
        assert site.comments(ONE) == {ADA: 1, BOB: 1, CY: 0, DI: 0}


def test_a_grade_sent_just_before_a_kill_is_still_known_as_ours(site, run, tmp_path, monkeypatch):
    run("fetch")
    put = client.Canvas.put

    def put_and_die(canvas, path, **fields):
        put(canvas, path, **fields)
        if path.endswith(str(BOB)):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(client.Canvas, "put", put_and_die)
        run("post --yes", 130)
    set_rules(site, tmp_path, "penalty_per_day = 0.1\nslip_days = 2")
    assert "Bob Sample: posted 10 (was 8)" in run("post --yes")
