"""The elementwise maximum of a list of arrays, with no masked indexing and no new arrays."""

from collections.abc import Sequence

import numpy as np

from ...devices import Array, array_module
from ..buffers import Buffers, KeepsBuffers
from ..checks import check_gradient
from ..selecting import and_not, is_not_nan, keep_where, record_winner
from .checks import check_table


class MaxTable(KeepsBuffers):
    """As naive.MaxTable. Each method returns buffers that its next call overwrites."""

    # NumPy's ufuncs pass a device array on to its own library.
    best: np.ufunc = np.maximum
    loses: np.ufunc = np.less_equal

    def __init__(self) -> None:
        self.buffers = Buffers()
        self.winner: Array = None

    def forward(self, inputs: Sequence[Array]) -> Array:
        inputs = check_table(inputs)
        first, get = inputs[0], self.buffers.get
        xp = array_module(first)
        self.count = len(inputs)
        index = np.min_scalar_type(self.count)
        y = get("y", first, avoid=inputs)
        winner = get("winner", first, index)
        scratch = get("scratch", first, index)
        lost = get("lost", first, bool)
        wins = get("wins", first, bool)
        xp.copyto(y, first)
        winner.fill(0)
        for i, x in enumerate(inputs[1:], 1):
            self.loses(x, y, out=lost)
            is_not_nan(y, out=wins)
            and_not(wins, lost, out=wins)
            record_winner(i, wins, scratch, out=winner)
            self.best(x, y, out=y)
        self.winner = winner
        return y

    def backward(self, grad: Array) -> list[Array]:
        grad = check_gradient(grad, self.winner)
        xp, get = array_module(grad), self.buffers.get
        block = get("dx", grad, avoid=[grad], stacked=self.count)
        grads = [block[i, ...] for i in range(self.count)]
        won = get("won", self.winner, bool)
        for i, dx in enumerate(grads):
            xp.equal(self.winner, i, out=won)
            keep_where(grad, won, out=dx)
        return grads


class MinTable(MaxTable):
    """As naive.MinTable. Each method returns buffers that its next call overwrites."""

    best = np.minimum
    loses = np.greater_equal
