"""The elementwise maximum of a list of arrays, four inputs to a pass."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...devices import Array
from ...devices.kernel import Kernel, compiled, inlined
from ...devices.simd import constant, lanes, load, load_for, select, store, stream
from ..buffers import Buffers, KeepsBuffers
from ..checks import check_gradient
from ..dense import flat, flat_like
from .checks import check_table

# A piece of the gradient stays in the cache while it is handed to every input.
PIECE = 4096


@inlined
def better(best: Any, at: Any, x: Any, k: int, sign: Any) -> tuple[Any, Any]:
    stays = (sign * x <= sign * best) | (best != best)
    return select(stays, best, x), select(stays, at, k)


@compiled
def compete(
    n: int, a: Array, b: Array, c: Array, d: Array, first: int, sign: Any, y: Array, winner: Array
) -> None:
    # best is a whole cache line of values.
    for i in range(0, n, lanes(y)):
        best = load(a, i)
        at = load_for(winner, i, best)
        if first:  # go on from the inputs before these
            best, at = better(load(y, i), at, best, first, sign)
        else:
            at = constant(at, 0)
        best, at = better(best, at, load(b, i), first + 1, sign)
        best, at = better(best, at, load(c, i), first + 2, sign)
        best, at = better(best, at, load(d, i), first + 3, sign)
        stream(y, i, best)
        store(winner, i, at)


@compiled
def hand_back(n: int, grad: Array, count: int, grads: Array, winner: Array) -> None:
    for start in range(0, n, PIECE):
        for k in range(count):
            dx = grads[k * n : (k + 1) * n]
            for i in range(start, min(start + PIECE, n), lanes(dx)):
                v = load(grad, i)
                stream(dx, i, select(load_for(winner, i, v) == k, v, 0))


CUDA = Path(__file__).with_name("kernels.cu")
FORWARD, BACKWARD = Kernel(compete, CUDA, also_shown=(better,)), Kernel(hand_back, CUDA)


class MaxTable(KeepsBuffers):
    """As naive.MaxTable. Each method returns buffers that its next call overwrites."""

    sign = 1

    def __init__(self) -> None:
        self.buffers = Buffers()
        self.winner: Array = None

    def forward(self, inputs: Sequence[Array]) -> Array:
        inputs = check_table(inputs)
        buffers, self.count = self.buffers, len(inputs)
        y = buffers.get("y", inputs[0], avoid=inputs)
        index = np.uint8 if self.count <= 256 else np.int32
        self.winner = buffers.get("winner", y, index)
        results = y.dtype.type(self.sign), flat(y), flat(self.winner)
        for first in range(0, self.count, 4):
            some = enumerate(inputs[first : first + 4])
            xs = [flat_like(x, y, buffers, f"x{j}") for j, x in some]
            xs += xs[-1:] * (4 - len(xs))  # a repeat never wins
            FORWARD(y.size, *xs, first, *results)
        return y

    def backward(self, grad: Array) -> list[Array]:
        grad = check_gradient(grad, self.winner)
        winner, count = self.winner, self.count
        block = self.buffers.get("dx", winner, grad.dtype, avoid=[grad], stacked=count)
        values = flat_like(grad, winner, self.buffers, "grad")
        BACKWARD(grad.size, values, count, flat(block), flat(winner))
        return [block[k, ...] for k in range(count)]


class MinTable(MaxTable):
    """As naive.MinTable. Each method returns buffers that its next call overwrites."""

    sign = -1
