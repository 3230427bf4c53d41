"""Folded batch norm and relu as one ordinary loop, compiled by Numba."""

import math

import numba
import numpy as np

from ...devices import Array
from ..host_loop import on_device_of, on_host, run_loop
from . import base, optimized


@numba.njit
def normalize(x: Array, scale: Array, shift: Array, relu: bool, y: Array) -> None:
    samples, channels, pixels = x.shape
    for s in range(samples):
        for c in range(channels):
            a, b = scale[c], shift[c]
            for p in range(pixels):
                value = x[s, c, p] * a + b
                y[s, c, p] = 0 if relu and value < 0 else value


class BatchNorm(optimized.BatchNorm):
    """As optimized.BatchNorm, but with a new array for each result. Only relu is in the loop."""

    @base.for_any_array
    def forward(self, x: Array) -> Array:
        self.check(x)
        values = on_host(x).reshape(len(x), self.channels, math.prod(x.shape[2:]))
        scale, shift = self._parameters.like(values)
        y = np.empty_like(values)
        relu = self.activation == "relu"
        run_loop(normalize, values, scale, shift, relu, y)
        if not relu:
            optimized.activate_in_place(y, self.activation)
        return on_device_of(x, y.reshape(x.shape))
