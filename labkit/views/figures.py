"""A picture's strips of boxes, and a sweep's curves."""

from typing import Any

from markupsafe import Markup

from ..measure.data import Series
from .canvas import COLOURS, DASHES, INK, MARKERS, add_legend, inline_svg, legend_height, new_figure
from .strips import BLANK, Box, Picture
from .units import duration, printable

LETTERS_ACROSS = 80
STRIP_HEIGHT = 0.52


def strips_svg(picture: Picture) -> Markup:
    import matplotlib.patches
    import matplotlib.ticker

    longest = max(sum(box.width for box in row) for row in picture.rows.values())
    top = -1.25 if picture.legend else -0.6  # with room to name the first row's narrow boxes
    height = STRIP_HEIGHT * (len(picture.rows) - top - 0.6) + legend_height(picture.legend)
    with new_figure(height + (0.6 if picture.scale else 0.1)) as figure:
        axes = figure.add_subplot(xlim=(0, longest), ylim=(len(picture.rows) - 0.65, top))
        for y, (label, row) in enumerate(picture.rows.items()):
            is_named = bool(picture.legend) and y == 0
            axes.text(0, top + 0.3 if is_named else y - 0.3, label, va="bottom")
            unlabelled = _strip(axes, row, y, letter=longest / LETTERS_ACROSS)
            if is_named:
                _name_from_above(axes, unlabelled, letter=longest / LETTERS_ACROSS)
        if picture.scale:
            axes.set(xlabel=picture.scale, yticks=[])
            axes.spines["left"].set_visible(False)
            axes.xaxis.set_major_formatter(matplotlib.ticker.PercentFormatter(1, decimals=0))
        else:
            axes.set_axis_off()
        if picture.legend:
            patches = [matplotlib.patches.Patch(**_look_of(box)) for box in picture.legend]
            add_legend(figure, patches, [box.text for box in picture.legend])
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


def sweep_svg(series: Series) -> Markup:
    import matplotlib.lines
    import matplotlib.ticker

    names = list(dict.fromkeys(v.name for point in series.points for v in point.variants))
    on_cpu = ["each on the CPU"] if series.crossovers else []
    with new_figure(2.9 + legend_height([*names, *on_cpu])) as figure:
        axes = figure.add_subplot(xscale="log", yscale="log")
        lines = [_curves(axes, series, name, number) for number, name in enumerate(names)]
        lines += [matplotlib.lines.Line2D([], [], color=INK, linestyle=":") for _ in on_cpu]
        add_legend(figure, lines, [*(_curve_label(series, name) for name in names), *on_cpu])
        axes.set(xlabel=series.axis, ylabel=f"time, {series.timing}")
        for axis, show in ((axes.xaxis, "{:,.12g}".format), (axes.yaxis, _short_duration)):
            low, high = axis.get_view_interval()
            steps = (1, 2, 5) if high < 30 * low else (1,)
            axis.set_major_locator(matplotlib.ticker.LogLocator(subs=steps, numticks=6))
            axis.set_major_formatter(
                matplotlib.ticker.FuncFormatter(lambda v, _, show=show: show(v))
            )
            axis.set_minor_locator(matplotlib.ticker.NullLocator())
        axes.grid()
        return inline_svg(figure)


def _curves(axes: Any, series: Series, name: str, number: int) -> Any:
    """Draws and returns one version's line. If it ran on a device, it gets a CPU line too."""
    points = sorted(series.points, key=lambda point: point.x)
    own = [(p, v) for p in points for v in p.variants if v.name == name]
    xs = [point.x for point, _ in own]
    colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
    dashes = "-" if series.crossovers else DASHES[number % len(DASHES)]
    (line,) = axes.plot(
        xs, [v.seconds for _, v in own], color=colour, marker=marker, linestyle=dashes
    )
    lows, highs = zip(*(v.seconds_interval or (v.seconds,) * 2 for _, v in own), strict=True)
    axes.fill_between(xs, lows, highs, color=colour, alpha=0.2, linewidth=0)
    if on_cpu := [(p.x, p.cpu_seconds[name]) for p in points if name in p.cpu_seconds]:
        style = {"color": colour, "marker": marker, "linestyle": ":", "fillstyle": "none"}
        axes.plot(*zip(*on_cpu, strict=True), **style)
    for found in series.crossovers:
        if found.name == name and found.x:
            axes.axvline(found.x, color=colour, linewidth=0.8)
    return line


def _curve_label(series: Series, name: str) -> str:
    verdicts = {v.verdict for point in series.points for v in point.variants if v.name == name}
    if "differs" in verdicts:
        return f"{printable(name)[:12]} (differs)"
    return printable(name)[:20]


def _short_duration(seconds: float) -> str:
    number, unit = duration(seconds).split()
    return f"{float(number.replace(',', '')):g} {unit}"
