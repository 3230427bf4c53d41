"""The things that a function could do while it is traced, and that no placeholder would notice."""

import inspect
import sys
from collections.abc import Iterator
from types import FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from ..devices import Array, is_array
from .bytecode import Call
from .reachable import Reachable, code_of
from .refusal import FusionError

ANY_NUMBER = sys.maxsize
# Calls that write into no array, with the most arguments that each takes before its output.
READ_ONLY_CALLS = {
    **{name: value.nin for name, value in vars(np).items() if isinstance(value, np.ufunc)},
    **dict.fromkeys(["round", "around"], 2),
    **dict.fromkeys(["where", "clip"], 3),
    **dict.fromkeys(["sum", "mean", "std", "var", "max", "min"], 2),
    **dict.fromkeys(
        """array asarray arange linspace zeros ones full zeros_like ones_like full_like astype copy
        reshape transpose float32 float64 float int bool len range isinstance hasattr type ndim
        shape size isscalar result_type""".split(),  # noqa: SIM905
        ANY_NUMBER,
    ),
}


class Hazards(NamedTuple):
    may_write: bool  # into some array, perhaps one that the formula has already used
    handles_errors: bool
    arrays: list[Array]  # the real arrays that it can get at


def hazards_of(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Hazards:
    """Refuses a function that could tell a placeholder from an array."""
    parameters = getattr(code_of(function), "co_varnames", ())
    names = [*parameters[inspect.ismethod(function) :], *[""] * len(args)]
    given = [*zip(names, args, strict=False), *kwargs.items()]
    reachable = Reachable(function, [(name, v) for name, v in given if not is_array(v)])
    _check_type_calls(function, reachable, args, kwargs)
    _check_identity(reachable, [value for _, value in given])
    handles_errors = any(summary.handles_errors for summary in reachable.summaries.values())
    return Hazards(_may_write(reachable), handles_errors, reachable.arrays)


def _may_write(reachable: Reachable) -> bool:
    """In doubt it says yes, which costs only a copy."""
    if any(summary.writes for summary in reachable.summaries.values()):
        return True
    read_only: dict[str, int] = {}  # the user's own names for such calls
    for summary in reachable.summaries.values():
        read_only |= dict.fromkeys(summary.nested_names, ANY_NUMBER)
    for name, value in reachable.named:
        kind = type(value)
        if issubclass(kind, Iterator):  # it may refill one buffer for each item
            return True
        function = value.__func__ if kind is MethodType else value
        if name and kind is np.ufunc:
            read_only[name] = value.nin
        elif name and type(function) is FunctionType and function in reachable.summaries:
            read_only[name] = ANY_NUMBER  # its own instructions are among those checked
    return any(
        call.argument_count > read_only.get(call.name, READ_ONLY_CALLS.get(call.name, -1))
        for summary in reachable.summaries.values()
        for call in summary.calls
    )


def _check_type_calls(
    fused: Any, reachable: Reachable, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> None:
    """`isinstance` asks an object for its class, but `type` does not, so it cannot be answered."""
    names_of_type = {
        name for name, value in reachable.named if name and (value is type or value is is_array)
    }
    for function, summary in reachable.summaries.items() if names_of_type else ():
        for call in summary.calls:
            if call.name == "map" and call.variable in names_of_type:
                call = Call(call.variable, 1, "", call.is_in_raise)
            # A call that only words an error message cannot change a result.
            if call.name not in names_of_type or call.is_in_raise:
                continue
            code = function.__code__
            harmless = {"self", *summary.global_names, *code.co_freevars}
            if code is code_of(fused):
                bound = inspect.signature(fused).bind(*args, **kwargs)
                bound.apply_defaults()
                harmless |= {name for name, v in bound.arguments.items() if not is_array(v)}
            if call.variable not in harmless:
                raise FusionError(
                    f"{code.co_name} calls {call.name}() on what may be an array, which would see "
                    "the type of labkit's placeholder. Use isinstance instead"
                )


def _check_identity(reachable: Reachable, arguments: list[Any]) -> None:
    if any(array is argument for array in reachable.arrays for argument in arguments):
        for summary in reachable.summaries.values():
            if summary.compares_identity or "id" in summary.global_names:
                raise FusionError(
                    "it compares identities, and an argument that it can also reach by another "
                    "name would be a placeholder under only one of them"
                )
