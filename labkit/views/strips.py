"""Draws labelled rows of boxes."""

from typing import Any, NamedTuple

from markupsafe import Markup

from .canvas import INK, add_legend, inline_svg, legend_height, new_figure

COSTLY, USEFUL, OTHER, BLANK = "#d9730d", "#1fa37a", "#2f8fd6", "none"
LETTERS_ACROSS = 80
STRIP_HEIGHT = 0.52


class Box(NamedTuple):
    text: str = ""
    colour: str = OTHER
    width: float = 1
    is_hollow: bool = False


def strips_svg(rows: dict[str, list[Box]], legend: list[Box], scale: str) -> Markup:
    import matplotlib.patches
    import matplotlib.ticker

    longest = max(sum(box.width for box in row) for row in rows.values())
    top = -1.25 if legend else -0.6  # with room to name the first row's narrow boxes
    height = STRIP_HEIGHT * (len(rows) - top - 0.6) + legend_height(legend)
    with new_figure(height + (0.6 if scale else 0.1)) as figure:
        axes = figure.add_subplot(xlim=(0, longest), ylim=(len(rows) - 0.65, top))
        for y, (label, row) in enumerate(rows.items()):
            is_named = bool(legend) and y == 0
            axes.text(0, top + 0.3 if is_named else y - 0.3, label, va="bottom")
            unlabelled = _strip(axes, row, y, letter=longest / LETTERS_ACROSS)
            if is_named:
                _name_from_above(axes, unlabelled, letter=longest / LETTERS_ACROSS)
        if scale:
            axes.set(xlabel=scale, yticks=[])
            axes.spines["left"].set_visible(False)
            axes.xaxis.set_major_formatter(matplotlib.ticker.PercentFormatter(1, decimals=0))
        else:
            axes.set_axis_off()
        if legend:
            patches = [matplotlib.patches.Patch(**_look_of(box)) for box in legend]
            add_legend(figure, patches, [box.text for box in legend])
        return inline_svg(figure)


def _strip(axes: Any, row: list[Box], y: int, letter: float) -> list[tuple[str, float]]:
    """Returns the text and the middle of each box that is too narrow for its text."""
    x, unlabelled = 0.0, []
    for box in row:
        axes.barh(y, box.width, 0.5, x, clip_on=False, **_look_of(box))
        if len(box.text) * letter <= box.width:
            axes.text(x + box.width / 2, y, box.text, ha="center", va="center")
        else:
            unlabelled.append((box.text, x + box.width / 2))
        x += box.width
    return unlabelled


def _name_from_above(axes: Any, boxes: list[tuple[str, float]], letter: float) -> None:
    """Each name is set as near to its box as its neighbours and the edges allow."""
    widths = [(len(text) + 2) * letter for text, _ in boxes]
    free_from, right_edge = 0.0, axes.get_xlim()[1]
    for i, (text, middle) in enumerate(boxes):
        left = min(max(middle - widths[i] / 2, free_from), right_edge - sum(widths[i:]))
        free_from = left + widths[i]
        axes.text(left + widths[i] / 2, -0.55, text, ha="center", va="bottom")
        axes.plot([left + widths[i] / 2, middle], [-0.53, -0.25], color=INK, linewidth=0.6)


def _look_of(box: Box) -> dict[str, Any]:
    if box.colour == BLANK:
        return {"facecolor": "none", "edgecolor": "none"}
    if box.is_hollow:
        return {"facecolor": "none", "edgecolor": box.colour}
    return {"facecolor": (box.colour, 0.35), "edgecolor": box.colour}
