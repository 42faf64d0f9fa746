"""What a student is told about each kind of violation, and the functional way to write it."""

from autograder.base.records import Finding, SourceFile
from autograder.rules.reassignment.flow_graph import Kind, Violation

_NO_LOOP = (
    "Instead of a loop, use `sum(...)`, a comprehension, `functools.reduce`, or a function that "
    "calls itself with the new value."
)

# In a message, {origin} says where the thing that is changed got its value, if that is known.
_WORDING = {
    Kind.REBOUND: (
        "`{name}` gets a value at {other} and again at {line}.",
        "Give the second value a name of its own, and use that name from there on.",
    ),
    Kind.PARAMETER: (
        "`{name}` is a parameter at {other} and gets a new value at {line}.",
        "Leave the parameter unchanged, and give the new value a name of its own.",
    ),
    Kind.REDEFINED: (
        "`{name}` is defined at {other} and again at {line}.",
        "The later one replaces the earlier. Remove the one that you do not need, or rename one.",
    ),
    Kind.OVERRIDDEN: (
        "`{name}` gets a value at {other} and may get another at {line}.",
        "Choose the value once: `{name} = a if condition else b`, or assign it once in each branch "
        "of one `if`/`elif`/`else`. If these are two different things, give them two names.",
    ),
    Kind.ACCUMULATED: ("`{name}` gets a value at {other} and again in a loop at {line}.", _NO_LOOP),
    Kind.TARGET: (
        "`{name}` gets a value at {other}, and the `for` at {line} gives it another.",
        "Give the loop's variable a name that is not in use.",
    ),
    Kind.CARRIED: (
        "`{name}` gets a value in a loop at {line}, and {other} can read it in a later round.",
        "Pass the value on as an argument, with `functools.reduce` or a function that calls "
        "itself. To compare neighbours, loop over `zip(items, items[1:])`.",
    ),
    Kind.ESCAPED: (
        "`{name}` can get a new value in each round of the loop at {line}, and is read outside "
        "that loop at {other}.",
        "Return the value from inside the loop, or pick it in one expression: `items[-1]`, "
        "`max(...)` or `next(item for item in items if ...)`.",
    ),
    Kind.ATTRIBUTE_IN_LOOP: (
        "`{name}` gets a value at {line}, and again in the loop's next round.",
        "Work out the value first, and set the attribute once.",
    ),
    Kind.AUGMENTED: (
        "`{detail}` changes `{name}` at {line}{origin}.",
        f"Give the new value a name of its own. {_NO_LOOP}",
    ),
    Kind.DELETED: (
        "`del` removes `{name}` at {line}{origin}.",
        "Leave it in place. To drop an item, build a new collection without it, such as "
        "`items[1:]` or a comprehension with an `if`.",
    ),
    Kind.GLOBAL: (
        "`{name}` is a global variable from {other}, and is changed at {line}.",
        "Take the value as a parameter and return the new one, instead of using `global`.",
    ),
    Kind.NONLOCAL: (
        "`{name}` is an outer function's variable from {other}, and is changed at {line}.",
        "Take the value as a parameter and return the new one, instead of using `nonlocal`.",
    ),
    Kind.ITEM: (
        "The item `{name}` is assigned at {line}{origin}.",
        "Build a new collection: a comprehension, `[*items, new]` or `{{**table, key: value}}`.",
    ),
    Kind.ATTRIBUTE: (
        "The attribute `{name}` is assigned at {line}{origin}.",
        "Set each attribute once, in `__init__`. For a change, return a new object, as "
        "`dataclasses.replace` does.",
    ),
    Kind.BUILT_IN: (
        "`{name}` at {line} can change a variable or an attribute.",
        "Write ordinary statements instead, and give each new value a name of its own.",
    ),
    Kind.NAMESPACE: (
        "A variable is changed through `{name}` at {line}.",
        "Assign the name once with `=`, or return the value from a function.",
    ),
    Kind.TOO_LARGE: (
        "The code around `{name}` at {line} has too many assignments and branches to check.",
        "Split this code into smaller functions.",
    ),
    Kind.METHOD: (
        "`.{detail}` at {line} may change `{name}` in place. This costs nothing.",
        "The functional way is to build a new value: a comprehension, `[*items, new]`, "
        "`sorted(items)` or `{{**table, key: value}}`.",
    ),
}


def finding(violation: Violation, file: SourceFile) -> Finding:
    other = file.line_name(violation.other_line)
    owner = violation.name.partition(".")[0].partition("[")[0]
    words = {
        "name": violation.name,
        "detail": violation.detail,
        "line": file.line_name(violation.line),
        "other": other,
        "origin": f"; `{owner}` got its value at {other}" if violation.other_line else "",
    }
    message, advice = (text.format_map(words) for text in _WORDING[violation.kind])
    place, kind = file.place(violation.line), violation.kind.name.lower()
    return Finding(message, file.path, violation.line, place, advice, kind)
