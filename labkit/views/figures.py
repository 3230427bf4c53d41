"""A sweep's curves of time against size."""

from typing import Any

from markupsafe import Markup

from ..measure.data import Series
from .canvas import COLOURS, DASHES, INK, MARKERS, add_legend, inline_svg, legend_height, new_figure
from .units import duration, printable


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
