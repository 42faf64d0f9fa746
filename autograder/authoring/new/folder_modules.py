"""Read the folder that is being imported."""

import ast
import importlib.util
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.authoring.new.kit_folders import PARTS
from autograder.base.errors import UsageError
from autograder.delivery.handout.files import CHECKER
from autograder.exercise.stubs import is_stub
from autograder.source.bindings import Definition, bindings

MOST_FILES = 2_000
SUITE_NAME = re.compile(r"(?i)test.*|.*[_-]tests?")
ANSWER_NAME = re.compile(
    r"(?i)solution|solved|example|exemplar|answer|reference|oracle"
    r"|(\b|_)(sol|soln|key|ref|staff|correct)(\b|_)"
)
_SKIPPED = re.compile(
    r"\.(?!meta$|docs$).*|__\w+__|.*\.egg-info|build|dist|node_modules|gradescope_utils"
)
_TO_DO = re.compile(r"(?i)#.*\b(todo|your code)\b|\*\*\* YOUR CODE HERE")


@dataclass(frozen=True, eq=False)
class Module:
    path: PurePosixPath  # Within the folder.
    content: bytes
    text: str
    tree: ast.Module

    @property
    def parts(self) -> tuple[str, ...]:
        is_package = self.path.stem == "__init__" and len(self.path.parts) > 1
        return (self.path.parent if is_package else self.path.with_suffix("")).parts

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def defined(self) -> dict[str, ast.AST]:
        names = (each for statement in self.tree.body for each in bindings(statement))
        return {name: node for name, node in names if not isinstance(node, ast.alias)}

    @property
    def written(self) -> set[str]:
        return {name for name, node in self.defined.items() if not is_stub(node)}

    @property
    def only_forwards(self) -> bool:
        """Whether it is an `__init__.py` that defines nothing itself."""
        return self.path.stem == "__init__" and all(n.startswith("__") for n in self.defined)

    @property
    def is_named_as_an_answer(self) -> bool:
        return bool(ANSWER_NAME.search(str(self.path)))

    @property
    def is_unfinished(self) -> bool:
        code = [each for each in self.tree.body if not isinstance(each, ast.Expr)]
        is_empty = not code and len(self.tree.body) <= bool(ast.get_docstring(self.tree))
        functions = [each for each in self.defined.values() if isinstance(each, Definition)]
        return is_empty or sum(map(is_stub, functions)) * 2 >= len(functions) > 0

    @property
    def has_a_blank(self) -> bool:
        functions = (each for each in ast.walk(self.tree) if isinstance(each, ast.FunctionDef))
        return bool(_TO_DO.search(self.text)) or any(map(is_stub, functions))

    def is_a_version_of(self, other: "Module") -> bool:
        """Whether they define mostly the same functions and classes, as a stub and its solution."""
        own, others = (
            {name for name, node in each.defined.items() if isinstance(node, Definition)}
            for each in (self, other)
        )
        shared = own & others - {"main"} if own | others != {"main"} else own & others
        return self is not other and len(shared) * 2 > min(len(own), len(others))


def read_folder(folder: Path) -> tuple[list[Module], list[PurePosixPath]]:
    """Its modules and its other files. A syntax error matters only in a module that is used."""
    paths = sorted(PurePosixPath(each.relative_to(folder).as_posix()) for each in _walk(folder, []))
    modules, broken = [], {}
    for path in (each for each in paths if each.suffix == ".py"):
        content = (folder / path).read_bytes()
        try:
            text = importlib.util.decode_source(content)
            modules.append(Module(path, content, text, ast.parse(text)))
        except (SyntaxError, ValueError) as error:
            broken[path] = getattr(error, "lineno", None) or 1
    words = {"conftest", *(word for each in modules for word in re.findall(r"\w+", each.text))}
    for path, line in broken.items():
        is_named = SUITE_NAME.fullmatch(path.stem) or ANSWER_NAME.search(str(path))
        if path.stem in words or is_named or not modules:
            raise UsageError(f"{folder / path}, line {line}, is not valid Python.")
    return modules, [path for path in paths if path.suffix != ".py"]


def _walk(folder: Path, found: list[Path]) -> list[Path]:
    for path in sorted(folder.iterdir()):
        is_of_a_kit = path.name in PARTS and any(folder.glob("exercises/*/rubric.toml"))
        is_foreign = is_of_a_kit or any((path / each).exists() for each in ("pyvenv.cfg", CHECKER))
        if path.is_dir() and not (_SKIPPED.fullmatch(path.name) or path.is_symlink() or is_foreign):
            _walk(path, found)
        elif path.is_file() and not path.name.startswith("."):
            found.append(path)
        if len(found) > MOST_FILES:
            raise UsageError(f"{folder} has over {MOST_FILES:,} files: name one exercise's folder.")
    return found
