"""A picture made of labelled rows of boxes: enough for a mechanism, or a share of the time."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .units import printable

COSTLY, USEFUL, OTHER, BLANK = "#d9730d", "#1fa37a", "#2f8fd6", "none"


class Box(NamedTuple):
    text: str = ""
    colour: str = OTHER
    width: float = 1
    is_hollow: bool = False


@dataclass(frozen=True, repr=False)
class Picture:
    rows: dict[str, list[Box]]
    caption: str
    legend: list[Box] = field(default_factory=list)  # each says what boxes like it stand for
    scale: str = ""  # what a width of 1 is, if the picture is to scale

    def __repr__(self) -> str:
        return printable(self.caption)

    def _repr_html_(self) -> str:
        from .html import render

        return render("picture", picture=self)
