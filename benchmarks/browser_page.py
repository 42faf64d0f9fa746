"""How soon the page gives its first stars, and how a later check compares with `check.py`."""

import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.classes import EXERCISE, REFERENCE, write_files
from benchmarks.machine import best_cores
from benchmarks.tables import Figure
from benchmarks.timing import SCRIPTS, BenchmarkError, run

_STORE = """async (files) => {
    const storage = await import("page/storage.js");
    for (const [name, text] of files) storage.save(name, text);
}"""
_CHECK = """async () => {
    const start = performance.now();
    await (await import("page/results.js")).check();
    return (performance.now() - start) / 1000;
}"""


def browser_page(repeats: int, folder: Path) -> list[Figure]:
    folder.mkdir()
    run([SCRIPTS / "grade", "handout", EXERCISE.name, "--out", folder, "--browser"], folder)
    page, work = folder / f"{EXERCISE.name}.html", write_files(REFERENCE, folder / EXERCISE.name)
    run([sys.executable, "check.py"], work)  # It unpacks itself the first time.
    firsts, laters, natives = [], [], []
    for _ in range(repeats):
        first, later = _in_a_new_browser(page)
        firsts.append(first)
        laters.append(later)
        natives.append(run([sys.executable, "check.py"], work, cores=2).seconds)
    ratios = [later / native for later, native in zip(laters, natives, strict=True)]
    compared = f"{median(laters):.2f} s against {median(natives):.2f} s"
    return [
        Figure("The page's size", page.name, page.stat().st_size / 1e6, " MB", at_most=15),
        Figure.of("From opening the page to its stars", "On two cores", firsts, " s", at_most=5),
        Figure.of("A later check in the page against check.py", compared, ratios, "×", at_most=2),
    ]


def _in_a_new_browser(page: Path) -> tuple[float, float]:
    """The first check is of the stubs, and the later ones of the reference."""
    from playwright.sync_api import sync_playwright

    if not (chromium := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        raise BenchmarkError("No Chromium: put it on PATH, or name it in $CHROMIUM.")
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, best_cores()[:2])
    try:
        with sync_playwright() as playwright:
            tab = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
            start = time.perf_counter()
            tab.goto(page.as_uri())
            tab.wait_for_selector("#tally:text('0 of')", timeout=120_000)
            first = time.perf_counter() - start
            tab.evaluate(_STORE, [[file.path, file.text] for file in REFERENCE])
            later = median(tab.evaluate(_CHECK) for _ in range(3))
            if not tab.inner_text("#tally").startswith("10 of 10"):
                raise BenchmarkError("The page did not give the reference its stars.")
            return first, later
    finally:
        os.sched_setaffinity(0, allowed)
