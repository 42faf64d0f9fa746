"""Whether each criterion has its section on the sheet, and hints."""

from collections.abc import Iterator

from autograder.authoring.verify.audit_result import AuditResult
from autograder.exercise.model import Exercise
from autograder.exercise.sheet import SHEET, is_about, read_sheet, split_sheet


def check_sections(exercise: Exercise) -> AuditResult:
    sections = split_sheet(read_sheet(exercise))
    problems = []
    for criterion in exercise.criteria:
        if criterion.kind.is_manual and not criterion.task:
            continue  # Such as style, which is about all the tasks.
        entry = f"of criteria entry `{criterion.id}`"
        if not criterion.task:
            problems.append(f"rubric.toml: key `task` {entry} is missing.")
        elif not any(is_about(section, criterion.task) for section in sections):
            problems.append(f"{SHEET} has no `## Task {criterion.task}: ...` for `{criterion.id}`.")
        if not (criterion.hints or criterion.kind.is_manual):
            problems.append(f"rubric.toml: key `hints` {entry} is missing.")
    claim = "Every criterion has a section on the sheet, and hints"
    return AuditResult(
        claim, tuple(problems), tuple(_useless_builds_on(exercise)), blocks_use=False
    )


def _useless_builds_on(exercise: Exercise) -> Iterator[str]:
    for criterion in exercise.criteria:
        for earlier in map(exercise.criterion, criterion.builds_on):
            if earlier.targets and set(earlier.targets) <= set(criterion.targets):
                yield (
                    f"`{criterion.id}` builds on `{earlier.id}` to no effect: it also judges"
                    f" {', '.join(earlier.targets)}, so the reference cannot replace that."
                )
