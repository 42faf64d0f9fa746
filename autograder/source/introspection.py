"""Whether a student's code could look inside a function that it is given, such as a stand-in."""

import ast
import re
import sys
from functools import lru_cache

from autograder.exercise.model import loose
from autograder.source.definitions import module_name
from autograder.source.program import Program
from autograder.source.shared_state import STATELESS_LIBRARIES, imported_modules
from autograder.source.tree_nodes import all_nodes

_PLAIN_LIBRARIES = STATELESS_LIBRARIES | {"bisect", "datetime", "decimal", "fractions", "heapq"}
_PLAIN_LIBRARIES |= {"csv", "json", "time"}
# These can reach an attribute by a computed name, or a module that a library has imported.
_REVEALING = re.compile(
    r"[gs]etattr|eval|exec|compile|vars|dir|globals|locals|help|breakpoint|attrgetter|methodcaller"
    r"|update_wrapper|assigned|updated|Formatter|format_map|get_type_hints|make_dataclass|get_ipython"
    r"|sys|os|gc|dis|inspect|builtins|bltns|types|modules|importorskip|MonkeyPatch|ExceptionInfo"
    r"|traceback|tb|(co|f|gi|cr|ag|tb)_(code|frame|consts|back|globals|locals|builtins|names)"
)
_ORDINARY = re.compile(r"__(init|name|main|str|repr|len|eq|ne|[lg][te]|hash|iter|next|future)__")


@lru_cache(maxsize=1)
def may_look_inside(program: Program) -> bool:
    """True when in doubt, which only makes the student's messages less detailed."""
    exercise = program.exercise
    files = (*(each.file for each in program.files), *exercise.stubs, *exercise.given)
    own = {loose(module_name(file)) for file in files} - sys.stdlib_module_names
    libraries = imported_modules(program.statements) - _PLAIN_LIBRARIES
    if any(loose(each) not in own for each in libraries if each):
        return True
    return any(map(_reveals, all_nodes(*program.statements)))


def _reveals(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(value=owner, attr="format"):
            return not isinstance(owner, ast.Constant)  # A format string can read attributes too.
        case ast.Constant(value=str(text)):
            return bool(re.search(r"\{[^{}]*\._", text))
        case ast.Attribute(attr=name) | ast.alias(name=name):
            return _is_unusual_dunder(name) or bool(_REVEALING.fullmatch(name.lstrip("_")))
        case ast.Name(id=name) | ast.keyword(arg=str(name)):
            return _is_unusual_dunder(name) or bool(_REVEALING.fullmatch(name))
        case ast.MatchClass(kwd_attrs=names):
            return any(_is_unusual_dunder(each) for each in names)
        case ast.Call(func=ast.Name(id="wraps") | ast.Attribute(attr="wraps"), args=arguments):
            return len(arguments) != 1 or isinstance(arguments[0], ast.Starred)
    return False


def _is_unusual_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__") and not _ORDINARY.fullmatch(name)
