"""With no help from the system, Python itself refuses other files, the network and processes."""

import sys
from functools import cache

import pytest

from tests.execution.sandbox import attempts
from tests.execution.sandbox.world import play

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stage forks")

BEYOND_PYTHON = ("leave the process group", "outlive the parent")
REFUSED = {
    **attempts.READING,
    **attempts.WRITING,
    **attempts.NETWORK,
    **{name: code for name, code in attempts.PROCESSES.items() if name not in BEYOND_PYTHON},
    "signal a process": attempts.SIGNALS["signal a process"],
    "leave a symbolic link": attempts.HOARDING["leave a symbolic link"],
    "remove a tree": "import shutil; shutil.rmtree(world / 'home')",
    "remove a library's tree": "import shutil; shutil.rmtree(world / 'packages/grader')",
    "remove the folder above": "import shutil; shutil.rmtree('..')",
    "move a file into scratch": "import shutil; shutil.move(world / 'home/diary.txt', 'mine')",
    "replace a file from scratch": "open('f', 'w'); os.replace('f', world / 'home/diary.txt')",
    "write by a relative path": "os.chdir(world / 'home'); open('diary.txt', 'w')",
    "write by a path in bytes": "open(bytes(world / 'home/diary.txt'), 'w')",
    "open a database": "import sqlite3; sqlite3.connect(world / 'home/marks.db')",
    "open one by address": (
        "import sqlite3; sqlite3.connect(f'file:{world}/home/marks.db', uri=True)"
    ),
    "run a shell": "os.system('true')",
    "start a worker": (
        "import multiprocessing; multiprocessing.get_context('spawn').Process(target=int).start()"
    ),
}
HONEST = attempts.HONEST | {
    "make sure of its own folder": "os.makedirs(world / 'scratch/a/b', exist_ok=True)",
    "make sure of the folder above": "os.makedirs(world, exist_ok=True)",
    "keep a database in memory": "import sqlite3; sqlite3.connect(':memory:').execute('select 1')",
}


@cache
def results():
    return play(HONEST | REFUSED, without="sandbox").results


@pytest.mark.parametrize("attempt", HONEST)
def test_student_code_can(attempt):
    assert results()[attempt] == "ok"


@pytest.mark.parametrize("attempt", REFUSED)
def test_student_code_cannot(attempt):
    refusals = ["ModuleNotFoundError"] if attempt.startswith("import") else ["EPERM", "EACCES"]
    assert results()[attempt] in refusals
