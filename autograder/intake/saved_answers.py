"""Match the instructor's saved answers to questions, by content and not by path or name."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from autograder.base.input_ledger import Answer, Question
from autograder.base.ledger import digest, digest_of_facts
from autograder.intake import size_limits
from autograder.intake.contents import Contents
from autograder.intake.items import File, Item
from autograder.intake.size_limits import Unreadable


def content_digest(items: Sequence[Item], contents: Contents) -> str:
    """A digest of the items' contents. Names are included only if the contents cannot be read."""
    facts = sorted(source.text for source in contents.sources)
    facts += sorted(_file_digest(file) for _, file in contents.others)
    if contents.is_partly_unread or not facts:
        facts += [item.name for item in items]
        facts += [_file_digest(item) for item in items if isinstance(item, File)]
    return digest_of_facts(facts)


def with_answer(question: Question, answers: Mapping[str, Answer]) -> Question:
    """An answer that was saved without its content is found by its path."""
    saved = answers.get(question.key) or answers.get(question.path)
    if saved is None:
        return question
    options = [each for each in question.options if each.action == saved.action]
    if saved.action != "grade_version":
        return replace(question, answer=saved if options else None)
    same_path = [each for each in options if each.target == saved.target]
    fitting = (
        [each for each in (*same_path, *options) if each.content == saved.content]
        if saved.content
        else same_path
    )
    return replace(question, answer=fitting[0] if fitting else None)


def _file_digest(file: File) -> str:
    with suppress(Unreadable):
        return digest(file.read(size_limits.NOTEBOOK_BYTES))
    return str(file.size)
