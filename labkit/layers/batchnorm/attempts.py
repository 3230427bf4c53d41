"""A step on the way from the naive batch norm to the optimized one."""

from ...devices import Array, array_module
from . import optimized
from .base import for_any_array


class InPlace(optimized.BatchNorm):
    """No temporaries, but still one pass over the data for each operator."""

    def prepare(self, gamma: Array, beta: Array, mean: Array, var: Array) -> tuple[Array, ...]:
        return gamma, beta, mean, (var + self.eps) ** 0.5

    @for_any_array
    def forward(self, x: Array) -> Array:
        gamma, beta, mean, std = self.per_channel(x)
        xp = array_module(x)
        y = self.buffers.get("y", x)
        xp.subtract(x, mean, out=y)
        y /= std
        y *= gamma
        y += beta
        optimized.activate_in_place(y, self.activation)
        return y
