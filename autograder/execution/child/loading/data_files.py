"""Put the data files where the student's code will look for them."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def write_data_files(files: Mapping[str, bytes]) -> None:
    """Write each file at its path, and also in the current folder if its name is free there."""
    write_files(dict(reversed([*files.items()])))  # Of two paths that clash, the later one wins.
    by_name = {Path(path).name: content for path, content in files.items()}
    write_files({name: content for name, content in by_name.items() if name not in files})


def write_files(files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        # A file may have the name of the folder.
        with suppress(FileExistsError, NotADirectoryError):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            if not Path(path).is_dir():
                Path(path).write_bytes(content)
