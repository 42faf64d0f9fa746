from dataclasses import replace
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.errors import UsageError
from autograder.base.records import Origin, Person, Submission
from autograder.base.result_text import attention_reason
from autograder.results.people.students import StudentFinder
from autograder.results.policy.penalties import Policy
from autograder.results.policy.policy_file import read_policy
from tests.results.gradebooks.books import graded

POLICY = """due = 2026-03-09T23:59:00
timezone = "Europe/Berlin"
grace_minutes = 10
penalty_per_day = 0.1
max_days = 3
"""
STUDENTS = StudentFinder([Submission("ada", "sampleada"), Submission("bob", "samplebob")])
DAY, SECOND = timedelta(days=1), timedelta(seconds=1)


@pytest.fixture
def read(tmp_path):
    def read(text=POLICY, **options):
        (tmp_path / "policy.toml").write_text(text, encoding="utf-8")
        return read_policy(tmp_path / "policy.toml", STUDENTS, **options)

    return read


def work(time="", stars=8, name="ada", **origin):
    return graded(name, stars, Origin(attempt=time, **origin), bonus=True)


def due(time):
    return POLICY.replace("2026-03-09T23:59:00", time).replace("grace_minutes = 10", "")


@pytest.mark.parametrize(
    ("time", "penalty", "score"),
    [
        ("2026-03-09T23:59:00", 0, 8),
        ("2026-03-10T00:09:00", 0, 8),
        ("2026-03-10T00:09:01", 1, 7),
        ("2026-03-09T23:09:00+00:00", 0, 8),
        ("2026-03-09T18:09:01-05:00", 1, 7),
        ("2026-03-11T00:09:00", 1, 7),
        ("2026-03-11T00:09:01", 2, 6),
        ("2026-03-13T00:09:00", 3, 5),
        ("2026-03-13T00:09:01", 10, 0),
    ],
)
def test_each_day_begun_after_the_grace_costs_its_share(read, time, penalty, score):
    grade = read().apply(work(time))
    assert (grade.penalty, grade.score, grade.stars) == (penalty, score, 8)
    assert grade.score_with_bonus(1) == (score and score + 1)


def test_the_student_is_shown_the_sum(read):
    assert read().apply(work("2026-03-11T08:00:00")).penalty_reason == (
        "Handed in 2026-03-11 08:00 CET; due 2026-03-09 23:59 CET, with 10 minutes of grace."
        " 2 days late x 10% of 10 points = 2 off. Score: 8 - 2 = 6."
    )
    assert read().apply(work("2026-03-11T08:00:00", 1)).score == 0


@pytest.mark.parametrize(
    ("deadline", "time", "penalty"),
    [
        ("2026-03-28T23:59:00", "2026-03-30T00:59:00", 1),  # 24 hours.
        ("2026-03-28T23:59:00", "2026-03-30T00:59:01", 2),
        ("2026-10-24T23:59:00", "2026-10-25T23:59:00", 1),  # 25 hours.
        ("2026-10-24T23:59:00", "2026-10-25T23:59:01", 2),
        ("2026-10-24T23:59:00", "2026-10-25T02:30:00", 1),  # Either of the two.
        ("2026-10-25T02:45:00+02:00", "2026-10-25T02:30:00+01:00", 1),
        ("2026-10-25T02:45:00+02:00", "2026-10-25T02:30:00", None),
        ("2026-03-28T23:59:00", "2026-03-29T02:30:00", None),  # The clocks skip it.
    ],
)
def test_a_change_of_the_clocks(read, deadline, time, penalty):
    assert read(due(deadline)).apply(work(time)).penalty == penalty


def test_grace_is_real_minutes_across_a_change_of_the_clocks(read):
    policy = read(POLICY.replace("03-09T23:59", "03-29T01:55"))
    assert policy.apply(work("2026-03-29T03:05:00")).penalty == 0
    assert policy.apply(work("2026-03-29T03:05:01")).penalty == 1


def test_an_extension_and_a_time_from_the_policy(read):
    policy = read(
        POLICY + '[extensions]\n"Ada Sample" = 2026-03-12T23:59:00\n'
        '[handed_in]\n"Sample, Bob" = "2026-03-10 08:00"\n'
    )
    assert policy.apply(work("2026-03-13T00:09:00")).penalty == 0
    assert policy.apply(work("2026-03-16T00:09:00")).penalty == 3
    assert "by extension" in policy.apply(work("2026-03-13T00:09:00")).penalty_reason
    assert policy.apply(work("2026-04-01T00:00:00", name="bob")).penalty == 1


@pytest.mark.parametrize(
    ("text", "penalty"),
    [("Tuesday, 10 March 2026, 12:10 AM", 1), ("9 марта 2026, 23:00", 0), ("10/03/26 08:00", None)],
)
def test_a_time_from_the_gradebook(read, text, penalty):
    assert read().apply(replace(work(), people=(Person(0, handed_in=text),))).penalty == penalty


@pytest.mark.parametrize(
    ("zone", "penalty"), [("America/Chicago", 1), ("Asia/Shanghai", 1), ("Europe/Berlin", None)]
)
def test_a_zones_name_counts_only_where_it_is_the_policys(read, zone, penalty):
    policy = read(due("2026-01-09T23:59:00").replace("Europe/Berlin", zone))
    assert policy.apply(work("2026-01-10T00:30:00", zone="CST")).penalty == penalty


def test_a_time_without_a_zone_needs_the_policys(read):
    policy = read("due = 2026-03-09T23:59:00Z\npenalty_per_day = 0.5")
    assert policy.apply(work("2026-03-10T00:00:00+00:00")).penalty == 5
    assert "timezone" in attention_reason(policy.apply(work("2026-03-10T00:00:00")))


def test_late_work_without_a_time_has_no_score_and_the_sites_own_penalty_is_mentioned(read):
    policy = read()
    late, punctual = (policy.apply(work(site="canvas", late=late)) for late in (True, False))
    assert (late.score, late.status, punctual.score) == (None, "needs_attention", 8)
    assert "[handed_in]" in attention_reason(late)
    assert not list(policy.warnings([punctual]))
    assert ["Canvas may apply" in each for each in policy.warnings([late])] == [True]


@pytest.mark.parametrize(
    ("submitted", "late", "extended"),
    [
        ("Submitted for grading", "2 hours late", "Extension granted until: 13 March 2026, 23:59"),
        ("Zur Bewertung abgegeben", "2 Stunden zu spät", "Verlängert bis: 13. März 2026, 23:59"),
        ("Remis pour évaluation", "En retard de 2 heures", "Extension au 13 mars 2026, 23:59"),
        ("評定のために提出済み", "2 時間 遅く提出", "延長: 2026年 03月 13日 23:59"),
    ],
)
def test_a_moodle_status_in_any_language_may_be_a_question(read, submitted, late, extended):
    def score(*status, time="2026-03-10T08:00:00", more=""):
        people = (Person(0, status=" - ".join((submitted, *status)), handed_in=time),)
        return read(POLICY + more).apply(replace(work(), people=people)).score

    assert (score(time=""), score(late, time=""), score(late)) == (8, None, 7)
    assert (score(extended), score(extended, time="2026-03-09T08:00:00")) == (None, 8)
    assert score(extended, more="[extensions]\nada = 2026-03-13T23:59:00") == 8
    assert score(extended, more="[handed_in]\nada = 2026-03-10T08:00:00") == 7


def test_a_later_due_date_in_moodle_is_an_extension(read):
    def applied(due, time="Saturday, 14 March 2026, 8:02 PM", more=""):
        people = (Person(0, handed_in=time, due=due),)
        return read(POLICY + more).apply(replace(work(), people=people))

    extended = applied("Monday, 16 March 2026, 11:59 PM")
    assert extended.score == 8 and "2026-03-16 23:59 CET by extension" in extended.penalty_reason
    assert applied("Friday, 13 March 2026, 11:59 PM").score == 7
    assert applied("Monday, 9 March 2026, 11:59 PM").score == 0
    assert applied("Monday, 2 March 2026, 11:59 PM", time="9 March 2026, 8:02 PM").score == 8
    assert (
        applied("16 March 2026, 23:59", more="[extensions]\nada = 2026-03-13T23:59:00").score == 7
    )
    for unclear in ("-", "04/07/2026 23:59"):
        assert applied(unclear).score is None
        assert applied(unclear, time="9 March 2026, 8:02 PM").score == 8
        assert applied(unclear, more="[handed_in]\nada = 2026-03-10T08:00:00").score == 7


def test_work_with_no_sign_of_a_time_is_listed(read):
    grade = read().apply(work())
    (warning,) = read().warnings([grade])
    assert grade.score == 8 and "no time" in warning and "ada" in warning


def test_an_extension_may_name_somebody_on_the_roster_who_has_not_handed_in(read):
    policy = read(POLICY + "[extensions]\ncy = 2026-03-12T23:59:00", is_enrolled="cy".__eq__)
    assert policy == read()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "`due` is missing"),
        ("due = 2026-03-09T23:59:00", "has no time zone"),
        (due("2026-03-09"), "time of day"),
        (due('"03/09/2026 23:59"'), "time of day"),
        (due("9999-12-31T23:59:00"), "time of day"),
        (due("2026-03-29T02:30:00"), "skip"),
        (due("2026-10-25T02:30:00"), r"02:30:00\+02:00 or .*02:30:00\+01:00"),
        (POLICY.replace("Berlin", "Berln"), "did you mean `Europe/Berlin`"),
        (POLICY.replace("Europe/Berlin", "EST"), "or a place"),
        (POLICY.replace("Europe/Berlin", "../x"), "or a place"),
        (POLICY.replace("0.1", "10"), "0.1 is a tenth"),
        (POLICY.replace("0.1", "nan"), "from 0 to 1"),
        (POLICY.replace("= 3", "=\xa03"), "no-break space"),
        (POLICY.replace("= 3", '= "3"'), "without quotes"),
        (POLICY.replace("= 3", "= 1.5"), "whole number"),
        (POLICY.replace("max_days", "max_day"), "did you mean `max_days`"),
        (POLICY + "[extensions]\ncy = 2026-03-12T23:59:00", "matches no student"),
        (POLICY + "[extensions]\nada = 2025-03-12T23:59:00", "before `due`"),
        (POLICY + "[extensions]\na.b = 2026-03-12T23:59:00", "in quotes"),
        (POLICY + "[extensions]\nmax_days = 2", r"above the line \[extensions\]"),
        (POLICY + "[handed_in]\nada = 2026-03-12T01:00:00\nADA = 2026-03-13T01:00:00", "second"),
    ],
    ids=lambda value: value[-20:],
)
def test_an_unclear_policy_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(text)


CHANGES = st.sampled_from(
    [
        ("Europe/Berlin", "2026-03-29T01:00"),
        ("Europe/Berlin", "2026-10-25T01:00"),
        ("America/New_York", "2026-03-08T07:00"),
        ("America/Santiago", "2026-04-05T03:00"),  # At midnight.
        ("America/Santiago", "2026-09-06T04:00"),
        ("Australia/Lord_Howe", "2026-04-04T15:00"),  # By half an hour.
        ("Asia/Kolkata", "2026-03-09T18:30"),
    ]
)
NEARBY = st.builds(timedelta, st.integers(-3, 3), minutes=st.integers(-90, 90))


@given(CHANGES, NEARBY, NEARBY, st.sampled_from([0, 10, 90]), st.booleans())
def test_penalties_around_any_change_of_the_clocks(change, before, after, minutes, is_extended):
    zone, middle = ZoneInfo(change[0]), datetime.fromisoformat(f"{change[1]}+00:00")
    deadline, time, grace = middle + before, middle + after, timedelta(minutes=minutes)
    policy = Policy(deadline, zone, grace, per_day=0.1)
    if is_extended:
        policy = replace(policy, due=deadline - 9 * DAY, extensions={"ada": deadline})

    def days(moment):
        return policy.apply(work(moment.isoformat())).penalty

    def on_the_clock(moment):
        return moment.astimezone(zone).replace(tzinfo=None)

    start, begun = deadline + grace, 0
    while time > start + begun * DAY and (
        not begun or on_the_clock(time) > on_the_clock(start) + begun * DAY
    ):
        begun += 1
    assert days(time) == begun == days(time.astimezone(timezone(timedelta(hours=-7))))
    assert (days(start), days(start + SECOND)) == (0, 1)
    assert days(time) <= days(time + timedelta(minutes=30)) <= days(time + DAY)
    is_ambiguous = time.astimezone(zone).replace(fold=1).utcoffset() != (
        time.astimezone(zone).replace(fold=0).utcoffset()
    )
    assert days(on_the_clock(time)) in (begun, *[None] * is_ambiguous)
