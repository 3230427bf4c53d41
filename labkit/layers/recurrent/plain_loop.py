"""A recurrent layer whose whole loop over time is an ordinary loop, compiled by Numba."""

import math

import numba
import numpy as np

# Numba's `@` calls SciPy's BLAS, which must be loaded before a lab limits it to one thread.
import scipy.linalg  # noqa: F401

from ...devices import Array
from ..host_loop import on_device_of, on_host, run_loop
from . import base, naive


@numba.njit
def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


@numba.njit
def rnn(xs: Array, w_x: Array, w_h: Array, b_x: Array, b_h: Array, h: Array, ys: Array) -> None:
    steps, batch, n = ys.shape
    for t in range(steps):
        of_x, of_h = xs[t] @ w_x.T, h @ w_h.T
        for s in range(batch):
            for j in range(n):
                h[s, j] = math.tanh(of_x[s, j] + b_x[j] + of_h[s, j] + b_h[j])
                ys[t, s, j] = h[s, j]


@numba.njit
def gru(xs: Array, w_x: Array, w_h: Array, b_x: Array, b_h: Array, h: Array, ys: Array) -> None:
    steps, batch, n = ys.shape
    for t in range(steps):
        of_x = xs[t] @ w_x.T + b_x
        of_h = h @ w_h.T + b_h
        for s in range(batch):
            for j in range(n):
                r = sigmoid(of_x[s, j] + of_h[s, j])
                z = sigmoid(of_x[s, n + j] + of_h[s, n + j])
                new = math.tanh(of_x[s, 2 * n + j] + r * of_h[s, 2 * n + j])
                h[s, j] = (1 - z) * new + z * h[s, j]
                ys[t, s, j] = h[s, j]


@numba.njit
def lstm(
    xs: Array, w_x: Array, w_h: Array, b_x: Array, b_h: Array, h: Array, c: Array, ys: Array
) -> None:
    steps, batch, n = ys.shape
    for t in range(steps):
        gates = xs[t] @ w_x.T + b_x + h @ w_h.T + b_h
        for s in range(batch):
            for j in range(n):
                i = sigmoid(gates[s, j])
                f = sigmoid(gates[s, n + j])
                g = math.tanh(gates[s, 2 * n + j])
                o = sigmoid(gates[s, 3 * n + j])
                c[s, j] = f * c[s, j] + i * g
                h[s, j] = o * math.tanh(c[s, j])
                ys[t, s, j] = h[s, j]


# By a cell's number of gates: its loop, and the calls of exp and tanh for each output.
LOOPS = {1: (rnn, 1), 3: (gru, 3), 4: (lstm, 5)}


class Recur(naive.Recur):
    """As naive.Recur with one of its three cells, but the output has the input's dtype.

    The state stays on the host, and always has an axis for the batch.
    """

    def reset(self) -> None:
        self.sequence.restart()
        self.state = None

    def step(self, x: Array) -> Array:
        return self.forward(base.plain(x)[np.newaxis])[0]

    def forward(self, xs: Array) -> Array:
        is_first = self.sequence.begins(xs, time_axes=1)
        cell, steps, batch = self.cell, len(xs), math.prod(xs.shape[1:-1])
        if is_first:
            self.state = cell.zeros(np, (batch, cell.hidden), xs.dtype)
        state = self.state if isinstance(self.state, tuple) else (self.state,)
        inputs = on_host(xs).reshape(steps, batch, cell.features)
        weights = cell.weights.like(inputs)
        ys = np.empty((steps, batch, cell.hidden), xs.dtype)
        flops = 2 * ys.size * cell.gates * (cell.features + cell.hidden)
        loop, math_calls = LOOPS[cell.gates]
        run_loop(loop, inputs, *weights, *state, ys, flops=flops, math_calls=math_calls * ys.size)
        return on_device_of(xs, ys.reshape(*xs.shape[:-1], cell.hidden))
