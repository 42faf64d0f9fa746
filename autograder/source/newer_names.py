"""What Python 3.11 to 3.14 added to the parts of the standard library that students use."""

import sys

# `module:a,b` is for names in a module, and `:a,b` for methods.
_ADDED = {
    11: """tomllib :add_note asyncio:Barrier,Runner,TaskGroup,timeout,timeout_at
        builtins:BaseExceptionGroup,ExceptionGroup contextlib:chdir datetime:UTC
        enum:CONFORM,CONTINUOUS,EJECT,EnumType,KEEP,NAMED_FLAGS,ReprEnum,STRICT,StrEnum,UNIQUE
        enum:global_enum,member,nonmember,property,verify hashlib:file_digest
        logging:getLevelNamesMapping math:cbrt,exp2 operator:call re:NOFLAG
        typing:LiteralString,Never,NotRequired,Required,Self,TypeVarTuple,Unpack,assert_never
        typing:assert_type,dataclass_transform,get_overloads,reveal_type""",
    12: """:is_integer,is_junction,walk,with_segments collections.abc:Buffer itertools:batched
        calendar:Day,Month,JANUARY,FEBRUARY,MARCH,APRIL,MAY,JUNE,JULY,AUGUST,SEPTEMBER,OCTOBER
        calendar:NOVEMBER,DECEMBER csv:QUOTE_NOTNULL,QUOTE_STRINGS math:sumprod
        os.path:isjunction,splitroot random:binomialvariate types:get_original_bases
        typing:TypeAliasType,override""",
    13: """:from_uri,full_match builtins:PythonFinalizationError copy:replace enum:EnumDict
        math:fma re:PatternError statistics:kde,kde_random warnings:deprecated
        typing:NoDefault,ReadOnly,TypeIs,get_protocol_members,is_protocol""",
    14: """annotationlib compression string.templatelib concurrent.interpreters
        :copy_into,from_number,move_into datetime.date:strptime datetime.time:strptime
        heapq:heapify_max,heappop_max,heappush_max,heappushpop_max,heapreplace_max
        functools:Placeholder operator:is_none,is_not_none uuid:MAX,NIL,uuid6,uuid7,uuid8""",
}
_KEYWORDS = {
    13: [("batched", "strict"), ("replace", "count")],
    14: [("map", "strict"), ("reduce", "initial")],
}


def _dotted_names(entry: str) -> list[str]:
    owner, _, names = entry.partition(":")
    return [f"{owner}.{name}" for name in names.split(",")] if names else [owner]


# What the running Python lacks, each with the minor version that added it.
NEWER_NAMES = {
    name: minor
    for minor, entries in _ADDED.items()
    for entry in entries.split()
    for name in _dotted_names(entry)
    if minor > sys.version_info.minor
}
NEWER_KEYWORDS = {
    call: minor
    for minor, calls in _KEYWORDS.items()
    for call in calls
    if minor > sys.version_info.minor
}
