"""The rectifier with no branch, in reused buffers."""

from ...devices import Array, array_module
from ..buffers import Buffers, KeepsBuffers
from ..checks import check_floats, check_gradient
from ..selecting import keep_where, zero_the_negatives


class ReLU(KeepsBuffers):
    """As naive.ReLU. Each method returns a buffer that its next call overwrites."""

    def __init__(self) -> None:
        self.buffers = Buffers()
        self.on: Array = None

    def forward(self, x: Array) -> Array:
        x = check_floats(x, "x")
        xp = array_module(x)
        y = self.buffers.get("y", x)
        self.on = self.buffers.get("on", x, bool)
        zero_the_negatives(x, out=y)
        xp.not_equal(y, 0, out=self.on)
        return y

    def backward(self, grad: Array) -> Array:
        grad = check_gradient(grad, self.on)
        dx = self.buffers.get("dx", grad)
        keep_where(grad, self.on, out=dx)
        return dx
