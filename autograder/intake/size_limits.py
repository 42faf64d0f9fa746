"""What one submission may hold. Past a limit, that submission alone is refused."""

KB = 1024
MB = 1024 * KB

MODULE_BYTES = 1 * MB  # Also for the code cells of one notebook.
NOTEBOOK_BYTES = 50 * MB  # Stored pictures make notebooks large.
NOTEBOOK_OUTPUT_BYTES = 5 * MB  # The most that pages show of one notebook's outputs.
CODE_BYTES = 2 * MB  # Parsed and compiled, code takes some 200 times its size.
CODE_FILES = 500
ITEMS = 10_000  # Files and folders, less the clutter.
FOLDER_DEPTH = 30
ARCHIVE_DEPTH = 5
READ_BYTES = 250 * MB  # Archives, notebooks and modules together, once unpacked.
INDEX_BYTES = 16 * MB  # A zip's table of contents: about 100,000 names.
DOWNLOAD_INDEX_BYTES = 256 * MB

# A data file over these limits is left out. If a star is then lost, the work needs attention.
DATA_FILE_BYTES = 8 * MB  # The most that the sandbox lets a file have.
DATA_BYTES = 16 * MB
DATA_FILES = 300


class Unreadable(Exception):
    """One file or folder cannot be read. The message follows its name: `is a link`."""


class TooLarge(Unreadable):
    """A limit was passed."""

    @classmethod
    def over(cls, limit: int) -> "TooLarge":
        return cls(f"is larger than the limit of {limit // MB} MB")
