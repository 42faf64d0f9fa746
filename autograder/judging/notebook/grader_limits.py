"""Whether a cell failed on something that a kernel has or allows, and the grader does not."""

import re
from collections.abc import Sequence

from autograder.execution.runner import CellRun, Error, GraderTrouble
from autograder.judging.notebook import wording
from autograder.judging.notebook.steps import CellStep
from autograder.source.absent_modules import cure_for, lacks_module
from autograder.source.newer_names import NEWER_NAMES
from autograder.source.program import Program

BY_HAND = "Run the work yourself, and mark this by hand"
# Such as `out = !ls`, `%%bash` or `!sort a > b`.
_KEEPS_A_RESULT = re.compile(r"^[^!]|>(?!&| */dev/null)")
_FOLDER_ABOVE = re.compile(r"""(?<![\w./])\.\.[/\\][^\s'"]*""")


def limit_behind(
    step: CellStep, run: CellRun, program: Program, commands_above: Sequence[str] = ()
) -> GraderTrouble | None:
    """`commands_above` are the shell commands that earlier cells would have run in a kernel."""
    cell, error = wording.cell_name(step).lower(), run.error
    if run.lacks_ipython:
        cause = f"{cell} uses a magic command that needs IPython, which is not installed"
        return GraderTrouble(cause, cure_for("IPython"))
    if (name := wording.missing_module(run)) and lacks_module(name, program):
        return GraderTrouble(f"it uses {name}, which is not installed", cure_for(name))
    if minor := error and _newer_python(error, program):
        cure = f"Grade with Python 3.{minor} or later"
        return GraderTrouble(f"{cell} is written for a newer Python", cure)
    base, text = (error.base, error.text) if error else ("", "")
    is_about_a_file = base in ("FileNotFoundError", "ModuleNotFoundError", "OSError")
    commands = [*commands_above, *step.shell_commands] if is_about_a_file else []
    if commands := commands or [*filter(_KEEPS_A_RESULT.search, step.shell_commands)]:
        cause = (
            f"it may need the shell command `{commands[-1][:60]}`, which the grader does not run"
        )
    elif is_about_a_file and (path := _FOLDER_ABOVE.search(text)):
        cause = f"{cell} opens {path[0]}, but the grader has only the notebook's own folder"
    elif base == "PermissionError" and text.startswith("[Errno"):
        cause = f"{cell} starts a process or opens a file that the sandbox does not allow"
    else:
        return run.trouble
    return run.trouble or GraderTrouble(cause, BY_HAND)


def _newer_python(error: Error, program: Program) -> int:
    if error.base in wording.SYNTAX_ERRORS and error.place:
        broken = (each for parsed in program.files for each in parsed.broken)
        return max((b.needs_minor for b in broken if b.line == error.place.line), default=0)
    words = {"", "builtins", *re.findall(r"'(\w+)'", error.text)}
    is_lookup = error.base in ("NameError", "ImportError", "AttributeError")
    newer = (minor for name, minor in NEWER_NAMES.items() if {*name.split(".")} <= words)
    return max(newer, default=0) if is_lookup else 0
