"""Whether two arrays of one shape hold the same values, as far as their dtypes can tell."""

from collections.abc import Iterator

import numpy as np

from .answer import Difference, Finding, Note, Unchecked
from .judging import Judge
from .parts import Dense
from .pieces import is_inflated, pieces, view_sample
from .scalars import short_repr, short_text
from .tolerance import Tolerance, epsilon

__all__ = ["Tolerance", "compare_values", "epsilon"]

SAMPLED = "A view far larger than its memory was compared on a sample of its values."


def compare_values(
    expected: Dense, got: Dense, tolerance: Tolerance, positions: np.ndarray | None = None
) -> Iterator[Finding]:
    """`positions` says where the values are, if they were taken from sparse arrays."""
    strides = [1] * len(expected.shape)
    if is_inflated(expected.array) or is_inflated(got.array):
        sample = view_sample(expected.shape)
        expected, got = expected.at(sample), got.at(sample)
        strides = [axis.step for axis in sample]
        yield Unchecked(SAMPLED)

    judge = Judge(expected, tolerance)
    wrong, first, start = 0, None, 0
    for piece in pieces(expected.shape):
        x, y = _row(expected.at(piece)), _row(got.at(piece))
        same = judge.agreeing(x, y)
        if x.mask is not None or y.mask is not None:
            missing = _missing(x, y)
            if (missing != _missing(y, x)).any():
                yield Difference("has another mask")
                return
            same |= missing
        wrong += len(same) - int(np.count_nonzero(same))
        if first is None and wrong:
            first = start + int(same.argmin())
        start += len(same)

    if first is None:
        yield from _other_precision(expected, got)
        yield from map(Unchecked, judge.doubts)
        return
    index = np.unravel_index(first, expected.shape)
    if not expected.shape:
        yield Difference(f"is {short_repr(got.array[()])}, not {short_repr(expected.array[()])}")
        return
    where = (np.multiply(index, strides) if positions is None else positions[:, first]).tolist()
    values = f"{short_text(got.array[index])}, not {short_text(expected.array[index])}"
    yield Difference(f"differs in {wrong:,} of {start:,} values, first at {where}: {values}")


def _row(piece: Dense) -> Dense:
    mask = None if piece.mask is None else piece.mask.reshape(-1)
    return Dense(piece.array.reshape(-1), piece.precision, mask)


def _missing(row: Dense, other: Dense) -> np.ndarray:
    if row.mask is not None:
        return row.mask
    if other.array.dtype.kind in "biu":  # which needs a mask to say what NaN says
        return row.array != row.array
    return np.zeros(row.shape, bool)


def _other_precision(expected: Dense, got: Dense) -> Iterator[Note]:
    a, b = expected.precision, got.precision
    if a.step and b.step and a.name != b.name:
        narrower = b if b.step > a.step else a
        yield Note(f"Gives {b.name} for the baseline's {a.name}; they agree as {narrower.name}.")
