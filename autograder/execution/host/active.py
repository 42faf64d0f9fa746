"""The student whose code the suites' imported names lead to just now."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from autograder.execution.host.display import shorten

if TYPE_CHECKING:
    from autograder.execution.host.student_code import Student

_students: list["Student"] = []


@contextmanager
def as_active_student(student: "Student") -> Iterator[None]:
    _students.append(student)
    try:
        yield
    finally:
        _students.pop()
        student.close()


def active_student() -> "Student":
    if not _students:
        raise LookupError("The student's code can be called only inside a test, under `grade`.")
    return _students[-1]


def has_active_student() -> bool:
    return bool(_students)


def is_guarded() -> bool:
    return bool(_students and _students[-1].stand_ins)


def show(value: Any) -> str:
    """A value as short text. Put every value from the student's code through it."""
    return shorten(value, guarded=is_guarded())
