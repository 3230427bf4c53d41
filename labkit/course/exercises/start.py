"""The first exercises: leave the elements to NumPy."""

import numpy as np

from ...devices import Array
from .practice import find_the_line, practice, values


def differences(x: Array) -> Array:
    """Each value minus the one before it."""
    y = np.empty(max(len(x) - 1, 0), x.dtype)
    for i in range(len(y)):
        y[i] = x[i + 1] - x[i]
    return y


def differences_solved(x: Array) -> Array:
    return x[1:] - x[:-1]


def temperature_summary(fahrenheit: Array) -> Array:
    """In Celsius: the mean, the spread, the highest value, and the share that is below freezing."""
    celsius = (fahrenheit - 32) * 5 / 9
    mean = celsius.mean()
    spread = np.sqrt(((celsius - mean) ** 2).sum() / len(celsius))
    highest = max(celsius)
    freezing = np.count_nonzero(celsius < 0) / len(celsius)
    return np.array([mean, spread, highest, freezing])


def temperature_summary_solved(fahrenheit: Array) -> Array:
    celsius = (fahrenheit - 32) * 5 / 9
    mean = celsius.mean()
    spread = np.sqrt(((celsius - mean) ** 2).sum() / len(celsius))
    highest = celsius.max()
    freezing = np.count_nonzero(celsius < 0) / len(celsius)
    return np.array([mean, spread, highest, freezing])


EXERCISES = [
    practice(
        differences,
        differences_solved,
        values,
        sizes=[0, 1, 5, 20_000],
        budget={"array_work": 2_000_000},
        forbid="scalar-indexing",
        hints=["Which slice holds every `x[i + 1]`?", "Subtract two slices of the same length."],
    ),
    find_the_line(
        temperature_summary,
        temperature_summary_solved,
        lambda rng, n: rng.normal(50, 15, n),
        sizes=[1, 4, 100_000],
        budget={"array_work": 3_500_000},
        hints=[
            "Profile it, and look for the line with the largest share of the time.",
            "Which of the functions that it calls is Python's own, and not NumPy's?",
            "Python's `max` takes the values one at a time. `celsius.max()` does not.",
        ],
    ),
]
