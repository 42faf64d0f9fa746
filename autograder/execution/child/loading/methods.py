"""Find a method by any of its accepted spellings."""

from typing import Any

from autograder.base.loose_names import loose
from autograder.execution.protocol.plan import Plan


def members_of(kind: type) -> dict[str, Any]:
    """What a class and its bases define, leaving out what every object has."""
    bases = (base for base in reversed(kind.__mro__) if base is not object)
    return {name: member for base in bases for name, member in vars(base).items()}


def spellings_of(method: str, kind: type, plan: Plan) -> list[str]:
    """The names under which a class has this method, best first. An unwritten stub comes last."""
    accepted = [loose(name) for name in (method, *plan["spellings"].get(method, ()))]
    members = members_of(kind)

    def rank(name: str) -> tuple[bool, bool, int]:
        code = getattr(members[name], "__code__", None)
        is_stub = bool(code and (code.co_filename, code.co_firstlineno) in plan["stub_methods"])
        return is_stub, name != method, accepted.index(loose(name))

    return sorted((name for name in members if loose(name) in accepted), key=rank)
