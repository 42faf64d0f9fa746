"""`grade handout`."""

import io
import zipfile

import pytest

from autograder.base.errors import UsageError
from autograder.cli import main
from autograder.delivery.handout.files import handout_files
from autograder.delivery.handout.writing import write_handout
from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import read_mistakes
from tests.delivery.handout.student import NAMES, exercise
from tests.folders import contents
from tests.kit import KIT, copy_of_kit


def unpacked(exercise):
    """The handout's files, and those in the checker's archive."""
    files = handout_files(exercise)
    with zipfile.ZipFile(io.BytesIO(files.pop("_checker/self-check.dat"))) as archive:
        return files | {f"_checker/{name}": archive.read(name) for name in archive.namelist()}


@pytest.fixture
def kit(tmp_path):
    return Kit.at(copy_of_kit(tmp_path / "kit", "dealing", "mine"))


@pytest.fixture
def hand_out(kit, tmp_path):
    return lambda out=tmp_path / "out": main(
        ["handout", "mine", "--out", str(out), "--kit", str(kit.root)]
    )


@pytest.mark.parametrize("name", NAMES)
def test_nothing_of_the_solutions_is_handed_out(name):
    everything = b"\n".join(unpacked(exercise(name)).values())
    hidden = [path.read_bytes() for path in exercise(name).solutions.glob("*.py")]
    hidden += [each.diagnosis.hint.encode() for each in read_mistakes(exercise(name))]
    assert [text for text in hidden if text in everything] == []


def test_the_engine_is_the_graders_own_source_and_only_what_is_needed():
    files = unpacked(exercise("dealing"))
    engine = {p.removeprefix("_checker/"): files[p] for p in files if "/autograder/" in p}
    plain = KIT.root / "autograder/delivery/handout/plain_decoding.py"  # It needs no library.
    assert engine.pop("autograder/base/decoding.py") == plain.read_bytes()
    assert all((KIT.root / path).read_bytes() == text for path, text in engine.items())
    assert "autograder/rules/reassignment/walk.py" in engine
    assert not {"autograder/api.py", "autograder/results/reports/pages.py"} & set(engine)
    assert not [path for path in engine if path.startswith("autograder/intake/sites/")]


@pytest.mark.parametrize("name", NAMES)
def test_a_handout_has_at_most_25_files(name, tmp_path):
    assert main(["handout", name, "--out", str(tmp_path), "--notebook"]) == 0
    assert len(contents(tmp_path)) <= 25


def test_the_zip_is_the_folder_and_the_same_every_time(hand_out, tmp_path):
    assert hand_out(tmp_path / "a") == hand_out(tmp_path / "b") == 0
    written = contents(tmp_path / "a")
    assert written == contents(tmp_path / "b")
    with zipfile.ZipFile(tmp_path / "a" / "mine.zip") as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
    assert zipped == {path: content for path, content in written.items() if path != "mine.zip"}


def test_data_comes_along_and_clutter_does_not(kit):
    before = set(unpacked(kit.exercise("mine")))
    for name in ("data/a.csv", "__pycache__/a.pyc", ".git/HEAD", "dealing.py~", "v/pyvenv.cfg"):
        path = kit.root / "exercises/mine" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("x")
    added = set(unpacked(kit.exercise("mine"))) - before
    assert added == {"data/a.csv", "_checker/exercises/mine/data/a.csv"}


def test_a_link_into_the_solutions_is_refused(kit):
    try:
        (kit.root / "exercises/mine/more").symlink_to(kit.root / "solutions/mine")
    except OSError:
        pytest.skip("this account cannot make links")
    with pytest.raises(UsageError, match="link into the solutions"):
        handout_files(kit.exercise("mine"))


def test_a_file_with_the_launchers_name_is_refused(kit):
    (kit.root / "exercises/mine/check.py").write_text("")
    with pytest.raises(UsageError, match="Rename .*check.py"):
        handout_files(kit.exercise("mine"))


def test_an_untouched_handout_is_brought_up_to_date(kit, hand_out, tmp_path):
    (kit.root / "exercises/mine/old.txt").write_text("old")
    hand_out()
    (tmp_path / "out/mine/notes.txt").write_text("added")
    (kit.root / "exercises/mine/old.txt").unlink()
    (kit.root / "exercises/mine/README.md").write_text("new")
    assert hand_out() == hand_out(tmp_path / "fresh") == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh") | {"mine/notes.txt": b"added"}


@pytest.mark.parametrize("changed", ["mine/dealing.py", "mine/_checker/self-check.dat", "mine.zip"])
def test_a_changed_file_stops_everything(kit, hand_out, tmp_path, capsys, changed):
    hand_out()
    (tmp_path / "out" / changed).write_text("my work")
    (kit.root / "exercises/mine/README.md").write_text("new")
    before = contents(tmp_path / "out")
    assert hand_out() == 2
    assert changed.rpartition("/")[2] in capsys.readouterr().err
    assert contents(tmp_path / "out") == before


def test_a_zip_that_was_added_to_is_kept(hand_out, tmp_path):
    hand_out()
    with zipfile.ZipFile(tmp_path / "out/mine.zip", "a") as archive:
        archive.writestr("mine/syllabus.txt", "mine")
    assert hand_out() == 2


def test_a_notebook_is_replaced_only_while_it_is_untouched(kit, tmp_path):
    mine, path = kit.exercise("mine"), tmp_path / "mine.ipynb"
    for notebook in (b"first", None, b"second"):
        write_handout(mine, tmp_path, notebook)
    assert path.read_bytes() == b"second"
    path.write_text("my work")
    with pytest.raises(UsageError, match="mine.ipynb"):
        write_handout(mine, tmp_path, b"third")
    assert path.read_text() == "my work"


@pytest.mark.parametrize("out", ["exercises", "solutions", "exercises/mine/out", "a file/out"])
def test_a_bad_place_is_refused(kit, hand_out, out):
    (kit.root / "a file").write_text("")
    before = contents(kit.root)
    assert hand_out(kit.root / out) == 2
    assert contents(kit.root) == before
