"""Give a submission names and steps of its own, without a change to what it does."""

import ast
import builtins
import itertools
import random
import re
from dataclasses import replace

from autograder.base.records import SourceFile

_BEFORE = ("", "the_", "my_", "a_", "this_", "given_", "some_", "our_")
_AFTER = ("", "_in", "_now", "_here", "1", "2", "_val", "_x")
_RESULTS = ("result", "answer", "out", "res", "outcome", "ret", "final", "done")


def in_own_words(file: SourceFile, chance: random.Random) -> SourceFile:
    """Parameters, local names and tests are renamed, and some results get a name."""
    try:
        tree = ast.parse(file.text)
    except SyntaxError:
        return file
    text = _with_named_results(file.text, tree, chance)
    names = {old: chance.choice(_BEFORE) + old + chance.choice(_AFTER) for old in _locals(tree)}
    names |= {old: f"{old}_{chance.randrange(100)}" for old in re.findall(r"def (test_\w+)", text)}
    text = re.sub(r"(?<![\w.])\w+", lambda word: names.get(word[0], word[0]), text)
    return replace(file, text=text)


def _locals(tree: ast.Module) -> list[str]:
    """Those that are neither a global of the file as well, nor a word in one of its texts."""
    inner, outer = set[str](), set(vars(builtins))
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for statement in tree.body:
        is_function = isinstance(statement, ast.FunctionDef)
        for node in ast.walk(statement):
            match node:
                case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()) if is_function:
                    inner.add(name)
                case ast.Name(id=name) if not is_function:
                    outer.add(name)
                case ast.FunctionDef(name) | ast.alias(name) | ast.ImportFrom(str(name)):
                    outer.add(name)
                case ast.Constant(str(text)) if node not in docstrings:
                    outer.update(re.findall(r"\w+", text))
    return sorted(inner - outer)


def _with_named_results(text: str, tree: ast.Module, chance: random.Random) -> str:
    lines, numbers = text.split("\n"), itertools.count(1)
    for node in (each for each in ast.walk(tree) if isinstance(each, ast.Return)):
        if node.lineno == node.end_lineno and chance.random() < 0.4:
            name = f"{chance.choice(_RESULTS)}{next(numbers)}"
            named = rf"\1{name} = \2\n\1return {name}"
            lines[node.lineno - 1] = re.sub(r"^( +)return (.+)", named, lines[node.lineno - 1])
    return "\n".join(lines)
