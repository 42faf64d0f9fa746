"""The CPU time of `grade review`'s server for a large class: `python -m benchmarks.review [N]`."""

import gc
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import autograder
from autograder.grading.steps import regrade
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.publishing.writing import republish
from autograder.results.review import background_work
from autograder.results.review.open_folder import OpenFolder
from autograder.results.review.web_app import make_app
from autograder.results.store.database import Store
from autograder.results.store.run import DOWNLOAD, Batch, Verdict
from autograder.results.store.saved_runs import put_run

ORIGIN, QUERY = "http://127.0.0.1:8000", "?token=t&criterion=task1"


def marked_class(scratch: Path, students: int) -> Path:
    """Copies of the sample class's verdicts, each with a mark and a comment."""
    autograder.make_sample_class(scratch / "class")
    autograder.grade(scratch / "class", out=scratch / "sample")
    run, out = Marking(scratch / "sample").run, scratch / "out"
    originals = dict(zip((f"s{n}" for n in range(students)), cycle(run.work)))
    work = {n: replace(run.work[old], id=n, student=n) for n, old in originals.items()}
    grades = [replace(run.verdicts[old].grade, id=n, student=n) for n, old in originals.items()]
    marks = [Mark(g.id, "task2a", points=0.5, reason=f"r{n % 30}") for n, g in enumerate(grades)]
    marks += [Mark(g.id, reason=f"c{n % 300}") for n, g in enumerate(grades)]
    run = replace(run, batches={DOWNLOAD: Batch(work=work)}, counts=dict.fromkeys(work, DOWNLOAD))
    out.mkdir()
    with Store(out).writing() as records:
        put_run(records, replace(run, verdicts={g.id: Verdict(g) for g in grades}, matches=()))
    marking = Marking(out)
    marking.history.save("", map(marking.checked, marks))
    republish(out)
    return out


def measure(step: str, work: Callable[[], object], repeats: int = 11) -> None:
    times = []
    for _ in range(repeats):
        start = time.thread_time()
        work()
        times.append(time.thread_time() - start)
    print(f"| {step} | {statistics.median(times) * 1000:,.0f} ms |")


def main(out: Path) -> None:
    background_work.QUIET_SECONDS = 3600  # It is measured by itself.
    print("| Step | CPU time |\n|---|---|")
    measure("Open the folder", lambda: OpenFolder(out, regrade), 3)
    folder = OpenFolder(out, regrade)
    client, students = make_app(folder, "t", 8000).test_client(), iter(folder.marked.by_id.values())

    def get(path: str, more: str = "") -> None:
        assert client.get(f"{path}{QUERY}{more}", base_url=ORIGIN).status_code == 200

    def mark() -> None:
        form = {"student": next(students).form_value, "choice": "full"}
        reply = client.post(f"/points{QUERY}", ORIGIN, data=form, headers={"Origin": ORIGIN})
        assert reply.status_code == 200
        get("/mark", f"&student={next(students).key}")

    measure("Save a mark, and show the next student", mark)
    measure("Show a student with names hidden", lambda: get("/mark", "&hide=1"))
    measure("Show a criterion by failure", lambda: get("/groups"))
    measure("Show what needs attention", lambda: get("/"))
    measure("Update pages and tables, in the background", lambda: republish(out), 3)


if __name__ == "__main__":
    gc.set_threshold(50_000)  # As the command does.
    with tempfile.TemporaryDirectory(prefix="grade-") as temporary:
        main(marked_class(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 2000))
