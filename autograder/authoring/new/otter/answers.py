"""Apply Otter's comments, such as `# SOLUTION`, to get the students' version of a code cell."""

import re

from autograder.base.errors import UsageError

_LEFT_OUT = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT")
_SOLUTION_LINE = re.compile(r"(\s*(?:[\w.]+(?:\[[^=]*\])?(?:, *[\w.]+)* *=(?!=))?).*# ?SOLUTION")
_OTTERS_OWN = re.compile(
    r"(?m)^(import otter|from otter\b.*|\w+ *= *otter\.Notebook\(.*\)|grader\.\w+\(.*\)) *$\n?"
)


def without_ignored(text: str) -> str:
    """Remove the lines that Otter gives to neither the students nor the grader.

    A `# SEED` line goes too: the solution must pass with the seed that students get.
    """
    text = re.sub(r"(?ms)^[ \t]*# *BEGIN *IGNORE.*?# END IGNORE *$\n?", "", text)
    return re.sub(r"(?m)^.*# (IGNORE|SEED) *$\n?", "", text)


def without_otter(text: str) -> str:
    return _OTTERS_OWN.sub("", text)


def for_students(text: str) -> str:
    kept, is_inside = [], False
    for line in text.split("\n"):
        begin = re.match(r"(\s*)# BEGIN SOLUTION( NO PROMPT)?", line)
        is_end = line.rstrip().endswith("# END SOLUTION")
        if line.rstrip().endswith(_LEFT_OUT) and not begin:
            continue
        if (begin and is_inside) or (is_end and not is_inside):
            raise UsageError(f"has a `{line.strip()}` that is not part of a BEGIN and END pair")
        if begin and not begin[2]:
            kept.append(f"{begin[1]}...")
        elif not (begin or is_inside):
            start = found[1] if (found := _SOLUTION_LINE.match(line)) else None
            kept.append(line if start is None else f"{start}{' ' * start.endswith('=')}...")
        is_inside = bool(begin) or (is_inside and not is_end)
    if is_inside:
        raise UsageError("has a `# BEGIN SOLUTION` without an `# END SOLUTION`")
    return "\n".join(kept)
