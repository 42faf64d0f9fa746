"""The HTML pages: a student's feedback, the class report, and the similar pairs."""

import base64
import hashlib
import pickle
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from statistics import mean, median
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket, FileSystemBytecodeCache
from markupsafe import Markup, escape

from autograder.base import result_text
from autograder.base.ledger import digest_of
from autograder.base.name_folding import squashed
from autograder.base.phrases import counted, number
from autograder.base.records import Finding, Grade, Results, Submission
from autograder.results.notebooks.cells import between_lines
from autograder.results.reports import report_rows, summary
from autograder.results.reports.listing import blocks_of, listings
from autograder.results.similarity.matches import Excerpt, SimilarCode

TEMPLATES = Path(__file__).with_name("templates")
OPENING = '<!doctype html>\n<html lang="en" data-generator="card-game-autograder">'
MOST_NOTES = 100
MOST_EXCERPT_LINES = 80


def feedback_page(grade: Grade, submission: Submission, title: str) -> str:
    findings = [
        each for result in grade.criteria for each in result.findings[: result_text.MOST_FINDINGS]
    ]
    comments = list(map(result_text.comment_as_finding, grade.comments))
    by_line: dict[tuple[str, int], list[Finding]] = {}
    for each in dict.fromkeys([*comments, *findings, *grade.notes[:MOST_NOTES]]):
        by_line.setdefault((each.file, each.line), []).append(each)
    files = list(listings(submission.files, by_line))
    anchors = {
        place: f"f{each.number}-{line.number}"
        for each in files
        for block in each.blocks
        for line in block.lines
        if (place := (each.file.path, line.number)) in by_line
    }
    # The id tells apart students of the same name. It is left out if it only repeats the name.
    shown_id = grade.id * (squashed(grade.id) != squashed(grade.name))
    has_notebook = any(file.document for file in submission.files)
    return page(
        "feedback",
        f"{result_text.printable(grade.name, 200)}{shown_id and f' ({shown_id})'}: {title}",
        styles=["notebook"] * has_notebook,
        has_notebook=has_notebook,
        shown_id=shown_id,
        grade=grade,
        stars=summary.bonus_last(grade),
        title=title,
        reasons=result_text.unjudged_reasons(grade, submission),
        comments=comments,
        anchors=anchors,
        by_line=by_line,
        files=files,
        files_left_out=len(submission.files) - len(files),
        most_notes=MOST_NOTES,
    )


def report_page(results: Results) -> str:
    grades = results.grades
    stars = [stars for grade in grades if (stars := grade.stars) is not None]
    return page(
        "report",
        f"{results.title}: class report",
        script=_asset("report.js"),
        results=results,
        links=feedback_links(grades),
        waiting=[grade for grade in grades if result_text.needs_more_than_marks(grade)],
        to_mark=summary.to_mark(grades),
        shows_points=(shows_points := summary.shows_points(grades)),
        mean_score=shows_points and summary.mean_score(grades),
        cells=report_rows.cells,
        mean=f"{mean(stars):.1f}" if stars else "–",
        median=f"{median(stars):g}" if stars else "–",
        counts=summary.star_counts(grades),
        rates=summary.pass_rates(grades),
        mistakes=summary.common_mistakes(grades),
    )


def similar_page(
    results: Results, matches: Sequence[SimilarCode], work: Mapping[str, Submission]
) -> str:
    return page(
        "similar",
        f"{results.title}: similar work",
        styles=("feedback",),
        results=results,
        links=feedback_links(results.grades),
        matches=matches,
        work=work,
        shown_lines=_shown_lines,
        blocks_of=blocks_of,
    )


def _shown_lines(excerpt: Excerpt) -> range:
    """If a long excerpt's last match would be cut off, it is shown from its first match."""
    is_far = excerpt.marked and excerpt.marked[-1] >= excerpt.first + MOST_EXCERPT_LINES
    first = excerpt.marked[0] if is_far else excerpt.first
    return range(first, excerpt.last + 1)[:MOST_EXCERPT_LINES]


def feedback_links(grades: Sequence[Grade]) -> dict[str, Markup]:
    return {
        key: Markup(
            f'<a href="feedback/{quote(key, errors="replace")}.html">'
            f"{escape(result_text.printable(name, 200))}</a>"
        )
        for key, name in summary.display_names(grades).items()
    }


def page(
    name: str, heading: str, script: str = "", styles: Sequence[str] = (), **values: object
) -> str:
    style = "".join(_asset(f"{each}.css") for each in ("page", *styles, name))
    policy = (
        f"default-src 'none'; style-src {_csp_hash(style)}; script-src {_csp_hash(script)};"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )
    assets = {"opening": OPENING, "policy": policy, "style": style, "script": script}
    frame = {key: Markup(text) for key, text in assets.items()}
    template = environment().get_template("page.html")
    return template.render(values, frame=frame, page_title=heading, body=f"{name}.html")


@cache
def _asset(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


@cache
def _csp_hash(inline: str) -> str:
    digest = base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()
    return f"'sha256-{digest}'" if inline else "'none'"


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling the templates takes longer than writing the pages of a whole class."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # Then it is compiled again.
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # The installation may be read-only.
            super().dump_bytecode(bucket)


@cache
def environment() -> Environment:
    # Not the shared temporary folder, where a student's code might be able to write.
    folder = Path(__file__).with_name("__pycache__")
    version = str(digest_of(Path(__file__)))[:12]  # The settings below affect the compiled code.
    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=_CompiledTemplates(str(folder), f"template-{version}-%s.cache"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters.update(lines=_lines, prose=_prose)
    jinja.globals.update(text=result_text, counted=counted, number=number, marks=report_rows.MARKS)
    jinja.globals.update(between_lines=between_lines)
    return jinja


def _shown(value: object) -> object:
    """Jinja calls this on every value before escaping it, so no control character gets out."""
    return result_text.printable(value) if type(value) is str else value


def _lines(value: str) -> Markup:
    return escape("\n".join(result_text.printable_lines(value)))


@lru_cache(maxsize=256)  # Titles and hints are the same on many pages.
def _prose(value: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(_lines(value))))
