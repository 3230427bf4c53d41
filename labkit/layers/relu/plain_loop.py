"""The rectifier as two ordinary loops, compiled by Numba."""

import numba
import numpy as np

from ...devices import Array
from ..checks import check_floats, check_gradient
from ..host_loop import on_device_of, on_host, run_loop


@numba.njit
def rectify(x: Array, y: Array, off: Array) -> None:
    for i in range(len(x)):
        value = x[i]
        off[i] = value <= 0
        y[i] = 0 if value <= 0 else value


@numba.njit
def let_through(grad: Array, off: Array, dx: Array) -> None:
    for i in range(len(grad)):
        value = grad[i]
        dx[i] = 0 if off[i] else value


class ReLU:
    """As naive.ReLU."""

    y: Array = None

    def forward(self, x: Array) -> Array:
        x = check_floats(x, "x")
        y = np.empty(x.shape, x.dtype)
        self.off = np.empty(x.size, bool)
        run_loop(rectify, on_host(x).ravel(), y.ravel(), self.off)
        self.y = on_device_of(x, y)
        return self.y

    def backward(self, grad: Array) -> Array:
        grad = check_gradient(grad, self.y)
        dx = np.empty(grad.shape, grad.dtype)
        run_loop(let_through, on_host(grad).ravel(), self.off, dx.ravel())
        return on_device_of(grad, dx)
