"""Put the data files where the student's code will look for them."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def write_data_files(files: Mapping[str, bytes]) -> None:
    """Each at its path and, where that name is free, at the top. Of two that clash, the later."""
    at_top = {Path(path).name: content for path, content in files.items()}
    places = [*[*files.items()][::-1], *(each for each in at_top.items() if each[0] not in files)]
    for path, content in places:
        write_files({path: content})


def write_files(files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        with suppress(FileExistsError, NotADirectoryError):  # A file has its folder's name.
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            if not Path(path).is_dir():
                Path(path).write_bytes(content)
