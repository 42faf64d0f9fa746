import os
import shutil

import pytest

import autograder
from autograder.judging import reuse_keys
from autograder.judging.pool import Pool
from tests.kit import KIT, changed, copy_of_kit, reference, write_class

HANGS = "while True:\n    pass\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Grade into one folder, and give the ids of those that were really graded."""
    kit = copy_of_kit(tmp_path / "kit", "dealing", "dealing")
    write_class(tmp_path / "class", {name: reference("dealing") for name in ("ada", "bob")})
    graded, grade = [], Pool.grade

    def noting(pool, submissions):
        graded[:] = [each.id for each in submissions]
        return grade(pool, submissions)

    def run(path="class", **options):
        out = tmp_path / "out"
        run.results = autograder.grade(tmp_path / path, out=out, kit=kit, jobs=1, **options)
        return list(graded)

    monkeypatch.setattr(Pool, "grade", noting)
    return run


def outputs(folder):
    files = [*folder.glob("*.*[lnv]"), *folder.glob("feedback/*")]
    return {path.name: path.read_bytes() for path in files}


def test_only_changed_work_is_graded_and_the_outputs_are_the_same(
    run, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("AUTOGRADER_WITHOUT", "seccomp")  # So that there is a warning.
    assert run() == ["ada", "bob"]
    first = outputs(tmp_path / "out")
    assert run(show_progress=True) == []
    assert "Reused 2 of 2 verdicts" in capsys.readouterr().out
    assert run.results.warnings
    assert outputs(tmp_path / "out") == first
    with (tmp_path / "class/bob/dealing.py").open("a") as file:
        file.write("# Checked.\n")
    assert run() == ["bob"]
    reusing = outputs(tmp_path / "out")
    assert run(fresh=True) == ["ada", "bob"]
    assert outputs(tmp_path / "out") == reusing


@pytest.mark.slow
def test_a_hidden_time_out_means_grading_again(run, tmp_path):
    stray = changed("dealing", dealing=reference("dealing")["dealing.py"] + HANGS)
    write_class(tmp_path / "class", {"cy": stray})
    run()
    assert run.results.grades[2].stars == run.results.grades[0].stars
    assert run() == ["cy"]
    assert run("class/bob", update=True) == []


@pytest.mark.slow
def test_changed_tests_are_graded_again_even_by_an_update(run, tmp_path):
    run()
    with (tmp_path / "kit/solutions/dealing/test_main.py").open("a") as file:
        file.write("# Changed.\n")
    assert run("class/bob", update=True) == ["ada", "bob"]
    assert run() == []


@pytest.mark.slow
def test_a_regrade_is_the_same_with_a_worker_that_started_ahead(run, tmp_path, monkeypatch):
    run()
    monkeypatch.setattr("autograder.grading.judge.all_cores", lambda: 2)
    pools, enter = [], Pool.__enter__
    monkeypatch.setattr(Pool, "__enter__", lambda pool: pools.append(pool) or enter(pool))
    with (tmp_path / "class/bob/dealing.py").open("a") as file:
        file.write("# Checked.\n")
    assert run() == ["bob"]
    assert len(pools) == 1
    ahead = outputs(tmp_path / "out")
    assert run(fresh=True) == ["ada", "bob"]
    assert outputs(tmp_path / "out") == ahead


def test_one_core_writes_the_same_outputs_as_two(run, tmp_path, monkeypatch):
    written = []
    for cores in (1, 2):
        monkeypatch.setattr("autograder.grading.judge.all_cores", lambda cores=cores: cores)
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        assert run() == ["ada", "bob"]
        written.append(outputs(tmp_path / "out"))
    assert "ada.html" in written[0] and written[0] == written[1]


def test_an_edit_of_the_grader_is_part_of_the_version(tmp_path, monkeypatch):
    monkeypatch.setattr(reuse_keys, "PACKAGE", tmp_path)
    (module := tmp_path / "stars.py").write_text("MOST = 1")
    os.utime(module, (1e9, 1e9))
    before = reuse_keys.grader_version()
    module.write_text("MOST = 2")
    assert reuse_keys.grader_version() != before


def test_packages_and_protections_are_part_of_the_version(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    versions = [reuse_keys.grader_version(), reuse_keys.grader_version()]
    (tmp_path / "cards-1.0.dist-info").mkdir()
    versions.append(reuse_keys.grader_version())
    monkeypatch.setenv("AUTOGRADER_WITHOUT", "landlock")
    versions.append(reuse_keys.grader_version())
    assert versions[0] == versions[1]
    assert len(set(versions)) == 3
    assert len(set(map(reuse_keys.exercise_version, KIT.exercises()))) == len(KIT.names)
