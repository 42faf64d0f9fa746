"""Frozen dataclasses that are quick to define and to pickle, as every process needs dozens."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda function: function


_Record = TypeVar("_Record")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen_record(kind: type[_Record]) -> type[_Record]:
    """As `dataclass(frozen=True, slots=True)`, which would compile each method for each class."""
    kind.__doc__ = kind.__doc__ or kind.__name__
    made: Any = dataclass(frozen=True, slots=True, repr=False, eq=False)(kind)
    names = [each.name for each in fields(made)]
    values = attrgetter("__class__", *names)

    def written(self: Any) -> str:
        parts = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return f"{type(self).__qualname__}({parts})"

    made.__eq__ = lambda a, b: values(a) == values(b) if type(a) is type(b) else NotImplemented
    made.__hash__ = lambda self: hash(values(self)[1:])
    made.__reduce__ = lambda self: (type(self), values(self)[1:])
    made.__repr__ = written
    return made  # type: ignore[no-any-return]
