"""Choose or combine a student's attempts, uploads and copies, or say why that is not possible."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from autograder.intake.candidates import Candidates, Task, tests_in
from autograder.intake.contents import CodeFile, Contents, read_contents
from autograder.intake.filenames import as_copy
from autograder.intake.handins import HandIn
from autograder.intake.items import File
from autograder.intake.ungraded_work import work_in_clutter


class Undecided(Exception):
    """The instructor must choose which work to grade. The message says why."""


class _Module(NamedTuple):
    code: CodeFile
    name: str  # The same for copies of one file.
    tasks: set[Task]
    tests: set[str]


class _Attempt(NamedTuple):
    hand_in: HandIn
    contents: Contents
    modules: list[_Module]


def to_grade(hand_ins: Sequence[HandIn], candidates: Candidates) -> HandIn:
    with_files = [each for each in hand_ins if each.items]
    if len(with_files) < 2:
        return _with_note((with_files or hand_ins)[-1], hand_ins)
    attempts = _distinct([_read(each, candidates) for each in with_files])
    times = _times([each.hand_in for each in attempts])
    if times is None:
        return _with_note(_merge_unordered(attempts), hand_ins)
    by_time: dict[float, list[_Attempt]] = {time: [] for time in sorted(times, reverse=True)}
    for time, attempt in zip(times, attempts, strict=True):
        by_time[time].append(attempt)
    newest, *older = by_time.values()
    latest = _read(_merge_unordered(newest), candidates)
    earlier = [attempt for each in older for attempt in each]
    if work_in_clutter(latest.contents, candidates):  # Do not fall back on an earlier upload.
        return latest.hand_in
    if latest.hand_in.origin.site == "brightspace":  # There, each upload may be a single file.
        return _with_note(_with_earlier_uploads(latest, earlier), hand_ins)
    if any(_look_like_parts(latest, each, candidates) for each in earlier):
        raise Undecided("The latest attempt has none of the work of an earlier one")
    return _with_note(latest.hand_in, hand_ins)


def combined(hand_ins: Sequence[HandIn]) -> HandIn:
    """All the items, with what is known of the first hand-in."""
    return replace(hand_ins[0], items=tuple(item for each in hand_ins for item in each.items))


def _read(hand_in: HandIn, candidates: Candidates) -> _Attempt:
    contents = read_contents(hand_in.items, candidates, hand_in.replaced)
    modules = [
        _Module(code, _name(code, candidates), candidates.answers([code.source]), tests)
        for code in contents.code
        for tests in [set() if candidates.is_handed_out(code.source) else tests_in(code.source)]
    ]
    return _Attempt(hand_in, contents, modules)


def _name(code: CodeFile, candidates: Candidates) -> str:
    stem = code.source.path.rpartition(".")[0]
    known = candidates.handout_stem(as_copy(stem, bare_numbers=True).original)
    return known or as_copy(stem).original.casefold()


def _distinct(attempts: list[_Attempt]) -> list[_Attempt]:
    """Without the second copy of an attempt, as in a download that was taken twice."""
    first: dict[object, _Attempt] = {}
    for each in attempts:
        contents = each.contents
        texts = frozenset(code.source.text for code in contents.code)
        others = frozenset((file.name, file.size) for _, file in contents.others)
        unread = (contents.refusal, *contents.unreadable)
        first.setdefault((*(_times([each.hand_in]) or ()), texts, others, unread), each)
    return list(first.values())


def _times(hand_ins: Sequence[HandIn]) -> list[float] | None:
    """Numbers that are higher for later hand-ins; None if the download does not tell."""
    if all(each.origin.site == "canvas" for each in hand_ins):
        uploads = ([i.upload for i in each.items if isinstance(i, File)] for each in hand_ins)
        numbers = [max(each, default=0) for each in uploads]
        return [*numbers] if all(numbers) else None
    try:
        times = [datetime.fromisoformat(each.origin.attempt) for each in hand_ins]
    except ValueError:
        return None
    if all(time.tzinfo for time in times):
        return [time.timestamp() for time in times]
    return [(time.replace(tzinfo=None) - datetime.min).total_seconds() for time in times]


def _merge_unordered(attempts: list[_Attempt]) -> HandIn:
    """Combine hand-ins whose order is unknown, unless they hold two versions of the same work."""
    seen: list[_Module] = []
    for attempt in attempts:
        for one in attempt.modules:
            if any(_are_versions(one, other) for other in seen):
                raise Undecided("It is unclear which attempt is the latest")
        seen += attempt.modules
    return combined([each.hand_in for each in attempts])


def _are_versions(one: _Module, other: _Module) -> bool:
    if one.code.source.text == other.code.source.text:
        return False
    return bool(one.tasks & other.tasks or (one.name == other.name and one.tests and other.tests))


def _look_like_parts(latest: _Attempt, earlier: _Attempt, candidates: Candidates) -> bool:
    """Whether the two look like the parts of one hand-in, rather than a resubmission."""
    (tasks, tests), (old_tasks, old_tests) = (
        _tasks_and_tests(latest.modules),
        _tasks_and_tests(earlier.modules),
    )
    if old_tasks:
        return tasks.isdisjoint(old_tasks) and not candidates.is_complete(tasks)
    return bool(old_tests and not tests)


def _tasks_and_tests(modules: list[_Module]) -> tuple[set[Task], set[str]]:
    tasks = {task for each in modules for task in each.tasks}
    return tasks, {test for each in modules for test in each.tests}


def _with_earlier_uploads(latest: _Attempt, earlier: list[_Attempt]) -> HandIn:
    """Add each earlier file that no later one replaces."""
    used, kept, replaced = [latest.hand_in], [*latest.modules], set[str]()
    data = {file.name for _, file in latest.contents.others}
    for upload in earlier:
        tasks, tests = _tasks_and_tests(kept)
        is_redone = bool(tests and tasks & _tasks_and_tests(upload.modules)[0])
        new = [each for each in upload.modules if not _is_replaced(each, kept, is_redone)]
        others = {file.path: file.name for _, file in upload.contents.others}
        # What could not be read matters only if the work is nowhere else.
        is_unread = upload.contents.is_partly_unread
        if new or (not tasks if is_unread else not data.issuperset(others.values())):
            used.append(upload.hand_in)
            replaced |= {each.code.file.path for each in upload.modules if each not in new}
            replaced |= {path for path, name in others.items() if name in data}
            kept += new
            data.update(others.values())
    return replace(combined(used), replaced=frozenset(replaced))


def _is_replaced(module: _Module, later: list[_Module], is_redone: bool) -> bool:
    tasks, tests = _tasks_and_tests(later)
    namesakes = [each for each in later if each.name == module.name]
    if not module.tasks:
        return bool(namesakes or module.tests & tests or (module.tests and is_redone))
    if any(each.tasks & module.tasks for each in namesakes):
        return True
    if module.tasks <= tasks and (tests or not module.tests):
        return True
    if namesakes or module.tasks & tasks:
        raise Undecided(f"A later upload replaces only a part of {module.code.sent_as}")
    return False


def _with_note(chosen: HandIn, hand_ins: Sequence[HandIn]) -> HandIn:
    times = {each.origin.attempt for each in hand_ins}
    used = {each.origin.attempt for each in hand_ins if set(each.items) & set(chosen.items)}
    if len(times) < 2 or "" in times:
        return chosen
    when = chosen.origin.attempt.replace("T", " ")
    if len(used) > 1:
        note = f"Graded the latest version of each file in {len(times)} uploads, up to {when}."
    elif any(not each.items and each.origin.attempt > chosen.origin.attempt for each in hand_ins):
        note = f"Graded the attempt of {when}, as no later attempt has any files."
    else:
        note = f"Graded the latest of {len(times)} attempts, handed in {when}."
    return replace(chosen, notes=(*chosen.notes, note))
