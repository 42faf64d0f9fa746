"""A criterion's result in plain words. Handouts carry this, so it needs no library."""

import re
from dataclasses import replace

from autograder.base.phrases import counted, in_points, number, out_of
from autograder.base.records import Comment, CriterionResult, Finding, Grade, Outcome, Submission

LONGEST_TEXT = 2000
MOST_LINES = 40
MOST_FINDINGS = 20
MOST_TRACE_LINES = 8
NOT_JUDGED = "This could not be judged, so it is not a lost star. Your instructor will look at it."
NOT_MARKED = "Your instructor marks this by hand."
CODE_CHANGED = "The code has changed since then."

# Control characters, lone surrogates, and marks that hide or reorder text. Names need joiners.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069"
    r"\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff]"
)
_LOST = {
    Outcome.CRASHED: "crashed",
    Outcome.TIMED_OUT: "took too long",
    Outcome.NOT_STARTED: "not started",
}


def printable(text: str, limit: int = LONGEST_TEXT) -> str:
    """One line with its control characters escaped, cut short after `limit` characters."""
    if len(text) > limit:
        text = f"{text[:limit]}... ({len(text) - limit:,} more characters)"
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(text: str) -> list[str]:
    """Like `printable`, for a text whose line breaks are meant."""
    lines = text[:LONGEST_TEXT].rstrip("\n").split("\n")[:MOST_LINES] if text else []
    left_out = len(text.rstrip("\n")) - len("\n".join(lines))
    if left_out > 0:
        lines[-1] += f"... ({left_out:,} more characters)"
    return [printable(line.expandtabs(4), len(line) * 4) for line in lines]


def score(grade: Grade) -> str:
    """Such as `9 of 10 stars + 1 bonus`. What was not judged never reads as a zero."""
    if grade.stars is None and not grade.unjudged:
        known = [each for each in grade.criteria if each.earned is not None and not each.is_bonus]
        so_far = replace(grade, criteria=tuple(known))
        points = out_of(so_far.points or 0, so_far.points_possible)
        return f"not fully marked ({points} so far)" if known else "not marked yet"
    if grade.stars is None:
        judged = any(result.earned is not None for result in grade.criteria)
        return "not fully judged" if judged else "not judged"
    bonus = f" + {grade.bonus} bonus" if grade.bonus else ""
    stars = f"{grade.stars} of {counted(grade.possible, 'star')}{bonus}"
    if not grade.shows_points or grade.points is None:
        return stars
    if grade.penalty and grade.score is not None:
        points = out_of(grade.score, grade.points_possible)
        return f"{stars}, {points} after a penalty of {number(grade.penalty)}"
    return f"{stars}, {out_of(grade.points, grade.points_possible)}"


def points_of(result: CriterionResult) -> str:
    """Such as `1.5 of 2 points`, or what it is worth while it has none."""
    if result.points is None:
        return f"worth {in_points(result.points_possible)}"
    return out_of(result.points, result.points_possible)


def verdict(result: CriterionResult) -> str:
    if result.earned is None:
        return "not marked yet" if result.is_manual else "not judged"
    if result.is_manual:
        return "marked by hand"
    if result.override and result.points and not result.earned:
        return "partly earned by override"
    if result.override:
        return "earned by override" if result.earned else "lost by override"
    if result.earned:
        return "earned by follow-through" if result.by_follow_through else "earned"
    return _LOST.get(result.outcome, "not earned")


def label(result: CriterionResult, with_points: bool = False) -> str:
    """What stands beside a criterion's title; nothing for an ordinary earned star."""
    words = ["bonus"] * result.is_bonus + [verdict(result)] + [points_of(result)] * with_points
    return ", ".join(word for word in words if word != "earned")


def labelled_title(result: CriterionResult, with_points: bool = False) -> str:
    words = label(result, with_points)
    return f"{result.title} ({words})" if words else result.title


def is_judged(result: CriterionResult) -> bool:
    """Whether the grader itself reached a verdict, whatever an override made of it."""
    earned = result.override.was_earned if result.override else result.earned
    return earned is not None and result.outcome is not Outcome.GRADER_ERROR


def hint(result: CriterionResult) -> str:
    """What to try next, for a lost star."""
    if result.earned is not False or not is_judged(result):
        return ""
    return result.diagnosis.hint if result.diagnosis else result.next_step


def follow_through_remark(result: CriterionResult) -> str:
    if not (result.earned and result.by_follow_through):
        return ""
    return (
        f"Earned by follow-through: your work here is right, given a working version of"
        f" {', '.join(result.stand_ins)}. An earlier mistake does not cost you this star."
    )


def override_remark(result: CriterionResult) -> str:
    if result.override is None:
        return ""
    action = f"{'awarded' if result.earned else 'withheld'} this star"
    if result.override.points is not None:
        action = f"gave {points_of(result)}"
    changed = f" {CODE_CHANGED}" * result.override.code_changed
    reason = f" Reason: {result.override.reason}" if result.override.reason else ""
    return f"{'The' if result.is_manual else 'Override: the'} instructor {action}.{changed}{reason}"


def partial_remark(result: CriterionResult) -> str:
    if result.earned is not False or result.override or not result.tests_total:
        return ""
    return (
        f"Partial credit: {result.tests_passed:,} of {counted(result.tests_total, 'test')} passed."
    )


def comment_as_finding(comment: Comment) -> Finding:
    about = f" on {comment.criterion}" if comment.criterion else ""
    message = f"Instructor's comment{about}: {comment.text}"
    advice = CODE_CHANGED * comment.code_changed
    return Finding(message, comment.file, comment.line, comment.place, advice)


def needs_more_than_marks(grade: Grade) -> bool:
    """Whether it has a real problem, and is not just waiting to be marked by hand."""
    return bool(grade.unjudged) or grade.penalty is None


def attention_reason(grade: Grade) -> str:
    """Why the instructor has to look at this submission."""
    if grade.penalty is None and not grade.unjudged:
        return f"{grade.penalty_reason} Give the time under [handed_in] in the policy."
    if not (unjudged := grade.unjudged):
        return f"To mark by hand: {', '.join(result.id for result in grade.unmarked)}."
    messages = dict.fromkeys(result.message for result in unjudged if result.message)
    reason = grade.problem or " ".join(messages) or "The grader reached no verdict."
    if len(unjudged) == sum(not result.is_manual for result in grade.criteria):
        return reason
    return f"{reason} (Not judged: {', '.join(result.id for result in unjudged)}.)"


def finding_lines(finding: Finding) -> list[str]:
    place = finding.place or finding.file
    first, *rest = printable_lines(finding.message) or [""]
    below = [*rest, *printable_lines(finding.advice)]
    return [f"{printable(place)}: {first}" if place else first, *(f"  {line}" for line in below)]


def dialogue_lines(result: CriterionResult) -> list[str]:
    """A script's run, with a mark under the first character that differs."""
    if not result.dialogue or result.earned is not False:
        return []
    margins = {"differs": "printed:", "expected": "expected:"}
    width = 10 * any(line.role in margins for line in result.dialogue)
    lines = ["The run, as a terminal shows it:"]
    for line in result.dialogue:
        text = printable(line.text + line.typed, 400)
        lines.append(f"  {margins.get(line.role, ''):<{width}}{text}".rstrip())
        if line.role == "expected":
            lines.append(f"  {'':<{width + line.column}}^ first difference")
    return lines


def trace_lines(result: CriterionResult) -> list[str]:
    """The end of the trace, for where there is no room for a table."""
    if result.dialogue:
        return dialogue_lines(result)
    rows = result.trace[-MOST_TRACE_LINES:]
    if len(rows) < 3 or result.earned is not False:  # Two rows only repeat the message.
        return []
    codes = [printable(f"{'  ' * row.depth}{row.code}", 200) for row in rows]
    home = result.trace[0].file
    names = [
        printable(f"{row.file}, " * (row.file not in ("", home)) + row.line_name) for row in rows
    ]
    margin, width = max(map(len, names)), min(44, max(map(len, codes)))
    lines = [
        f"  {name:<{margin}}  {code:<{width}}  {printable(row.effect)}".rstrip()
        if row.code
        else f"  ... {printable(row.effect)}"
        for row, name, code in zip(rows, names, codes, strict=True)
    ]
    return [f"What your code did{', at the end' * (rows != result.trace)}:", *lines]


def unjudged_reasons(grade: Grade, work: Submission) -> list[str]:
    """For the student: what intake said of their files, and the findings of each grader error.

    The grade's own `problem`, and a grader error's message, may quote a hidden suite.
    """
    of_files = work.problem or work.doubt * (grade.problem == work.doubt)
    findings = (each.message for result in grade.unjudged for each in result.findings)
    return list(filter(None, dict.fromkeys([of_files, *findings])))


def explain(result: CriterionResult) -> list[str]:
    """What a student is told about one star; nothing for one that was simply earned."""
    lines = [NOT_MARKED if result.is_manual else NOT_JUDGED] if result.earned is None else []
    if is_judged(result):  # A grader error's own message may quote a hidden suite.
        lines += printable_lines(result.message)
    if hint(result):
        lines += printable_lines(f"{'Hint' if result.diagnosis else 'Next step'}: {hint(result)}")
    for finding in result.findings[:MOST_FINDINGS]:
        lines += finding_lines(finding)
    if len(result.findings) > MOST_FINDINGS:
        lines.append(f"... and {len(result.findings) - MOST_FINDINGS:,} more.")
    lines += printable_lines(partial_remark(result))
    lines += printable_lines(follow_through_remark(result))
    return lines + printable_lines(override_remark(result))
