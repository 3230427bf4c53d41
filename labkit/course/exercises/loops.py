"""Exercises on loops that Numba compiles."""

import numba
import numpy as np

from ...devices import Array
from .practice import KB, MILLION, Random, find_the_line, practice, values


def running_average(x: Array) -> Array:
    """An average that starts at 0. At each step it keeps 0.9 of itself, and adds 0.1 of x[i]."""
    averages = np.empty_like(x)
    average = 0.0
    for i in range(len(x)):
        average = 0.9 * average + 0.1 * x[i]
        averages[i] = average
    return averages


@numba.njit
def running_average_solved(x: Array) -> Array:
    averages = np.empty_like(x)
    average = 0.0
    for i in range(len(x)):
        average = 0.9 * average + 0.1 * x[i]
        averages[i] = average
    return averages


def is_dry(millimetres: float) -> bool:
    return millimetres < 1


def longest_run(rainfall: Array) -> int:
    """The largest number of dry days in a row. A dry day has less than 1 mm of rain."""
    longest = current = 0
    for millimetres in rainfall:
        current = current + 1 if is_dry(millimetres) else 0
        longest = max(longest, current)
    return longest


@numba.njit
def is_dry_compiled(millimetres: float) -> bool:
    return millimetres < 1


@numba.njit
def longest_run_solved(rainfall: Array) -> int:
    longest = current = 0
    for millimetres in rainfall:
        current = current + 1 if is_dry_compiled(millimetres) else 0
        longest = max(longest, current)
    return longest


def count_between(points: Array, low: float, high: float) -> int:
    """How many points are at least low and at most high from the origin. Make no large array.

    Each row holds one point's x, y and z.
    """
    distances = np.sqrt((points**2).sum(axis=1))
    return np.sum((distances >= low) & (distances <= high))


@numba.njit
def count_between_solved(points: Array, low: float, high: float) -> int:
    count = 0
    for i in range(len(points)):
        distance = np.sqrt(points[i, 0] ** 2 + points[i, 1] ** 2 + points[i, 2] ** 2)
        if low <= distance <= high:
            count += 1
    return count


@numba.njit
def nearest_centre(points: Array, centres: Array) -> Array:
    """For each point, the row number of the centre that is nearest. Each row holds x, y and z."""
    nearest = np.zeros(len(points), np.int64)
    for i in range(len(points)):
        shortest = np.inf
        for k in range(len(centres)):
            distance = np.sum((points[i] - centres[k]) ** 2)
            if distance < shortest:
                shortest, nearest[i] = distance, k
    return nearest


@numba.njit
def nearest_centre_solved(points: Array, centres: Array) -> Array:
    nearest = np.zeros(len(points), np.int64)
    for i in range(len(points)):
        shortest = np.inf
        for k in range(len(centres)):
            distance = 0.0
            for axis in range(3):
                distance += (points[i, axis] - centres[k, axis]) ** 2
            if distance < shortest:
                shortest, nearest[i] = distance, k
    return nearest


def points_and_limits(rng: Random, n: int) -> tuple[Array, float, float]:
    return rng.standard_normal((n, 3)), rng.uniform(0.4, 0.6), rng.uniform(2.4, 2.6)


EXERCISES = [
    practice(
        running_average,
        running_average_solved,
        lambda rng, n: values(rng, n, "float64"),
        sizes=[0, 1, 4, 20_000],
        budget={"array_work": 2 * MILLION},
        forbid="scalar-indexing",
        hints=[
            "Each step needs the one before, so no slice can replace this loop. Compile it.",
            "Write `import numba`, and put `@numba.njit` on the line above `def`.",
        ],
    ),
    practice(
        longest_run,
        longest_run_solved,
        lambda rng, days: rng.exponential(1.5, days).round(1),
        sizes=[0, 1, 8, 20_000],
        edge_cases=[np.array([0.0, 1.0, 0.5, 0.0]), np.array([0.0, 0.0, 0.9, 3.0, 0.0])],
        budget={"array_work": 2 * MILLION},
        forbid="scalar-indexing",
        hints=[
            "Add `@numba.njit`, and read the error. Which name does Numba not understand?",
            "Compiled code cannot call a plain Python function. Decorate the helper too.",
        ],
    ),
    practice(
        count_between,
        count_between_solved,
        points_and_limits,
        sizes=[0, 6, 100_000],
        edge_cases=[(np.array([[0.0, 0, 1], [0, 3, 4], [2, 0, 0], [0, 6, 0]]), 1.0, 5.0)],
        budget={"allocated_bytes": 50 * KB, "array_work": 2 * MILLION},
        hints=[
            "Every step makes a large array. With only a decorator added, most are still made.",
            "Write a loop over the points that adds to a count, and compile it.",
            "Work with single numbers, such as `points[i, 0]`. `points[i] ** 2` is a new array.",
        ],
    ),
    find_the_line(
        nearest_centre,
        nearest_centre_solved,
        lambda rng, size: (rng.random((size[0], 3)), rng.random((size[1], 3))),
        sizes=[(1, 1), (4, 3), (1000, 16)],
        budget={"allocations": 20, "allocated_bytes": 100 * KB},
        hints=[
            "The profiler cannot see the lines of compiled code. Profile `nearest_centre.py_func`, "
            "the same function in plain Python, and look at each line's allocations.",
            "Arithmetic on whole rows makes a new array, even in Numba, and even for three values.",
            "Add up the distance in a loop over x, y and z, one number at a time.",
        ],
    ),
]
