"""The top-level names of a solution, and how they depend on each other."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from autograder.authoring.new.draft import DraftCriterion
from autograder.exercise.stubs import NamedFunction
from autograder.source.bindings import Definition, bindings, needed_for, without_docstring


class Solution:
    def __init__(self, modules: Mapping[str, str]) -> None:
        self.trees = {module: ast.parse(text) for module, text in modules.items()}
        self.module_of: dict[str, str] = {}
        self.nodes: dict[str, ast.AST] = {}
        for module, tree in self.trees.items():
            for name, node in (each for statement in tree.body for each in bindings(statement)):
                if not isinstance(node, ast.alias) and not name.startswith("__"):
                    self.module_of[name], self.nodes[name] = module, node
        self.given: set[str] = set()  # Names that are already finished in the author's stubs.
        self.reached_by = cache(self._reached_by)

    def _reached_by(self, name: str) -> set[str]:
        statements = [each for tree in self.trees.values() for each in tree.body]
        code = [each for each in statements if not isinstance(each, ast.Import | ast.ImportFrom)]
        return {each for s in needed_for([name], code) for each, _ in bindings(s)} - {name}

    def takes_input(self, name: str) -> bool:
        """If it does not, a single example of it is the whole answer."""
        node = self.nodes.get(name)
        if isinstance(node, NamedFunction | ast.Lambda):
            return bool(ast.unparse(node.args))
        return not isinstance(node, ast.expr)

    def bases_of(self, name: str) -> set[str]:
        classes = (self.nodes.get(each) for each in (name, *self.reached_by(name)))
        return {ast.unparse(base) for each in classes for base in getattr(each, "bases", ())}

    def link(self, criteria: Sequence[DraftCriterion]) -> None:
        """Fill in `builds_on`, from what the solution and the tests use."""
        by_id = {each.id: each for each in criteria}

        def leads_to(start: DraftCriterion, goal: DraftCriterion) -> bool:
            return start is goal or any(leads_to(by_id[each], goal) for each in start.builds_on)

        for criterion in criteria:
            own = {*criterion.judges, *criterion.uses}
            used = own.union(*map(self.reached_by, own)) - set(criterion.judges)
            for other in criteria:
                if (
                    other.uses
                    and used.intersection(other.judges)
                    and not leads_to(other, criterion)
                ):
                    criterion.builds_on.append(other.id)

    def described(self, names: Iterable[str], stubs: "Solution") -> str:
        """The task sheet's text for these names. It quotes only the stubs, which students get."""
        parts = []
        for name in names:
            node, file = stubs.nodes.get(name), f"`{self.module_of.get(name)}.py`"
            if name.endswith(".py"):
                docstring = ast.get_docstring(stubs.trees[name.removesuffix(".py")])
                parts += [f"Write the program `{name}`.", _as_markdown(docstring or "")]
            elif isinstance(node, Definition):
                parts += [f"In {file}, write {_signature(node)}.", _text_of(node)]
                for member in without_docstring(node):
                    if isinstance(node, ast.ClassDef) and isinstance(member, NamedFunction):
                        parts.append(f"{_signature(member)}: {_text_of(member)}".rstrip(": "))
            else:
                parts.append(f"In {file}, define `{name}`.")
        return "\n\n".join(filter(None, parts))


def _signature(node: Definition) -> str:
    if isinstance(node, ast.ClassDef):
        return f"the class `{node.name}`"
    return f"`{node.name}({ast.unparse(node.args)})`"


def _text_of(node: Definition) -> str:
    return _as_markdown(ast.get_docstring(node) or "")


def _as_markdown(docstring: str) -> str:
    text = re.sub(r"(?m)^ *>>> .*(\n.*\S.*)*", r"\n```pycon\n\g<0>\n```", docstring)
    return re.sub(r"\n{3,}", "\n\n", text)
