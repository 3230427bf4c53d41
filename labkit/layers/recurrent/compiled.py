"""A recurrent layer whose step is matrix products and one fused kernel.

On the CPU the loop over time is compiled too, so a whole sequence is one call. On a GPU the inputs'
product is one launch for the whole sequence, and each step is two.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...devices import Array, array_module
from ...devices.kernel import Kernel
from ...devices.simd import TILE_BYTES
from ..buffers import Buffers, empty, overlaps
from ..dense import flat
from . import base, kernels, optimized
from .optimized import State

STEP = Kernel(kernels.finish_step, Path(__file__).with_name("kernels.cu"))
SEQUENCE = Kernel(kernels.whole_sequence, also_shown=(kernels.finish_step, kernels.product))
WIDEST_TILE = 32  # elements
HALVES = {kernels.RNN: [1.0], kernels.GRU: [0.5, 0.5, 1], kernels.LSTM: [0.5, 0.5, 1, 0.5]}


Run = Callable[[int, Array, Array], None]  # takes the steps, and flat xs and ys


class Workspace(NamedTuple):
    state: tuple[Array, ...]  # as (units, batch)
    memory: Array  # all of the state, in one piece
    run: Run


class Cell(optimized.Cell[State]):
    def prepare(self, w_x: Array, w_h: Array, b_x: Array, b_h: Array) -> tuple[Array, ...]:
        halve = np.repeat(HALVES[self.gates], self.hidden)

        def padded(w: Array) -> Array:
            return np.pad(halve * w.T, ((0, 0), (0, -len(w) % WIDEST_TILE)))

        # A GRU's reset gate multiplies the last of the state's biases, which so stays apart.
        apart = np.zeros(self.hidden)
        if self.gates == kernels.GRU:
            apart[:], b_h[2 * self.hidden :] = b_h[2 * self.hidden :], 0
        w_x, w_h = (np.ascontiguousarray(padded(w)) for w in (w_x, w_h))
        return w_x, w_h, np.append(padded((b_x + b_h)[:, None]), apart)

    def workspace(self, like: Array, batch: int) -> Workspace:  # type: ignore[override]
        memory = empty(like, like.dtype, (2, batch, self.hidden))
        state = (memory[0].T, memory[1].T)[: 1 + (self.gates == kernels.LSTM)]
        make = self._on_host if array_module(like) is np else self._on_device
        return Workspace(state, memory, make(memory, *self.weights.like(like)))

    def _on_host(self, memory: Array, w_x: Array, w_h: Array, bias: Array) -> Run:
        batch, tile = memory.shape[1], TILE_BYTES // w_x.itemsize
        w = empty(w_x, w_x.dtype, (w_x.size + w_h.size,))
        tiled = [
            part.reshape(len(part), w_h.shape[1] // tile, tile).swapaxes(0, 1)
            for part in (w_x, w_h)
        ]
        np.concatenate(tiled, axis=None, out=w)
        work = empty(w, w.dtype, (2 * batch * w_h.shape[1],))
        kind, state, flops = self.gates, flat(memory), 2 * batch * w.size

        def run(steps: int, xs: Array, ys: Array) -> None:
            SEQUENCE(steps, xs, ys, w, bias, kind, batch, work, state, flops=steps * flops)

        return run

    def _on_device(self, memory: Array, w_x: Array, w_h: Array, bias: Array) -> Run:
        (h, c), batch, width = memory, memory.shape[1], w_h.shape[1]
        of_h, buffers = empty(h, h.dtype, (batch, width)), Buffers()
        rest = (flat(of_h), bias, self.gates, batch, flat(h), flat(c))

        def run(steps: int, xs: Array, ys: Array) -> None:
            of_xs = buffers.get("of_xs", xs, shape=(steps * batch, width))
            xs.reshape(len(of_xs), self.features).dot(w_x, of_xs)
            for of_x, y in zip(of_xs.reshape(steps, -1), ys.reshape(steps, -1), strict=True):
                h.dot(w_h, of_h)
                STEP(h.size, of_x, *rest, y)

        return run


class RNNCell(Cell[Array]):
    """As naive.RNNCell."""

    gates = kernels.RNN


class GRUCell(Cell[Array]):
    """As naive.GRUCell."""

    gates = kernels.GRU


class LSTMCell(Cell[tuple[Array, Array]]):
    """As naive.LSTMCell."""

    gates = kernels.LSTM

    def as_state(self, parts: list[Array]) -> tuple[Array, Array]:
        return parts[0], parts[1]


class Recur(optimized.Recur[State]):
    """As optimized.Recur. On the CPU, every tanh and sigmoid has the error of fusion/tanh.py."""

    cells = Cell
    work: Workspace

    def reset(self) -> None:
        self.sequence.restart()
        self.work.memory.fill(0)

    def connect(self) -> None:
        # The input shape that each was made for, the buffer, and its flat view.
        self.outputs: dict[str, tuple[Any, Array, Array]] = {}

    def step(self, x: Array) -> Array:
        if self.sequence.begins(x):
            self.start(x, x.shape)
        return self.through(base.plain(x), 1, "y")

    def forward(self, xs: Array) -> Array:
        if self.sequence.begins(xs, 1):
            self.start(xs, xs.shape[1:])
        return self.through(base.plain(xs), len(xs), "ys")

    def through(self, xs: Array, steps: int, name: str) -> Array:
        shape, ys, flat_ys = self.outputs.get(name, (None, None, None))
        if xs.shape != shape:
            ys = empty(xs, xs.dtype, (*xs.shape[:-1], self.cell.hidden))
            shape, ys, flat_ys = self.outputs[name] = xs.shape, ys, flat(ys)
        # An array that owns its memory cannot be a view of one of our buffers.
        is_ours = (xs.base is not None or xs is ys) and overlaps(xs, [ys, self.work.memory])
        if is_ours or not xs.flags.c_contiguous:
            copy = self.buffers.get(name, xs, shape=shape)
            copy[...] = xs
            xs = copy
        if ys.size:
            self.work.run(steps, xs.ravel(), flat_ys)
        return ys
