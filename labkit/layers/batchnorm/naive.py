"""Batch norm at inference, as the formula is written."""

from ...devices import Array, array_module
from .base import Base, for_any_array


class BatchNorm(Base):
    """y = act(gamma * (x - mean) / sqrt(var + eps) + beta), with channels on axis 1.

    The activation is "relu", "tanh", "sigmoid" or "identity". Parameters must be finite. NaN in x
    stays NaN. An infinity reaches the activation as an infinity, or as NaN where gamma is 0.

    >>> import numpy as np
    >>> layer = BatchNorm(gamma=[2.0], beta=[1.0], mean=[3.0], var=[4.0], eps=0)
    >>> layer.forward(np.array([[0.0], [5.0]]))
    array([[0.],
           [3.]])
    """

    @for_any_array
    def forward(self, x: Array) -> Array:
        gamma, beta, mean, var = self.per_channel(x)
        xp = array_module(x)
        std = xp.sqrt(var + self.eps)
        y = gamma * ((x - mean) / std) + beta
        return activate(y, self.activation)


def activate(y: Array, activation: str) -> Array:
    xp = array_module(y)
    if activation == "relu":
        return xp.maximum(y, 0)
    if activation == "tanh":
        return xp.tanh(y)
    if activation == "sigmoid":
        return 1 / (1 + xp.exp(-y))
    return y
