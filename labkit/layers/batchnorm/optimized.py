"""Batch norm at inference, folded into one scale and one shift, in place."""

from functools import cached_property

import numpy as np

from ...devices import Array, array_module
from ..buffers import Buffers, KeepsBuffers
from .base import Base, for_any_array


class BatchNorm(Base, KeepsBuffers):
    """As naive.BatchNorm. It returns a buffer that its next call overwrites.

    Folding loses about log10(|mean| / std) digits, which matters only if a mean dwarfs its spread.
    """

    @cached_property
    def buffers(self) -> Buffers:
        return Buffers()

    def prepare(self, gamma: Array, beta: Array, mean: Array, var: Array) -> tuple[Array, ...]:
        scale = gamma / np.sqrt(var + self.eps)
        return scale, beta - mean * scale

    @for_any_array
    def forward(self, x: Array) -> Array:
        scale, shift = self.per_channel(x)
        xp = array_module(x)
        y = self.buffers.get("y", x)
        xp.multiply(x, scale, out=y)
        y += shift
        activate_in_place(y, self.activation)
        return y


def activate_in_place(y: Array, activation: str) -> None:
    xp = array_module(y)
    if activation == "relu":
        # Against a scalar, clip beats maximum.
        y.clip(0, np.inf, out=y)
    elif activation == "tanh":
        xp.tanh(y, out=y)
    elif activation == "sigmoid":
        xp.negative(y, out=y)
        xp.exp(y, out=y)
        y += 1
        xp.reciprocal(y, out=y)
