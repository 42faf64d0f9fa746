"""Find the names that are bound again, by following each binding through its scope's graph.

Bindings that one read may see are one variable. Its *home* is the smallest block that contains
those bindings and their reads: the block in which it would be declared as a constant. One binding
may replace another only if neither home contains the other, or if both are inside a loop that has
started a new round in between.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.base.records import SourceFile
from autograder.exercise.stubs import Definition, NamedFunction
from autograder.rules.reassignment.flow_graph import (
    Binding,
    Block,
    FlowStep,
    Kind,
    Scope,
    Violation,
)
from autograder.rules.reassignment.handout_code import GivenCode
from autograder.rules.reassignment.mutation import full_name
from autograder.source.tree_nodes import last_name

# Following bindings is quadratic at worst, so a file gets at most this many moves.
MAX_MOVES = 1_000_000


@dataclass(eq=False, slots=True)
class _Read:
    line: int
    block: Block
    is_from_inside: bool = False  # A nested function or class reads it.
    is_delayed: bool = False
    seen: Binding | None = None  # One of the bindings that it may see.


_Uses = dict[FlowStep, list[Binding | _Read]]


@dataclass(slots=True)
class _Paths:
    """What each binding of one name can reach: reads, and later bindings."""

    homes: dict[Binding, Block]
    leaders: dict[Binding, Binding] = field(default_factory=dict)  # A union-find of variables.
    # A binding, the one that replaces it, and the outermost loop that repeated in between.
    replacements: list[tuple[Binding, Binding, Block | None]] = field(default_factory=list)
    carried: dict[Binding, int] = field(default_factory=dict)  # A read in a later round.
    escaped: dict[Binding, int] = field(default_factory=dict)  # A read outside its block.

    def leader(self, binding: Binding) -> Binding:
        """The one binding that represents all bindings of the same variable."""
        leader = binding
        while leader in self.leaders:
            leader = self.leaders[leader]
        if leader is not binding:
            self.leaders[binding] = leader
        return leader

    def home(self, binding: Binding) -> Block:
        return self.homes[self.leader(binding)]

    def add_read(self, binding: Binding, read: _Read) -> None:
        read.seen = read.seen or binding
        mine, leader = self.leader(binding), self.leader(read.seen)
        self.homes[leader] = self.homes[leader].widened_to(self.homes[mine]).widened_to(read.block)
        if mine is not leader:
            self.leaders[mine] = leader


def rebindings(scopes: list[Scope], file: SourceFile, handout: GivenCode) -> Iterator[Violation]:
    moves = 0
    for scope in scopes:
        for name, uses in _names_to_check(scope, handout).items():
            if "." not in name and _is_plainly_local(uses):
                continue
            bindings = [use for row in uses.values() for use in row if isinstance(use, Binding)]
            # An attribute outlives every block.
            root = scope.steps[0].block
            paths = _Paths({each: root if "." in name else each.block for each in bindings})
            for step, row in uses.items():
                for index, use in enumerate(row):
                    if isinstance(use, Binding):
                        moves += _follow(use, step, index + 1, uses, paths)
                    elif use.is_from_inside and not use.seen:
                        moves += len(bindings)
                    if moves > MAX_MOVES:
                        yield Violation(Kind.TOO_LARGE, name, bindings[0].line)
                        return
            _add_early_reads(uses, bindings, paths, file)
            for binding, violation in _violations(paths, scope, file).items():
                if not handout.gave_binding(binding, scope):
                    yield violation


def _names_to_check(scope: Scope, handout: GivenCode) -> dict[str, _Uses]:
    """The uses of each name that could be bound twice. Most scopes have no such name."""
    names: dict[str, _Uses] = {
        name: defaultdict(list)
        for name, bindings in scope.bindings.items()
        if len(bindings) > 1 or (bindings and bindings[0].block.in_loop)
    }
    bound_until = {
        (name, binding.block): binding.statement.end_lineno or 0
        for name in names
        for binding in scope.bindings[name]
        if not isinstance(binding.node, ast.arg)
    }
    for step in scope.steps if names else ():
        for event in step.events:
            if isinstance(event, ast.Name):
                if event.id in names:
                    names[event.id][step].append(_Read(event.lineno, step.block))
            elif isinstance(event, Binding):
                if event.name in names and not handout.is_placeholder(event, scope):
                    names[event.name][step].append(event)
            else:
                for name in filter(names.__contains__, event.reads):
                    line = event.reads[name]
                    # A function that calls itself, or reads a name that its block binds further
                    # down, does not read the bindings above it.
                    if not event.is_delayed or bound_until.get((name, step.block), 0) < line:
                        names[name][step].append(_Read(line, step.block, True, event.is_delayed))
    return names


def _is_plainly_local(uses: _Uses) -> bool:
    """A quick test for the usual case: separate blocks each bind the name and then read it."""
    block = None
    for use in (use for row in uses.values() for use in row):
        is_inside = block is not None and block.contains(use.block)
        if isinstance(use, _Read):
            if not is_inside:
                return False
        elif is_inside or (block and use.block.contains(block)):
            return False
        else:
            block = use.block
    return True


def _follow(binding: Binding, start: FlowStep, index: int, uses: _Uses, paths: _Paths) -> int:
    """Record all that `binding` reaches before it is replaced, and count the moves that took."""
    # `try` and `except` count as two branches, unless the `except` reads what the `try` bound.
    pending: list[tuple[FlowStep, int, Block | None, bool]] = [(start, index, None, False)]
    pending += [(handler, 0, None, True) for handler in binding.handlers]
    visited = set()
    moves = 0
    while pending:
        moves += 1
        state = step, index, repeated, is_via_except = pending.pop()
        if state in visited:
            continue
        visited.add(state)
        if step.repeats and step.repeats.contains(binding.block):
            if is_via_except:
                continue
            if not repeated or step.repeats.contains(repeated):
                repeated = step.repeats
        row = uses.get(step, ())
        for position in range(index, len(row)):
            moves += 1
            use = row[position]
            if isinstance(use, Binding):
                if not is_via_except:
                    paths.replacements.append((binding, use, repeated))
                break
            if repeated and repeated.contains(use.block):
                if use.is_delayed:
                    continue
                paths.carried.setdefault(binding, use.line)
            elif repeated or not binding.block.contains(use.block):
                paths.escaped[binding] = max(use.line, paths.escaped.get(binding, 0))
            paths.add_read(binding, use)
            is_via_except = False
        else:
            pending += [(after, 0, repeated, is_via_except) for after in step.successors]
    return moves


def _add_early_reads(uses: _Uses, bindings: list[Binding], paths: _Paths, file: SourceFile) -> None:
    """A function defined above a name's bindings reads those of the nearest block that has any."""
    for read in (use for row in uses.values() for use in row):
        if isinstance(read, _Read) and read.is_from_inside and not read.seen:
            ahead = [binding for binding in bindings if binding.line >= read.line]
            if ahead:
                block, cell = read.block.widened_to(ahead[0].block), file.cell_at(ahead[0].line)
                for binding in ahead:
                    if block.contains(binding.block) and file.cell_at(binding.line) == cell:
                        paths.add_read(binding, read)
                        paths.escaped.setdefault(binding, read.line)


def _violations(paths: _Paths, scope: Scope, file: SourceFile) -> dict[Binding, Violation]:
    """At most one violation for each binding: the one that is easiest to act on."""
    clashes = [
        (earlier, later, repeated)
        for earlier, later, repeated in paths.replacements
        if _overlap(paths.home(earlier), paths.home(later), repeated)
        and not _is_idiom(earlier, later, scope)
        and file.cell_at(earlier.line) == file.cell_at(later.line)
    ]
    violations: dict[Binding, Violation] = {}
    for earlier, later, repeated in sorted(clashes, key=lambda clash: clash[0].line):
        if not (repeated and repeated.contains(later.block)):
            kind = _kind(earlier, later, paths)
            violations[later] = Violation(kind, later.name, later.line, earlier.line)
    for binding, line in paths.carried.items():
        violations.setdefault(binding, Violation(Kind.CARRIED, binding.name, binding.line, line))
    for earlier, later, _ in sorted(clashes, key=lambda clash: clash[0] is not clash[1]):
        if "." in later.name:
            violation = Violation(Kind.ATTRIBUTE_IN_LOOP, later.name, later.line)
        elif earlier is later and later in paths.escaped:
            violation = Violation(Kind.ESCAPED, later.name, later.line, paths.escaped[later])
        else:
            violation = Violation(Kind.ACCUMULATED, later.name, later.line, earlier.line)
        violations.setdefault(later, violation)
    return violations


def _overlap(first: Block, second: Block, repeated: Block | None) -> bool:
    if repeated and repeated.contains(first) and repeated.contains(second):
        return False
    return first.contains(second) or second.contains(first)


def _kind(earlier: Binding, later: Binding, paths: _Paths) -> Kind:
    if isinstance(later.statement, ast.For | ast.AsyncFor):
        return Kind.TARGET
    if isinstance(later.node, Definition | ast.alias):
        return Kind.REDEFINED
    if later.block.in_loop and (later in paths.carried or not earlier.block.in_loop):
        return Kind.ACCUMULATED
    if isinstance(earlier.node, ast.arg):
        return Kind.PARAMETER
    return Kind.REBOUND if later.block.contains(earlier.block) else Kind.OVERRIDDEN


def _is_idiom(earlier: Binding, later: Binding, scope: Scope) -> bool:
    """The same import twice, `@overload`, `@x.setter` and `@f.register`."""
    if later.imported:
        return later.imported == earlier.imported
    if not isinstance(later.node, NamedFunction):
        return False
    above = _decorators(earlier)
    names = (full_name(each, scope) or last_name(each) for each in above)
    if any(name.rpartition(".")[2] == "overload" for name in names):
        return True
    for decorator in _decorators(later):
        if isinstance(decorator, ast.Attribute):
            extends_itself = last_name(decorator.value) == later.name
            if decorator.attr in ("setter", "getter", "deleter", "register") and extends_itself:
                return True
            if decorator.attr == "register" and "register" in map(last_name, above):
                return True
    return False


def _decorators(binding: Binding) -> list[ast.expr]:
    decorators = getattr(binding.node, "decorator_list", [])
    return [each.func if isinstance(each, ast.Call) else each for each in decorators]
