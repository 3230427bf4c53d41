"""Says in sentences how an array lies in memory, and what reading it fetches."""

import math

import numpy as np

from ..measure.counting.footprint import CACHE_LINE
from ..measure.counting.placement import Placement
from .memory_parts import GridRow, Line, SkippedLines
from .units import percent, printable, several

LONGEST_DTYPE = 80
LETTERS_PER_BYTE, MOST_LETTERS = 0.75, 12  # about what a box has room for


def caption_of(
    array: np.ndarray,
    placement: Placement,
    grid: tuple[GridRow, ...],
    lines: tuple[Line | SkippedLines, ...],
) -> tuple[str, ...]:
    """The paragraphs: what the array is, what it costs, and how to read the figures."""
    layout = [_kind(array), _strides(placement), _ownership(placement), *_kept_elsewhere(array)]
    method = (
        "These figures are counted, not measured, as if the block began at the start of a "
        "cache line."
    )
    notes = [method, *_left_out(placement, grid, lines)]
    return " ".join(layout), _cost(placement), " ".join(notes)


def _kind(array: np.ndarray) -> str:
    dtype = printable(str(array.dtype))
    if len(dtype) > LONGEST_DTYPE:
        dtype = dtype[:LONGEST_DTYPE] + "…"
    size = several(array.itemsize, "byte")
    return f"This array has shape {array.shape} and dtype {dtype}, so each element takes {size}."


def _strides(placement: Placement) -> str:
    shape, strides = placement.shape, placement.strides
    if not shape:
        return "It has no axes, and so no strides."
    if len(shape) <= 2:
        names = ["the next element"] if len(shape) == 1 else ["the next row", "the next column"]
    else:
        outer = [f"the next index on axis {axis}" for axis in range(len(shape) - 2)]
        names = [*outer, "the next row", "the next column"]
    # Along an axis of length 1 there is no next element, and the stride can be anything.
    steps = [
        f"{name} is {_distance(stride)}"
        for name, length, stride in zip(names, shape, strides, strict=True)
        if length > 1
    ]
    if not steps or 0 in shape:
        return f"Its strides are {strides}."
    if len(steps) > 1:
        steps[-1] = f"and {steps[-1]}"
    return f"Its strides are {strides}: {', '.join(steps)}."


def _distance(stride: int) -> str:
    if stride == 0:
        return "in the same place"
    return f"{several(abs(stride), 'byte')} {'on' if stride > 0 else 'back'}"


def _ownership(placement: Placement) -> str:
    block = f"a block of {several(placement.block_bytes, 'byte')}"
    if placement.owns_memory:
        return f"It owns its memory, {block}."
    return f"It is a view of {block} that it does not own."


def _kept_elsewhere(array: np.ndarray) -> list[str]:
    sentences = []
    if array.dtype.hasobject:
        sentences.append("Its elements can refer to values kept elsewhere, which are not counted.")
    if isinstance(array, np.ma.MaskedArray):
        sentences.append("Its mask is a separate array, which is neither drawn nor counted.")
    return sentences


def _cost(placement: Placement) -> str:
    lines, used = placement.cache_lines, placement.bytes_used
    if not used:
        return "It holds no bytes, so it touches no cache line and fetches nothing."
    fetched = lines * CACHE_LINE
    share = percent(used / fetched).replace("100%", "over 99%")
    uses = "all of them" if used == fetched else f"{used:,} of them ({share})"
    cost = (
        f"Reading all of it touches {several(lines, 'cache line')}, which fetches "
        f"{fetched:,} bytes. It uses {uses}."
    )
    if used < math.prod(placement.shape) * placement.itemsize:
        return f"{cost} Some elements share their bytes, and each byte is counted once."
    return cost


def _left_out(
    placement: Placement, grid: tuple[GridRow, ...], lines: tuple[Line | SkippedLines, ...]
) -> list[str]:
    sentences, limits = [], []
    if grid and len(grid) < math.prod(placement.shape[:-1]):
        limits.append(f"{len(grid)} rows")
    if grid and len(grid[0].elements) < math.prod(placement.shape[-1:]):
        noun = "elements" if len(placement.shape) == 1 else "columns"
        limits.append(f"{len(grid[0].elements)} {noun}")
    if limits:
        sentences.append(f"The grid shows only the first {' and '.join(limits)}.")
    in_grid = {element.offset for row in grid for element in row.elements}
    drawn = [line for line in lines if isinstance(line, Line)]
    if any(element.offset not in in_grid for line in drawn for element in line.elements):
        sentences.append("The array's other elements are grey.")
    room = min(placement.itemsize * LETTERS_PER_BYTE, MOST_LETTERS)
    if any(len(element.spellings[0]) > room for line in drawn for element in line.elements):
        sentences.append("A value too long for its box is shortened or left out.")
    if any(isinstance(line, SkippedLines) and line.fetched for line in lines):
        sentences.append("Only the first cache lines are drawn, but all are counted.")
    return sentences
