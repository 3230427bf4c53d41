"""draw_memory, and the drawing that it returns."""

from dataclasses import dataclass

import numpy as np

from ..devices import is_array
from ..measure.counting.footprint import CACHE_LINE
from ..measure.counting.placement import Placement, placement_of
from .memory_caption import caption_of
from .memory_parts import GridRow, Line, SkippedLines, grid_of, lines_of
from .units import printable


@dataclass(frozen=True, repr=False)
class MemoryDrawing:
    """It keeps what it shows as text, so a later change to the array does not change it."""

    cache_lines: int
    bytes_fetched: int
    bytes_used: int
    _caption: tuple[str, ...]
    _placement: Placement
    _grid: tuple[GridRow, ...]
    _lines: tuple[Line | SkippedLines, ...]

    def __repr__(self) -> str:
        return "\n".join(self._caption)

    def _repr_html_(self) -> str:
        from .html import render
        from .memory_figure import memory_svg

        svg = memory_svg(self._placement, self._grid, self._lines)
        return render("memory", svg=svg, caption=self._caption)


def draw_memory(array: np.ndarray) -> MemoryDrawing:
    """Draw a NumPy array as you index it, and as it lies in cache lines of 64 bytes.

    The figures are counted as if the memory that the array is a view of began a cache line.

    >>> m = np.zeros((6, 16), dtype="float32")
    >>> column = draw_memory(m[:, 2])
    >>> column.cache_lines, column.bytes_fetched, column.bytes_used
    (6, 384, 24)
    """
    if not isinstance(array, np.ndarray):
        raise TypeError(_refusal(array))
    placement = placement_of(array)
    plain = np.asarray(array)  # a matrix or a masked array has its own rules for indexing
    grid, lines = grid_of(plain, placement), lines_of(plain, placement)
    return MemoryDrawing(
        cache_lines=placement.cache_lines,
        bytes_fetched=placement.cache_lines * CACHE_LINE,
        bytes_used=placement.bytes_used,
        _caption=caption_of(array, placement, grid, lines),
        _placement=placement,
        _grid=grid,
        _lines=lines,
    )


def _refusal(value: object) -> str:
    if is_array(value):
        return (
            "draw_memory draws the CPU's memory, and this array is on a GPU, real or simulated. "
            "Copy the whole array with x.get(), then slice that copy and draw it."
        )
    if isinstance(value, np.generic):
        return (
            "draw_memory needs a NumPy array, and this is one value copied out of an array. "
            "To see where an element lies, draw a slice such as x[2:3]."
        )
    return (
        f"draw_memory needs a NumPy array, not {printable(type(value).__name__)}. "
        "Make one with np.asarray(x), and draw that."
    )
