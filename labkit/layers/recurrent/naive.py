"""A recurrent layer whose state can be anything, and so changes type as it runs."""

from typing import Any

import numpy as np

from ...devices import Array, array_module
from .base import KeepsState, Sequence, Weights, check_cell, plain


def sigmoid(x: Array) -> Array:
    return 1 / (1 + array_module(x).exp(-x))


class Cell(Weights):
    def zeros(self, xp: Any, shape: Any, dtype: Any = None) -> Any:
        return xp.zeros(shape, dtype)

    def __call__(self, state: Any, x: Array) -> tuple[Any, Array]:
        """The next state, and the output."""
        raise NotImplementedError


class RNNCell(Cell):
    """h = tanh(Wx x + bx + Wh h + bh)"""

    gates = 1

    def __call__(self, h: Any, x: Array) -> tuple[Any, Array]:
        xp = array_module(x)
        w_x, w_h, b_x, b_h = self.weights.like(x)
        h = xp.tanh(x @ w_x.T + b_x + h @ w_h.T + b_h)
        return h, h


class GRUCell(Cell):
    """h = (1 - z) n + z h, with the gates in the order reset, update (z), new (n)."""

    gates = 3

    def __call__(self, h: Any, x: Array) -> tuple[Any, Array]:
        xp = array_module(x)
        w_x, w_h, b_x, b_h = self.weights.like(x)
        xr, xz, xn = xp.split(x @ w_x.T + b_x, 3, axis=-1)
        hr, hz, hn = xp.split(h @ w_h.T + b_h, 3, axis=-1)
        r, z = sigmoid(xr + hr), sigmoid(xz + hz)
        n = xp.tanh(xn + r * hn)
        h = (1 - z) * n + z * h
        return h, h


class LSTMCell(Cell):
    """c = f c + i g and h = o tanh(c), with the gates in the order i, f, g, o.

    The state is the pair (h, c).
    """

    gates = 4

    def zeros(self, xp: Any, shape: Any, dtype: Any = None) -> Any:
        return xp.zeros(shape, dtype), xp.zeros(shape, dtype)

    def __call__(self, state: Any, x: Array) -> tuple[Any, Array]:
        xp = array_module(x)
        w_x, w_h, b_x, b_h = self.weights.like(x)
        h, c = state
        gates = x @ w_x.T + b_x + h @ w_h.T + b_h
        i, f, g, o = xp.split(gates, 4, axis=-1)
        c = sigmoid(f) * c + sigmoid(i) * xp.tanh(g)
        h = sigmoid(o) * xp.tanh(c)
        return (h, c), h


class Recur(KeepsState):
    """Runs a cell along a sequence, and keeps its state from call to call until reset().

    A step takes (batch, features) or one vector, and gives (batch, hidden) or one vector.
    The state starts as a float64 vector, so the output is float64 whatever the input is.
    NaN spoils its own sample until reset(). An infinity saturates the gates, or gives NaN
    where it meets a zero weight or the opposite infinity.

    >>> layer = Recur(RNNCell([[1.0]], [[0.5]], [0.0], [0.0]))
    >>> layer.forward(np.array([[1.0], [0.0]])).round(3).tolist()
    [[0.762], [0.363]]
    """

    def __init__(self, cell: Cell) -> None:
        check_cell(cell, Cell)
        self.cell = cell
        self.sequence = Sequence(cell.features)
        self.reset()

    def reset(self) -> None:
        self.sequence.restart()
        self.state: Any = self.cell.zeros(np, self.cell.hidden)

    def start(self, x: Array) -> None:
        xp = array_module(x)
        self.state = self.cell.zeros(xp, self.cell.hidden)

    def step(self, x: Array) -> Array:
        if self.sequence.begins(x):
            self.start(x)
        self.state, y = self.cell(self.state, plain(x))
        return y

    def forward(self, xs: Array) -> Array:
        """The output of every step, for xs of (time, batch, features) or (time, features)."""
        if self.sequence.begins(xs, time_axes=1):
            self.start(xs)
        xp = array_module(xs)
        if len(xs) == 0:
            return xp.zeros((*xs.shape[:-1], self.cell.hidden))
        return xp.stack([self.step(x) for x in plain(xs)])
