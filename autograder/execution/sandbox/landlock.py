"""Landlock: which files a Linux process may open. The constants are from linux/landlock.h."""

import os
import stat
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.execution.sandbox import libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1

_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_REFER, _TRUNCATE = 1 << 13, 1 << 14
_READ = _READ_FILE | _READ_DIR
_ON_FILES = _READ_FILE | _WRITE_FILE | _TRUNCATE
# No symbolic links, pipes or devices: they could trick the process that empties the folder.
_SCRATCH = _READ | _ON_FILES | _MAKE_DIR | _MAKE_FILE | _REMOVE_DIR | _REMOVE_FILE | _REFER
_TCP = 0b11  # Binding and connecting.
_SCOPES = 0b11  # Abstract Unix sockets and signals.

# The first version that guards each of these.
GUARDS_TRUNCATE, _GUARDS_TCP, _GUARDS_SCOPES = 3, 4, 6
_FILE_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}


def version() -> int:
    """The kernel's Landlock version, or 0 without Landlock."""
    try:
        return libc.call("syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError:
        return 0


def build(abi: int, scratch: Path, readable: Sequence[Path], hidden: Sequence[Path]) -> int:
    """A rule set's descriptor. It allows writing in `scratch`, and reading what is not hidden."""
    known = (1 << _FILE_RIGHTS_BY_VERSION.get(abi, 16)) - 1
    forbidden = struct.pack(
        "=QQQ", known, _TCP if abi >= _GUARDS_TCP else 0, _SCOPES if abi >= _GUARDS_SCOPES else 0
    )
    rules = libc.call("syscall", _CREATE_RULESET, forbidden, len(forbidden), 0)
    _allow(rules, str(scratch), _SCRATCH & known)
    _allow(rules, os.devnull, _ON_FILES & known)
    # A class can bring thousands of paths, so they are compared as text.
    names = {str(path) for path in hidden}
    grants = {grant for root in readable for grant in _grants(str(root), names)}
    for path, rights in grants:
        try:
            _allow(rules, path, rights)
        except (FileNotFoundError, PermissionError):
            continue  # Nobody could have read it anyway.
    return rules


def apply(rules: int) -> None:
    libc.call("syscall", _RESTRICT_SELF, rules, 0)
    # The set is shared with the parent: a rule added here would hold for the next student.
    os.close(rules)


def _grants(path: str, hidden: set[str]) -> Iterator[tuple[str, int]]:
    """Grants for `path` without its hidden parts. Landlock cannot deny, so grant each sibling."""
    if path in hidden:
        return
    prefix = os.path.join(path, "")
    inside = {name for name in hidden if name.startswith(prefix)}
    if not inside:
        yield path, _READ
    elif os.path.isdir(path) and os.access(path, os.R_OK):
        yield path, _READ_DIR  # Imports list the folder.
        for entry in list(os.scandir(path)):
            if not entry.is_symlink():
                yield from _grants(entry.path, inside)


def _allow(rules: int, path: str, rights: int) -> None:
    target = os.open(path, os.O_PATH)
    try:
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= _ON_FILES
        rule = struct.pack("=Qi", rights, target)
        libc.call("syscall", _ADD_RULE, rules, _PATH_BENEATH, rule, 0)
    finally:
        os.close(target)
