"""One student's hand-in as a `Submission`."""

import os
from contextlib import suppress
from dataclasses import replace

from autograder.base.phrases import listing
from autograder.base.records import Attachment, Submission
from autograder.intake import size_limits
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import contents_of
from autograder.intake.contents import Contents, Folders, read_contents
from autograder.intake.data_files import data_files
from autograder.intake.filenames import DOCUMENT_KINDS, split
from autograder.intake.handins import HandIn
from autograder.intake.items import File
from autograder.intake.size_limits import Unreadable
from autograder.intake.versions import latest_versions


def read_submission(hand_in: HandIn, unique_id: str, candidates: Candidates) -> Submission:
    return as_submission(hand_in, read_contents(hand_in.items, candidates), unique_id, candidates)


def as_submission(
    hand_in: HandIn, contents: Contents, unique_id: str, candidates: Candidates
) -> Submission:
    problem = hand_in.problem or contents.refusal or _problem(contents, candidates)
    if problem:
        return Submission(
            unique_id, hand_in.student, origin=hand_in.origin, notes=hand_in.notes, problem=problem
        )
    code, notes = latest_versions(contents.code, candidates)
    wanted = [*data_files(contents, "".join(each.source.text for each in code))]
    data = [(folders, name, body) for folders, name, body in wanted if body is not None]
    too_large = [name for _, name, body in wanted if body is None]
    places = [each.folders for each in code] + [folders for folders, _, _ in data]
    shared = len(os.path.commonprefix(places))

    def path(folders: Folders, name: str) -> str:
        return "/".join((*folders[shared:], name))

    files = {path(each.folders, each.source.path): each.source for each in reversed(code)}
    return Submission(
        unique_id,
        hand_in.student,
        origin=hand_in.origin,
        files=tuple(f if f.path == n else replace(f, path=n) for n, f in sorted(files.items())),
        attachments=tuple(Attachment(path(folders, name), body) for folders, name, body in data),
        notes=(*hand_in.notes, *notes, *_unread(contents)),
        left_behind=tuple(name for name in too_large if not _is_handed_out(name, candidates)),
    )


def _is_handed_out(name: str, candidates: Candidates) -> bool:
    return any(
        path.name == name for each in candidates.exercises for path in each.folder.rglob("*")
    )


def _problem(contents: Contents, candidates: Candidates) -> str:
    """Why the work cannot be judged, as when some of it may be in an unreadable file."""
    names = [file.name for _, file in contents.others]
    documents = [name for name in names if split(name)[1] in DOCUMENT_KINDS]
    if not contents.code:
        if contents.unreadable:
            return " ".join(_unread(contents))
        if names:
            return f"There is no Python file or notebook, only {listing(names)}."
        if clutter := [item.name for item, _ in contents.clutter]:
            return f"Only files that are never graded were handed in: {listing(clutter)}."
        return "Nothing was handed in: there are no files."
    if compiled := _only_compiled(contents, candidates):
        return f"Some work may be in the compiled {listing(compiled[:3])}. Ask for the .py source."
    if not contents.unreadable:
        if documents and not any(candidates.answers([source]) for source in contents.sources):
            return f"No Python file answers a task; the work may be in {listing(documents)}."
        return ""
    answers = candidates.answers(contents.sources)
    read = {each.file.name for each in contents.code}
    lost = [path.rpartition("/")[2] for path in contents.unreadable]
    may_hold_work = any(
        name not in read and split(name)[1] in ("module", "notebook", "archive") for name in lost
    )
    if not answers or (may_hold_work and not candidates.is_complete(answers)):
        return " ".join(_unread(contents))
    return ""


def _unread(contents: Contents) -> list[str]:
    causes = [f"{path} {cause}." for path, cause in contents.unreadable.items()]
    return causes if len(causes) <= 4 else [*causes[:3], f"{len(causes) - 3} more were not read."]


def _may_be_work(compiled: bytes, stub_size: int) -> bool:
    """Python also caches an untouched stub. The header gives the size of the source."""
    if compiled[4:8] != bytes(4):
        return False
    size = int.from_bytes(compiled[12:16], "little")
    return size > stub_size or (size < stub_size and b"NotImplementedError" not in compiled)


def _only_compiled(contents: Contents, candidates: Candidates) -> list[str]:
    """The `.pyc` files that may hold work whose source was not handed in."""
    loose = [file.name for _, file in contents.others if file.name.endswith(".pyc")]
    caches = [item for item, _ in contents.clutter if item.name == "__pycache__"]
    if not (loose or caches):
        return []
    if answers := candidates.answers(contents.sources):
        return [] if candidates.is_complete(answers) else loose
    sizes = {each.source.path: each.file.size for each in contents.code}
    for file in (each for cache in caches for each in contents_of(cache) if isinstance(each, File)):
        stem = file.name.partition(".")[0]
        with suppress(Unreadable):
            compiled = file.read(size_limits.MODULE_BYTES) if candidates.is_stub(stem) else b""
            if _may_be_work(compiled, sizes.get(f"{stem}.py", 0)):
                loose.append(f"__pycache__/{file.name}")
    return loose
