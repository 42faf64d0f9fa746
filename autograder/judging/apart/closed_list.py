"""Everything that a suite may import and use, and still run apart.

Running apart imitates Python through proxies, so this list holds only what is known to behave the
same that way: plain data, exceptions, the student's objects, plain callbacks, printed text,
parameters and the helpers. Any other suite runs together. Never add an entry to fix one case.
"""

import builtins
import itertools
import math
import string
from collections import Counter, OrderedDict, defaultdict, deque
from random import Random


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _public(*owners: object) -> frozenset[str]:
    return frozenset(name for owner in owners for name in dir(owner) if name[0] != "_")


HELPERS = _words(
    """assert_adds_up_by_fold assert_fold assert_made_by check_all fresh_process is_started
    is_well_mixed one_of printed raises replaced result run_all run_script sequence show table
    works"""
)
LIBRARIES = {
    "__future__": _words("annotations"),
    "autograder.testing": HELPERS,
    "collections": _words("Counter OrderedDict defaultdict deque namedtuple"),
    "contextlib": _words("ExitStack redirect_stdout suppress"),
    "copy": _words("copy deepcopy"),
    "dataclasses": _words("dataclass"),
    "enum": _words("Enum IntEnum auto"),
    "functools": _words("partial reduce"),
    "io": _words("StringIO"),
    "itertools": _public(itertools),
    "math": _public(math),
    "pytest": _words("approx fail fixture mark.criterion mark.parametrize param raises skip"),
    "random": _words("Random"),  # Not `seed`, which would have to reach the student's process.
    "re": _words("compile escape findall fullmatch match search split sub"),
    "string": _public(string),
    "typing": _words("NamedTuple"),
}
# Allowed only with `fresh_process`, to wait between two starts. Timing a call would be wrong apart.
BESIDE_FRESH_PROCESS = {"time": _words("sleep time")}

# If a suite matches the pattern, work that uses one of the names could behave differently apart.
UNLESS_THE_WORK_HAS = {
    r"\bcapsys\b|\bredirect_stdout\b": _words("__stderr__ __stdout__ logging stderr stdout"),
    r"": _words("__del__ getsource weakref"),  # Apart, objects are not freed, and have no source.
    r"\blambda\b|\n +def ": _words("__defaults__ co_argcount getfullargspec signature"),
}

_EXCEPTIONS = {
    n for n, v in vars(builtins).items() if type(v) is type and issubclass(v, BaseException)
}
BUILT_INS = _EXCEPTIONS | _words(
    """NotImplemented abs all any bin bool bytes callable chr dict divmod enumerate filter float
    format frozenset getattr hash hex int isinstance iter len list map max min next object oct ord
    pow range repr reversed round set setattr sorted str sum tuple zip"""
)
# The attributes of the exercise's own classes are allowed too.
ATTRIBUTES = _public(
    *(str, bytes, int, float, list, tuple, set, dict, deque, Counter, OrderedDict, defaultdict),
    Random,
) | _words(
    """__name__ args arguments enter_context err errors exit_status findall from_iterable fullmatch
    getvalue group groups match name out output printed read readouterr result search sub text
    value"""
)
FIXTURES = _words("capsys")
SETTINGS = _words("markers minversion norecursedirs pythonpath testpaths")  # Of pytest.
