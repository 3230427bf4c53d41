"""Two first attempts on the naive recurrent layer, with its own cells. steps.py goes on."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...devices import Array, array_module
from . import base, naive

Matrix: TypeAlias = NDArray[np.float32]


class Annotated(naive.Recur):
    """Declares its types. CPython never reads them, so the state is float64 all the same."""

    __slots__ = ("state",)
    state: Matrix | tuple[Matrix, Matrix]

    def step(self, x: Matrix) -> Matrix:
        if self.sequence.begins(x):
            self.start(x)
        y: Matrix
        self.state, y = self.cell(self.state, base.plain(x))
        return y


class RightDtype(naive.Recur):
    """Starts the state in the input's dtype, and changes nothing else."""

    def reset(self) -> None:
        self.sequence.restart()
        self.state = None  # its dtype is not known until the first input comes

    def start(self, x: Array) -> None:
        xp, size = array_module(x), self.cell.hidden
        self.state = self.cell.zeros(xp, size, x.dtype)
