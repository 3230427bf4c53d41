"""A recurrent layer whose state has one type for the whole sequence, in reused buffers.

Every buffer is (units, batch), so that each gate is one contiguous block. A sigmoid is
0.5 + 0.5 tanh(x / 2): with the halving folded into the weights, one tanh serves all gates.
"""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ...devices import Array, array_module
from ..buffers import Buffers, overlaps
from .base import KeepsWorkspace, Sequence, Weights, check_cell, plain

State = TypeVar("State")


def tanh_to_sigmoid(xp: Any, values: Array, half: Array) -> None:
    """Turns tanh(x / 2) into sigmoid(x), in place. `half` is 0.5 as an array, made beforehand,
    because NumPy would convert a Python number again on every call."""
    xp.multiply(values, half, values)
    xp.add(values, half, values)


class Workspace(NamedTuple):
    """The buffers of one batch size. `advance` reads x, and updates the state in place."""

    x: Array
    state: tuple[Array, ...]
    advance: Callable[[], None]


class Cell(Weights, Generic[State]):
    def workspace(self, like: Array, batch: int) -> Workspace:
        raise NotImplementedError

    def as_state(self, parts: list[Array]) -> State:
        return parts[0]

    def joined(self, like: Array, batch: int) -> tuple[Array, Array, Array]:
        """h, x and a row of ones in one array, so that one product does the whole affine map."""
        rows = self.hidden + self.features + 1
        hx1 = array_module(like).ones((rows, batch), like.dtype)
        return hx1, hx1[: self.hidden], hx1[self.hidden : -1]


class RNNCell(Cell[Array]):
    """As naive.RNNCell."""

    gates = 1

    def prepare(self, w_x: Array, w_h: Array, b_x: Array, b_h: Array) -> tuple[Array, ...]:
        return (np.column_stack([w_h, w_x, b_x + b_h]),)

    def workspace(self, like: Array, batch: int) -> Workspace:
        xp = array_module(like)
        (w,) = self.weights.like(like)
        hx1, h, x = self.joined(like, batch)
        total = xp.empty_like(h)

        def advance() -> None:
            w.dot(hx1, total)
            xp.tanh(total, h)

        return Workspace(x, (h,), advance)


class GRUCell(Cell[Array]):
    """As naive.GRUCell."""

    gates = 3

    def prepare(self, w_x: Array, w_h: Array, b_x: Array, b_h: Array) -> tuple[Array, ...]:
        halve = np.repeat([0.5, 0.5, 1], self.hidden)[:, None]
        w_x1, w_1h = np.column_stack([w_x, b_x]), np.column_stack([b_h, w_h])
        return halve * w_x1, halve * w_1h, np.array(0.5)

    def workspace(self, like: Array, batch: int) -> Workspace:
        xp = array_module(like)
        w_x, w_h, half = self.weights.like(like)
        features, size = self.features, self.hidden
        x1h = xp.ones((features + 1 + size, batch), like.dtype)
        x1, one_h, h = x1h[: features + 1], x1h[features:], x1h[features + 1 :]
        of_x, of_h = xp.empty((2, 3 * size, batch), like.dtype)
        (r, z, n), rz = xp.split(of_x, 3), of_x[: 2 * size]
        h_rz, h_n = xp.split(of_h, [2 * size])

        def advance() -> None:
            w_x.dot(x1, of_x)
            w_h.dot(one_h, of_h)
            xp.add(rz, h_rz, rz)
            xp.tanh(rz, rz)
            tanh_to_sigmoid(xp, rz, half)
            xp.multiply(r, h_n, h_n)
            xp.add(n, h_n, n)
            xp.tanh(n, n)
            xp.subtract(h, n, h)  # h = n + z (h - n)
            xp.multiply(h, z, h)
            xp.add(h, n, h)

        return Workspace(x1h[:features], (h,), advance)


class LSTMCell(Cell[tuple[Array, Array]]):
    """As naive.LSTMCell."""

    gates = 4

    def prepare(self, w_x: Array, w_h: Array, b_x: Array, b_h: Array) -> tuple[Array, ...]:
        i, f, g, o = np.split(np.column_stack([w_h, w_x, b_x + b_h]), 4)
        return np.vstack([o / 2, i / 2, f / 2, g]), np.array(0.5)

    def as_state(self, parts: list[Array]) -> tuple[Array, Array]:
        return parts[0], parts[1]

    def workspace(self, like: Array, batch: int) -> Workspace:
        xp, size = array_module(like), self.hidden
        w, half = self.weights.like(like)
        hx1, h, x = self.joined(like, batch)
        gates, c = xp.empty((4 * size, batch), like.dtype), xp.empty_like(h)
        (o, i, f, g), sigmoids = xp.split(gates, 4), gates[: 3 * size]
        tanh, multiply, add = xp.tanh, xp.multiply, xp.add

        def advance() -> None:
            # The last argument is the output.
            w.dot(hx1, gates)
            tanh(gates, gates)
            tanh_to_sigmoid(xp, sigmoids, half)
            multiply(f, c, c)
            multiply(i, g, i)
            add(c, i, c)
            tanh(c, h)
            multiply(o, h, h)

        return Workspace(x, (h, c), advance)


class Recur(KeepsWorkspace, Generic[State]):
    """As naive.Recur, but the state and the output have the input's dtype.

    step, forward and state give buffers that later calls overwrite. Before the first
    input the state is a batch of one, in the dtype of the weights.
    """

    cells: type = Cell

    def __init__(self, cell: Cell[State]) -> None:
        check_cell(cell, self.cells)
        self.cell = cell
        self.sequence = Sequence(cell.features)
        self.buffers = Buffers()
        self.made_for: object = None
        self.vectors = False
        self.work = cell.workspace(np.empty(0, cell.dtype), 1)
        self.reset()

    @property
    def state(self) -> State:
        parts = [part[:, 0] if self.vectors else part.T for part in self.work.state]
        return self.cell.as_state(parts)

    def reset(self) -> None:
        self.sequence.restart()
        for part in self.work.state:
            part.fill(0)

    def start(self, x: Array, shape: tuple[int, ...]) -> None:
        if self.made_for != self.sequence.kind:
            self.vectors = len(shape) == 1
            self.work = self.cell.workspace(x, 1 if self.vectors else shape[0])
            self.made_for = self.sequence.kind
            for part in self.work.state:
                part.fill(0)
            self.connect()

    def connect(self) -> None:
        x_t, h_t = self.work.x.T, self.work.state[0].T
        self.x, self.h = (x_t[0], h_t[0]) if self.vectors else (x_t, h_t)

    def step(self, x: Array) -> Array:
        if self.sequence.begins(x):
            self.start(x, x.shape)
        self.x[...] = x
        self.work.advance()
        # A copy, so that it outlives a reset() and can be fed back in.
        y = self.buffers.get("y", x, shape=self.h.shape)
        y[...] = self.h
        return y

    def forward(self, xs: Array) -> Array:
        if self.sequence.begins(xs, time_axes=1):
            self.start(xs, xs.shape[1:])
        xs = plain(xs)
        xs = xs.copy() if overlaps(xs, self.work.state) else xs
        x, h, advance = self.x, self.h, self.work.advance
        shape = (len(xs), *h.shape)
        ys = self.buffers.get("ys", xs, shape=shape, avoid=[xs])
        for t in range(len(xs)):
            x[...] = xs[t]
            advance()
            ys[t] = h
        return ys
