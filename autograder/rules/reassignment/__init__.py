"""The no-reassignment rule: code passes if block-scoped `val`s alone could express it.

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
    """Check every top-level statement that parses, less what `handout` gave."""
    given = given_code(tuple(handout))
    findings: list[Finding] = []
    notes: list[Finding] = []
    for parsed in files:
        file = parsed.file
        scopes, sites = walk(parsed.readable)
        faults = [*rebindings(scopes, file, given), *mutations(sites, given)]
        for fault in sorted(dict.fromkeys(faults), key=lambda fault: fault.line):
            (notes if fault.kind is Kind.METHOD else findings).append(finding(fault, file))
    return Report(tuple(findings), tuple(notes))
