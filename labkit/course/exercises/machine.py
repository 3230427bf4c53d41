"""Exercises on what a computer spends its time on: bytes, calls and arithmetic."""

import numpy as np

from ...devices import Array
from .practice import KB, MILLION, Random, find_the_line, practice, values


def mean_of_even_rows(x: Array) -> Array:
    """The mean of rows 0, 2, 4 and so on: one value for each column."""
    even = np.arange(0, len(x), 2)
    return x[even].mean(axis=0)


def mean_of_even_rows_solved(x: Array) -> Array:
    return x[::2].mean(axis=0)


def scale_rows(x: Array, factors: Array) -> Array:
    """Each row of x, multiplied by its own factor."""
    scaled = np.empty_like(x)
    for i in range(len(x)):
        scaled[i] = x[i] * factors[i]
    return scaled


def scale_rows_solved(x: Array, factors: Array) -> Array:
    return x * factors[:, None]


def apply_both(a: Array, b: Array, v: Array) -> Array:
    """The vector v, multiplied by the matrix b and then by the matrix a."""
    return (a @ b) @ v


def apply_both_solved(a: Array, b: Array, v: Array) -> Array:
    return a @ (b @ v)


def brightness_profile(image: Array) -> Array:
    """The brightness of a grey photograph from left to right, smoothed, with 1 as typical."""
    profile = np.array([column.sum() for column in image.T])
    for _ in range(3):
        padded = np.concatenate([profile[:1], profile, profile[-1:]])
        profile = (padded[:-2] + padded[1:-1] + padded[2:]) / 3
    typical = np.sort(profile)[len(profile) // 2]
    return profile / typical


def brightness_profile_solved(image: Array) -> Array:
    profile = image.sum(axis=0)
    for _ in range(3):
        padded = np.concatenate([profile[:1], profile, profile[-1:]])
        profile = (padded[:-2] + padded[1:-1] + padded[2:]) / 3
    typical = np.sort(profile)[len(profile) // 2]
    return profile / typical


def two_matrices_and_a_vector(rng: Random, n: int) -> tuple[Array, ...]:
    return tuple(values(rng, shape, "float64") for shape in [(n, n), (n, n), n])


EXERCISES = [
    practice(
        mean_of_even_rows,
        mean_of_even_rows_solved,
        values,
        sizes=[(1, 2), (4, 2), (5, 3), (1000, 1000)],
        atol=1e-5,
        budget={"allocated_bytes": 200 * KB, "array_work": 900_000},
        hints=[
            "Indexing with an array of positions copies every row that it picks.",
            "A slice copies nothing, and it can have a step: `x[start:stop:step]`.",
        ],
    ),
    practice(
        scale_rows,
        scale_rows_solved,
        lambda rng, rows: (values(rng, (rows, 8)), values(rng, rows)),
        sizes=[0, 1, 3, 4000],
        budget={"array_work": 600_000},
        forbid="small-kernels",
        hints=[
            "Each call costs far more than its eight multiplications. Can one call do every row?",
            "`factors[:, None]` is a column, and broadcasting repeats it along each row.",
        ],
    ),
    practice(
        apply_both,
        apply_both_solved,
        two_matrices_and_a_vector,
        sizes=[1, 3, 300],
        atol=1e-8,
        budget={"array_work": 1_500_000},
        hints=[
            "For n by n matrices, `a @ b` takes n * n * n multiplications. What does `b @ v` take?",
            "Moving the brackets does not change the answer.",
        ],
    ),
    find_the_line(
        brightness_profile,
        brightness_profile_solved,
        lambda rng, shape: rng.uniform(0.1, 1, shape).astype("float32"),
        # The image is wide, so that a loop over its rows, which is a fair fix, meets the budget.
        sizes=[(1, 1), (3, 5), (400, 3072)],
        budget={"python_steps": 1500, "array_work": 5 * MILLION},
        hints=[
            "Profile it. Which lines handle the whole image, and which only one row of values?",
            "The image is stored row by row, so the values of a column lie far apart in memory.",
            "`image.sum(axis=0)` adds up all the columns together, reading row by row.",
        ],
    ),
]
