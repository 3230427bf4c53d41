"""A picture made of labelled rows of boxes: enough for a mechanism, or a share of the time."""

from dataclasses import dataclass, field

from .strips import Box, strips_svg
from .units import printable


@dataclass(frozen=True, repr=False)
class Picture:
    rows: dict[str, list[Box]]
    caption: str
    legend: list[Box] = field(default_factory=list)  # each says what boxes like it stand for
    scale: str = ""  # what a width of 1 is, if the picture is to scale

    def __repr__(self) -> str:
        return printable(self.caption)

    def _repr_html_(self) -> str:
        from .html import render  # Jinja is slow to import

        svg = strips_svg(self.rows, self.legend, self.scale)
        return render("picture", svg=svg, caption=self.caption)
