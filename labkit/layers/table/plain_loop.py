"""The elementwise maximum of a list of arrays as two ordinary loops, compiled by Numba."""

from collections.abc import Sequence

import numba
import numpy as np

from ...devices import Array
from ..checks import check_gradient
from ..host_loop import on_device_of, on_host, run_loop
from .checks import check_table


@numba.njit
def compete(x: Array, number: int, largest: bool, y: Array, winner: Array) -> None:
    for i in range(len(x)):
        new, best, leader = x[i], y[i], winner[i]
        loses = new <= best if largest else new >= best
        stays = loses | np.isnan(best)
        y[i] = best if stays else new
        winner[i] = leader if stays else number


@numba.njit
def hand_back(grad: Array, winner: Array, number: int, dx: Array) -> None:
    for i in range(len(grad)):
        value = grad[i]
        dx[i] = value if winner[i] == number else 0


class MaxTable:
    """As naive.MaxTable."""

    largest = True
    y: Array = None

    def forward(self, inputs: Sequence[Array]) -> Array:
        inputs = check_table(inputs)
        self.count = len(inputs)
        y = on_host(inputs[0]).copy()
        self.winner = np.zeros(y.size, "int32")
        for number in range(1, self.count):
            x = on_host(inputs[number]).ravel()
            run_loop(compete, x, number, self.largest, y.ravel(), self.winner)
        self.y = on_device_of(inputs[0], y)
        return self.y

    def backward(self, grad: Array) -> list[Array]:
        grad = check_gradient(grad, self.y)
        values = on_host(grad).ravel()
        grads = []
        for number in range(self.count):
            dx = np.empty(grad.shape, grad.dtype)
            run_loop(hand_back, values, self.winner, number, dx.ravel())
            grads.append(on_device_of(grad, dx))
        return grads


class MinTable(MaxTable):
    """As naive.MinTable."""

    largest = False
