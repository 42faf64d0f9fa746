"""The no-reassignment rule: code passes if every variable could be a constant of its block.

`walk` turns a syntax tree into the scopes and flow graphs of `flow_graph`. `rebinding` follows each
binding through its graph, `mutation` judges what changes a value in place, `handout_code`
recognises what students were given, and `wording` says what was found.
"""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.base.records import Finding, SourceFile
from autograder.rules.reassignment.flow_graph import Kind
from autograder.rules.reassignment.handout_code import given_code
from autograder.rules.reassignment.mutation import mutations
from autograder.rules.reassignment.rebinding import rebindings
from autograder.rules.reassignment.walk import walk
from autograder.rules.reassignment.wording import finding
from autograder.source.pieces import Parsed


class Report(NamedTuple):
    """`findings` break the rule. `notes` are calls such as `.append`, and cost nothing."""

    findings: tuple[Finding, ...]
    notes: tuple[Finding, ...]


def check(files: Sequence[Parsed], handout: Sequence[SourceFile] = ()) -> Report:
    """Check every top-level statement that parses, except the code that came in `handout`."""
    given = given_code(tuple(handout))
    findings: list[Finding] = []
    notes: list[Finding] = []
    for parsed in files:
        file = parsed.file
        scopes, changes = walk(parsed.readable)
        violations = [*rebindings(scopes, file, given), *mutations(changes, given)]
        for violation in sorted(dict.fromkeys(violations), key=lambda violation: violation.line):
            (notes if violation.kind is Kind.METHOD else findings).append(finding(violation, file))
    return Report(tuple(findings), tuple(notes))
