"""Start an exercise of your own: a small working one, to change step by step."""

import argparse
import re
import shlex
import shutil
from contextlib import ExitStack
from pathlib import Path

from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.exercise.kit import PACKAGE

_PARTS = ("exercises", "solutions")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,59}")
_WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="such as word_games")


def run(options: argparse.Namespace) -> int:
    name, kit = options.name, options.kit
    if kit is None:
        raise UsageError("Say where the exercise goes with --kit DIR; the folder may be new.")
    _refuse_a_bad_place(name, kit)
    with ExitStack() as undo:  # Half an exercise would stand in the way of the next try.
        for part in _PARTS:
            (kit / part / name).mkdir(parents=True)
            undo.callback(shutil.rmtree, kit / part / name, ignore_errors=True)
            _fill(kit / part / name, PACKAGE / "authoring/starter" / part)
        undo.pop_all()
    say(f"What students receive:  {kit / 'exercises' / name}")
    say(f"What you keep:          {kit / 'solutions' / name}")
    say(f"After each change, run: grade verify {name} --kit {shlex.quote(str(kit))}")
    return 0


def _refuse_a_bad_place(name: str, kit: Path) -> None:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot name an exercise: start with a letter from a to z, and go on with"
            " up to 59 letters, digits, _ or -."
        )
    if _WINDOWS_DEVICE.fullmatch(name):
        raise UsageError(f"{name!r} cannot name an exercise: Windows allows no such folder.")
    for folder in (kit, *(kit / part for part in _PARTS)):
        if folder.exists() and not folder.is_dir():
            raise UsageError(f"{folder} is a file, but the kit needs a folder there.")
    for path in (path for part in _PARTS for path in (kit / part).glob("*")):
        if path.name.lower() == name.lower():  # On macOS and Windows they are one folder.
            raise UsageError(f"{path} exists already; choose another name.")


def _fill(folder: Path, template: Path) -> None:
    title = re.sub("[_-]+", " ", folder.name[0].upper() + folder.name[1:]).strip()
    for path in filter(Path.is_file, template.iterdir()):
        text = path.read_text(encoding="utf-8")
        text = text.replace("{{name}}", folder.name).replace("{{title}}", title)
        (folder / path.name).write_text(text, encoding="utf-8")
