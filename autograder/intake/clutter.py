"""Recognise clutter: files that come with a student's work but are not part of it."""

import re
from collections.abc import Collection, Iterable, Iterator

from autograder.base.output_names import FEEDBACK, GRADES, OUTPUTS, RESULTS
from autograder.intake.archives import as_folder
from autograder.intake.filenames import is_generic
from autograder.intake.items import Folder, Item, is_code
from autograder.intake.size_limits import Unreadable

SELF_CHECK = "the handout's self-check"
SITE_FILE = "added by the course site"
REPLACED = "an earlier version, or a second copy"
IGNORED = "you chose to ignore it"
_OUTPUT, _ENVIRONMENT = "the grader's output", "a Python environment"

_SYSTEM_FOLDERS = {"__macosx", "__pycache__", "$recycle.bin", "system volume information"}
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "icon_"}
_PACKAGES = {"node_modules", "site-packages", "dist-packages"}
_ENVIRONMENT_PARTS = {
    *("bin", "scripts", "lib", "lib64", "libs", "dlls", "include", "share", "etc", "man", "ssl"),
    *("library", "tools", "pyvenv.cfg", "conda-meta", "cachedir.tag", "compiler_compat"),
}
_ENVIRONMENT_NAME = re.compile(
    r"(?i)(?<![a-z])(?:my|py)?(?:v|virtual)?env(?:ironment)?(?![a-z])|conda\d*\b|\Apy(?:thon)?[\d.]*\Z"
)
_GENERATED = {*_SYSTEM_FOLDERS, *_PACKAGES, ".git", ".tox", "include", "share"}


def with_reasons(
    items: Iterable[Item], depth: int = 3, but: Collection[str] = ()
) -> Iterator[tuple[Item, str]]:
    """A folder's items, each with the reason why it is clutter, or with "" if it is none.

    The paths in `but` are left out.
    """
    listed = list(items)
    names = {item.name.lower() for item in listed}
    for item in (item for item in listed if item.path not in but):
        reason = _by_name(item, names)
        if not reason and depth and isinstance(item, Folder):
            reason = _by_contents(item, depth)
        yield item, reason


def without_clutter(items: Iterable[Item]) -> list[Item]:
    return [item for item, reason in with_reasons(items) if not reason]


def contents_of(container: Item, *, is_download: bool = False) -> list[Item]:
    """Its items without clutter. Errors are ignored here, and reported when the work is read."""
    try:
        return without_clutter(as_folder(container, is_download=is_download).children())
    except Unreadable:
        return []


def may_hide_work(item: Item) -> bool:
    """Whether a person might have saved work into this piece of clutter."""
    name = item.name.lower()
    return not (name in _GENERATED or name.startswith(("._", "_checker")) or "cache" in name)


def is_output(names: set[str]) -> bool:
    return RESULTS in names and GRADES in names


def _by_name(item: Item, names: set[str]) -> str:
    name, is_folder = item.name.lower(), isinstance(item, Folder)
    if item.is_left_out:
        return _OUTPUT if is_folder else "given in an option"
    if name in OUTPUTS and is_output(names):
        return _OUTPUT
    if name.startswith((".", "~$")) or name in (_SYSTEM_FOLDERS if is_folder else _SYSTEM_FILES):
        return "hidden, or left by the system"
    if name.startswith("_checker") and not is_code(item):
        return SELF_CHECK
    is_part = name in _ENVIRONMENT_PARTS and _is_environment(names)
    return _ENVIRONMENT if is_part or (is_folder and name in _PACKAGES) else ""


def _is_environment(names: set[str]) -> bool:
    return "pyvenv.cfg" in names or "conda-meta" in names


def _by_contents(folder: Folder, depth: int) -> str:
    """An environment under another name may be a student's folder, and so is no clutter."""
    try:
        items = folder.entries()
    except Unreadable:
        return ""
    names = {item.name.lower() for item in items}
    rest = (item for item in items if not _by_name(item, names))
    has_more = any(is_code(item) or isinstance(item, Folder) for item in rest)
    if _ENVIRONMENT_NAME.search(folder.name) and names:
        if names <= _ENVIRONMENT_PARTS or (_is_environment(names) and not has_more):
            return _ENVIRONMENT
    elif is_output(names) and not has_more:
        # A student may have handed in their own results: one page, in a folder of their name.
        pages = (contents_of(item) for item in items if item.name == FEEDBACK)
        return _OUTPUT if is_generic(folder.name) or next(pages, [])[1:] else ""
    visible = [item for item in items if not item.name.startswith(".")]
    if not visible or not all(isinstance(item, Folder) for item in visible):
        return ""
    # `results/` is clutter if it holds only the output folder, but `ada/` is still a student.
    if is_generic(folder.name) or any(item.is_left_out for item in visible):
        reasons = (reason for _, reason in with_reasons(visible, depth - 1))
        return _OUTPUT if all(reason == _OUTPUT for reason in reasons) else ""
    return ""
