"""A list of numbers, or of rows, as the array that it stands for."""

from typing import Any

import numpy as np

from .parts import Dense, Items, dense_of
from .scalars import is_scalar

MOST_AXES = 32
# A list that is a little larger than the array is still stacked, so that its shape can be given.
SPARE_VALUES = 1000


def stacked(sequence: Items, most_values: int) -> Dense | None:
    """None if it is ragged, or holds other things, or has far more values than wanted.

    The limits matter because a list may hold itself, or hold one row a million times.
    """
    shape, level = [len(sequence.items)], sequence.items
    while level and all(type(item) is Items or type(item) is tuple for item in level):
        rows = [item.items if type(item) is Items else item for item in level]
        length = len(rows[0])
        is_too_large = length * len(rows) > most_values + SPARE_VALUES or len(shape) == MOST_AXES
        if is_too_large or any(len(row) != length for row in rows):
            return None
        shape.append(length)
        level = [item for row in rows for item in row]
    if sequence.are_scalars or all(map(is_scalar, level)):
        flat = dense_of(level)
        return Dense(flat.array.reshape(shape), flat.precision)
    first = level[0]
    if not all(_is_like(item, first) for item in level):
        return None
    if first.array.size * len(level) > most_values + SPARE_VALUES:
        return None
    array = np.stack([item.array for item in level])
    return Dense(array.reshape(*shape, *first.shape), first.precision)


def _is_like(row: Any, first: Any) -> bool:
    if type(row) is not Dense or row.mask is not None:
        return False
    is_text = row.array.dtype.kind == first.array.dtype.kind == "U"  # of any length
    return row.shape == first.shape and (is_text or row.precision == first.precision)
