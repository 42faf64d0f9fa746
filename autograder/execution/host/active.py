"""The student who is being graded. Proxies send their calls to that student's code."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, Protocol

from autograder.execution.host.display import as_typed, shorten
from autograder.source.program import Program


class StudentCode(Protocol):
    """What a proxy needs of a student's code."""

    program: Program
    is_in_a_test: bool

    @property
    def stand_ins(self) -> frozenset[str]: ...
    def require(self, target: str) -> None: ...
    def call(self, callee: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any: ...
    def refuse(self, why: str) -> NoReturn: ...
    def close(self) -> None: ...


class NoActiveStudent(LookupError):
    count = 0  # A suite may catch this error, so the grader counts how often it was raised.


_students: list[StudentCode | None] = [None]


@contextmanager
def as_active_student(student: StudentCode | None) -> Iterator[None]:
    """Close the student's process at the end. Pass None while a suite is being imported."""
    _students.append(student)
    try:
        yield
    finally:
        _students.pop()
        if student:
            student.close()


def active_code() -> StudentCode:
    if _students[-1] is None:
        NoActiveStudent.count += 1
        raise NoActiveStudent("The student's code can be called only under `grade`.")
    return _students[-1]


def has_active_student() -> bool:
    return _students[-1] is not None


def is_under_grade() -> bool:
    """False under plain pytest. True while `grade` imports a suite, even with no student yet."""
    return len(_students) > 1


def reference_stands_in() -> bool:
    return bool(_students[-1] and _students[-1].stand_ins)


def show_as_typed(value: Any) -> str:
    """Write an argument as a student would type it: `Card(Face.ACE, Suit.CLUB)`, not `AC`."""
    return as_typed(value) or show(value)


def show(value: Any) -> str:
    """Write a value as short text. Use it for every value that comes from the student's code."""
    return shorten(value, hides_long_text=reference_stands_in())
