"""Choosing between values with no branch, and with the naive tier's results for NaN and infinity.

The tricks that this takes are not any lab's lesson, so each is here, under a name for what it does.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..devices import Array, array_module
from ..devices.activity import state
from ..devices.clock import HOST


def counted_on_the_host(helper: Callable[..., None]) -> Callable[..., None]:
    """A profile does not look inside these helpers, so the cost model is told what they move."""

    @functools.wraps(helper)
    def call(*args: Any, out: Array) -> None:
        helper(*args, out=out)
        if state.listener and isinstance(out, np.ndarray):
            moved = sum(array.nbytes for array in (*args, out) if isinstance(array, np.ndarray))
            state.listener.event("cpu", HOST, helper.__name__, moved)

    return call


@counted_on_the_host
def keep_where(values: Array, mask: Array, out: Array) -> None:
    """out = values where the mask is true, and 0 elsewhere.

    This is `values * mask`, done on the floats' bits as integers: times 1 keeps every bit, and
    times 0 gives 0.0. Multiplying the floats themselves would turn a masked infinity into NaN.
    """
    integers = "i4" if values.itemsize == 4 else "i8"
    array_module(values).multiply(values.view(integers), mask, out=out.view(integers))


@counted_on_the_host
def and_not(wanted: Array, unwanted: Array, out: Array) -> None:
    """out = wanted & ~unwanted, in one operation: only True is greater than False."""
    array_module(wanted).greater(wanted, unwanted, out=out)


@counted_on_the_host
def is_not_nan(values: Array, out: Array) -> None:
    """out = ~isnan(values), in one operation: only NaN differs from itself."""
    array_module(values).equal(values, values, out=out)


@counted_on_the_host
def record_winner(number: int, wins: Array, scratch: Array, out: Array) -> None:
    """out[wins] = number, for a number that is larger than any in `out` so far."""
    xp = array_module(out)
    xp.multiply(wins, out.dtype.type(number), out=scratch)
    xp.maximum(out, scratch, out=out)


@counted_on_the_host
def zero_the_negatives(values: Array, out: Array) -> None:
    """out = maximum(values, 0).

    Against a single number, NumPy's `maximum` is several times slower than its `clip`.
    """
    xp = array_module(values)
    if xp is np:
        values.clip(0, np.inf, out=out)
        out += 0  # clip keeps -0.0, and this makes it 0.0
    else:
        xp.maximum(values, 0, out=out)
