"""Make pytest suites of doctests. Each example that shows a result becomes one test."""

import ast
import doctest
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from autograder.authoring.new.draft import support_file
from autograder.authoring.new.folder_modules import Module
from autograder.base.decoding import decode
from autograder.base.errors import UsageError
from autograder.source.bindings import Definition

_NAMED_AS_A_TEST = re.compile(r"(?i).*\.doctest|(.*[_-])?(doc)?test.*\.(txt|rst|md)")


def doctest_suites(
    folder: Path, modules: Sequence[Module], others: Sequence[PurePosixPath], has_suites: bool
) -> list[Module]:
    """Docstring examples become tests only if the folder has no other suites.

    Each suite's `tree` has the examples as plain code, to show which names each test uses.
    """
    prose = (path for path in others if path.suffix in (".txt", ".rst", ".md", ".doctest"))
    texts = {path: decode((folder / path).read_bytes()).replace("\r\n", "\n") for path in prose}
    texts = {path: text for path, text in texts.items() if re.search(r"(?m)^\s*>>> ", text)}
    named = [path for path in texts if _NAMED_AS_A_TEST.fullmatch(path.name)]
    flags = flags_in(modules)
    suites = [] if has_suites else [*_of_docstrings(modules, flags)]
    for path in named if named or suites or has_suites else texts:
        name = re.sub(r"\W", "_", path.stem).removeprefix("test_")
        suites.append(_suite(f"test_{name}_examples", "", {"examples": texts[path]}, flags, path))
    return suites


def flags_in(modules: Iterable[Module]) -> str:
    """The `flags=` argument for `check`, from the `optionflags` that the modules use."""
    calls = " ".join(re.findall(r"optionflags\s*=[^)]*", "\n".join(m.text for m in modules)))
    names = [f"doctest.{name}" for name in doctest.OPTIONFLAGS_BY_NAME if name in calls]
    return f", flags={' | '.join(names)}" if names else ""


def docstrings_in(node: ast.AST, name: str = "") -> Iterator[tuple[str, str]]:
    """Each docstring with examples, and a name such as `Stack.push` ("" for the module's)."""
    if isinstance(node, ast.Module | Definition) and ">>>" in (ast.get_docstring(node) or ""):
        yield name, ast.get_docstring(node) or ""
    for inner in node.body if isinstance(node, ast.Module | ast.ClassDef) else ():
        if isinstance(inner, Definition):
            yield from docstrings_in(inner, f"{name}.{inner.name}".lstrip("."))


def _quoted(text: str) -> str:
    marks = next((each for each in ('"""', "'''") if each not in text), "")
    return f"r{marks}\n{text.rstrip()}\n{marks}" if marks else repr(text)


def _of_docstrings(modules: Sequence[Module], flags: str) -> Iterator[Module]:
    documented = [each for each in modules if any(docstrings_in(each.tree))]
    imports = " ".join(re.findall(r".*\bimport\b.*", "\n".join(m.text for m in documented)))
    done: list[Module] = []
    for module in documented:
        versions = [module, *(each for each in modules if each.is_a_version_of(module))]
        is_provided = len(versions) == 1 and re.search(rf"\b{re.escape(module.name)}\b", imports)
        if module in done or (is_provided and len(documented) > 1):
            continue
        done += versions
        # Students know it by the stub's name, and the solution may have more examples.
        known_as = max(versions, key=lambda m: (m.has_a_blank, not m.is_named_as_an_answer)).name
        texts: dict[str, str] = {}
        for name, text in (each for version in versions for each in docstrings_in(version.tree)):
            texts[name] = max(texts.get(name, ""), text, key=len)
        if not known_as.isidentifier():
            raise UsageError(f"Rename {known_as}.py, so that Python can import it.")
        written = {name for version in versions for name in version.written}
        yield _suite(f"test_{known_as}", known_as, texts, flags, module.path, written)


def _suite(
    name: str,
    module: str,
    texts: dict[str, str],
    flags: str,
    origin: PurePosixPath,
    written: Collection[str] = (),
) -> Module:
    """A function that is not in `written` only holds examples, and does not become a task."""
    head = f"import {module}\n" if module else ""
    parts, outline = [head + support_file("doctest_steps.py")], [f"from {module} import *"]
    outline *= bool(module)
    for owner, text in texts.items():
        word = owner.replace(".", "_") or "module"
        subject = owner if owner.partition(".")[0] in written else "pass"
        parts.append(f"{word}_examples = {_quoted(text)}\n")
        for number, step in enumerate(_steps(text, origin), 1):
            call = f"check({word}_examples, {module or None}, {number}{flags})"
            parts.append(f"def test_{word}_{number}():\n    {call}\n")
            code = [each for each in step if not isinstance(each, ast.Import | ast.ImportFrom)]
            outline += [] if module else [ast.unparse(each) for each in step if each not in code]
            (test,) = ast.parse(f"def test_{word}_{number}(): {subject}").body
            assert isinstance(test, ast.FunctionDef)
            test.body += code
            outline.append(ast.unparse(test))
    source = "\n\n".join(parts)
    return Module(
        PurePosixPath(f"{name}.py"), source.encode(), source, ast.parse("\n".join(outline))
    )


def _steps(text: str, origin: PurePosixPath) -> Iterator[list[ast.stmt]]:
    """The examples' code, in steps. As in `check`, a step ends where a result is shown."""
    try:
        examples = doctest.DocTestParser().get_examples(text)
    except ValueError as error:
        raise UsageError(f"{origin} has an example that doctest cannot read: {error}") from error
    step: list[ast.stmt] = []
    for example in examples:
        with suppress(SyntaxError):  # The example may be about a syntax error.
            step += ast.parse(example.source).body
        if example.want or example is examples[-1]:
            yield step
            step = []
