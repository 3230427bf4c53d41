"""A digit classifier that uses all five layers, each in any tier."""

from typing import NamedTuple

from .. import layers
from ..devices import Array, array_module, device_name

LAYERS = ("recurrent", "batchnorm", "table", "relu", "onecold")
TIERS = ("naive", "optimized", "compiled")


class Weights(NamedTuple):
    cell: tuple[Array, ...]
    norm: tuple[Array, ...]
    branches: Array
    readout: Array


class Network:
    """An LSTM reads an image row by row. The best of several projections of its outputs is
    rectified, and a linear map gives each digit a score."""

    def __init__(self, weights: Weights, tiers: dict[str, str]) -> None:
        tier = {name: getattr(getattr(layers, name), tiers[name]) for name in LAYERS}
        self.recur = tier["recurrent"].Recur(tier["recurrent"].LSTMCell(*weights.cell))
        self.norm = tier["batchnorm"].BatchNorm(*weights.norm, activation="identity")
        self.table, self.relu = tier["table"].MaxTable(), tier["relu"].ReLU()
        self.onecold = tier["onecold"].onecold
        self._weights = weights
        self._placed: dict[str, list[Array]] = {}  # by device

    def __call__(self, images: Array) -> Array:
        """The digit in each image of (samples, 8, 8)."""
        scores = self.features(images) @ self.dense(images)[1]
        return self.onecold(scores)

    def features(self, images: Array) -> Array:
        normal = self.norm.forward(self.rows_read(images))
        best = self.table.forward([normal @ w for w in self.dense(images)[0]])
        return self.relu.forward(best)

    def rows_read(self, images: Array) -> Array:
        self.recur.reset()
        outputs = self.recur.forward(images.transpose(1, 0, 2))
        return outputs.transpose(1, 0, 2).reshape(len(images), 8 * outputs.shape[-1])

    def dense(self, like: Array) -> list[Array]:
        xp = array_module(like)
        device = device_name(xp)
        if device not in self._placed:
            self._placed[device] = [xp.asarray(w) for w in self._weights[2:]]
        return self._placed[device]
