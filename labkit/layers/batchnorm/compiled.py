"""Batch norm and its activation in one pass over the data."""

from pathlib import Path
from typing import Any

from ...devices import Array
from ...devices.kernel import Kernel, compiled, inlined
from ...devices.simd import (
    STREAM_FROM_BYTES,
    constant,
    lanes,
    load,
    prefetch,
    select,
    store,
    stream,
)
from ...fusion.tanh import tanh
from ..dense import elements_after, flat, flat_like
from . import optimized
from .base import ACTIVATIONS, for_any_array

RELU, TANH, SIGMOID = map(ACTIVATIONS.index, ("relu", "tanh", "sigmoid"))
AHEAD = 512  # elements; the processor's own prefetcher stops at the end of each page


@inlined
def activate(v: Any, activation: int) -> Any:
    if activation == RELU:
        return select(v < constant(v, 0), constant(v, 0), v)
    if activation == TANH:
        return tanh(v)
    if activation == SIGMOID:
        half = constant(v, 0.5)
        return half + half * tanh(half * v)
    return v


@compiled
def normalize(
    n: int, x: Array, scale: Array, shift: Array, channels: int, run: int, activation: int, y: Array
) -> None:
    # `run` neighbours share a channel. v is a cache line of them.
    if run == 1:
        for start in range(0, n, channels):
            xs, ys = x[start:], y[start : start + channels]
            for i in range(0, channels, lanes(x)):
                v = load(xs, i) * load(scale, i) + load(shift, i)
                store(ys, i, activate(v, activation))
        return
    for row in range(n // run):
        a, b = scale[row % channels], shift[row % channels]
        start, end = row * run, (row + 1) * run
        if activation == RELU and y.nbytes < STREAM_FROM_BYTES:
            xs, ys = x[start:], y[start:]
            for i in range(run):  # within the cache, the compiler's own vectors are best
                ys[i] = activate(xs[i] * a + b, RELU)
        else:
            for i in range(start, end, lanes(x)):
                prefetch(x, i + AHEAD)
                stream(y[:end], i, activate(load(x[:end], i) * a + b, activation))


FORWARD = Kernel(normalize, Path(__file__).with_name("kernels.cu"))


class BatchNorm(optimized.BatchNorm):
    """As optimized.BatchNorm. On the CPU, tanh and sigmoid have the error of fusion/tanh.py."""

    kind: Any = None
    dtype: Any = None
    shape: Any = None
    strides: Any = None

    @for_any_array
    def forward(self, x: Array) -> Array:
        if not (
            type(x) is self.kind
            and x.dtype is self.dtype
            and x.shape == self.shape
            and x.strides == self.strides
        ):
            self.plan(x)  # once, as on a small input its checks take as long as the kernel
        if self.is_plain:
            self.kernel(x.ravel())
        elif x.size:
            self.kernel(flat_like(x, self.y, self.buffers, "x"))
        return self.y

    def plan(self, x: Array) -> None:
        self.check(x)
        self.y = self.buffers.get("y", x)
        run, activation = elements_after(1, self.y), ACTIVATIONS.index(self.activation)
        rest = (*self._parameters.like(x), self.channels, run, activation, flat(self.y))
        self.kernel = FORWARD.bound(x.size, *rest)
        self.is_plain = x.size > 0 and x.flags.c_contiguous
        self.kind, self.dtype, self.shape, self.strides = type(x), x.dtype, x.shape, x.strides

    def __getstate__(self) -> dict[str, Any]:
        """A copy of the layer makes its own plan, since this one writes to this one's buffer."""
        return {**super().__getstate__(), "kind": None, "kernel": None, "y": None}
