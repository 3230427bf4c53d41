"""From the naive LSTM to the optimized one. Each cell makes one change to the cell before it."""

from typing import Any

import numpy as np

from ...devices import Array, array_module
from . import attempts, base, naive
from .naive import sigmoid


class OneProduct(naive.LSTMCell):
    """h, x and a 1 are joined, so one product does the work of two products and three additions."""

    def prepare(self, w_x: Array, w_h: Array, b_x: Array, b_h: Array) -> tuple[Array, ...]:
        return (np.column_stack([w_h, w_x, b_x + b_h]),)

    def first_state(self, x: Array) -> Any:
        shape = (*x.shape[:-1], self.hidden)
        return self.zeros(array_module(x), shape, x.dtype)

    def __call__(self, state: Any, x: Array) -> tuple[Any, Array]:
        xp = array_module(x)
        (w,) = self.weights.like(x)
        h, c = state
        ones = xp.ones((*x.shape[:-1], 1), x.dtype)
        gates = xp.concatenate([h, x, ones], axis=-1) @ w.T
        i, f, g, o = xp.split(gates, 4, axis=-1)
        c = sigmoid(f) * c + sigmoid(i) * xp.tanh(g)
        h = sigmoid(o) * xp.tanh(c)
        return (h, c), h


class ContiguousGates(OneProduct):
    """Every array is transposed, to (units, batch), so that each gate is one block of memory."""

    def first_state(self, x: Array) -> Any:
        shape = (self.hidden, *x.shape[:-1])
        return self.zeros(array_module(x), shape, x.dtype)

    def __call__(self, state: Any, x: Array) -> tuple[Any, Array]:
        xp = array_module(x)
        (w,) = self.weights.like(x)
        h, c = state
        ones = xp.ones((1, *x.shape[:-1]), x.dtype)
        gates = w @ xp.concatenate([h, x.T, ones])
        i, f, g, o = xp.split(gates, 4)
        c = sigmoid(f) * c + sigmoid(i) * xp.tanh(g)
        h = sigmoid(o) * xp.tanh(c)
        return (h, c), h.T


class OneTanh(ContiguousGates):
    """sigmoid(a) is 0.5 + 0.5 tanh(a / 2). With halved weights, one tanh serves all four gates."""

    def prepare(self, w_x: Array, w_h: Array, b_x: Array, b_h: Array) -> tuple[Array, ...]:
        (w,) = super().prepare(w_x, w_h, b_x, b_h)
        i, f, g, o = np.split(w, 4)
        return (np.vstack([i / 2, f / 2, o / 2, g]),)

    def __call__(self, state: Any, x: Array) -> tuple[Any, Array]:
        xp, n = array_module(x), self.hidden
        (w,) = self.weights.like(x)
        h, c = state
        ones = xp.ones((1, *x.shape[:-1]), x.dtype)
        gates = xp.tanh(w @ xp.concatenate([h, x.T, ones]))
        i, f, o = xp.split(0.5 + 0.5 * gates[: 3 * n], 3)
        c = f * c + i * gates[3 * n :]
        h = o * xp.tanh(c)
        return (h, c), h.T


class Recur(attempts.RightDtype):
    """Runs the cells above. They join h to x, so the state needs its batch axis from the start."""

    cell: OneProduct

    def start(self, x: Array) -> None:
        self.state = self.cell.first_state(x)

    def forward(self, xs: Array) -> Array:
        return array_module(xs).stack([self.step(x) for x in base.plain(xs)])
