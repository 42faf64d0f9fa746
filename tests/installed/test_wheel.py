"""The wheel, installed without extras into an environment of its own. It needs a package index."""

import json
import os
import re
import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.kit import KIT, changed, write_class
from tests.results.review.reviewing import reviewing

pytestmark = pytest.mark.slow


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, KIT.root)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    environment = tmp_path_factory.mktemp("environment")
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    run(sys.executable, "-m", "pip", "--python", environment, "install", wheel)
    return programs


def test_the_wheel_adds_one_top_level_package_and_no_cache(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"autograder"}
    assert not [name for name in names if "cache" in name]


def test_the_environment_stays_small(programs):
    files = (path for path in programs.parent.rglob("*") if not path.is_symlink())
    assert sum(path.stat().st_size for path in files if path.is_file()) < 60_000_000


def test_the_demo_its_review_and_a_handout_work_outside_the_checkout(programs, tmp_path):
    assert "3 submissions" in run(programs / "grade", "demo", "--students", 3, cwd=tmp_path)
    with reviewing(tmp_path / "grades", grade=[programs / "grade"]) as (_, address):
        fetch, origin = build_opener(ProxyHandler({})).open, address.partition("/?")[0]
        assets = re.findall(r'"(/[\w/]+\.(?:css|js)\?[^"]+)', fetch(address).read().decode())
        assert len([fetch(origin + path).read() for path in assets]) == 5
    run(programs / "grade", "handout", "dealing", "--out", "handouts", cwd=tmp_path)
    assert "dealing/check.py" in zipfile.ZipFile(tmp_path / "handouts/dealing.zip").namelist()


@pytest.mark.skipif("GRADE_BROWSER_RUNTIME" not in os.environ, reason="needs a local runtime")
def test_the_browser_page_is_made_outside_the_checkout(programs, tmp_path):
    run(programs / "grade", "handout", "dealing", "--out", "handouts", "--browser", cwd=tmp_path)
    assert 5_000_000 < (tmp_path / "handouts/dealing.html").stat().st_size < 15_000_000


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox was only tried on Linux")
def test_student_code_cannot_read_the_solutions_in_site_packages(programs, tmp_path):
    (secret,) = programs.parent.glob("lib/*/site-packages/autograder/kit/solutions/*/folds.py")
    thief = changed(card_values=f"def values(card):\n    return open({str(secret)!r}).read()\n")
    run(programs / "grade", write_class(tmp_path, {"thief": thief}) / "thief", cwd=tmp_path)
    (entry,) = json.loads((tmp_path / "grades/results.json").read_text())["submissions"]
    assert "PermissionError" in entry["criteria"][2]["message"]
    assert entry["stars"] == 9
