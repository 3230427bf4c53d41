"""The roofline: how fast each job ran, under the fastest that the machine could run it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from markupsafe import Markup

from ..measure.data import Limit, Timing, Variant
from .canvas import COLOURS, INK, MARKERS, add_legend, inline_svg, legend_height, new_figure
from .units import percent, printable, rounded, size

BILLION = 1e9
LONGEST_NAME = 22
FAR_ABOVE = 10  # more than a cache or a few more cores can explain


class Job(NamedTuple):
    name: str
    operations: float
    bytes: float
    seconds: float

    @property
    def intensity(self) -> float:
        return self.operations / self.bytes

    @property
    def speed(self) -> float:
        return self.operations / self.seconds


@dataclass(frozen=True)
class Roof:
    bandwidth: float  # bytes a second
    rate: float  # operations a second
    copied: int  # the bytes that were moved to find the bandwidth
    timing: Timing

    @property
    def corner(self) -> float:
        """The operations for each byte at which the two limits meet."""
        return self.rate / self.bandwidth

    def height(self, intensity: float) -> float:
        return min(self.rate, self.bandwidth * intensity)

    def sentence(self) -> str:
        how = f", for a copy that moves {size(self.copied)}" if self.timing == "measured" else ""
        return (
            f"The roof is {self.timing}. Its slope is the memory limit: "
            f"{rounded(self.bandwidth / BILLION)} GB/s{how}. Its flat part is the arithmetic "
            f"limit: {rounded(self.rate / BILLION)} billion operations a second."
        )

    def places(self, jobs: Iterable[Job]) -> list[str]:
        return [self._place(job) for job in jobs]

    def _place(self, job: Job) -> str:
        limit = "memory" if job.intensity < self.corner else "arithmetic"
        share = percent(job.speed / self.height(job.intensity))
        place = (
            f"{_short(job.intensity)} operations for each byte, at {share} of the {limit} limit."
        )
        if job.speed > FAR_ABOVE * self.height(job.intensity):
            place += " That is far above the roof, so check its figures and their units."
        return f"{printable(job.name)}: {place}"


def roof_of(limit: Limit) -> Roof:
    return Roof(limit.bandwidth, limit.rate, limit.bytes, limit.timing)


def jobs_of(variants: Iterable[Variant], limit: Limit) -> list[Job]:
    """Every version does the same job, so only their times differ. A wrong one does not do it."""
    right = [variant for variant in variants if variant.verdict != "differs" and variant.seconds]
    return [Job(v.name, limit.operations, limit.bytes, v.seconds) for v in right]


def svg(roof: Roof, jobs: list[Job]) -> Markup:
    left = min(roof.corner / 10, *(job.intensity for job in jobs), 1) / 3
    right = max(roof.corner * 10, *(job.intensity * 3 for job in jobs), left)
    lowest = min(roof.height(left), *(job.speed for job in jobs), roof.rate) / 2
    highest = max(roof.rate, *(job.speed for job in jobs), 0) * 4
    with new_figure(3.1 + legend_height(jobs)) as figure:
        axes = figure.add_subplot(xscale="log", yscale="log")
        axes.set(xlim=(left, right), ylim=(lowest / BILLION, highest / BILLION))
        _draw_roof(axes, roof, left, right)
        points = [_draw_job(axes, roof, job, number) for number, job in enumerate(jobs)]
        if points:
            add_legend(figure, points, [_legend_name(job.name) for job in jobs])
        axes.set_xlabel("operations for each byte moved")
        axes.set_ylabel(f"billion operations a second, {roof.timing}")
        _label_in_plain_numbers(axes)
        axes.grid()
        return inline_svg(figure)


def _legend_name(name: str) -> str:
    text = printable(name)
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"


def _draw_roof(axes: Any, roof: Roof, left: float, right: float) -> None:
    xs = [left, roof.corner, right]
    heights = [roof.height(x) / BILLION for x in xs]
    axes.plot(xs, heights, color=INK, linewidth=1.6)
    axes.fill_between(xs, axes.get_ylim()[0], heights, color=INK, alpha=0.05, linewidth=0)
    above = {"xytext": (0, 5), "textcoords": "offset points"}
    axes.annotate("arithmetic limit", (right, heights[2]), ha="right", **above)
    on_slope = (roof.corner / 2, heights[1] / 2)
    beside = {"xytext": (-6, 2), "textcoords": "offset points"}
    axes.annotate("memory limit", on_slope, ha="right", **beside)


def _draw_job(axes: Any, roof: Roof, job: Job, number: int) -> Any:
    colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
    gap = [job.speed / BILLION, roof.height(job.intensity) / BILLION]
    axes.plot([job.intensity] * 2, gap, color=INK, linewidth=0.6, linestyle=":")
    # Hollow, so that two versions with the same time do not hide each other.
    look = {"color": colour, "marker": marker, "fillstyle": "none", "markeredgewidth": 1.5}
    (point,) = axes.plot(job.intensity, gap[0], linestyle="", markersize=7, zorder=3, **look)
    return point


def _label_in_plain_numbers(axes: Any) -> None:
    import matplotlib.ticker

    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(matplotlib.ticker.LogLocator(numticks=7))
        axis.set_major_formatter(matplotlib.ticker.FuncFormatter(lambda value, _: _short(value)))
        axis.set_minor_locator(matplotlib.ticker.NullLocator())


def _short(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.7g}"
