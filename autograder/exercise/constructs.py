"""What a rubric's `forbid` and `require` may name."""

from dataclasses import dataclass

from autograder.base.phrases import suggestion
from autograder.exercise.tables import TomlTable

_ALONE = ("loops", "comprehensions", "recursion")
_WITH_A_NAME = ("call", "import")


@dataclass(frozen=True, slots=True)
class Construct:
    kind: str
    name: str = ""  # For `call` and `import`. It may be dotted.

    def __str__(self) -> str:
        return f"{self.kind} {self.name}".strip()


def read_constructs(entry: TomlTable) -> tuple[tuple[Construct, ...], tuple[Construct, ...]]:
    """What a criterion forbids, and what it requires."""
    forbidden, required = (
        tuple(_construct(entry, key, text) for text in entry.texts(key))
        for key in ("forbid", "require")
    )
    for construct in required:
        if construct in forbidden:
            entry.refuse("require", f"has `{construct}`, which is also in `forbid`")
    return forbidden, required


def _construct(entry: TomlTable, key: str, text: str) -> Construct:
    kind, _, name = " ".join(text.removesuffix("()").split()).partition(" ")
    is_named = kind in _WITH_A_NAME and all(map(str.isidentifier, name.split(".")))
    if not is_named and (name or kind not in _ALONE):
        choices = f" (the choices are {', '.join(_ALONE)}, call NAME and import NAME)"
        entry.refuse(key, f"has `{text}`, which is unknown{suggestion(text, _ALONE) or choices}")
    return Construct(kind, name)
