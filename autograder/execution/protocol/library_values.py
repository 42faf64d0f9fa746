"""Values of libraries that cross as a few plain parts, and are built again by their constructor.

No library is imported before one of its values arrives.
"""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from operator import attrgetter
from typing import Any, NamedTuple

# Their values cross as such only in an exercise that names them. Elsewhere a number is a float.
OPTIONAL_LIBRARIES = frozenset({"decimal", "fractions", "numpy", "pandas"})


class LibraryValue(NamedTuple):
    library: str
    type_name: str
    parts: Callable[[Any], Any]
    build: Callable[..., Any] | None = None  # From the library and the parts; else by the type.
    refill: Callable[[Any, Any], object] | None = None  # For one that can change.

    def made_of(self, parts: Any) -> Any:
        library = import_module(self.library)
        if self.build:
            return self.build(library, *parts)
        return getattr(library, self.type_name)(*parts)


def _array_parts(array: Any) -> Any:
    if array.dtype.kind in "biufcmMSU":
        return array.dtype.str, array.shape, array.tobytes()
    return "O", array.shape, array.ravel().tolist()


def _array(numpy: Any, dtype: str, shape: tuple[int, ...], content: Any) -> Any:
    if dtype == "O":
        return numpy.fromiter(content, object, len(content)).reshape(shape)
    if numpy.dtype(str(dtype)).kind not in "biufcmMSU":  # Bytes must never become pointers.
        raise ValueError("not a plain kind of array")
    return numpy.frombuffer(content, str(dtype)).reshape(shape).copy()


def _column(column: Any) -> Any:
    """The values of a series or an index, as an array of NumPy or of pandas."""
    return column.to_numpy() if type(column.dtype).__module__.startswith("numpy") else column.array


def _series(pandas: Any, values: Any, index: Any = None, name: Any = None) -> Any:
    return pandas.Series(values, index, values.dtype, name)


def _frame(pandas: Any, index: Any, labels: Any, *columns: Any) -> Any:
    series = {place: _series(pandas, each) for place, each in enumerate(columns)}
    frame = pandas.DataFrame(series, pandas.RangeIndex(len(index)))
    frame.index, frame.columns = index, labels
    return frame


def _index(pandas: Any, values: Any, name: Any, frequency: str | None) -> Any:
    index = pandas.Index(values, values.dtype, name=name, tupleize_cols=False)
    return type(index)(index, freq=frequency) if frequency and values.dtype.kind in "mM" else index


def _timestamp(pandas: Any, moment: Any, zone: Any) -> Any:
    stamp = pandas.Timestamp(moment[()])
    return stamp.tz_localize("UTC").tz_convert(zone) if zone else stamp


def _moment(value: Any) -> Any:
    return import_module("numpy").array(value.to_numpy())


def _folded(type_name: str) -> Callable[..., Any]:
    return lambda library, fold, *parts: getattr(library, type_name)(*parts, fold=fold)


_DAY, _CLOCK = ("year", "month", "day"), ("hour", "minute", "second", "microsecond", "tzinfo")
_VALUES = (
    LibraryValue("builtins", "complex", attrgetter("real", "imag")),
    LibraryValue("builtins", "slice", attrgetter("start", "stop", "step")),
    LibraryValue("builtins", "bytearray", lambda value: [bytes(value)], None, bytearray.__init__),
    LibraryValue(
        "fractions",
        "Fraction",
        attrgetter("numerator", "denominator"),
        lambda library, above, below: library.Fraction(above, int.__int__(below)),
    ),
    LibraryValue("decimal", "Decimal", lambda value: [str(value)]),
    LibraryValue("datetime", "date", attrgetter(*_DAY)),
    LibraryValue("datetime", "time", attrgetter("fold", *_CLOCK), _folded("time")),
    LibraryValue("datetime", "datetime", attrgetter("fold", *_DAY, *_CLOCK), _folded("datetime")),
    LibraryValue("datetime", "timedelta", attrgetter("days", "seconds", "microseconds")),
    LibraryValue("datetime", "timezone", lambda zone: zone.__getinitargs__()),
    LibraryValue("zoneinfo", "ZoneInfo", lambda zone: [zone.key]),
    LibraryValue("uuid", "UUID", lambda value: [value.hex]),
    *(
        LibraryValue("pathlib", name, lambda path: [str(path)])
        for name in ("Path", "PurePosixPath", "PureWindowsPath")
    ),
    LibraryValue(
        "numpy", "ndarray", _array_parts, _array, lambda old, new: old.__setitem__(..., new)
    ),
    LibraryValue(
        "numpy", "dtype", lambda dtype: [dtype.str], lambda numpy, name: numpy.dtype(str(name))
    ),
    LibraryValue(
        "pandas",
        "DataFrame",
        lambda frame: [frame.index, frame.columns, *(_column(each) for _, each in frame.items())],
        _frame,
        lambda old, new: old._update_inplace(new),
    ),
    LibraryValue(
        "pandas",
        "Series",
        lambda series: [_column(series), series.index, series.name],
        _series,
        lambda old, new: old._update_inplace(new),
    ),
    LibraryValue(
        "pandas",
        "Index",
        lambda index: [_column(index), index.name, getattr(index, "freqstr", None)],
        _index,
    ),
    LibraryValue(
        "pandas",
        "RangeIndex",
        attrgetter("start", "stop", "step", "name"),
        lambda pandas, *parts: pandas.RangeIndex(*parts[:3], name=parts[3]),
    ),
    LibraryValue(
        "pandas",
        "MultiIndex",
        lambda index: [list(index.levels), list(index.codes), None, list(index.names)],
    ),
    LibraryValue(
        "pandas",
        "Categorical",
        attrgetter("codes", "categories", "ordered"),
        lambda pandas, *parts: pandas.Categorical.from_codes(*parts),
    ),
    LibraryValue(
        "pandas",
        "ExtensionArray",
        lambda array: [list(array), str(array.dtype)],
        lambda pandas, items, dtype: pandas.array(items, str(dtype)),
    ),
    LibraryValue("pandas", "Timestamp", lambda stamp: [_moment(stamp), stamp.tz], _timestamp),
    LibraryValue(
        "pandas",
        "Timedelta",
        lambda span: [_moment(span)],
        lambda pandas, span: pandas.Timedelta(span[()]),
    ),
    LibraryValue("pandas", "Period", lambda period: [str(period), period.freqstr]),
    LibraryValue("pandas", "Interval", attrgetter("left", "right", "closed")),
    LibraryValue("pandas", "NAType", lambda _: [], lambda pandas: pandas.NA),
    LibraryValue("pandas", "NaTType", lambda _: [], lambda pandas: pandas.NaT),
)
BY_NAME = {each.type_name: each for each in _VALUES}


@lru_cache(maxsize=1024)
def library_value_for(kind: type) -> LibraryValue | None:
    for base in kind.__mro__:
        known = BY_NAME.get(base.__name__)
        if known and str(base.__module__).partition(".")[0] == known.library:
            return known
    return None
