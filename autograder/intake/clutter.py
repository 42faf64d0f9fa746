"""What comes along with a student's work and is no part of it."""

from collections.abc import Iterable

from autograder.base.output_names import GRADES, OUTPUTS, RESULTS
from autograder.intake.items import File, Folder, Item
from autograder.intake.size_limits import Unreadable

_FOLDERS = {
    *("__macosx", "__pycache__", "_checker", "node_modules", "site-packages", "dist-packages"),
    *("$recycle.bin", "system volume information"),
}
_FILES = {"thumbs.db", "desktop.ini", "icon_"}
_ENVIRONMENT = {
    *("bin", "scripts", "lib", "lib64", "libs", "dlls", "include", "share", "etc", "man", "ssl"),
    *("library", "tools", "pyvenv.cfg", "conda-meta", "cachedir.tag", "compiler_compat"),
}


def without_clutter(items: Iterable[Item]) -> list[Item]:
    kept = _without_known_names(list(items))
    return [item for item in kept if not (isinstance(item, Folder) and _is_machine_made(item))]


def contents_of(folder: Folder) -> list[Item]:
    """For a first look: what cannot be read is reported once it is read as a submission."""
    try:
        return without_clutter(folder.children())
    except Unreadable:
        return []


def _without_known_names(items: list[Item]) -> list[Item]:
    names = {item.name.lower() for item in items}
    unwanted = set(_FILES)
    if "_checker" in names:
        unwanted.add("check.py")
    if _is_environment(names):
        unwanted |= _ENVIRONMENT
    if _is_output(names):
        unwanted |= OUTPUTS
    return [
        item
        for item in items
        if not item.name.startswith((".", "~$"))
        and item.name.lower() not in unwanted
        and not (isinstance(item, Folder) and item.name.lower() in _FOLDERS)
    ]


def _is_environment(names: set[str]) -> bool:
    return "pyvenv.cfg" in names or "conda-meta" in names


def _is_output(names: set[str]) -> bool:
    return RESULTS in names and GRADES in names


def _is_machine_made(folder: Folder) -> bool:
    """A virtual environment or an output folder of ours, unless work was saved into it."""
    try:
        items = folder.children()
    except Unreadable:
        return False
    names = {item.name.lower() for item in items}
    if folder.name.lower() in ("venv", "env", "virtualenv") and names and names <= _ENVIRONMENT:
        return True
    return (_is_environment(names) or _is_output(names)) and not any(
        item.name.lower().endswith((".py", ".ipynb")) or not isinstance(item, File)
        for item in _without_known_names(items)
    )
