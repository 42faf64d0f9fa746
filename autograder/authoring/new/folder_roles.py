"""Sort the imported folder's files into suites, solutions, stubs, helpers and data."""

import ast
import importlib.util
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.authoring.new.doctest_suites import docstrings_in, doctest_suites
from autograder.authoring.new.folder_modules import ANSWER_NAME, SUITE_NAME, Module, read_folder
from autograder.authoring.new.import_fallbacks import without_fallbacks
from autograder.authoring.new.suite_outline import has_tests, modules_run
from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.source.bindings import Definition, dotted_imports, names_read

_LIBRARIES = {*sys.stdlib_module_names, "gradescope_utils"}
_STARTER = re.compile(r"(?i)start|stub|skeleton|template|framework|student")
_SUPPORT = re.compile(r"(?i)helper|util|data|fixture|cases|common|support|provided|given")


@dataclass
class Roles:
    modules: list[Module]  # All that the folder has.
    others: list[PurePosixPath]  # Not Python.
    has_doctests: bool = False  # Some of the suites were made from doctests.
    suites: list[Module] = field(default_factory=list)
    conftests: list[Module] = field(default_factory=list)
    solutions: dict[str, Module] = field(default_factory=dict)  # By the name that tests import.
    stubs: dict[str, Module] = field(default_factory=dict)  # Those that the folder has already.
    given: list[Module] = field(default_factory=list)
    helpers: list[Module] = field(default_factory=list)  # Modules that only the tests use.
    packages: list[Module] = field(default_factory=list)
    models: dict[str, Module] = field(default_factory=dict)  # Answers that tests compare with.


def roles_in(folder: Path) -> Roles:
    modules, others = read_folder(folder)
    modules = [without_fallbacks(m, modules) if _is_tester(m) else m for m in modules]
    roles = Roles(modules, others)
    roles.conftests = [each for each in modules if each.name == "conftest"]
    roles.suites = [m for m in modules if SUITE_NAME.fullmatch(m.name) and has_tests(m.tree)]
    runs_doctests = any(re.search("Doc(Test|File)Suite", each.text) for each in modules)
    work = [each for each in modules if not SUITE_NAME.fullmatch(each.name)]
    made = doctest_suites(folder, work, others, bool(roles.suites) and not runs_doctests)
    roles.suites, roles.has_doctests = roles.suites + made, bool(made)
    if not roles.suites:
        raise UsageError(
            f"{folder} has no tests in a file such as test_x.py or x_test.py, and no doctests."
        )
    rest = [each for each in modules if each not in (*roles.suites, *roles.conftests)]
    roles.packages = [each for each in rest if each.only_forwards]
    _RoleFinder(roles, [each for each in rest if not each.only_forwards]).sort()
    if not roles.solutions:
        suites = listing(each.path.name for each in roles.suites)
        raise UsageError(f"{folder} has no solution: {suites} imports none of its modules.")
    return roles


class _RoleFinder:
    def __init__(self, roles: Roles, modules: list[Module]) -> None:
        self._roles, self._modules = roles, modules
        self._testers = [*roles.suites, *roles.conftests]
        self._words = {word for each in self._testers for word in names_read(each.tree)}
        roles.models = dict(self._model_answers())

    def sort(self) -> None:
        roles, unsure = self._roles, []
        wanted = dict.fromkeys(name for each in self._testers for name in self._imports(each))
        names = list(wanted)
        for name in names:  # The loop adds to this list.
            namesakes = [each for each in self._modules if each.name == name]
            if namesakes and _is_test_helper(namesakes[0]) and not self._has_suite(name):
                roles.helpers.append(namesakes[0])
                names += [each for each in self._imports(namesakes[0]) if each not in names]
                self._words |= names_read(namesakes[0].tree)
            elif solution := self._solution_for(name, namesakes, names):
                others = [each for each in namesakes if each is not solution]
                starters = (each for each in self._modules if _STARTER.search(str(each.path)))
                others += [
                    m for m in starters if m.name not in names and m.is_a_version_of(solution)
                ]
                if blank := [m for m in others if m.is_unfinished or m.has_a_blank]:
                    roles.stubs[name] = blank[0]
                roles.solutions[name] = solution
                is_sure = name in roles.stubs or self._has_suite(name) or solution.name != name
                unsure += [] if is_sure else [name]
        spare = []
        data = [name for name in unsure if self._is_data(roles.solutions[name])]
        support = [n for n in unsure if n not in data and (roles.stubs or _SUPPORT.search(n))]
        for set_aside in (data, support):
            if len(set_aside) < len(roles.solutions):
                spare += [roles.solutions.pop(name) for name in set_aside]
        self._add_what_solutions_import()
        roles.helpers += [each for each in spare if each not in roles.given]

    def _model_answers(self) -> Iterator[tuple[str, Module]]:
        """A suite that imports two versions of the work compares the student's with the other."""

        def rank(dotted: str, module: Module) -> tuple[bool, ...]:
            is_finished = not (module.has_a_blank or module.is_unfinished)
            return bool(ANSWER_NAME.search(dotted)), is_finished, not self._has_suite(module.name)

        for suite in self._roles.suites:
            names = {*dotted_imports(suite.tree), *modules_run(suite.tree)}
            found = {name: module for name in sorted(names) if (module := self._module_at(name))}
            missing = (n for n in names - found.keys() if n.isidentifier() and not _is_library(n))
            is_one_missing = any(map(self._is_imported_from, missing))
            for name, module in found.items():
                lesser = [m for n, m in found.items() if rank(n, m) < rank(name, module)]
                is_called_so = ANSWER_NAME.search(name) and not self._has_suite(name)
                if any(m is module or m.is_a_version_of(module) for m in lesser) or (
                    is_called_so and module.written & self._words and is_one_missing
                ):
                    yield name, module

    def _module_at(self, dotted: str) -> Module | None:
        parts = tuple(dotted.split("."))
        found = (each for each in self._modules if each.parts[-len(parts) :] == parts)
        return min(found, key=lambda each: len(each.parts), default=None)

    def _add_what_solutions_import(self) -> None:
        roles = self._roles
        importers = [*roles.stubs.values(), *roles.solutions.values()]
        for importer in importers:  # The loop adds to this list.
            examples = "\n".join(text for _, text in docstrings_in(importer.tree))
            in_examples = re.findall(r">>> (?:from|import) (\w+)", examples * roles.has_doctests)
            for name in (*self._imports(importer), *in_examples):
                found = [each for each in self._modules if each.name == name]
                if not found or name in roles.solutions or any(m in importers for m in found):
                    continue
                importers.append(module := found[0])
                is_helpers = module in roles.helpers or name in in_examples or _SUPPORT.search(name)
                holds_answers = module.written & self._words and not is_helpers
                if name.startswith("_") or module.is_named_as_an_answer or holds_answers:
                    roles.solutions[name] = module
                else:
                    roles.given.append(module)
        roles.helpers = [each for each in roles.helpers if each not in roles.given]

    def _solution_for(self, name: str, namesakes: list[Module], taken: list[str]) -> Module | None:
        """The finished module of that name, or else the one that best completes its stub."""
        begun = [each for each in namesakes if not each.is_unfinished]
        if finished := [each for each in begun if not each.has_a_blank]:
            return max(finished, key=self._solution_rank)
        if not namesakes and (_is_library(name) or not self._is_imported_from(name)):
            return None
        used = self._roles.solutions.values()
        others = [m for m in self._modules if m.name not in taken and m not in used]
        others = [m for m in others if m.written & self._words or m.is_named_as_an_answer]
        own = {word for each in namesakes for word in each.defined}
        if begun:  # Only a finished version of the same module can replace it.
            versions = [m for m in others if own <= m.defined.keys() and not m.has_a_blank]
            return max(versions or begun, key=self._solution_rank)
        ranks = {m: (name in m.name, len(m.written & own), *self._solution_rank(m)) for m in others}
        if not others and namesakes and not any(each.written for each in namesakes):
            raise UsageError(f"{namesakes[0].path} is a stub, and no file has its solution.")
        return max(others, key=ranks.__getitem__, default=namesakes[0] if namesakes else None)

    def _solution_rank(self, module: Module) -> tuple[int, ...]:
        return module.is_named_as_an_answer, len(module.written & self._words), -len(module.parts)

    def _is_imported_from(self, name: str) -> bool:
        """Whether the tests import from it a name that is defined here, or are named after it."""
        nodes = [node for each in self._testers for node in ast.walk(each.tree)]
        froms = (n for n in nodes if isinstance(n, ast.ImportFrom) and n.module == name)
        asked = {alias.name for node in froms for alias in node.names}
        asked |= self._words if "*" in asked else set()
        known_as = {n.asname or name for n in nodes if isinstance(n, ast.alias) and n.name == name}
        members = (n for n in nodes if isinstance(n, ast.Attribute))
        asked |= {each.attr for each in members if getattr(each.value, "id", "") in known_as}
        is_folder = any(name in each.parts[:-1] for each in self._modules)
        is_here = any(asked & each.written for each in self._modules)
        return not is_folder and (is_here or self._has_suite(name))

    def _has_suite(self, name: str) -> bool:
        stems = (re.sub(r"^tests?_?|_tests?$", "", each.name) for each in self._roles.suites)
        return name in stems

    def _is_data(self, module: Module) -> bool:
        is_run = any(module.name in modules_run(each.tree) for each in self._testers)
        return not (is_run or any(isinstance(each, Definition) for each in module.tree.body))

    def _imports(self, module: Module, seen: tuple[Module, ...] = ()) -> Iterator[str]:
        """The last part of each module's name, also by way of a package's `__init__.py`."""
        local, models = {each.name for each in self._modules}, self._roles.models
        for node in ast.walk(module.tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [alias.name for alias in node.names if alias.name not in models]
                if isinstance(node, ast.ImportFrom):
                    if not models.keys().isdisjoint(dotted_imports(node)):
                        continue
                    if (node.module or "").partition(".")[0] in _LIBRARIES - local:
                        continue
                    names = [node.module or "", *(each for each in names if each in local)]
                for last in filter(None, (name.rpartition(".")[2] for name in names)):
                    yield last
                    for package in self._roles.packages:
                        if package.name == last and package not in seen:
                            yield from self._imports(package, (*seen, package))
        if module in self._testers:
            yield from sorted(modules_run(module.tree) & local - models.keys())


def _is_tester(module: Module) -> bool:
    return (
        bool(SUITE_NAME.fullmatch(module.name))
        or module.name == "conftest"
        or _is_test_helper(module)
    )


def _is_test_helper(module: Module) -> bool:
    is_among_tests = any(re.search(r"(?i)(^|_)test(s|ing)?($|_)", part) for part in module.parts)
    return is_among_tests or "pytest" in names_read(module.tree)


def _is_library(name: str) -> bool:
    return name in sys.stdlib_module_names or bool(importlib.util.find_spec(name))
