import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from autograder.cli import main
from autograder.exercise.kit import PACKAGE
from tests.delivery.gradescope.spec import checked, is_unjudged
from tests.folders import fill_disk
from tests.kit import KIT, copy_of_kit


def make(out, *options, name="twenty_one"):
    return main(["gradescope", name, "--out", str(out), *map(str, options)])


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def kit_folders(files):
    inside = (name.split("/") for name in files if name.startswith("autograder/kit/"))
    return {"/".join(parts[2:4]) for parts in inside}


@pytest.fixture
def own_kit(tmp_path):
    return copy_of_kit(tmp_path / "kit", "dealing", "mine")


@pytest.mark.parametrize("name", KIT.names)
def test_the_zip_holds_the_scripts_the_package_and_one_exercise(tmp_path, name):
    assert make(out := tmp_path / "new" / "a.zip", name=name) == 0
    files = contents(out)
    for script in ("setup.sh", "run_autograder"):
        assert files[script].startswith(b"#!") and b"\r" not in files[script]
        with zipfile.ZipFile(out) as archive:
            assert archive.getinfo(script).external_attr >> 16 == 0o100755
    assert "autograder/judging/worker.py" in files
    assert kit_folders(files) == {f"exercises/{name}", f"solutions/{name}"}
    assert not any("__pycache__" in each for each in files)
    assert is_unjudged(checked(files["unfinished.json"]))


def test_the_graders_dependencies_are_installed_without_its_extras(tmp_path):
    make(tmp_path / "a.zip")
    wanted = contents(tmp_path / "a.zip")["requirements.txt"].decode()
    assert all(name in wanted for name in ("pytest", "nbformat", "msgspec", "tomli"))
    assert not any(word in wanted for word in ("jupyterlab", "hypothesis", "://"))


def test_an_own_kit_brings_its_files_requirements_and_options(tmp_path, own_kit):
    (own_kit / "solutions/mine/requirements.txt").write_text("numpy>=2\r\n", encoding="utf-8-sig")
    options = ["--kit", own_kit, "--visibility", "hidden", "--bonus-worth", "0.5"]
    assert make(tmp_path / "a.zip", *options, name="mine") == 0
    files = contents(tmp_path / "a.zip")
    assert kit_folders(files) == {"exercises/mine", "solutions/mine"}
    assert files["requirements.txt"].endswith(b"\nnumpy>=2\n")
    chosen = {"exercise": "mine", "visibility": "hidden", "bonus_worth": 0.5}
    assert json.loads(files["settings.json"]).items() >= chosen.items()


def test_an_installed_package_gives_its_metadata_and_only_the_one_exercise(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "autograder")
    for part in ("exercises", "solutions"):
        shutil.copytree(KIT.root / part, tmp_path / "autograder/kit" / part, dirs_exist_ok=True)
    (info := tmp_path / "card_game_autograder-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(
        "Name: card-game-autograder\nRequires-Dist: pytest>=8\nRequires-Dist: Jinja2>=3\n"
        "Requires-Dist: ruff; extra == 'lint'\n"
    )
    command = [sys.executable, "-m", "autograder", "gradescope", "dealing", "--out", "a.zip"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": "."}, check=True)
    files = contents(tmp_path / "a.zip")
    assert files["requirements.txt"] == b"pytest>=8\nJinja2>=3\n"
    assert kit_folders(files) == {"exercises/dealing", "solutions/dealing"}


@pytest.mark.parametrize(
    ("out", "name", "options", "cause"),
    [
        ("a.zip", "poker", [], "no exercise"),
        ("a.csv", "mine", [], ".zip file"),
        ("kit", "mine", [], ".zip file"),
        ("kit/exercises/mine/a.zip", "mine", [], "outside"),
        ("a.zip", "mine", ["--bonus-worth", "nan"], "--bonus-worth"),
        ("a.zip", "mine", ["--bonus-worth=-1"], "--bonus-worth"),
        ("a.zip", "mine", ["--visibility", "soon"], "after_due_date"),
    ],
)
def test_a_wrong_call_writes_nothing(tmp_path, own_kit, capsys, out, name, options, cause):
    before = set(tmp_path.rglob("*"))
    assert make(tmp_path / out, "--kit", own_kit, *options, name=name) == 2
    assert cause in capsys.readouterr().err
    assert set(tmp_path.rglob("*")) == before


def test_a_missing_reference_is_found_before_the_upload(tmp_path, own_kit, capsys):
    (own_kit / "solutions/mine/dealing.py").unlink()
    assert make(tmp_path / "a.zip", "--kit", own_kit, name="mine") == 2
    assert "dealing.py" in capsys.readouterr().err


def test_an_earlier_autograder_is_replaced_but_another_zip_is_not(tmp_path):
    assert make(out := tmp_path / "a.zip", name="dealing") == make(out) == 0
    assert "exercises/twenty_one" in kit_folders(contents(out))
    with zipfile.ZipFile(out, "w") as download:
        download.writestr("ada.py", "")
    assert make(out) == 2
    assert contents(out) == {"ada.py": b""}


def test_a_full_disk_leaves_the_earlier_zip(tmp_path, monkeypatch):
    make(out := tmp_path / "a.zip")
    before = out.read_bytes()
    fill_disk(monkeypatch)
    assert make(out, "--visibility", "hidden") == 2
    assert list(tmp_path.iterdir()) == [out] and out.read_bytes() == before
