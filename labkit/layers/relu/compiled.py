"""The rectifier as one compiled loop in each direction."""

from pathlib import Path

from ...devices import Array
from ...devices.kernel import Kernel, compiled
from ...devices.simd import lanes, load, load_bits, prefetch, select, store_bits, stream
from ..buffers import Buffers, KeepsBuffers
from ..checks import check_floats, check_gradient
from ..dense import flat, flat_like

# An ordinary store among streaming ones halves their speed, so the mask gets a second look at each
# piece, while it is still in the cache.
PIECE = 512


@compiled
def rectify(n: int, x: Array, y: Array, off: Array) -> None:
    for start in range(0, n, PIECE):
        piece = range(start, min(start + PIECE, n), lanes(x))
        for i in piece:
            v = load(x, i)  # a whole cache line of values
            stream(y, i, select(v <= 0, 0, v))
        for i in piece:
            prefetch(x, i + PIECE)  # so that memory is kept busy meanwhile
            store_bits(off, i, load(x, i) <= 0)


@compiled
def let_through(n: int, grad: Array, off: Array, dx: Array) -> None:
    for i in range(0, n, lanes(grad)):
        prefetch(grad, i + PIECE)
        v = load(grad, i)
        stream(dx, i, select(load_bits(off, i, v), 0, v))


CUDA = Path(__file__).with_name("kernels.cu")
FORWARD, BACKWARD = Kernel(rectify, CUDA), Kernel(let_through, CUDA)


class ReLU(KeepsBuffers):
    """As naive.ReLU. Each method returns a buffer that its next call overwrites."""

    def __init__(self) -> None:
        self.buffers = Buffers()
        self.y: Array = None

    def forward(self, x: Array) -> Array:
        x = check_floats(x, "x")
        y = self.y = self.buffers.get("y", x, avoid=[x])
        # A GPU takes a byte for each element, and a CPU a bit.
        self.off = self.buffers.get("off", x, "uint8", (x.size + 2,))
        values = flat_like(x, y, self.buffers, "x")
        FORWARD(x.size, values, flat(y), self.off)
        return y

    def backward(self, grad: Array) -> Array:
        grad = check_gradient(grad, self.y)
        dx = self.buffers.get("dx", self.y, grad.dtype, avoid=[grad])
        values = flat_like(grad, dx, self.buffers, "grad")
        BACKWARD(grad.size, values, self.off, flat(dx))
        return dx
