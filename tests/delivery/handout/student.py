"""A student at a terminal: an unzipped handout, and a Python that has pytest but not the kit."""

import io
import os
import subprocess
import sys
import zipfile
from functools import cache

from autograder.base.packing import zip_bytes
from autograder.delivery.handout.files import handout_files
from autograder.exercise.mistakes import read_reference
from tests.kit import KIT

NAMES = KIT.names
exercise = cache(KIT.exercise)


@cache
def _zipped(name):
    return zip_bytes(handout_files(exercise(name)))


class Student:
    def __init__(self, name, folder, python=sys.executable):
        self.exercise, self.folder, self.python = exercise(name), folder, python
        zipfile.ZipFile(io.BytesIO(_zipped(name))).extractall(folder)

    def solve(self, *paths):
        for file in read_reference(self.exercise):
            if file.path in paths or not paths:
                self.write(file.path, file.text)
        return self

    def write(self, path, text):
        (self.folder / path).write_text(text, encoding="utf-8")

    def command(self, *arguments, cwd=None, **variables):
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PYTEST"))}
        return {
            "args": [self.python, *map(str, arguments)],
            "cwd": cwd or self.folder,
            "env": kept | {"PYTHONIOENCODING": "utf-8"} | variables,
            "encoding": variables.get("PYTHONIOENCODING", "utf-8"),
        }

    def run(self, *arguments, **options):
        return subprocess.run(**self.command(*arguments, **options), capture_output=True)

    def check(self, *arguments, **options):
        return self.run(self.folder / "check.py", *arguments, **options)
