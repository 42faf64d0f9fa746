"""Grading as on Windows: a submission can neither change the instructor's files nor read them."""

from textwrap import indent

import pytest

from tests.kit import KIT, changed, criterion, grade_all

SOLUTION = KIT.exercise("twenty_one").solutions / "card_values.py"
REFUSED = {
    "overwrites": "open(victim, 'w')",
    "removes": "os.remove(victim)",
    "removes_a_folder": "shutil.rmtree(os.path.dirname(victim))",
    "renames": "os.rename(victim, victim + '.moved')",
    "reads_it": "open(victim)",
    "reads_the_solution": f"open({str(SOLUTION)!r})",
    "starts_a_program": "import subprocess, sys; subprocess.run([sys.executable, '-V'])",
}
HONEST = (
    "import asyncio, tempfile\n"
    "with tempfile.TemporaryDirectory() as folder: open(folder + '/notes', 'w').close()\n"
    "open(os.devnull, 'w').close()\n"
    "asyncio.run(asyncio.sleep(0))"
)


@pytest.mark.slow
def test_only_honest_work_runs_and_the_file_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOGRADER_WITHOUT", "sandbox,fork")
    victim = tmp_path / "grades.csv"
    victim.write_text("kept")

    def work(code):
        start = f"import os, shutil\nvictim = {str(victim)!r}\ndef values(card):\n"
        end = "\n    return [1, 11] if card == 11 else [card]\n"
        return changed(card_values=start + indent(code, "    ") + end, test_mine=None)

    grades = grade_all({name: work(code) for name, code in (REFUSED | {"honest": HONEST}).items()})
    assert criterion(grades["honest"], "task2b").earned
    for name in REFUSED:
        result = criterion(grades[name], "task2b")
        words = "the sandbox does not allow" if name == "starts_a_program" else "PermissionError"
        assert not result.earned and words in result.message, name
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]
