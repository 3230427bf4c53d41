"""Reading a large array without making another as large."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

PIECE = 2**17
VIEW_SAMPLE = 2**20
# A prime, so that the step between samples is seldom a multiple of a row's length.
SMALL_SAMPLE = 4093


def pieces(shape: tuple[int, ...]) -> Iterator[tuple[Any, ...]]:
    """Indices that cover an array of this shape in order, at most PIECE values at a time."""
    if math.prod(shape) <= PIECE:
        yield ()
        return
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= PIECE)
    rows = PIECE // math.prod(shape[axis + 1 :])
    for outer in np.ndindex(shape[:axis]):
        for start in range(0, shape[axis], rows):
            yield (*outer, slice(start, start + rows))


def is_inflated(array: np.ndarray) -> bool:
    """A broadcast or a sliding window, which would be enormous if it were written out."""
    if array.size <= 16 * VIEW_SAMPLE:
        return False
    low, high = np.lib.array_utils.byte_bounds(array)
    return array.nbytes > 8 * (high - low)


def view_sample(shape: tuple[int, ...]) -> tuple[slice, ...]:
    """An index that takes at most about VIEW_SAMPLE values, evenly along every axis."""
    per_axis = VIEW_SAMPLE ** (1 / len(shape))
    return tuple(slice(None, None, 1 + int(length / per_axis)) for length in shape)


def sample_positions(size: int) -> np.ndarray:
    return np.arange(0, size, size // SMALL_SAMPLE + 1)


def small_sample(array: Any) -> Any:
    """A few thousand values of any library's array, in the same library."""
    shape = tuple(array.shape)
    if math.prod(shape) <= SMALL_SAMPLE:
        return array.reshape(-1)
    return array[np.unravel_index(sample_positions(math.prod(shape)), shape)]
