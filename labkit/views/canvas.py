"""What every figure shares: it is inline SVG that takes the page's own text colour."""

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Mid-tones that hold up on white and on black. The marker and the dashes say the same.
COLOURS = ("#d9730d", "#2f8fd6", "#1fa37a", "#c468a8", "#a08c1c", "#8a7fe0")
MARKERS = "os^DvPX*<>"
DASHES = ("-", "--", "-.", ":")
# In inches. style.css never shows a figure much narrower than this, so its text stays legible.
WIDTH = 5.4
LEGEND_COLUMNS, LEGEND_ROW_HEIGHT = 3, 0.21
INK = "#010203"  # replaced by the page's text colour
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "labkit",
    "font.size": 9,
    "text.parse_math": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], INK),
    "grid.alpha": 0.15,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_drawing = threading.Lock()  # matplotlib's settings are global


@contextmanager
def new_figure(height: float) -> Iterator["Figure"]:
    import matplotlib.style
    from matplotlib.figure import Figure

    with _drawing, matplotlib.style.context(["default", STYLE]):
        # A bare Figure is unknown to pyplot, so a notebook neither keeps it nor draws it again.
        yield Figure(figsize=(WIDTH, height), layout="constrained")


def add_legend(figure: "Figure", handles: Sequence[Any], labels: Sequence[str]) -> None:
    figure.legend(handles, labels, loc="outside lower left", ncols=LEGEND_COLUMNS, frameon=False)


def legend_height(entries: Sized) -> float:
    return LEGEND_ROW_HEIGHT * math.ceil(len(entries) / LEGEND_COLUMNS)


def inline_svg(figure: "Figure") -> Markup:
    svg = io.StringIO()
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    # The browser draws the text, so a glyph that matplotlib's font lacks is no loss.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(svg, format="svg", transparent=True, metadata=no_metadata)
    markup = svg.getvalue()
    markup = markup[markup.index("<svg") :].replace(INK, "currentColor")
    # matplotlib's one style rule is for "*", and would leak into the page.
    return Markup(re.sub(r"<style.*?</style>", "", markup, count=1, flags=re.S))
