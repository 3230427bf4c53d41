"""What a function's own instructions show, before it runs."""

import ast
import dis
import functools
import linecache
import warnings
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType, EllipsisType, NoneType
from typing import NamedTuple

CALLS = ("CALL", "CALL_KW", "CALL_FUNCTION_EX")
# The last of these is a call whose arguments cannot be counted, so one of them may be an output.
WRITES = ("STORE_SUBSCR", "STORE_SLICE", "STORE_ATTR", "CALL_FUNCTION_EX")
# These come between the parts of a call in some versions of Python, and say nothing about it.
FILLERS = ("PUSH_NULL", "PRECALL", "EXTENDED_ARG")
VARIABLE_LOADS = ("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL")
LITERALS = (int, float, complex, str, bytes, tuple, frozenset, slice, NoneType, EllipsisType)


class Call(NamedTuple):
    name: str  # the last name before the parenthesis, or "" if there is none
    argument_count: int
    variable: str  # its first argument, if that is a variable that the function never assigns
    is_in_raise: bool


class Summary(NamedTuple):
    """It covers the functions and comprehensions that are nested in the code, too."""

    global_names: frozenset[str]
    attribute_names: frozenset[str]
    nested_names: frozenset[str]
    calls: tuple[Call, ...]
    writes: bool  # by assigning to an item, by an operator such as +=, or by passing out=
    compares_identity: bool
    handles_errors: bool


@functools.lru_cache(maxsize=1024)
def summary_of(code: CodeType) -> Summary:
    written = _as_written(code)
    nested = [inner for outer in written for inner in list(_with_nested(outer))[1:]]
    codes = [*written, *nested]
    steps = [
        step for part in codes for step in dis.get_instructions(part) if step.opname not in FILLERS
    ]
    global_names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    assigned = {name for part in nested for name in part.co_varnames}
    for step in steps:
        if "STORE" in step.opname:
            assigned.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    keywords = [names for part in codes for names in part.co_consts if isinstance(names, tuple)]
    return Summary(
        global_names=frozenset(global_names),
        attribute_names=frozenset(
            step.argval for step in steps if "ATTR" in step.opname or "METHOD" in step.opname
        ),
        nested_names=frozenset(part.co_name for part in nested),
        calls=tuple(_calls(steps, assigned)),
        writes=any(map(_writes, steps)) or any("out" in names for names in keywords),
        compares_identity=any(
            step.opname == "IS_OP" and before.opname != "LOAD_CONST"  # as in `is None`
            for before, step in pairwise(steps)
        ),
        handles_errors=any(step.opname == "POP_EXCEPT" for step in steps),
    )


def _as_written(code: CodeType) -> list[CodeType]:
    """The code without the observers that a profile puts among its constants and into its calls.

    They would change what labkit makes of the function, and so the counts that the profile reports.
    Lambdas that share a line cannot be told apart, so there may be several results.
    """
    constants = (constant for part in _with_nested(code) for constant in part.co_consts)
    if all(isinstance(constant, (*LITERALS, CodeType)) for constant in constants):
        return [code]
    source = "".join(linecache.getlines(code.co_filename))
    try:
        with warnings.catch_warnings(action="ignore"):
            module = compile(source, code.co_filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError:
        return [code]
    place = (code.co_qualname, code.co_firstlineno)
    found = [c for c in _with_nested(module) if (c.co_qualname, c.co_firstlineno) == place]
    return found or [code]


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _writes(step: dis.Instruction) -> bool:
    return step.opname in WRITES or (step.opname == "BINARY_OP" and step.argrepr.endswith("="))


def _calls(steps: list[dis.Instruction], assigned: set[str]) -> Iterator[Call]:
    """In the source, a call starts at the same place as the name of the function that it calls."""
    raises = [_span(step) for step in steps if step.opname == "RAISE_VARARGS"]
    last_load_at: dict[tuple[int, int], int] = {}
    for i, step in enumerate(steps):
        start, end = _span(step)
        if step.opname.startswith("LOAD") and step.opname != "LOAD_CONST":
            last_load_at[start] = i
        elif step.opname in CALLS:
            at = last_load_at.pop(start, None)
            name = "" if at is None else str(steps[at].argval)
            variable = "" if at is None else _variable(steps[at + 1], steps[at + 2])
            is_in_raise = any(first <= start and end <= last for first, last in raises)
            yield Call(name, step.arg or 0, "" if variable in assigned else variable, is_in_raise)


def _variable(step: dis.Instruction, following: dis.Instruction) -> str:
    """The variable that this step loads, unless that is only the start of a longer expression."""
    if not step.opname.startswith(VARIABLE_LOADS) or not isinstance(step.argval, str):
        return ""
    is_whole = following.opname in CALLS or following.opname.startswith(VARIABLE_LOADS)
    return step.argval if is_whole else ""


def _span(step: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]]:
    """The line and column at which its source starts, and those at which it ends."""
    at = step.positions or dis.Positions()
    return (at.lineno or 0, at.col_offset or 0), (at.end_lineno or 0, at.end_col_offset or 0)
