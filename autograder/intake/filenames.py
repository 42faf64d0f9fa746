"""What a file's name says: its kind, whether it is a copy, and whether it may be a person's."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["module", "notebook", "archive", "document", "picture", "page", "other"]
DOCUMENT_KINDS = ("document", "picture", "page")  # These may show work, and cannot be run.

_ENDINGS: dict[Kind, str] = {
    "notebook": r"ipynb(?:\.(?:ipynb|txt|json))*",
    "module": r"py[w3]?(?:\.(?:py|txt))*",
    "archive": r"(?:zip\.)*(?:zip|rar|7z|tgz|tar|(?:tar\.)?(?:gz|bz2|xz))",
    "document": r"pdf|docx?|odt|rtf|pages|pptx?",
    "picture": r"png|jpe?g|heic|gif|webp",
    "page": r"html?|url|webloc|gdoc|lnk",  # A notebook's export, or a shortcut to the work.
    "other": r"[a-z][a-z0-9]{0,4}",
}
_ENDING = re.compile(
    r"\.(?:" + "|".join(f"(?P<{kind}>{ending})" for kind, ending in _ENDINGS.items()) + r")\Z",
    re.IGNORECASE | re.ASCII,
)

# What browsers, Jupyter and course sites add to a name that is taken: higher is later.
_NUMBERED = re.compile(r"(?: ?\((\d{1,4})\)|-Copy(\d{1,4})|-[0-9a-f]{8}-[0-9a-f-]{27})\Z")
# The same, but `task-2` is also a name that people choose.
_MAYBE_NUMBERED = re.compile(r"[- ](\d{1,2})\Z")
_BACKUP_WORDS = r"copy|kopie|copie|copia|cópia|backups?|bak|old|older|orig|original|previous"
_BACKUP = re.compile(
    rf"\A(?:copy of |(?:{_BACKUP_WORDS})[ _-])|[ ._(-]+(?:{_BACKUP_WORDS})[ _-]?\d*\)?\Z",
    re.IGNORECASE,
)
_BACKUP_FOLDER = re.compile(rf"(?:{_BACKUP_WORDS}|drafts?|build)[ _-]?\d*", re.IGNORECASE)

_CLASS_WORDS = {*"class submissions submitted students download downloads in inbox".split()}  # noqa: SIM905
_PART_WORDS = {"late", "email", "emailed", "resubmissions", "resubmitted", "extensions", "section"}
_VERSION_WORDS = frozenset(
    """
    again attempt corrected current draft evening final first fixed fourth fri friday last latest
    mon monday morning new newer newest night old older rev revised revision resubmission
    resubmitted saturday second sunday third thursday today try tue tuesday updated v ver version
    wed wednesday wip working yesterday
    """.split()  # noqa: SIM905
)
_MONTHS = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|oct(?:ober)?"
    "|sept?|nov|dec|(?:sept|nov|dec)ember"
)
_DATE = re.compile(
    r"(?i)20\d\d[-_.]\d\d?[-_.]\d\d?\b.*|\d\d?[-_.]\d\d?[-_.]20\d\d\b.*|"
    rf"\d\d?[ _-](?:{_MONTHS})|(?:{_MONTHS})[ _-]\d\d?"
)
# As in `submission_7`, `hw-24000001` and `hw-s12`, but not a year, a day, `q12` or `v12`.
_ID = re.compile(
    r"(?i)\Asubmission[ _-]?\d+\Z|"
    r"(?<!\d)(?!20\d\d(?:[01]\d[0-3]\d)?(?!\d))\d{4}|"
    r"(?<![a-z])(?![qv])[a-z][ _]?\d\d"
)
_RESUBMITTED = re.compile(
    r"(?i)(?<=.)[ _(-]+(?:(?:v|version|attempt) ?\d\d?|final|late|resubmi\w+|revised|updated)\)?\Z"
)
_GENERIC_WORDS = _VERSION_WORDS.union(
    _PART_WORDS,
    """
    and answer answers app assets assignment assignments attempt backup bin bonus build cards code
    conftest copy data demo dist doc docs documentation draft ex example examples exercise
    exercises extra figures file files final fixed for game games grades handin handout helper
    helpers homework hw images img init instructions integration lab lib logic main media mine misc
    modules my new notebook notebooks notes of old out output package part pics pictures problem
    project ps pset py pycache python q question random readme report reports resources results
    roster rubric run scratch screenshot screenshots script scripts setup sheet solution
    solutions source sources src starter step stubs submission syllabus task tasks temp template
    test testing tests the tmp tools unit untitled util utils v version versions week
    work writeup archive by desktop documents folder index grading marking scheme
    """.split(),  # noqa: SIM905
)


@lru_cache(maxsize=1024)  # A class has the same few file names over and over.
def split(name: str) -> tuple[str, Kind]:
    """A file's name without its ending, and its kind: `folds.py.txt` is the module `folds`."""
    ending = _ENDING.search(name.rstrip(), 1)
    if not ending:
        return name, "other"
    return name[: ending.start()], next(kind for kind in _ENDINGS if ending[kind])


class CopyName(NamedTuple):
    original: str
    number: int  # Higher is later; a backup is -1.


@lru_cache(maxsize=1024)
def as_copy(stem: str, *, bare_numbers: bool = False) -> CopyName:
    """Split off what copying added to a name: `folds (2)` is copy 2 of `folds`."""
    number = 0
    for _ in range(4):  # A copy of a copy.
        if backup := _BACKUP.search(stem):
            rest, number = stem.replace(backup[0], "", 1), -1
        elif mark := _NUMBERED.search(stem) or (bare_numbers and _MAYBE_NUMBERED.search(stem)):
            rest = stem[: mark.start()]
            number += int(mark[mark.lastindex]) if mark.lastindex else 99
        else:
            break
        stem = rest or stem
    # `folds.py (2).txt` has its mark between two endings.
    return CopyName(stem.removesuffix(".py") or stem, number)


def is_backup(name: str) -> bool:
    return bool(_BACKUP_FOLDER.fullmatch(name)) or as_copy(name).number < 0


def names_a_class(name: str) -> bool:
    """Whether a name is one such as `submissions`, `late work` or `Section 2`."""
    is_part = _PART_WORDS.intersection(re.findall("[a-z]+", name.lower())) and is_generic(name)
    return bool(is_part) or name.lower() in _CLASS_WORDS


def names_a_section(name: str) -> bool:
    return bool(re.search(r"(?i)\A[a-z]\Z|\b(?:sec|tut|gr[ou]+p|class|cohort|batch)", name))


def names_a_version(stem: str) -> bool:
    """Whether a name is one such as `tuesday`, `attempt 2` or `2026-03-09`."""
    words = re.findall(r"[^\W\d_]+", stem.lower())
    return is_generic(stem) and bool(_DATE.fullmatch(stem) or _VERSION_WORDS.intersection(words))


def without_version(stem: str) -> str:
    """`ada` for `ada (2)`, `ada_v2` and `ada late`."""
    return _RESUBMITTED.sub("", as_copy(stem).original)


def without_generic_words(stem: str) -> str:
    """`ada` for `test_ada` and `ada_part 2`. A single letter may be an initial, and stays."""

    def kept(word: re.Match[str]) -> str:
        return "" if word[1].lower() in _GENERIC_WORDS and word[0][1:] else word[0]

    return re.sub(r"([^\W\d_]+)(?:[ _-]?\d\d?(?!\d))?", kept, stem).strip(" _-.()") or stem


@lru_cache(maxsize=1024)
def is_generic(stem: str) -> bool:
    """Whether a name is made of words such as `src` or `task 2`, rather than a person's."""
    # A single letter says nothing, but a single character, such as 李, may be a name.
    words = re.findall(r"[^\W\d_]{2,}|[^\W\0-\u2e7f]|^[qv](?=\d)", stem.lower())
    return bool(_DATE.fullmatch(stem)) or (
        bool(words)
        and not _ID.search(stem)
        and all(word in _GENERIC_WORDS or word in _CLASS_WORDS for word in words)
    )
