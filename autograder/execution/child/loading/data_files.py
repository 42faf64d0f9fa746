"""Put the data files where the student's code will look for them."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def write_files(files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        # A file may have the name of the folder.
        with suppress(FileExistsError, NotADirectoryError):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            if not Path(path).is_dir():
                Path(path).write_bytes(content)
