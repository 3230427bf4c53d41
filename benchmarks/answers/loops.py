"""Answers to the exercises of the lesson on Numba."""

import itertools
from typing import Any

import numba
import numpy as np
from scipy import signal

from labkit.devices import Array

from .edited import edited


def next_average(average: float, value: float) -> float:
    return 0.9 * average + 0.1 * value


compiled_next_average = numba.njit(next_average)


def averages_by(step: Any, x: Any) -> Array:
    return np.array(list(itertools.accumulate(x, step, initial=0.0))[1:])


def longest_run_by_edges(rainfall: Array) -> int:
    wet_days = np.flatnonzero(np.concatenate([[True], rainfall >= 1, [True]]))
    return np.diff(wet_days).max() - 1


def longest_run_by_groups(dry: Any) -> int:
    return max((len(list(days)) for is_dry, days in itertools.groupby(dry) if is_dry), default=0)


def count_by_squares(points: Array, low: float, high: float) -> int:
    squares = np.einsum("ij,ij->i", points, points)
    return int(np.count_nonzero((squares >= low**2) & (squares <= high**2)))


@numba.njit
def count_with_an_array_for_each_point(points: Array, low: float, high: float) -> int:
    count = 0
    for point in points:
        count += low <= np.sqrt(np.sum(point**2)) <= high
    return count


@numba.njit
def count_distances(distances: Array, low: float, high: float) -> int:
    count = 0
    for distance in distances:
        count += low <= distance <= high
    return count


@numba.njit
def count_by_unpacking(points: Array, low: float, high: float) -> int:
    count = 0
    for x, y, z in points:
        if low <= (x * x + y * y + z * z) ** 0.5 <= high:
            count += 1
    return count


@numba.njit
def count_with_an_inner_loop(points: Array, low: float, high: float) -> int:
    count = 0
    for point in points:
        square = 0.0
        for coordinate in point:
            square += coordinate**2
        if square >= low**2 and square <= high**2:
            count += 1
    return count


REFUSED: dict[str, list[Any]] = {
    "running_average": [
        edited("running_average", {"    average = 0.0": "    average, x = 0.0, x.tolist()"}),
        lambda x: averages_by(next_average, x),
        lambda x: averages_by(next_average, x.tolist()),
        lambda x: averages_by(compiled_next_average, x),
        lambda x: np.frompyfunc(next_average, 2, 1).accumulate([0.0, *x])[1:].astype(float),
    ],
    "longest_run": [
        edited("longest_run", {"def is_dry": "@numba.njit\ndef is_dry"}),
        edited("longest_run", {"if is_dry(millimetres)": "if millimetres < 1"}),
        edited("longest_run", {"in rainfall:": "in rainfall.tolist():"}),
        lambda rainfall: longest_run_by_groups(rainfall < 1),
        lambda rainfall: longest_run_by_groups((rainfall < 1).tolist()),
    ],
    "count_between": [
        edited("count_between", {"def ": "@numba.njit\ndef "}),
        count_by_squares,
        count_with_an_array_for_each_point,
        lambda points, low, high: count_distances(np.linalg.norm(points, axis=1), low, high),
        edited("count_between", {"np.sum(": "np.count_nonzero("}),
    ],
}

ACCEPTED: dict[str, list[Any]] = {
    "running_average": [
        edited("running_average", {"def ": "@numba.njit(fastmath=True)\ndef "}),
        lambda x: signal.lfilter([0.1], [1, -0.9], x),
    ],
    "longest_run": [
        edited(
            "longest_run",
            {"def longest": "@numba.njit\ndef longest", "if is_dry(": "if 1 > ("},
        ),
        longest_run_by_edges,
    ],
    "count_between": [count_by_unpacking, count_with_an_inner_loop],
}
