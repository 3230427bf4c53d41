"""Answers that are plain loops, compiled by Numba."""

from typing import Any

import numba
import numpy as np

from labkit.devices import Array


@numba.njit
def differences(x: Array) -> Array:
    y = np.empty(max(len(x) - 1, 0), x.dtype)
    for i in range(len(y)):
        y[i] = x[i + 1] - x[i]
    return y


@numba.njit
def sum_of_squares(x: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i] * x[i]
    return total


@numba.njit
def standardize(x: Array, mean: Array, std: Array, gamma: Array, beta: Array) -> Array:
    y, scale = np.empty_like(x), gamma / std
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            y[i, j] = (x[i, j] - mean[j]) * scale[j] + beta[j]
    return y


@numba.njit
def weigh_in(state: Array, x: Array) -> None:
    for j in range(len(x)):
        state[j] = np.float32(0.9) * state[j] + np.float32(0.1) * x[j]


def smooth(xs: Array) -> Array:
    state = np.zeros(xs.shape[1], xs.dtype)
    for x in xs:
        weigh_in(state, x)
    return state


@numba.vectorize
def leaky(x: float) -> Any:
    return max(x, np.float32(0.1) * x)


ACCEPTED: dict[str, list[Any]] = {
    answer.__name__: [answer]
    for answer in (differences, sum_of_squares, standardize, smooth, leaky)
}
