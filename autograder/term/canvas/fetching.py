"""Bring a homework's folder of submissions up to date with Canvas."""

import re
import shutil
from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path, PurePosixPath

import msgspec

from autograder.base.errors import UsageError
from autograder.base.packing import write_whole
from autograder.intake import size_limits
from autograder.intake.sites.canvas_fetch import FOLDER, INDEX, Entry, Index
from autograder.term.canvas.client import Canvas, Json, Refused
from autograder.term.deadlines import canvas_time
from autograder.term.term_file import Homework


def roster(canvas: Canvas) -> dict[str, Json]:
    """The students by their id. Unlike the list of submissions, it leaves out the test student."""
    users = canvas.every("users", enrollment_type=["student"], include=["email"])
    return {str(user["id"]): user for user in users}


def read_assignment(canvas: Canvas, homework: Homework) -> Json:
    path = f"assignments/{homework.assignment}"
    assignment: Json = canvas.get(path, override_assignment_dates=False)
    if assignment.get("anonymize_students"):
        raise Refused("It is graded anonymously, and fetching would put names to the work.")
    return assignment


def fetch(canvas: Canvas, homework: Homework, students: Mapping[str, Json]) -> tuple[Index, int]:
    """The new index, and how many attempts were downloaded."""
    folder, source = homework.submissions, f"{canvas.address}/assignments/{homework.assignment}"
    started = datetime.now(timezone.utc).isoformat()
    earlier = Index.parse((folder / INDEX).read_bytes()) if (folder / INDEX).exists() else None
    if earlier and earlier.source != source:
        raise UsageError(f"{folder} holds the work of {earlier.source}: move that folder away.")
    due = read_assignment(canvas, homework).get("due_at")
    listed = canvas.every(f"assignments/{homework.assignment}/submissions", include=["group"])
    submissions = {str(each["user_id"]): each for each in listed}
    # Those who have left the course keep their entry and their work.
    entries = {each.user: each for each in earlier.entries} if earlier else {}
    folder.mkdir(parents=True, exist_ok=True)
    new = 0
    for user, student in students.items():
        # Canvas lists no submission for a student to whom it is not assigned.
        submission = submissions.get(user, {"excused": True})
        entry = _entry(student, {"cached_due_date": due} | submission)
        if entry.attempt and not (folder / entry.folder).exists():
            files = submission.get("attachments") or []
            problem = _download(canvas, files, folder / entry.folder)
            entry, new = msgspec.structs.replace(entry, problem=problem), new + (not problem)
        entries[user] = entry
    left = sorted(entries.keys() - students.keys())
    index = Index(source, started, standard_time(due), list(entries.values()), left)
    write_whole(folder / INDEX, msgspec.json.format(msgspec.json.encode(index), indent=1))
    current = {each.folder for each in index.entries}
    for path in folder.iterdir():
        if FOLDER.fullmatch(path.name) and path.name not in current:
            shutil.rmtree(path)
    return index, new


def _entry(student: Json, submission: Json) -> Entry:
    label = re.sub(r"\W", "", (student.get("sortable_name") or student["name"]).lower())
    is_late = submission.get("late_policy_status") == "late"
    return Entry(
        user=str(student["id"]),
        name=student["name"],
        label=label,
        login=student.get("login_id") or "",
        student_number=student.get("sis_user_id") or "",
        email=student.get("email") or "",
        attempt=(submission.get("attempt") or 1) if submission.get("submitted_at") else 0,
        submitted_at=standard_time(submission.get("submitted_at")),
        due_at=standard_time(submission["cached_due_date"]),
        excused=bool(submission.get("excused")),
        late_status=submission.get("late_policy_status") or "",
        seconds_late=int(submission.get("seconds_late") or 0) * is_late,
        group=(submission.get("group") or {}).get("name") or "",
    )


def standard_time(text: str | None) -> str:
    return time.astimezone(timezone.utc).isoformat() if (time := canvas_time(text or "")) else ""


def _download(canvas: Canvas, files: list[Json], folder: Path) -> str:
    """The folder appears whole or not at all. Returns the problem, if there is one."""
    if not files:
        return "Canvas has no file for this attempt: it may be typed text or a link."
    if not all(each.get("url") for each in files):
        return "A file of this attempt is locked, or Canvas is still processing it."
    if sum(each.get("size") or 0 for each in files) > size_limits.READ_BYTES:
        return f"The files are larger than {size_limits.READ_BYTES // size_limits.MB} MB."
    unfinished, names = folder.with_suffix(".part"), set[str]()
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    for file in files:
        name = PurePosixPath(_safe(file.get("display_name") or file["filename"]))
        if name.name.casefold() in names:
            name = name.with_stem(f"{name.stem} ({len(names)})")
        names.add(name.name.casefold())
        try:
            canvas.download(file["url"], file.get("size"), unfinished / name)
        except Refused as error:
            return f"{name} was not downloaded. {error}"
    unfinished.rename(folder)
    return ""


def _safe(name: str) -> str:
    """A student chose it, so it must not leave the folder or be a device, on any system."""
    name = (
        re.sub(r'[\0-\x1f/\\:*?"<>|]', "_", name)
        .encode(errors="replace")[-150:]
        .decode(errors="ignore")
    )
    return re.sub(r"(?i)\A(?=(con|prn|aux|nul|com\d|lpt\d)(\.|\Z)|\Z)", "_", name.rstrip(". "))
