"""How many bytes and cache lines an array covers, counted from its shape and strides alone."""

import math
from typing import NamedTuple

import numpy as np

CACHE_LINE = 64
MOST_RUNS = 2_000_000


class Axis(NamedTuple):
    stride: int
    length: int


class Footprint(NamedTuple):
    cache_lines: int
    bytes_used: int


def footprint(
    lowest: int, shape: tuple[int, ...], strides: tuple[int, ...], itemsize: int
) -> Footprint:
    """`lowest` is the offset of the array's lowest byte from the start of any cache line.

    >>> footprint(8, shape=(6,), strides=(64,), itemsize=4)
    Footprint(cache_lines=6, bytes_used=24)
    """
    if itemsize == 0 or 0 in shape:
        return Footprint(0, 0)
    # Neither the order of the axes nor their direction changes which bytes are covered.
    pairs = zip(strides, shape, strict=True)
    axes = sorted(Axis(abs(stride), length) for stride, length in pairs if stride and length > 1)
    # An element is itself an axis of bytes. Once merged, that axis is a run with no gap.
    (_, run), *axes = _merged([Axis(1, itemsize), *axes])
    if _are_nested(run, axes):
        bytes_used = run * math.prod(axis.length for axis in axes)
        return Footprint(_lines_of_nested(lowest, run, axes), bytes_used)
    return _run_by_run(lowest, run, axes)


def _merged(axes: list[Axis]) -> list[Axis]:
    """Two axes are one if the outer repeats or continues the steps of the inner."""
    merged = axes[:1]
    for outer in axes[1:]:
        inner = merged[-1]
        steps, remainder = divmod(outer.stride, inner.stride)
        if remainder == 0 and steps <= inner.length:
            merged[-1] = Axis(inner.stride, inner.length + (outer.length - 1) * steps)
        else:
            merged.append(outer)
    return merged


def _are_nested(run: int, axes: list[Axis]) -> bool:
    """Whether each axis steps over all that the smaller ones cover, as it does in any slice."""
    span = run
    for stride, length in axes:
        if stride < span:
            return False
        span += (length - 1) * stride
    return True


def _lines_of_nested(lowest: int, run: int, axes: list[Axis]) -> int:
    """A piece's count depends only on where in a line it starts, so there are just 64 cases."""
    starts = range(CACHE_LINE)
    lines = [(start + run - 1) // CACHE_LINE + 1 for start in starts]
    span = run
    for axis in axes:
        lines = [_lines_along(axis, start, span, lines) for start in starts]
        span += (axis.length - 1) * axis.stride
    return lines[lowest % CACHE_LINE]


def _lines_along(axis: Axis, start: int, span: int, lines_of_piece: list[int]) -> int:
    """The lines under a piece of `span` bytes that is repeated along the axis."""
    total = lines_of_piece[start]
    # Steps that are 64 apart start at the same place in a line, and so add the same.
    for step in range(1, min(axis.length, CACHE_LINE + 1)):
        first_byte = start + step * axis.stride
        last_byte_before = first_byte - axis.stride + span - 1
        added = lines_of_piece[first_byte % CACHE_LINE]
        if first_byte // CACHE_LINE == last_byte_before // CACHE_LINE:
            added -= 1
        total += added * len(range(step, axis.length, CACHE_LINE))
    return total


def _run_by_run(lowest: int, run: int, axes: list[Axis]) -> Footprint:
    """For axes that interleave, as those of a sliding window with two different steps can."""
    if math.prod(axis.length for axis in axes) > MOST_RUNS:
        raise ValueError(
            f"This array's axes interleave in more than {MOST_RUNS:,} separate runs of bytes, "
            "which is too many to count. Draw a smaller slice of it."
        )
    starts = np.array([lowest], np.int64)
    for stride, length in axes:
        starts = np.add.outer(starts, stride * np.arange(length)).ravel()
    starts.sort()
    ends = starts + run
    lines = _covered(starts // CACHE_LINE, (ends - 1) // CACHE_LINE + 1)
    return Footprint(lines, _covered(starts, ends))


def _covered(starts: np.ndarray, ends: np.ndarray) -> int:
    """The total length of sorted intervals, with what overlaps counted once."""
    overlaps = np.maximum(ends[:-1] - starts[1:], 0)
    return int((ends - starts).sum() - overlaps.sum())
