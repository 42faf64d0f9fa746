"""Search all that a student gets to see for what the instructor keeps."""

import ast
import base64
import contextlib
import io
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.authoring.verify.known_work import without_tests
from autograder.authoring.verify.mutants import parts, student_parts
from autograder.authoring.verify.verdict import Verdict
from autograder.base.decoding import decode
from autograder.base.errors import UsageError
from autograder.base.records import SourceFile
from autograder.delivery.handout.engine import engine_files
from autograder.delivery.handout.files import handout_files
from autograder.delivery.handout.notebook import notebook_bytes
from autograder.exercise.mistakes import Mistake
from autograder.exercise.model import Exercise
from autograder.exercise.stubs import is_stub
from autograder.exercise.tables import read_text
from autograder.source.bindings import without_docstring

CLAIM = "The handout, the notebook and the hints give nothing away"
MIN_TOKENS = 6  # A shorter expression, such as `len(items)`, belongs to everybody.
_PACKED_ZIP = re.compile(r"UEsDB[A-Za-z0-9+/]+=*")


@dataclass(frozen=True, slots=True)
class _Secret:
    name: str
    forms: tuple[str, ...]  # As `_tokens` gives them.


def check_handout(
    exercise: Exercise, reference: Sequence[SourceFile], mistakes: Sequence[Mistake]
) -> Verdict:
    try:
        files = handout_files(exercise)
        files |= {} if exercise.scripts else {"the notebook": notebook_bytes(exercise)}
    except UsageError as error:
        return Verdict(CLAIM, (str(error),))
    texts = [(f"A hint of `{each.id}`", hint) for each in exercise.criteria for hint in each.hints]
    texts += [(f"The hint of `{each.diagnosis.id}`", each.diagnosis.hint) for each in mistakes]
    # The checker's own copies of the exercise's files come last.
    for path in sorted(files, key=lambda path: (path.count("/"), path == "the notebook")):
        texts += _texts(path, files[path])
    searchable = [(place, _tokens(text), _tokens(_uncommented(text))) for place, text in texts]
    problems = []
    for secret in (*_answers(exercise, reference), *_hidden_files(exercise)):
        for place, *readings in searchable:
            if any(form in reading for form in secret.forms for reading in readings):
                problems.append(f"{place} holds {secret.name}.")
                break
    return Verdict(CLAIM, tuple(problems))


def _texts(place: str, content: bytes) -> Iterator[tuple[str, str]]:
    """A file's text, or the texts that are packed inside it."""
    if any(content == source for _, source in engine_files()):
        return  # The grader was written without a look at this exercise.
    if zipfile.is_zipfile(io.BytesIO(content)):
        with contextlib.suppress(zipfile.BadZipFile, RuntimeError):
            archive = zipfile.ZipFile(io.BytesIO(content))
            for name in archive.namelist():
                yield from _texts(f"{name} in {place}", archive.read(name))
        return
    text = decode(content)
    with contextlib.suppress(ValueError, LookupError, TypeError):  # Unless it is no notebook.
        text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    yield place, _PACKED_ZIP.sub("", text)
    for packed in _PACKED_ZIP.findall(text):
        with contextlib.suppress(ValueError):
            yield from _texts(place, base64.b64decode(packed))


def _answers(exercise: Exercise, reference: Sequence[SourceFile]) -> Iterator[_Secret]:
    """Not the reference's own tests: a copy of an example earns nothing anyway."""
    for file, stub in zip(without_tests(reference), without_tests(exercise.stubs), strict=True):
        if file.path in exercise.scripts:
            tree = ast.parse(file.text)
            whole = "\n".join(map(ast.unparse, without_docstring(tree)))
            start = tree.body[-len(without_docstring(tree))].lineno - 1 if whole else 0
            written = _uncommented("\n".join(file.text.split("\n")[start:]))
            if len(_tokens(whole).split()) >= MIN_TOKENS:
                yield _Secret(f"the reference's {file.path}", (_tokens(written), _tokens(whole)))
        blanks = {name for name, node in parts(ast.parse(stub.text)) if _is_blank(node)}
        for name, node in student_parts(ast.parse(file.text), stub, exercise):
            code: Sequence[ast.AST] = [node] if name in blanks else []
            if isinstance(node, ast.FunctionDef):
                code = _telling_part(node)
            if code:
                written = "\n".join(ast.get_source_segment(file.text, each) or "" for each in code)
                forms = _tokens(_uncommented(written)), _tokens("\n".join(map(ast.unparse, code)))
                yield _Secret(f"the reference's code for `{name}`", forms)


def _is_blank(node: ast.stmt) -> bool:
    """As in `name = ...`."""
    return isinstance(node, ast.Assign | ast.AnnAssign) and is_stub(node.value or node)


def _telling_part(function: ast.FunctionDef) -> Sequence[ast.AST]:
    """Its body or, of a single `return`, the call that does the work. A getter tells nothing."""
    match body := [] if is_stub(function) else without_docstring(function):
        case [] | [ast.Return(ast.Name() | ast.Attribute() | ast.Constant() | None)]:
            return []
        case [ast.Return(ast.expr() as value)] if _does_the_work(value):
            return [value]
    return body


def _does_the_work(value: ast.expr) -> bool:
    """A plain formula is no secret, since a sheet may have to state it."""
    has_call = any(isinstance(node, ast.Call | ast.comprehension) for node in ast.walk(value))
    return has_call and len(_tokens(ast.unparse(value)).split()) >= MIN_TOKENS


def _hidden_files(exercise: Exercise) -> Iterator[_Secret]:
    assert exercise.solutions
    names = {path.name for path in exercise.solutions.glob("test_*.py")}
    names |= {"mistakes.toml", "equivalent.toml", *(each.suite for each in exercise.criteria)}
    for name in sorted(names - {stub.path for stub in exercise.stubs}):
        if (path := exercise.solutions / name).is_file():
            form = _tokens(_uncommented(read_text(path)))
            if len(form.split()) >= MIN_TOKENS:
                yield _Secret(f"the hidden {name}", (form,))


def _uncommented(text: str) -> str:
    return re.sub("#.*", "", text)


def _tokens(text: str) -> str:
    """Words and signs, so that layout, prompts, quote style and a `#` in front hide nothing."""
    text = re.sub(r"(?m)^[ #]*(>>>|\.\.\.|>) ", "", text).replace("'", '"')
    return " ".join(["", *re.findall(r"\w+|[^\s#]", text), ""])
