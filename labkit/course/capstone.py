"""The capstone: the network's data and weights, and Amdahl's law on it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from .. import api, devices
from ..devices import Array
from ..measure.running.arguments import moved_to
from ..views import device_words, text, words
from ..views.canvas import COLOURS
from ..views.picture import Picture
from ..views.strips import Box
from ..views.units import duration, percent, ratio
from .network import LAYERS, TIERS, Network, Weights

HIDDEN, BRANCHES, FEATURES, RIDGE = 16, 3, 600, 30
HELD_OUT = 360
LAYER_COLOURS, GREY = COLOURS[: len(LAYERS)], "#8a8f98"


class Swap(NamedTuple):
    layer: str
    share: float  # of the naive network's time
    alone: float  # the layer's own speed-up
    predicted: float  # the network's, by Amdahl's law
    actual: float
    interval: tuple[float, float] | None


@dataclass(frozen=True, repr=False)
class Swaps:
    rows: tuple[Swap, ...]
    together: float
    how: str

    def __repr__(self) -> str:
        cells = [["layer", "share", "its own speed-up", "Amdahl predicts", "the network gains"]]
        cells[0].append("its interval" if self.rows[0].interval else "")
        cells += [
            [row.layer, percent(row.share), *map(ratio, row[2:5]), words.span(row.interval, True)]
            for row in self.rows
        ]
        return "\n".join(
            [*text.table(cells), f"All five together: {ratio(self.together)}.", self.how]
        )

    def picture(self) -> Picture:
        colours = dict(zip(LAYERS, LAYER_COLOURS, strict=True))
        rest = Box("the rest", GREY, max(0, 1 - sum(row.share for row in self.rows)))

        def strip(swapped: tuple[str, ...]) -> list[Box]:
            boxes = [
                Box("", colours[row.layer], row.share / row.alone, is_hollow=True)
                if row.layer in swapped
                else Box(row.layer, colours[row.layer], row.share)
                for row in self.rows
            ]
            return [*boxes, rest]

        rows = {
            "all naive": strip(()),
            **{f"swap {name}": strip((name,)) for name in LAYERS},
            "swap all": strip(LAYERS),
            "swap all, timed as a whole": [Box("", GREY, 1 / self.together, is_hollow=True)],
        }
        legend = [
            *(Box(f"{row.layer}, {percent(row.share)}", colours[row.layer]) for row in self.rows),
            Box(f"the rest, {percent(rest.width)}", GREY),
            Box("hollow: swapped", GREY, is_hollow=True),
        ]
        caption = (
            "All but the last bar are what Amdahl's law predicts. The legend gives each layer's "
            "share of the naive network's time. The rest is the matrix products between the "
            f"layers, which the law takes to stay as they are. {self.how}"
        )
        return Picture(rows, caption, legend, scale="time, as a share of the naive network's")


class Digits:
    """`images` and `labels` are held out: the weights have never seen them."""

    def __init__(self) -> None:
        try:
            from sklearn.datasets import load_digits
        except ModuleNotFoundError:
            raise ModuleNotFoundError(
                "The capstone's images come with scikit-learn: pip install scikit-learn"
            ) from None
        data, rng = load_digits(), np.random.default_rng(0)
        order = rng.permutation(len(data.target))
        images, labels = (data.images[order] / 8 - 1).astype("float32"), data.target[order]
        self.images, self.labels = images[:HELD_OUT], labels[:HELD_OUT]
        self._weights = _fitted(rng, images[HELD_OUT:], labels[HELD_OUT:])

    def network(self, tier: str = "naive", **swaps: str) -> Network:
        """Every layer in one tier, but for those named: network("naive", table="compiled")."""
        for name, value in [(LAYERS[0], tier), *swaps.items()]:
            if name not in LAYERS:
                raise TypeError(f"There is no layer {name!r}. Choose from: {', '.join(LAYERS)}.")
            if value not in TIERS:
                raise ValueError(f"There is no tier {value!r}. Choose from: {', '.join(TIERS)}.")
        return Network(self._weights, {**dict.fromkeys(LAYERS, tier), **swaps})

    def swaps(self, tier: str = "optimized", device: api.Device = "cpu") -> Swaps:
        """Swap one layer at a time into the naive network, beside what Amdahl's law predicts."""
        where = devices.device(device or "cpu")
        images = moved_to(where, self.images)
        whole = {
            "naive": self.network(),
            **{name: self.network("naive", **{name: tier}) for name in LAYERS},
            "all": self.network(tier),
        }
        jobs = {name: functools.partial(network, images) for name, network in whole.items()}
        inputs = moved_to(where, self._inputs())
        for side in ("naive", tier):
            for name, part, given in zip(LAYERS, _parts(self.network(side)), inputs, strict=True):
                jobs[f"{side} {name}"] = functools.partial(part, given)
        with threadpool_limits(1):  # all in the same rounds, so that a slow spell hits all alike
            race = api.times_alone({**jobs}, where)
        found = {variant.name: variant for variant in race.variants}
        naive, rows = found["naive"].seconds, []
        for name in LAYERS:
            before, after = (found[f"{side} {name}"].seconds for side in ("naive", tier))
            share = min(1.0, before / naive)
            predicted = 1 / (1 - share + share * after / before)
            actual = naive / found[name].seconds
            rows.append(Swap(name, share, before / after, predicted, actual, found[name].interval))
        hardware = device_words.hardware(race)
        how = f"Times are {race.timing}, on {hardware}. The naive network takes {duration(naive)}."
        return Swaps(tuple(rows), naive / found["all"].seconds, how)

    def _inputs(self) -> list[Any]:
        """What each layer is given inside the naive network."""
        net = self.network()
        read, (branches, readout) = net.rows_read(self.images), self._weights[2:]
        table = [net.norm.forward(read) @ w for w in branches]
        return [
            self.images,
            read,
            table,
            net.table.forward(table),
            net.features(self.images) @ readout,
        ]


def _parts(net: Network) -> list[Callable[..., Any]]:
    return [net.rows_read, net.norm.forward, net.table.forward, net.relu.forward, net.onecold]


def _fitted(rng: np.random.Generator, images: Array, labels: Array) -> Weights:
    """Only the last linear map is learned, by ridge regression. The rest stays random."""

    def draw(*shape: int, scale: float) -> Array:
        return (scale * rng.standard_normal(shape)).astype("float32")

    gates, width, tiers = 4 * HIDDEN, 8 * HIDDEN, dict.fromkeys(LAYERS, "naive")
    cell = (draw(gates, 8, scale=0.5), draw(gates, HIDDEN, scale=0.1), *draw(2, gates, scale=0.1))
    ones, zeros = np.ones(width), np.zeros(width)
    branches = draw(BRANCHES, width, FEATURES, scale=width**-0.5)
    weights = Weights(cell, (ones, zeros, zeros, ones), branches, np.zeros((FEATURES, 10)))
    read = Network(weights, tiers).rows_read(images)
    weights = weights._replace(norm=(ones, zeros, read.mean(axis=0), read.var(axis=0)))
    x = Network(weights, tiers).features(images)
    readout = np.linalg.solve(x.T @ x + RIDGE * np.eye(FEATURES), x.T @ np.eye(10)[labels])
    return weights._replace(readout=readout.astype("float32"))


@functools.cache
def digits() -> Digits:
    """scikit-learn's handwritten digits, and a network of all five layers that reads them."""
    return Digits()
