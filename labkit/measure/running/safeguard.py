"""Runs a measurement that calls functions many times, and then puts the user's data back."""

import functools
from collections.abc import Callable
from typing import TypeVar

from ...devices.adapters import adapter_of
from ...own_errors import OwnErrors
from .arguments import Arguments, is_tied_to_others
from .call import Call
from .held_data import SAVING, HeldData
from .reachable import Reachable, with_all_reached

T = TypeVar("T")

NO_HISTORY = (
    "A tensor among the arguments was computed from others. Its copies do not remember that, so a "
    "backward pass stops at it."
)
RESIZES = (
    "The code resizes an array in place, which NumPy allows only if nothing else refers to it. So "
    "labkit could not save the data that the code holds. It has put none of it back, and "
    "compared none."
)


def with_data_put_back(
    calls: list[Call], measure: Callable[[list[Call], HeldData], T]
) -> tuple[T, list[str]]:
    """What `measure` returns, and notes on what stays changed. The calls share their arguments."""
    try:
        return _safeguarded(calls, measure)
    except ValueError as error:
        if not is_refusal_to_resize(error):
            raise
    # This is outside the handler, whose traceback still refers to the arrays.
    try:
        return measure(calls, HeldData(Reachable([]), OwnErrors(), is_a_stand_in=True)), [RESIZES]
    except Exception as error:
        error.add_note(RESIZES)
        raise


def is_refusal_to_resize(error: ValueError) -> bool:
    """Because something else refers to the array. NumPy has no class of its own for this error."""
    return str(error).startswith("cannot resize an array that")


def _safeguarded(
    calls: list[Call], measure: Callable[[list[Call], HeldData], T]
) -> tuple[T, list[str]]:
    errors = OwnErrors()
    held = HeldData(Reachable([]), errors)
    with errors.noted(SAVING):
        calls, held = calls[0].session.interruptible(_prepared, calls, errors)
    try:
        result = measure(calls, held)
    finally:
        notes = held.notes(left_changed=held.put_back())
        held.forget()
    if any(map(_inputs_remembered_by, calls[0].arguments.copied.values())):
        notes.append(NO_HISTORY)
    return result, notes


def _prepared(calls: list[Call], errors: OwnErrors) -> tuple[list[Call], HeldData]:
    arguments, reachable = calls[0].arguments, Reachable(calls)
    if tied := _tied_arguments(arguments, reachable):
        arguments = arguments.without_copying(tied)
        reachable = Reachable([call.starting_from(arguments, None) for call in calls])
    held = HeldData(reachable, errors)
    # Like an array, a data frame or a sparse matrix that is an argument is as new for each call.
    data = [node for node in reachable.arguments if node.keeper]
    parts = with_all_reached(data, lambda node: node.parts)
    reset = functools.partial(held.put_back, parts) if parts else None
    return [call.starting_from(arguments, reset) for call in calls], held


def _tied_arguments(arguments: Arguments, reachable: Reachable) -> set[int]:
    """The ids of arrays that must not be copied, since something else knows them by identity."""
    tied = set()
    for key, array in arguments.copied.items():
        if is_tied_to_others(array) and reachable.node_of(array):
            tied.add(key)
        if inputs := arguments.copied.keys() & map(id, _inputs_remembered_by(array)):
            tied |= {key, *inputs}
    return tied


def _inputs_remembered_by(array: object) -> list[object]:
    adapter = adapter_of(array)
    return adapter.inputs_remembered_by(array) if adapter else []
