"""The student whose code the suites' imported names lead to just now."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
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
    def require_session(self, session: object) -> None: ...
    def call(self, callee: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any: ...
    def refuse(self, why: str) -> NoReturn: ...
    def close(self) -> None: ...


class NoActiveStudent(LookupError):
    count = 0  # A suite may catch it, but the count still tells that it needed a student.


_students: list[StudentCode | None] = [None]


@contextmanager
def as_active_student(student: StudentCode) -> Iterator[None]:
    with closing(student), _leading_to(student):
        yield


def without_active_student() -> Any:
    return _leading_to(None)


@contextmanager
def _leading_to(student: StudentCode | None) -> Iterator[None]:
    _students.append(student)
    try:
        yield
    finally:
        _students.pop()


def active_code() -> StudentCode:
    if _students[-1] is None:
        NoActiveStudent.count += 1
        raise NoActiveStudent("The student's code can be called only under `grade`.")
    return _students[-1]


def has_active_student() -> bool:
    return _students[-1] is not None


def is_under_grade() -> bool:
    """Also while `grade` imports a suite, when there is no student yet."""
    return len(_students) > 1


def reference_stands_in() -> bool:
    return bool(_students[-1] and _students[-1].stand_ins)


def show_as_typed(value: Any) -> str:
    """For an argument in a call that a student is to try: `Card(Face.ACE, Suit.CLUB)` for `AC`."""
    return as_typed(value) or show(value)


def show(value: Any) -> str:
    """A value as short text. Put every value from the student's code through it."""
    return shorten(value, hides_long_text=reference_stands_in())
