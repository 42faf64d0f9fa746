"""The kit's own files, for the walkthroughs to show and to run."""

import ast
import sys

from autograder.exercise.kit import Kit

KIT = Kit.at().root  # The installed one, so that this folder can be copied into a course's own.


def source(path: str, *names: str) -> str:
    """A file of the kit, or only the named functions and classes of it."""
    text = (KIT / path).read_text(encoding="utf-8")
    if not names:
        return text
    nodes = {getattr(node, "name", None): node for node in ast.parse(text).body}
    return "\n\n\n".join(ast.get_source_segment(text, nodes[name]) or "" for name in names)


def use_handout(exercise: str) -> None:
    """Make the modules that students are given importable."""
    if (folder := str(KIT / "exercises" / exercise)) not in sys.path:
        sys.path.append(folder)


def use_reference(exercise: str) -> None:
    """Make an exercise's modules importable, the finished ones in place of the stubs."""
    folders = [str(KIT / part / exercise) for part in ("solutions", "exercises")]
    sys.path[:] = [*folders, *(path for path in sys.path if path not in folders)]
