"""Fill in a notebook as a student would, and set up Jupyter away from the user's own."""

import json
import os
import sys
import sysconfig
import venv
from copy import deepcopy
from pathlib import Path

import pytest

from autograder.delivery.handout.notebook_outline import code_by_task, outline
from autograder.exercise.mistakes import read_mistakes, read_reference
from tests.folders import write_files

ODD_KIT = {
    "exercises/odd/rubric.toml": """\
title = "Odd shapes"
stubs = ["sizes.py", "labels.py"]
given = ["units.py"]

[[criteria]]
id = "double"
task = "10"
title = "Doubling"
suite = "test_odd.py"
judges = ["double"]
hints = ["Think of <b>two</b>."]

[[criteria]]
id = "label"
task = "1"
title = "Labels"
suite = "test_odd.py"
judges = ["label"]
builds_on = ["double"]

[[criteria]]
id = "half"
title = "Halving, which the sheet forgot"
suite = "test_odd.py"
judges = ["half"]
""",
    "exercises/odd/README.md": """\
# Odd shapes

![A ruler](ruler.svg)

## Task 10: Twice as much

```text
## Task 1: not a heading
```

## Task 1: A label
""",
    "exercises/odd/ruler.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    "exercises/odd/unit.txt": "cm",
    "exercises/odd/units.py": 'UNIT = open("unit.txt").read()\n',
    "exercises/odd/sizes.py": """\
TWO = 2


def half(size):
    raise NotImplementedError


def double(size):
    raise NotImplementedError
""",
    "exercises/odd/labels.py": """\
import sizes
from units import UNIT


def label(size):
    raise NotImplementedError
""",
    "exercises/odd/test_examples.py": """\
import pytest
from labels import label
from sizes import double, half


@pytest.mark.criterion("double")
def test_double():
    assert double(4) == 8


@pytest.mark.criterion("half")
def test_half():
    assert half(4) == 2


@pytest.mark.criterion("label")
def test_label():
    assert label(4) == "8 cm"
""",
    "solutions/odd/sizes.py": """\
from functools import cache

TWO = 2


@cache
def double(length):
    return length * TWO


half = lambda size: size / TWO
""",
    "solutions/odd/labels.py": """\
import sizes
from units import UNIT


def label(size):
    # A secret remark.
    return f"{sizes.double(size)} {UNIT}"
""",
}
ODD_KIT["solutions/odd/test_odd.py"] = ODD_KIT["exercises/odd/test_examples.py"].replace(
    "(4) ==", "(2 + 2) =="
)


def write_odd_kit(folder):
    return write_files(folder, ODD_KIT)


def works(exercise):
    """The reference and each known mistake: its modules, and the stars that it loses."""
    reference = read_reference(exercise)
    return {"reference": (reference, set())} | {
        mistake.diagnosis.id: (mistake.apply(reference), set(mistake.lost))
        for mistake in read_mistakes(exercise)
    }


def cells_of(notebook, path):
    return [cell for cell in notebook.cells if cell.source.startswith(f"# {path}\n")]


def answered(notebook, exercise, files):
    """A copy with the modules in place of the stubs."""
    notebook, sections = deepcopy(notebook), outline(exercise)
    tasks = [section.task for section in sections if section.task]
    for file in files:
        try:
            texts = code_by_task(exercise, file, tasks)
        except SyntaxError:
            texts = {"": file.text}
        ordered = [texts[task] for task in ("", *tasks) if task in texts]
        *first, last = cells_of(notebook, file.path)
        for cell in first:
            cell.source = ordered.pop(0) if ordered else ""
        last.source = "\n".join(ordered)
    return notebook


def jupyter_environment(folder):
    names = ("IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    own = {name: str(folder / name.lower()) for name in names}
    return os.environ | own | {"PYTHONUTF8": "1", "PYTHONPATH": ""}


def without_the_kit(folder):
    """An environment whose `python3` kernel has all that is installed here, but for the grader."""
    if sys.platform == "win32":
        pytest.skip("needs links, and the folders of a Unix environment")
    venv.create(folder / "venv", symlinks=True)
    paths = {"base": folder / "venv", "platbase": folder / "venv"}
    packages = Path(sysconfig.get_path("purelib", "posix_prefix", paths))
    for installed in Path(sysconfig.get_path("purelib")).iterdir():
        if "autograder" not in installed.name:
            (packages / installed.name).symlink_to(installed)
    python = folder / "venv" / "bin" / Path(sys.executable).name
    kernel = folder / "share" / "kernels" / "python3" / "kernel.json"
    kernel.parent.mkdir(parents=True)
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel.write_text(json.dumps({"argv": argv, "display_name": "Python 3", "language": "python"}))
    return jupyter_environment(folder) | {"JUPYTER_PATH": str(folder / "share")}
