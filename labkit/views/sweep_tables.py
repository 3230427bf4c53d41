"""A sweep's figures, arranged in tables that stay narrow however many versions there are."""

from typing import NamedTuple

from ..measure.data import Series, Variant
from . import device_words, words
from .units import duration


class Cell(NamedTuple):
    text: str = ""
    remark: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.remark})" if self.remark else self.text


class Table(NamedTuple):
    title: str
    rows: list[list[Cell]]  # the first row and the first column are the headings


def tables(series: Series) -> list[Table]:
    """The times on the sweep's own device and then, if that is a GPU, the times without it."""
    title = f"Time by size ({series.timing}, on {device_words.hardware(series)})"
    own = [{v.name: _cell(v) for v in point.variants} for point in series.points]
    found = [Table(title, _arranged(series, own))]
    on_cpu = [{n: Cell(duration(s)) for n, s in p.cpu_seconds.items()} for p in series.points]
    if any(on_cpu):
        found.append(Table(f"The same on the CPU ({series.timing})", _arranged(series, on_cpu)))
    return found


def _arranged(series: Series, cells_by_size: list[dict[str, Cell]]) -> list[list[Cell]]:
    """Sizes go down the side, unless the versions outnumber them."""
    names = list(dict.fromkeys(name for cells in cells_by_size for name in cells))
    rows = [[Cell("size"), *map(Cell, names)]]
    for point, cells in zip(series.points, cells_by_size, strict=True):
        rows.append([Cell(point.size), *(cells.get(name, Cell()) for name in names)])
    if len(names) > len(series.points):
        return [list(column) for column in zip(*rows, strict=True)]
    return rows


def _cell(variant: Variant) -> Cell:
    remark = "" if variant.verdict == "baseline" else words.outcome(variant)
    return Cell(duration(variant.seconds), remark)
