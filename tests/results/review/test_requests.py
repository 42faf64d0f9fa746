"""What the review app answers and saves, without a browser."""

import html
import io
import re
import shutil
from dataclasses import replace

import pytest

from autograder.base.records import Origin, SourceFile, Submission
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.reports.folder import OutputFolder
from autograder.results.reports.results_file import read_results
from autograder.results.review import background_work
from benchmarks.varied_styles import varied_class
from tests.results.publishing.runs import (
    CODE,
    HEAD,
    overrides_file,
    page_of,
    publish,
    save_marks,
    scores,
    work,
)
from tests.results.review.reviewing import ORIGIN, Tab


@pytest.fixture
def out(tmp_path):
    publish(tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def tab(out):
    with Tab(out) as opened:
        yield opened


def listed(page):
    return re.findall(r"<span>(.*?)</span>", page.partition('id="list"')[2].partition("</nav>")[0])


def upload(name, content):
    return io.BytesIO(content if isinstance(content, bytes) else content.encode()), name


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("", {"Origin": ORIGIN}),
        ("sécret", {"Origin": ORIGIN}),
        ("secret", {"Origin": "http://127.0.0.1:8001"}),
        ("secret", {"Origin": "null"}),
        ("secret", {"Host": "other.invalid:8000", "Origin": "http://other.invalid:8000"}),
    ],
)
def test_every_route_needs_the_token_and_its_own_host_and_origin(tab, token, headers):
    for rule in tab.client.application.url_map.iter_rules():
        response = tab.client.open(
            re.sub("<path:.*", "report.html", rule.rule.replace("<token>", token or "none")),
            method="POST" if "POST" in rule.methods else "GET",
            base_url=ORIGIN,
            query_string={"token": token},
            headers=headers,
        )
        assert response.status_code == 403 and "secret" not in response.text
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_a_change_needs_an_origin(tab):
    assert tab.client.post("/undo?token=secret", base_url=ORIGIN).status_code == 403


@pytest.mark.parametrize("points", ["", "many", "-1", "2.5", "nan", "1e999"])
def test_bad_points_are_refused(tab, points):
    assert tab.post("/points", "ada", points=points) == (400, "Give style from 0 to 2 points.")
    assert tab.grade("ada").score is None


def test_marks_and_comments_are_published_before_the_end(out):
    with Tab(out) as tab:
        tab.post("/points", "ada", points="1,5", reason="Terse")
        tab.post("/points", "ada", "bob", criterion="task2", choice="full")
        tab.post("/comment", "ada", text="Why zero?", file=0, line=2)
        assert tab.post("/comment", "ada", text="Nowhere", file=0, line=99)[0] == 400
    assert scores(read_results(out)) == {"ada": 6.5, "bob": None}
    assert "Terse" in page_of(out, "ada") and "Why zero?" in page_of(out, "ada")


def test_the_next_start_publishes_what_a_kill_left(out):
    save_marks(Marking(out), [Mark("bob", "style", points=2)])
    with Tab(out):
        pass
    assert scores(read_results(out))["bob"] == 6


def test_marks_are_saved_during_a_run_and_published_after_it(out, monkeypatch):
    monkeypatch.setattr(background_work, "QUIET_SECONDS", 0.01)
    with Tab(out) as tab:
        with OutputFolder(out, wait=60):
            assert tab.post("/points", "ada", choice="full")[0] == 200
            while "Another run" not in tab.get("/state"):
                pass
        while "up to date" not in tab.get("/state"):
            pass
        assert scores(read_results(out))["ada"] == 6


def test_a_comment_can_be_edited_reused_removed_and_brought_back(tab):
    tab.post("/comment", "ada", text="Frist", file=0, line=2, about=1)
    (key,) = re.findall(r'data-edit="(\w+)"', tab.get("/mark", "ada"))
    tab.post("/comment", "ada", text="First", file=0, line=2, replaces=key)
    assert [(c.text, c.criterion, c.line) for c in tab.grade("ada").comments] == [
        ("First", "style", 2)
    ]
    assert 'value="First"' in tab.get("/mark", "bob") and "Frist" not in tab.get("/mark", "bob")
    (key,) = re.findall(r'data-edit="(\w+)"', tab.get("/mark", "ada"))
    tab.post("/remove-comment", "ada", comment=key)
    assert tab.grade("ada").comments == ()
    tab.post("/undo")
    assert tab.grade("ada").comments[0].text == "First"


def test_a_second_tab_never_replaces_a_mark_that_it_has_not_seen(tab, out):
    with Tab(out) as other:
        tab.post("/points", "ada", points="1")
        assert other.post("/points", "ada", points="2")[0] == 409
        assert other.grade("ada").score == 5
        assert other.post("/points", "ada", points="2")[0] == 200
    assert tab.post("/undo", step=1)[0] == 409
    assert tab.grade("ada").score == 6


def test_after_a_regrade_changed_code_is_said_and_is_not_marked_unseen(tab, out):
    tab.post("/points", "ada", points="1")
    before = tab.folder.marked.by_id["ada"].form_value
    publish(out, work("ada", f"# fixed\n{CODE}"), work("bob"))
    assert tab.post("/points", student=before, points="2")[0] == 409
    assert "changed since your mark" in tab.get("/") and "has changed since this" in tab.get(
        "/mark"
    )
    assert listed(tab.get("/mark", only="changed")) == ["Ada"]
    tab.post("/outdated", "ada", keep=1)
    assert "has changed since your mark" not in tab.get("/") and tab.grade("ada").score == 6


def test_filters_by_section_group_unmarked_and_name(tmp_path):
    people = tmp_path / "people.csv"
    people.write_text(
        "submission,student,section\nada,Ada,Mon\nbob,Bob,Fri\nłuk,Łuk,Mon\n", "utf-8"
    )
    otter = replace(work("bob"), origin=Origin(group="Otters"))
    publish(tmp_path / "out", work("ada"), otter, work("łuk"), people=people)
    with Tab(tmp_path / "out") as tab:
        keys = {name: key for key, name in re.findall(r'value="(\w+)" >(\w+)<', tab.get("/mark"))}
        tab.post("/points", "ada", choice="none")
        assert listed(tab.get("/mark", section=keys["Mon"])) == ["Ada", "Łuk"]
        assert listed(tab.get("/mark", section=keys["Mon"], only="unmarked")) == ["Łuk"]
        assert listed(tab.get("/mark", group=keys["Otters"])) == ["Bob"]
        assert listed(tab.get("/mark", search="luk")) == ["Łuk"]
        assert "No student matches" in tab.get("/mark", search="zed")
        assert "Otters" not in tab.get("/mark", hide=1)


def test_hidden_names_are_in_no_page(tmp_path):
    code = "# Zoë Sample, 884711 (zoe.sample@school.invalid)\nZoeSampleHand = max([1])\n"
    files = (SourceFile("zs_homework/ZS_folds.py", code),)
    zoe = Submission("samplezoe-884711", "samplezoe", files, origin=Origin("canvas", "884711"))
    publish(tmp_path, zoe, work("max", "# By Max\nbest = max([1])\n"), work("bob", "# bob\n"))
    with Tab(tmp_path) as tab:
        tab.post("/comment", zoe.id, "bob", text="Well done, Zoe Sample", file=0, line=1)
        tab.post("/points", "bob", points="1", reason="Bob forgot")
        pages = [tab.post("/points", "bob", hide=1, points="2", reason="▒▒▒ forgot")[1]]
        tab.post("/import", files=upload("ta.csv", f"{HEAD}bob,style,,0,,,Bob again"))
        pages += [tab.post("/import", hide=1, files=upload("a.csv", f"{HEAD}bob,nothing,yes"))[1]]
        for path in ("/", "/mark", "/groups", "/exchange"):
            for criterion in ("style", "task2"):
                pages += [tab.get(path, zoe.id, criterion=criterion, hide=1)]
        assert not re.findall("(?i)zo[eë]|884711|zs_|bob", "".join(pages))
        assert "ZS_folds.py" in tab.get("/mark", zoe.id)
        assert tab.grade("bob").criteria[2].override.reason == "Bob forgot"
        assert "best = max(" in tab.get("/mark", "max", hide=1)


def test_an_assistants_export_is_imported_with_its_conflicts_named(tab, out, tmp_path):
    publish(tmp_path / "laptop", work("ada"), work("bob", f"{CODE}# older\n"))
    with Tab(tmp_path / "laptop") as assistant:
        assistant.post("/points", "ada", "bob", points="0.5", reason="=Terse")
        assistant.post("/comment", "ada", text="Two\nlines", file=0, line=2)
        exported = assistant.get("/export")
    tab.post("/points", "ada", points="2")
    message = tab.post("/import", files=upload("ta.csv", exported))[1]
    assert message == "Imported 2 new, 0 already here, 1 conflict"
    assert tab.grade("ada").score == 6 and tab.grade("ada").comments[0].text == "Two\nlines"
    override = tab.grade("bob").criteria[2].override
    assert (override.reason, override.points, override.code_changed) == ("=Terse", 0.5, True)
    with Tab(out) as restarted:
        restarted.post("/import", files=upload("ta.csv", exported))
    with Tab(out) as restarted:
        page = restarted.get("/exchange")
    assert page.count('name="conflict"') == 1
    assert "Ada, style" in page and "ta.csv, row" in page
    tab.post(
        "/conflict", conflict=re.search(r'name="conflict" value="(\w+)', page)[1], take="theirs"
    )
    assert tab.grade("ada").score == 4.5 and 'name="conflict"' not in tab.get("/exchange")
    message = tab.post("/import", files=upload("ta.csv", exported))[1]
    assert message == "Imported 0 new, 3 already here, 0 conflicts"


def conflicts(tab):
    return re.findall(r'name="conflict" value="(\w+)', tab.get("/exchange"))


def test_each_settled_conflict_is_one_step_and_stays_settled(tab):
    rows = f"{HEAD}ada,style,,1\nbob,task1,no\nbob,style,,1"
    tab.post("/points", "ada", points="2")
    tab.post("/import", files=upload("kim.csv", rows))
    tab.post("/import", files=upload("lee.csv", f"{HEAD}bob,style,,0.5"))
    assert re.findall("<small>(given here|from .*?)<", tab.get("/exchange")) == [
        *("given here", "from kim.csv, row 2", "from kim.csv, row 4", "from lee.csv, row 2")
    ]
    adas, bobs = conflicts(tab)
    tab.post("/conflict", conflict=adas, take="ours")
    assert tab.post("/undo")[1] == "Undone: Ada, style: the current mark stays"
    assert (set(conflicts(tab)), tab.grade("bob").score) == ({adas, bobs}, 4)
    tab.post("/conflict", conflict=adas, take="ours")
    tab.post("/conflict", conflict=bobs, take="theirs")
    tab.post("/remove-mark", "bob", criterion="task1")
    message = tab.post("/import", files=upload("kim (1).csv", rows))[1]
    assert message == "Imported 0 new, 3 already here, 0 conflicts"
    assert (conflicts(tab), tab.grade("ada").score, tab.grade("bob").score) == ([], 6, 4.5)


def test_an_import_brings_back_no_reworded_comment_unless_it_was_undone(tab):
    def reword(text):
        key = re.findall(r'data-edit="(\w+)"', tab.get("/mark", "ada"))[-1]
        tab.post("/comment", "ada", text=text, replaces=key)

    def imported():
        tab.post("/import", files=upload("ta.csv", f"{HEAD}ada,,,,,,Mien\nada,,,,,,Thiers"))
        return [each.text for each in tab.grade("ada").comments]

    tab.post("/comment", "ada", text="Mien")
    reword("Mine")
    assert imported() == ["Mine", "Thiers"]
    tab.post("/undo")
    assert imported() == ["Mine", "Thiers"]
    reword("Theirs")
    assert imported() == ["Mine", "Theirs"]


def test_a_comment_that_an_assistant_reworded_replaces_only_their_own(tab):
    def imported(name, *texts):
        tab.post("/import", files=upload(name, HEAD + "".join(f"ada,,,,,,{t}\n" for t in texts)))
        return sorted(each.text for each in tab.grade("ada").comments)

    imported("kim.csv", "Fine", "Too lnog")
    imported("lee.csv", "Neat")
    assert imported("kim (1).csv", "Fine", "Too long") == ["Fine", "Neat", "Too long"]
    tab.post("/undo")
    assert imported("kim.csv", "Fine") == ["Fine", "Neat", "Too lnog"]


def test_an_imported_comment_follows_its_line_through_resubmissions(tab, out, tmp_path):
    publish(tmp_path / "laptop")
    with Tab(tmp_path / "laptop") as assistant:
        assistant.post("/comment", "ada", "bob", text="Why zero?", file=0, line=2)
        exported = assistant.get("/export")
    publish(out, work("ada", f"# before the import\n{CODE}"), work("bob"))
    tab.post("/import", files=[upload("a.csv", exported), upload("b.csv", f"{HEAD}bob,,,,,3,Hm")])
    publish(out, work("ada", f"\n\n{CODE}"), work("bob", f"\n\n\n{CODE}"))
    tab.get("/")
    lines = [[each.line for each in tab.grade(name).comments] for name in ("ada", "bob")]
    assert lines == [[4], [5, 6]]


def test_a_groups_mark_asks_before_it_replaces_a_members_own(tab):
    def mark_both(**more):
        reply = tab.post("/points", "ada", "bob", criterion="task2", points="1", group="g", **more)
        return reply[1], [tab.grade(name).criteria[1].points for name in ("ada", "bob")]

    tab.post("/points", "ada", criterion="task2", points="1", reason="Explained in class")
    assert mark_both() == ("This would replace the mark and reason that you gave to Ada.", [1, 3])
    assert mark_both(own_marks="keep")[1] == [1, 1]
    assert tab.grade("ada").criteria[1].override.reason == "Explained in class"
    assert mark_both(own_marks="replace")[0].startswith("2 students")
    assert tab.grade("ada").criteria[1].override.reason == ""


def test_unmarked_work_is_not_nothing(tab):
    tab.post("/points", "ada", points="2")
    assert "1 still to mark by hand" in tab.get("/")
    tab.post("/points", "bob", points="2")
    assert "Nothing needs attention" in tab.get("/")


def test_similar_pairs_are_linked(tmp_path):
    class_ = [
        Submission(name, name, tuple(files)) for name, files in varied_class(12, 1, 0).items()
    ]
    publish(tmp_path, *class_)
    with Tab(tmp_path) as tab:
        link = "/pages/secret/similar.html#pair-1"
        assert link in tab.get("/") and link not in tab.get("/", hide=1)
        assert f'{link}" target="_blank">Similar to the work of student0' in tab.get(
            "/mark", "copy0"
        )
        assert link not in tab.get("/mark", "student1")
        assert 'id="pair-1"' in tab.client.get(link, base_url=ORIGIN).text


def test_only_the_written_pages_are_served(tab):
    def status(name):
        return tab.client.get(f"/pages/secret/{name}", base_url=ORIGIN).status_code

    assert '"/pages/secret/feedback/ada.html"' in tab.get("/mark", "ada")
    assert [status(name) for name in ("report.html", "feedback/ada.html")] == [200, 200]
    assert {status(name) for name in ("grading.db", "feedback/../grading.db")} == {404}


def test_two_files_that_disagree_conflict_and_a_bad_one_imports_nothing(tab):
    def files(second):
        return [upload("a.csv", f"{HEAD}ada,style,,1"), upload("b.csv", second)]

    for bad in (f"{HEAD}nobody,style,,1", b"PK\x03\x04\0\0"):
        status, message = tab.post("/import", files=files(bad))
        assert status == 400 and "b.csv" in message and tab.grade("ada").score is None
    assert tab.post("/import", files=files(f"{HEAD}ada,style,,2"))[1].endswith("1 conflict")


def test_a_conflict_needs_attention_until_the_two_marks_agree(tab):
    tab.post("/points", "ada", "bob", points="2")
    tab.post("/import", files=upload("ta.csv", f"{HEAD}ada,style,,1"))
    assert "Needs attention" in tab.get("/") and "1 conflict with imported marks" in tab.get("/")
    tab.post("/points", "ada", points="1")
    assert "Nothing needs attention" in tab.get("/")
    assert 'name="conflict"' not in tab.get("/exchange")


def test_a_folder_with_only_its_outputs_opens_and_keeps_its_overrides(tmp_path):
    out = tmp_path / "out"
    publish(out, files=[overrides_file(tmp_path / "o.csv", "ada,task2,yes,,,,Explained")])
    shutil.rmtree(out / ".autograder")
    (out / "grading.db").unlink()
    with Tab(out) as tab:
        assert "No code is kept" in tab.get("/")
        assert "Explained" in html.unescape(tab.get("/mark", "ada", criterion="task2"))
        tab.post("/points", "ada", choice="full")
    assert scores(read_results(out)) == {"ada": 7, "bob": None}
