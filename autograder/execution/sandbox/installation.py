"""Which files make up the Python installation, and so may be read by student code."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from pathlib import Path

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/local/lib64")
_SYSTEM_DATA = (
    "/dev/null",
    "/dev/random",
    "/dev/urandom",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/usr/share/locale",
    "/usr/share/zoneinfo",
)


def module_folders() -> list[Path]:
    """The standard library and site-packages, without what `.pth` files add, such as a checkout."""
    base = {"platbase": sys.base_exec_prefix}
    folders = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib", vars=base)]
    folders += site.getsitepackages()
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    return _existing(folders)


def readable(private: Sequence[Path]) -> list[Path]:
    """The module folders, the shared libraries that modules load, and the data that they read."""
    modules = module_folders()
    linked = [
        target
        for folder in modules
        for target in _linked_modules(folder)
        if not any(map(target.is_relative_to, private))
    ]
    bundled_zones = Path(sys.base_prefix, "share", "zoneinfo")
    windows_modules = Path(sys.base_prefix, "DLLs")
    return _existing(
        [*modules, *linked, *_library_folders(), bundled_zones, windows_modules, *_SYSTEM_DATA]
    )


def other_graders() -> list[Path]:
    """Copies of the grader in other Pythons' libraries. They hold solutions too."""
    package = __name__.partition(".")[0]
    ours = module_folders()
    copies = _existing(
        Path(entry.path, packages, package)
        for folder in _library_folders()
        for entry in _entries(folder)
        if entry.name.startswith("python")
        for packages in ("site-packages", "dist-packages")
    )
    copies += _existing([Path(sys.base_prefix, "lib", "site-packages", package)])  # On Windows.
    return [copy for copy in copies if copy.parent not in ours]


def _linked_modules(folder: Path) -> list[Path]:
    """Some installers link a module or package into place instead of copying it."""
    targets = _existing(entry.path for entry in _entries(folder) if entry.is_symlink())
    return [path for path in targets if any(map(os.path.isfile, (path, path / "__init__.py")))]


def _library_folders() -> list[Path]:
    return _existing([Path(sys.base_prefix, "lib"), *_LIBRARIES])


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _existing(paths: Iterable[str | Path]) -> list[Path]:
    real = (Path(os.path.realpath(path)) for path in paths if os.path.exists(path))
    return list(dict.fromkeys(real))
