"""What every tier of batch norm shares: its parameters and their checks."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...devices import Array
from ..checks import check_floats, parameter
from ..placed import Placed

ACTIVATIONS = ("relu", "tanh", "sigmoid", "identity")

Forward = Callable[[Any, Array], Array]


def for_any_array(forward: Forward) -> Forward:
    """Hands `forward` an ordinary array in place of one of a subclass, such as np.matrix.

    Each output depends on one input alone, so a masked array's result has the same mask.
    """

    @functools.wraps(forward)
    def call(self: Any, x: Array) -> Array:
        if type(x) is np.ndarray:
            return forward(self, x)
        if isinstance(x, np.ma.MaskedArray):
            y = forward(self, check_floats(x.filled(0), "x"))
            return np.ma.array(y, mask=np.ma.getmaskarray(x).copy())
        return forward(self, check_floats(x, "x"))

    return call


class Base:
    def __init__(
        self,
        gamma: Array,
        beta: Array,
        mean: Array,
        var: Array,
        eps: float = 1e-5,
        activation: str | None = "relu",
    ) -> None:
        named = {"gamma": gamma, "beta": beta, "mean": mean, "var": var}
        vectors = [parameter(values, name, 1).astype("float64") for name, values in named.items()]
        self.channels = len(vectors[0])
        for name, vector in zip(named, vectors, strict=True):
            if len(vector) != self.channels:
                raise ValueError(
                    f"{name} has shape {vector.shape}, but gamma has {self.channels} channels."
                )
        self.eps = float(eps)
        if not math.isfinite(self.eps) or (vectors[3] + self.eps <= 0).any():
            raise ValueError("var + eps must be positive and finite in every channel.")
        self.activation = activation or "identity"
        if self.activation not in ACTIVATIONS:
            raise ValueError(
                f"There is no activation {activation!r}. Choose from: {', '.join(ACTIVATIONS)}."
            )
        self._parameters = Placed(*self.prepare(*vectors))

    def prepare(self, gamma: Array, beta: Array, mean: Array, var: Array) -> tuple[Array, ...]:
        """The vectors that forward will ask for, worked out once, in float64."""
        return gamma, beta, mean, var

    def per_channel(self, x: Array) -> list[Array]:
        """The prepared vectors, on x's device, in its dtype, and shaped to broadcast on it."""
        self.check(x)
        along_axis_1 = (slice(None),) + (np.newaxis,) * (x.ndim - 2)
        return [vector[along_axis_1] for vector in self._parameters.like(x)]

    def check(self, x: Array) -> None:
        check_floats(x.data if isinstance(x, np.ma.MaskedArray) else x, "x")
        if x.ndim < 2 or x.shape[1] != self.channels:
            raise ValueError(
                f"x has shape {x.shape}, but needs {self.channels} channels on axis 1."
            )
