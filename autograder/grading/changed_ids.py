"""Follow a student whose id changes, as when emailed work arrives on the course site too."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.base.records import Submission
from autograder.results.overrides.mark import Mark, code_version
from autograder.results.people.students import StudentFinder
from autograder.results.store.history import History
from autograder.results.store.run import Run


def possible_ids(old: Submission, others: Sequence[Submission], names: StudentFinder) -> list[str]:
    """Which of `others` may be this student: by the site's number if there is one, or by name."""
    if not old.origin.site_id:
        return names.called(old.student)
    key = old.origin.site, old.origin.site_id
    return [each.id for each in others if (each.origin.site, each.origin.site_id) == key]


def move_marks(history: History, earlier: Run, run: Run) -> None:
    """Marks go to a new id only if the work is the same too, and nobody else fits."""
    gone = [work for name, work in earlier.work.items() if name not in run.work]
    new = [work for name, work in run.work.items() if name not in earlier.work]
    names = StudentFinder(new if gone else ())
    pairs = [
        (old.id, name)
        for old in gone
        if old.origin.site != "moodle"  # Its numbers may be another assignment's.
        for name in possible_ids(old, new, names)
        if code_version(old) == code_version(run.work[name])
    ]
    ends = [name for pair in pairs for name in pair]
    ids = {old: name for old, name in pairs if ends.count(old) == ends.count(name) == 1}
    if 2 * (len(gone) - len(ids)) >= len(earlier.work):  # It may be another section.
        return
    if marks := [m for m in history.current(Mark) if m.student in ids.keys() - earlier.namesakes]:
        moved = [replace(mark, student=ids[mark.student]) for mark in marks]
        history.save("Marks moved to a student's new id", moved, marks, can_undo=False)
