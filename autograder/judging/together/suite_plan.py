"""Build the `SuitePlan`: all that a student's process needs in order to run the suites."""

import re
import sys
from collections.abc import Collection
from types import CodeType

from autograder.execution.runner import SuitePlan, with_hooks
from autograder.exercise.model import is_test_file, is_test_module
from autograder.judging import structure
from autograder.judging.together.suite_bundle import SuiteBundle
from autograder.source.bindings import Definition, dotted_imports, first_line_of
from autograder.source.definitions import module_name
from autograder.source.program import Program
from autograder.source.scripts import is_a_program

STRUCTURE_HELPERS = {"assert_fold", "assert_adds_up_by_fold", "assert_made_by", "replaced"}
_WATCHES_LIFETIMES = re.compile(rb"\b(weakref|gc|getrefcount|__del__|tracemalloc)\b")


def compiled_suites(bundle: SuiteBundle) -> dict[str, CodeType]:
    """A module that does not compile is left out. pytest then reports its error."""
    code = {}
    for name, tree in bundle.trees.items():
        try:
            code[name] = compile(with_hooks(tree), name, "exec", dont_inherit=True, optimize=0)
        except SyntaxError as error:
            bundle.errors[name] = error
    return code


def suite_plan(
    bundle: SuiteBundle,
    code: dict[str, CodeType],
    paths: list[str],
    program: Program,
    stand_ins: Collection[str],
) -> SuitePlan:
    exercise, words, copies = program.exercise, bundle.words, _copies(program, bundle)
    with_work = {exercise.targets[name].module for name in program.found}
    watching = [name for name in code if _WATCHES_LIFETIMES.search(bundle.files[name])]
    if not (set(watching) <= set(paths) and program.all_words.isdisjoint(("weakref", "__del__"))):
        watching = paths
    imports_again = not words.isdisjoint(("reload", "modules", "exec_module", "load_module"))
    programs = [
        module_name(each)
        for each in program.handout.reference
        if is_a_program(each, printing_counts=imports_again)
    ]
    may_run_a_file = programs or not words.isdisjoint(("runpy", "exec"))
    texts = _texts(program, stand_ins if may_run_a_file else ())
    watched = () if words.isdisjoint(STRUCTURE_HELPERS) else exercise.targets
    return SuitePlan(
        folder=f"solutions/{exercise.name}",
        paths=paths,
        files={name: texts[path].encode() for name, path in copies.items()} | bundle.files,
        hidden_data=_watched_data(bundle, program),
        copies=copies,
        code=code,
        own_modules=bundle.modules,
        has_conftest=not code.keys().isdisjoint(("conftest.py", "../conftest.py")),
        plugins=bundle.plugins,
        # A script is left out, so that importing it runs it, unless a name in it is judged.
        homes={
            module_name(stub): bundle.wanted[stub.path]
            for stub in exercise.stubs
            if module_name(stub) in with_work
            or not (is_test_module(stub.path) or stub.path in exercise.scripts)
        },
        programs=programs,
        methods=sorted(program.handout.methods),
        unwritten=[
            name for name in exercise.targets if not (program.is_started(name) or name in stand_ins)
        ],
        libraries=[*dotted_imports(*program.statements)],
        patched=bundle.patched,
        builds={name: structure.source_facts_of(name, program) for name in watched},
        purpose_for_fakes=structure.purpose_for_fakes(program) if watched else "calls",
        watch_lifetimes=watching,
        sleeps="time" in words or bundle.may_read_a_clock,
        uses_any="ANY" in words,
        starts_python=not words.isdisjoint(("subprocess", "popen")),
    )


def _watched_data(bundle: SuiteBundle, program: Program) -> list[str]:
    """If a student's code opens a hidden file that it does not name, a test gave it the name."""
    files = tuple(each.file for each in program.files)
    if set(files) <= set(program.handout.reference):  # What it opens, students may open too.
        return bundle.hidden_data
    code = "".join(file.text for file in files)
    return [name for name in bundle.hidden_data if name.rpartition("/")[2] in code]


def _texts(program: Program, stand_ins: Collection[str]) -> dict[str, str]:
    """By path. A suite may run a file itself, so there an import replaces each stand-in's `def`."""
    lines = {each.file.path: each.file.text.split("\n") for each in program.files}
    for target in program.found.keys() & stand_ins:
        home = program.exercise.targets[target].module
        for site in program.found[target].copies:
            if isinstance(node := site.statement, Definition):
                first, last = first_line_of(node), node.end_lineno or node.lineno
                line = f"from stand_in_{home} import {target} as {site.spelling}"
                lines[site.file.path][first - 1 : last] = [line, *[""] * (last - first)]
    return {path: "\n".join(own) for path, own in lines.items()}


def _copies(program: Program, bundle: SuiteBundle) -> dict[str, str]:
    """A suite may read the student's files. For each name, the path of the file to put there."""
    stubs = {module_name(stub) for stub in program.exercise.stubs}
    taken = {*sys.stdlib_module_names, *bundle.imports, "__init__", "__main__"}
    copies = {}
    for parsed in program.files:
        name = module_name(parsed.file)
        if name in stubs or not (is_test_file(parsed.file) or name in taken):
            copies[f"{name}.py"] = parsed.file.path
    copies |= {name: each.file.path for name, each in program.scripts.items() if each.file}
    for name, found in reversed(program.found.items()):
        home = f"{program.exercise.targets[name].module}.py"
        if program.is_started(name) and home not in program.exercise.scripts:
            copies[home] = found.site.file.path
    return {name: path for name, path in copies.items() if name not in bundle.files}
