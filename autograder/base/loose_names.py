"""Match `parseAll` with `parse_all`. A student's process imports this, so keep it light."""

from functools import lru_cache


@lru_cache(maxsize=8192)
def loose(name: str) -> str:
    """A name without its letter case and its inner underscores."""
    core = name.strip("_")
    return name.replace(core, core.replace("_", "").lower(), 1)
