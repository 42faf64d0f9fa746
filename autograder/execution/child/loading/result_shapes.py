"""Return a stand-in's values in the kind of container that the student's function returns."""

import copy
import dataclasses
import functools
import io
from collections import deque
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import Any

_SEQUENCES = (list, tuple, deque)
_MAX_TRIES = 3


def with_own_shape(stand_in: Callable[..., Any], own: Callable[[], Any]) -> Callable[..., Any]:
    """`own()` gives the student's function, which is tried on copies of the arguments."""
    samples: list[Any] = []

    @functools.wraps(stand_in)
    def shaped(*arguments: Any, **keywords: Any) -> Any:
        if own() and len(samples) < _MAX_TRIES and all(each is None for each in samples):
            samples.append(None)  # Count the try first, as the student's function may recurse.
            with suppress(Exception), redirect_stdout(io.StringIO()):
                spare, spare_keywords = copy.deepcopy((arguments, keywords))
                samples.append(own()(*spare, **spare_keywords))
        result = stand_in(*arguments, **keywords)
        if samples and not any(result is each for each in arguments):
            with suppress(Exception):
                return _reshaped(result, samples[-1])
        return result

    return shaped


def _reshaped(value: Any, sample: Any) -> Any:
    """Only the type and the names of the fields come from the sample, and none of its values."""
    if not isinstance(value, _SEQUENCES):
        return value
    if hasattr(sample, "_fields"):
        return sample._make(value)
    if isinstance(sample, _SEQUENCES):
        return type(sample)(value)
    if isinstance(sample, dict):
        return dict(zip(sample, value, strict=True))
    is_record = dataclasses.is_dataclass(sample)
    names = [field.name for field in dataclasses.fields(sample)] if is_record else vars(sample)
    record = copy.copy(sample)
    for name, item in zip(names, value, strict=True):
        object.__setattr__(record, name, item)
    return record
