"""Draws an array as a grid, above the cache lines that hold it. Lengths are in points."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from markupsafe import Markup

from ..measure.counting.footprint import CACHE_LINE
from ..measure.counting.placement import Placement
from .canvas import COLOURS, INK, WIDTH, inline_svg, new_figure
from .memory_parts import Element, GridRow, Line, SkippedLines
from .spellings import fitting, width_in_ems
from .units import several

ROW_COLOURS = (*COLOURS, "#e5484d", "#17b3c4")
NOT_IN_GRID = "#8b8b8b"
POINTS_PER_INCH, EM = 72, 9
FULL_WIDTH = WIDTH * POINTS_PER_INCH
BOX_HEIGHT, STRIP_PITCH, HEADING_HEIGHT, GAP = 15, 19, 17, 5
WIDEST_CELL, WIDEST_LABEL = 110, 120
PADDING = 1  # between a text and the two sides of its box, together
STATUS_WIDTH = 60


class Frame(NamedTuple):
    """The left and right of the boxes, between the labels and the word on each line."""

    axes: Any
    left: float
    right: float

    def x_of(self, byte: int) -> float:
        return self.left + (self.right - self.left) * min(max(byte / CACHE_LINE, 0), 1)


def memory_svg(
    placement: Placement, grid: Sequence[GridRow], lines: Sequence[Line | SkippedLines]
) -> Markup:
    has_more_rows = len(grid) < math.prod(placement.shape[:-1]) and bool(grid)
    grid_height = BOX_HEIGHT * (max(len(grid), 1) + has_more_rows)
    memory_top = HEADING_HEIGHT + grid_height + 2 * GAP
    lines_top = memory_top + HEADING_HEIGHT + BOX_HEIGHT
    height = lines_top + STRIP_PITCH * len(lines)
    labels = ["byte", *map(_row_label, grid), *(f"{line.offset:,}" for line in lines)]
    left = EM * max(map(width_in_ems, labels)) + GAP
    with new_figure(height / POINTS_PER_INCH) as figure:
        figure.set_layout_engine("none")
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, FULL_WIDTH), ylim=(height, 0))
        axes.set_axis_off()
        frame = Frame(axes, left, FULL_WIDTH - STATUS_WIDTH)
        _write(axes, "As you index it", 0, 0, weight="bold")
        _draw_grid(frame, placement, grid)
        if has_more_rows:
            more = several(math.prod(placement.shape[:-1]) - len(grid), "more row")
            _write(axes, f"and {more}", left, HEADING_HEIGHT + len(grid) * BOX_HEIGHT + 1)
        _write(axes, "As it lies in memory", 0, memory_top, weight="bold")
        if lines:
            key = f"each strip is a cache line of {CACHE_LINE} bytes"
            _write(axes, key, frame.right, memory_top, ha="right")
            _draw_ruler(frame, lines_top)
        else:
            _write(axes, "It takes up no memory.", left, memory_top + HEADING_HEIGHT)
        colours = _colours_by_offset(grid)
        for number, line in enumerate(lines):
            y = lines_top + number * STRIP_PITCH
            _write(axes, f"{line.offset:,}", left - GAP, y, ha="right")
            if isinstance(line, SkippedLines):
                _draw_skipped(frame, line, y)
            else:
                _draw_line(frame, placement, line, y, colours)
        return inline_svg(figure)


def _row_label(row: GridRow) -> str:
    label = str(list(row.indices)) if row.indices else ""
    if EM * width_in_ems(label) > WIDEST_LABEL:
        return f"[…, {row.indices[-1]}]"
    return label


def _colours_by_offset(grid: Sequence[GridRow]) -> dict[int, list[str]]:
    """An element that several rows share has the colours of them all."""
    colours: dict[int, list[str]] = {}
    for row, colour in zip(grid, ROW_COLOURS, strict=False):
        for offset in {element.offset for element in row.elements}:
            colours.setdefault(offset, []).append(colour)
    return colours


def _draw_grid(frame: Frame, placement: Placement, grid: Sequence[GridRow]) -> None:
    if not grid:
        _write(frame.axes, "It has no elements.", frame.left, HEADING_HEIGHT)
        return
    # A cell is as wide as an element in memory, unless its value needs more room.
    in_memory = frame.x_of(placement.itemsize) - frame.left
    widest = max(width_in_ems(element.spellings[0]) for row in grid for element in row.elements)
    needed = EM * widest + GAP
    columns = len(grid[0].elements)
    has_more_columns = columns < math.prod(placement.shape[-1:])
    right = frame.right if has_more_columns else FULL_WIDTH - PADDING
    width = min(max(needed, in_memory, BOX_HEIGHT), WIDEST_CELL, (right - frame.left) / columns)
    if has_more_columns:
        _write(frame.axes, "and so on", frame.left + columns * width + GAP, HEADING_HEIGHT)
    for number, row in enumerate(grid):
        y = HEADING_HEIGHT + number * BOX_HEIGHT
        _write(frame.axes, _row_label(row), frame.left - GAP, y, ha="right")
        for column, element in enumerate(row.elements):
            x = frame.left + column * width
            _draw_element(frame.axes, element, x, y, width, [ROW_COLOURS[number]])


def _draw_ruler(frame: Frame, bottom: float) -> None:
    top = bottom - BOX_HEIGHT - 1
    _write(frame.axes, "byte", frame.left - GAP, top, ha="right")
    for byte in range(16, CACHE_LINE + 1, 16):
        x = frame.x_of(byte)
        _write(frame.axes, f"+{byte}", x, top, ha="center")
        frame.axes.plot([x, x], [bottom - 3, bottom], color=INK, linewidth=0.6)


def _draw_line(
    frame: Frame, placement: Placement, line: Line, y: float, colours: dict[int, list[str]]
) -> None:
    axes, itemsize = frame.axes, placement.itemsize
    for start, stop in _other_elements(placement, line):
        x = frame.x_of(start)
        _box(axes, x, y, frame.x_of(stop) - x, edgecolor=(INK, 0.3))
    if (block_end := placement.block_bytes - line.offset) < CACHE_LINE:
        x = frame.x_of(block_end)
        _box(axes, x, y, frame.right - x, edgecolor=(INK, 0.3), linestyle=(0, (3, 3)))
        text = fitting(("other memory", ""), (frame.right - x - PADDING) / EM)
        _write(axes, text, (x + frame.right) / 2, y, ha="center")
    # Where elements overlap in part, each is drawn up to the start of the next.
    starts = [element.offset - line.offset for element in line.elements]
    for element, (start, following) in zip(
        line.elements, pairwise([*starts, CACHE_LINE]), strict=True
    ):
        x, right = frame.x_of(start), frame.x_of(min(start + itemsize, following))
        if right > x:
            _draw_element(
                axes, element, x, y, right - x, colours.get(element.offset, [NOT_IN_GRID])
            )
    if line.elements:
        _box(axes, frame.left, y, frame.right - frame.left, edgecolor=INK, linewidth=0.9)
        _write(axes, "fetched", frame.right + GAP, y, weight="bold")
    else:
        _write(axes, "not touched", frame.right + GAP, y)


def _other_elements(placement: Placement, line: Line) -> Iterator[tuple[int, int]]:
    """The block's bytes in this line that are not the array's, cut to the size of its elements."""
    itemsize = placement.itemsize or CACHE_LINE
    starts = [element.offset - line.offset for element in line.elements]
    line_end = min(CACHE_LINE, placement.block_bytes - line.offset)
    gaps = zip([0, *(start + itemsize for start in starts)], [*starts, line_end], strict=True)
    for start, stop in gaps:
        inside = range(start + 1, stop)
        cuts = [at for at in inside if (line.offset + at - placement.first_offset) % itemsize == 0]
        if start < stop:
            yield from pairwise([start, *cuts, stop])


def _draw_skipped(frame: Frame, skipped: SkippedLines, y: float) -> None:
    if skipped.fetched:
        fetched = "all" if skipped.fetched == skipped.lines > 1 else f"{skipped.fetched:,}"
        text = f"{several(skipped.lines, 'more line')}, {fetched} fetched"
    else:
        text = several(skipped.lines, "cache line")
        _write(frame.axes, "not touched", frame.right + GAP, y)
    width = frame.right - frame.left
    _box(frame.axes, frame.left, y, width, edgecolor=(INK, 0.3), linestyle=(0, (3, 3)))
    _write(frame.axes, text, frame.left + width / 2, y, ha="center")


def _draw_element(
    axes: Any, element: Element, x: float, y: float, width: float, colours: list[str]
) -> None:
    band = BOX_HEIGHT / len(colours)
    for number, colour in enumerate(colours):
        _box(axes, x, y + number * band, width, band, facecolor=(colour, 0.35), edgecolor="none")
    _box(axes, x, y, width, edgecolor=colours[0])
    text = fitting(element.spellings, (width - PADDING) / EM)
    _write(axes, text, x + width / 2, y, ha="center")


def _box(
    axes: Any, x: float, y: float, width: float, height: float = BOX_HEIGHT, **look: Any
) -> None:
    from matplotlib.patches import Rectangle

    look = {"facecolor": "none", "linewidth": 0.6, "clip_on": False, **look}
    axes.add_artist(Rectangle((x, y), width, height, **look))


def _write(axes: Any, text: str, x: float, top: float, **look: Any) -> None:
    """On the baseline that centres a digit in a box with this top."""
    if text:
        axes.text(x, top + BOX_HEIGHT / 2 + 0.36 * EM, text, **look)
