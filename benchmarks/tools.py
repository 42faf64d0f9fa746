"""How each tool grades a class in an empty folder. Only its grading commands are timed."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder import Outcome, Results, read_results
from autograder.base import slow_imports
from autograder.base.records import SourceFile
from autograder.source.definitions import module_name
from benchmarks.assertions import ASSERTIONS, otter_file, pytest_file
from benchmarks.classes import (
    EXERCISE,
    Class,
    Json,
    answer_cells,
    code_cell,
    notebook,
    tidied,
    write_class,
    write_files,
)
from benchmarks.timing import PYTEST, SCRIPTS, BenchmarkError, Run, run

Verdicts = Mapping[tuple[str, str], bool]  # Whether a student passed a value task.


@dataclass(frozen=True, slots=True)
class Graded:
    seconds: float
    verdicts: Verdicts


def run_grade(
    work: Path,
    out: Path,
    students: int,
    *options: str,
    cores: int = 1,
    watch_memory: bool = False,
    without: str = "",
) -> tuple[Run, Results]:
    """The plain command, which finds the exercise and the number of cores by itself."""
    command: list[str | Path] = [SCRIPTS / "grade", work, "--out", out, *options]
    done = run(
        command, work.parent, cores=cores, watch_memory=watch_memory, AUTOGRADER_WITHOUT=without
    )
    results = read_results(out / "results.json")
    if len(results.grades) != students:
        raise BenchmarkError(f"grade found {len(results.grades)} of {students} submissions.")
    for warning in results.warnings:
        if "protections are off" in warning or "suite is broken" in warning:
            raise BenchmarkError(f"grade did not run with everything on: {warning}")
    return done, results


def with_grade(students: Class, folder: Path) -> Graded:
    done, results = run_grade(
        write_class(students, folder / "class"), folder / "out", len(students)
    )
    # The peers have no follow-through, so only a pass on the student's own code compares.
    verdicts = {
        (grade.student, result.id): result.outcome is Outcome.PASSED and not result.stand_ins
        for grade in results.grades
        for result in grade.criteria
        if result.id in ASSERTIONS
    }
    return Graded(done.seconds, verdicts)


def with_pytest(students: Class, folder: Path) -> Graded:
    seconds, verdicts = 0.0, {}
    checks = write_files([SourceFile("pytest.ini", "[pytest]\n")], folder / "checks")
    for student, files in students.items():
        work = write_files(tidied(files), folder / "class" / student)
        only = module_name(files[0]) if len(files) == 1 else None
        tests = checks / f"test_{only or 'modules'}.py"
        command = [*PYTEST, str(tests), "-q", "-rpf", "--tb=line", "-p", "no:cacheprovider"]
        if not tests.exists():
            module_of = {name: only or target.module for name, target in EXERCISE.targets.items()}
            tests.write_text(pytest_file(EXERCISE, module_of), encoding="utf-8")
            run([*command, "--collect-only"], work)  # Leaves the tests' byte code.
        done = run(command, work, statuses=(0, 1))
        seconds += done.seconds
        for word, task in re.findall(r"^(PASSED|FAILED) .*?::test_(\w+)", done.output, re.M):
            verdicts[student, task] = word == "PASSED"
    return Graded(seconds, verdicts)


def with_nbgrader(students: Class, folder: Path) -> Graded:
    from nbgrader.api import Gradebook

    name, command = EXERCISE.name, SCRIPTS / "nbgrader"
    _write_json(nbgrader_source(), folder / "source" / name / "tasks.ipynb")
    run([command, "generate_assignment", name], folder)
    released = json.loads((folder / "release" / name / "tasks.ipynb").read_bytes())
    for student, files in students.items():
        for cell, answer in zip(released["cells"], answer_cells(files), strict=False):
            cell["source"] = answer
        _write_json(released, folder / "submitted" / student / name / "tasks.ipynb")
    done = run([command, "autograde", name], folder)
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as book:
        verdicts = {
            (submission.student.id, grade.name): grade.auto_score == 1
            for submission in book.notebook_submissions("tasks", name)
            for grade in submission.grades
            if grade.auto_score is not None
        }
    return Graded(done.seconds, verdicts)


def nbgrader_source() -> Json:
    """The instructor's notebook: the answer cells, and then a test cell for each task."""

    def cell(name: str, source: str, is_test: bool) -> Json:
        kind = {"solution": not is_test, "grade": is_test, "locked": is_test, "task": False}
        points = {"points": 1} if is_test else {}
        return code_cell(
            name, source, nbgrader={"schema_version": 3, "grade_id": name, **kind, **points}
        )

    answers = [cell(module_name(stub), "", is_test=False) for stub in EXERCISE.stubs]
    tests = [cell(task, code, is_test=True) for task, code in ASSERTIONS.items()]
    return notebook(answers + tests)


def with_otter(students: Class, folder: Path) -> Graded:
    tests = [SourceFile(f"{task}.py", otter_file(EXERCISE, task)) for task in ASSERTIONS]
    write_files(tests, folder / "tests")
    run([SCRIPTS / "otter", "generate"], folder)
    # nbgrader brings these into the shared environment. Otter alone would not pay for them.
    absent = [SourceFile(f"{name}.py", "raise ImportError") for name in slow_imports.UNUSED]
    hiding = str(write_files(absent, folder / "absent"))
    seconds, verdicts = 0.0, {}
    for student, files in students.items():
        work = folder / "class" / student
        cells = [code_cell(f"answer{n}", source) for n, source in enumerate(answer_cells(files))]
        _write_json(notebook(cells), work / "tasks.ipynb")
        options = ["--autograder", str(folder / "autograder.zip")]
        command: list[str | Path] = [SCRIPTS / "otter", "run", *options, "tasks.ipynb"]
        seconds += run(command, work, PYTHONPATH=hiding).seconds
        for test in json.loads((work / "results.json").read_bytes())["tests"]:
            if test["name"] in ASSERTIONS:
                verdicts[student, test["name"]] = test["score"] == 1
    return Graded(seconds, verdicts)


def _write_json(content: Json, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")


@dataclass(frozen=True, slots=True)
class Tool:
    title: str
    packages: tuple[str, ...]
    grade: Callable[[Class, Path], Graded]
    at_least: float | None = None  # The target: how many times as long as `grade` it takes.
    is_slow: bool = False  # It grades the class only once, whatever `--repeats` says.


OURS = Tool("`grade`", ("card-game-autograder", "pytest"), with_grade)
PEERS = {
    "pytest": Tool("pytest loop", ("pytest",), with_pytest, at_least=3.5),
    "nbgrader": Tool("nbgrader", ("nbgrader", "ipykernel"), with_nbgrader, at_least=20),
    "otter": Tool("Otter", ("otter-grader", "ipykernel"), with_otter, is_slow=True),
}
