"""Steps on the way from the naive table to the optimized one."""

from collections.abc import Sequence

from ...devices import Array, array_module
from ..buffers import Buffers, KeepsBuffers
from ..checks import check_gradient
from ..selecting import and_not, is_not_nan
from . import naive
from .checks import check_table


class ReusedMask(KeepsBuffers):
    """Keeps its mask and results between calls, and still indexes through the mask."""

    def __init__(self) -> None:
        self.buffers = Buffers()
        self.winner: Array = None

    def select(self, target: Array, source: Array, mask: Array) -> None:
        target[mask] = source[mask]

    def mark(self, i: int, mask: Array) -> None:
        self.winner[mask] = i

    def forward(self, inputs: Sequence[Array]) -> Array:
        inputs = check_table(inputs)
        first, get = inputs[0], self.buffers.get
        xp = array_module(first)
        self.count = len(inputs)
        y = get("y", first, avoid=inputs)
        mask = get("mask", first, bool)
        lost = get("lost", first, bool)
        self.winner = get("winner", first, "int32")
        xp.copyto(y, first)
        self.winner.fill(0)
        for i, x in enumerate(inputs[1:], 1):
            xp.less_equal(x, y, out=lost)
            is_not_nan(y, out=mask)
            and_not(mask, lost, out=mask)
            self.select(y, x, mask)
            self.mark(i, mask)
        return y

    def backward(self, grad: Array) -> list[Array]:
        grad = check_gradient(grad, self.winner)
        xp, get = array_module(grad), self.buffers.get
        shape = (self.count, *grad.shape)
        block = get("dx", grad, shape=shape, avoid=[grad])
        mask = get("won", self.winner, bool)
        block.fill(0)
        for i in range(self.count):
            xp.equal(self.winner, i, out=mask)
            self.select(block[i, ...], grad, mask)
        return [block[i, ...] for i in range(self.count)]


class ReusedSelection(ReusedMask):
    """Selects straight into its buffers, so that nothing is allocated. It still branches."""

    def select(self, target: Array, source: Array, mask: Array) -> None:
        xp = array_module(target)
        xp.copyto(target, source, where=mask)

    def mark(self, i: int, mask: Array) -> None:
        xp = array_module(mask)
        xp.copyto(self.winner, i, where=mask)


class SharedTies:
    """Fast and wrong: every input that equals the maximum gets the whole gradient."""

    y: Array = None

    def forward(self, inputs: Sequence[Array]) -> Array:
        inputs = check_table(inputs)
        xp = array_module(inputs[0])
        self.inputs = inputs
        self.y = inputs[0].copy()
        for x in inputs[1:]:
            xp.maximum(self.y, x, out=self.y)
        return self.y

    def backward(self, grad: Array) -> list[Array]:
        grad = check_gradient(grad, self.y)
        return [grad * (x == self.y) for x in self.inputs]


class NoPool(naive.MaxTable):
    """The naive table as Torch7 ran it: every array comes from the driver, and goes back."""

    def forward(self, inputs: Sequence[Array]) -> Array:
        with array_module(inputs[0]).cuda.using_allocator(None):
            return super().forward(inputs)

    def backward(self, grad: Array) -> list[Array]:
        with array_module(grad).cuda.using_allocator(None):
            return super().backward(grad)
