"""Chooses the elements and the cache lines that a drawing of memory has room for."""

import math
from typing import NamedTuple

import numpy as np

from ..measure.counting.footprint import CACHE_LINE
from ..measure.counting.placement import Index, Placement
from .spellings import Spellings, spellings, width_in_ems

MOST_ROWS, MOST_COLUMNS = 8, 16
MOST_STRIPS = 12
GRID_EMS = 32  # about the width that a row's values can share
FEWEST_COLUMNS = 4
LONGEST_UNTOUCHED_RUN = 3  # a longer run of untouched lines becomes one row


class Element(NamedTuple):
    offset: int
    spellings: Spellings


class GridRow(NamedTuple):
    indices: Index  # on every axis but the last
    elements: tuple[Element, ...]


class Line(NamedTuple):
    offset: int
    elements: tuple[Element, ...]  # the array's own, wholly or partly in this line


class SkippedLines(NamedTuple):
    offset: int
    lines: int
    fetched: int


def grid_of(array: np.ndarray, placement: Placement) -> tuple[GridRow, ...]:
    if array.size == 0:
        return ()
    if array.ndim == 0:
        return (GridRow((), (_element(array, placement, ()),)),)
    *outer, columns = array.shape
    rows = []
    for number in range(min(math.prod(outer), MOST_ROWS)):
        row = tuple(map(int, np.unravel_index(number, outer)))
        indices = [(*row, column) for column in range(min(columns, MOST_COLUMNS))]
        rows.append(GridRow(row, tuple(_element(array, placement, index) for index in indices)))
    # Long values get fewer columns, so that they can still be read.
    widest = max(width_in_ems(element.spellings[0]) for row in rows for element in row.elements)
    with_room = max(int(GRID_EMS / max(widest, 1)), FEWEST_COLUMNS)
    return tuple(GridRow(row.indices, row.elements[:with_room]) for row in rows)


def lines_of(array: np.ndarray, placement: Placement) -> tuple[Line | SkippedLines, ...]:
    """They account for the whole block, from its first line to its last."""
    touched = _first_touched_lines(array, placement)
    block_lines = math.ceil(placement.block_bytes / CACHE_LINE)
    strips: list[Line | SkippedLines] = []
    next_line, fetched = 0, 0
    for number, elements in touched.items():
        more = [*_untouched(next_line, number), Line(number * CACHE_LINE, tuple(elements))]
        if len(strips) + len(more) > MOST_STRIPS:
            break
        strips += more
        next_line, fetched = number + 1, fetched + 1
    if not_drawn := placement.cache_lines - fetched:
        return (*strips, SkippedLines(next_line * CACHE_LINE, block_lines - next_line, not_drawn))
    return (*strips, *_untouched(next_line, block_lines))


def _first_touched_lines(array: np.ndarray, placement: Placement) -> dict[int, list[Element]]:
    touched: dict[int, list[Element]] = {}
    # At most one element starts at each byte, so these are enough to fill every strip.
    for index in placement.lowest_elements(MOST_STRIPS * CACHE_LINE):
        element = _element(array, placement, index)
        last_byte = element.offset + placement.itemsize - 1
        numbers = range(element.offset // CACHE_LINE, last_byte // CACHE_LINE + 1)
        if len(touched) >= MOST_STRIPS and numbers[0] > list(touched)[MOST_STRIPS - 1]:
            break
        for number in numbers[:MOST_STRIPS]:
            touched.setdefault(number, []).append(element)
    return touched


def _untouched(first: int, stop: int) -> list[Line | SkippedLines]:
    if stop - first > LONGEST_UNTOUCHED_RUN:
        return [SkippedLines(first * CACHE_LINE, stop - first, fetched=0)]
    return [Line(number * CACHE_LINE, ()) for number in range(first, stop)]


def _element(array: np.ndarray, placement: Placement, index: Index) -> Element:
    return Element(placement.offset_of(index), spellings(array[index]))
