"""Choosing between values with no branch, and with the naive tier's results for NaN and infinity.

The tricks that this takes are not any lab's lesson, so each is here, under a name for what it does.
"""

import numpy as np

from ..devices import Array, array_module


def keep_where(values: Array, mask: Array, out: Array) -> None:
    """out = values where the mask is true, and 0 elsewhere.

    This is `values * mask`, done on the floats' bits as integers: times 1 keeps every bit, and
    times 0 gives 0.0. Multiplying the floats themselves would turn a masked infinity into NaN.
    """
    integers = "i4" if values.itemsize == 4 else "i8"
    array_module(values).multiply(values.view(integers), mask, out=out.view(integers))


def and_not(wanted: Array, unwanted: Array, out: Array) -> None:
    """out = wanted & ~unwanted, in one operation: only True is greater than False."""
    array_module(wanted).greater(wanted, unwanted, out=out)


def is_not_nan(values: Array, out: Array) -> None:
    """out = ~isnan(values), in one operation: only NaN differs from itself."""
    array_module(values).equal(values, values, out=out)


def record_winner(winner: Array, number: int, wins: Array, scratch: Array) -> None:
    """winner[wins] = number, for a number that is larger than any in `winner` so far."""
    xp = array_module(winner)
    xp.multiply(wins, winner.dtype.type(number), out=scratch)
    xp.maximum(winner, scratch, out=winner)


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
