"""Compile each top-level statement by itself, so that the others still run if one fails."""

import ast
import builtins
import sys
import warnings
from functools import cache
from types import CodeType
from typing import NamedTuple

from autograder.base.records import SourceFile
from autograder.execution.host.visible_steps import with_visible_steps
from autograder.execution.protocol.plan import Binding, Module, Plan, Statement
from autograder.exercise.model import is_test_file, loose
from autograder.exercise.stubs import is_stub
from autograder.source.annotations import compiler_flags, with_dispatch_types
from autograder.source.bindings import bindings, names_read
from autograder.source.clocks import may_read_a_clock
from autograder.source.definitions import State, module_name
from autograder.source.pieces import Broken, Parsed
from autograder.source.program import Program
from autograder.source.scripts import importable, loaded_part

_READING_OUTPUT = ("capsys", "printed", "redirect_stdout")


class Piece(NamedTuple):
    """One top-level statement of the student's. `targets` are the judged names that it defines."""

    file: SourceFile
    node: ast.stmt | Broken
    broken: Broken | None
    targets: frozenset[str]

    @property
    def line(self) -> int:
        return self.node.first_line if isinstance(self.node, Broken) else self.node.lineno

    @property
    def uses(self) -> set[str]:
        """The names on which an assignment's value depends."""
        if isinstance(self.node, ast.Assign | ast.AnnAssign):
            return names_read(self.node)
        return set()


class Compiled:
    def __init__(self, program: Program, *, is_together: bool, visible_steps: bool = False) -> None:
        self._program, self._visible_steps = program, visible_steps
        self._is_together = is_together
        self.pieces: list[Piece] = []  # By statement id.
        exercise = program.exercise
        self._targets = {name: name for name in exercise.targets} | {
            word: target.name for word in program.all_words if (target := exercise.target_for(word))
        }
        self._homes = {name: target.module for name, target in exercise.targets.items()}
        self._bindings = _bindings_by_statement(program)
        files = [parsed.file for parsed in program.files]
        paths = [file.path for file in files]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            modules = [self._module(parsed) for parsed in program.files]
        self.plan = Plan(
            modules=modules,
            given={module_name(file): _compile_given(file) for file in exercise.given},
            attachments=_data_files(program),
            homes=self._homes,
            found_in={
                name: paths.index(found.site.file.path) for name, found in program.found.items()
            },
            targets=self._targets,
            judged=[name for each in exercise.criteria for name in each.judges],
            spellings=dict(exercise.spellings),
            words=program.all_words,
            stub_methods=[
                (found.site.file.path, method.lineno)
                for found in program.found.values()
                if isinstance(found.site.value, ast.ClassDef)
                for method in found.site.value.body
                if isinstance(method, ast.FunctionDef) and is_stub(method)
            ],
            runs_together=is_together,
            reads_output=not program.handout.suite_words.isdisjoint(_READING_OUTPUT),
            reads_a_clock=any(may_read_a_clock(each.text) for each in (*files, *exercise.given)),
            texts={},
            scripts={},
        )
        if is_together or program.handout.runs_scripts:
            self._add_sources()

    def _add_sources(self) -> None:
        files = [parsed.file for parsed in self._program.files]
        given = [SourceFile(f"<given>/{e.path}", e.text) for e in self._program.exercise.given]
        self.plan["texts"] = {file.path: file.text for file in (*files, *given)}
        self.plan["scripts"] = {
            name: (script.file.path, importable(script.file, files, given))
            for name, script in self._program.scripts.items()
            if script.file
        }

    def piece_of(self, target: str) -> int:
        """The id of the statement that defines a target."""
        node = self._program.found[target].site.statement
        return next(index for index, piece in enumerate(self.pieces) if piece.node is node)

    def _module(self, parsed: Parsed) -> Module:
        file = parsed.file
        words = self._program.all_words
        if self._is_together:  # A suite in the student's process can see how the code was compiled.
            words = words | self._program.handout.suite_words
        flags = compiler_flags(file.text, words)
        nodes: list[ast.stmt | Broken] = [*parsed.broken, *parsed.statements]
        statements = [self._statement(node, file, flags) for node in nodes]
        for node, statement in zip(nodes[1:], statements[1:], strict=True):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                statement["code"] = None  # Compiled alone, a string would become the docstring.
        if self._program.is_script(file):
            judged = [found.site.spelling for found in self._program.found.values()]
            loaded = loaded_part(parsed.statements, judged)
            for node, statement in zip(nodes, statements, strict=True):
                statement["code"] = statement["code"] if node in loaded else None
        return Module(
            name=module_name(file),
            path=file.path,
            statements=statements,
            is_notebook=bool(file.cells) or "\n# In[" in file.text or "by Colab" in file.text[:200],
            is_needed=self._is_needed(file),
            has_tests=bool(self._program.tests[file.path]),
            open_names=self._open_names(file),
        )

    def _statement(self, node: ast.stmt | Broken, file: SourceFile, flags: int) -> Statement:
        code, broken = None, None
        if isinstance(node, Broken):
            names, broken = list(node.names), node
        else:
            names = [name for name, _ in bindings(node)]
            try:
                tree = ast.Module([self._rewritten(node)], [])
                code = compile(tree, file.path, "exec", flags, dont_inherit=True, optimize=0)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                line = getattr(error, "lineno", None) or node.lineno
                message = getattr(error, "msg", "the code is nested too deeply")
                broken = Broken(line, message, tuple(names), node.lineno)
        bound = self._bindings.get(id(node), [])
        self.pieces.append(Piece(file, node, broken, frozenset(each["target"] for each in bound)))
        return Statement(
            id=len(self.pieces) - 1,
            code=code,
            names=names,
            bindings=bound,
            is_risky=not self._is_harmless(node),
        )

    def _rewritten(self, node: ast.stmt) -> ast.stmt:
        if not self._program.all_words.isdisjoint(("singledispatch", "singledispatchmethod")):
            node = with_dispatch_types(node)
        return with_visible_steps(node) if self._visible_steps else node

    def _is_harmless(self, node: ast.stmt | Broken) -> bool:
        """Whether the statement can neither hang nor crash the process."""
        match node:
            case ast.FunctionDef(decorator_list=[], args=ast.arguments(defaults=[], kwonlyargs=[])):
                return True
            case ast.ImportFrom(module=str(module)) | ast.Import(names=[ast.alias(name=module)]):
                homes = self._homes.values()
                return module.partition(".")[0] in sys.stdlib_module_names or module in homes
            case ast.Expr(value=ast.Constant()):
                return True
        return False

    def _is_needed(self, file: SourceFile) -> bool:
        """Whether a module defines a target, or a function may import it later."""
        program, name = self._program, module_name(file)
        if any(found.site.file is file for found in program.found.values()):
            return True
        if is_test_file(file) or name in sys.stdlib_module_names:
            return False
        others = (e.file for e in program.files if e.file is not file)
        return any(name in program.words[e.path] and not program.is_script(e) for e in others)

    def _open_names(self, file: SourceFile) -> dict[str, str]:
        """The targets that this module was meant to define, by the student's spelling of each."""
        program, name = self._program, loose(module_name(file))
        is_a_home = name in map(loose, self._homes.values())
        return {
            spelling: target
            for spelling, target in self._targets.items()
            if name == loose(self._homes[target]) or not (is_a_home or target in program.found)
            if not hasattr(builtins, spelling)
        }


def _data_files(program: Program) -> dict[str, bytes]:
    """By path. One in a folder is also put at the top if the code may look for it there."""
    given = program.handout.data_files
    files = {each.path: each.content for each in program.attachments} | given
    code = "".join(each.file.text for each in program.files)
    at_top = {
        name: content
        for path, content in files.items()
        if (name := path.rpartition("/")[2]) not in files
        if path not in given or f'"{name}"' in code or f"'{name}'" in code
    }
    return dict(reversed([*files.items()])) | at_top  # Of a file and a folder, the first is made.


def _bindings_by_statement(program: Program) -> dict[int, list[Binding]]:
    by_statement: dict[int, list[Binding]] = {}
    for target, found in program.found.items():
        winner = found.site
        for site in found.copies:
            binding = Binding(
                spelling=site.spelling,
                target=target,
                is_chosen=site.file is winner.file and site.spelling == winner.spelling,
                is_superseded=site.state is State.STUB and winner.state is State.WRITTEN,
                may_be_shared=site.state is State.WRITTEN and not _makes_a_new_object(site.value),
            )
            by_statement.setdefault(id(site.statement), []).append(binding)
    return by_statement


def _makes_a_new_object(value: ast.AST | None) -> bool:
    is_plain_def = isinstance(value, ast.FunctionDef) and not value.decorator_list
    return is_plain_def or isinstance(value, ast.Lambda | ast.ClassDef)


@cache
def _compile_given(file: SourceFile) -> CodeType:
    return compile(file.text, f"<given>/{file.path}", "exec", dont_inherit=True)
