"""Exercises on single elements, strides and waiting."""

import math

import numpy as np

import labkit

from ...devices import Array
from .practice import MILLION, ON_THE_DEVICE, Random, find_the_line, floats, practice, values


def target_scores(scores: Array, targets: Array) -> Array:
    """Each sample's score for its own target class."""
    picked = np.empty(len(scores), scores.dtype)
    for i in range(len(scores)):
        picked[i] = scores[i, targets[i]]
    return picked


def target_scores_solved(scores: Array, targets: Array) -> Array:
    return scores[np.arange(len(scores)), targets]


def confusion(true: Array, predicted: Array) -> Array:
    """A 10 by 10 table of how often each true class got each prediction."""
    table = np.zeros((10, 10), int)
    for i in range(len(true)):
        table[true[i], predicted[i]] += 1
    return table


def confusion_solved(true: Array, predicted: Array) -> Array:
    return np.bincount(10 * true + predicted, minlength=100).reshape(10, 10)


def column_ranges(x: Array) -> Array:
    """Each column's largest value minus its smallest."""
    return np.array([x[:, j].max() - x[:, j].min() for j in range(x.shape[1])])


def column_ranges_solved(x: Array) -> Array:
    return x.max(axis=0) - x.min(axis=0)


def count_correct(scores: Array, targets: Array) -> Array:
    """How many samples have their best score at their target, as an array on the device.

    Where several classes tie for the best score, only the first of them counts as the best.
    """
    xp = labkit.array_module(scores)
    right = 0
    for i in range(len(scores)):
        if scores[i].argmax() == targets[i]:
            right += 1
    return xp.asarray(right)


def count_correct_solved(scores: Array, targets: Array) -> Array:
    return (scores.argmax(axis=1) == targets).sum()


def shrink_to_unit(v: Array) -> Array:
    """The vector, scaled down to length 1 if it is longer than that."""
    xp = labkit.array_module(v)
    length = xp.sqrt((v * v).sum())
    if length > 1:
        return v / length
    return v.copy()


def shrink_to_unit_solved(v: Array) -> Array:
    xp = labkit.array_module(v)
    return v / xp.maximum(xp.sqrt((v * v).sum()), 1)


def mean_confidence(scores: Array) -> Array:
    """How sure a classifier is of its best class, on average. Each sample has a row of scores.

    A class's probability is exp(score), divided by the sum of those over the row.
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    weights = np.vectorize(math.exp)(shifted)
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    best = probabilities.argmax(axis=1)
    confidence = probabilities[np.arange(len(scores)), best]
    return confidence.mean()


def mean_confidence_solved(scores: Array) -> Array:
    shifted = scores - scores.max(axis=1, keepdims=True)
    weights = np.exp(shifted)
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    best = probabilities.argmax(axis=1)
    confidence = probabilities[np.arange(len(scores)), best]
    return confidence.mean()


def scores_and_targets(rng: Random, samples: int) -> tuple[Array, Array]:
    return values(rng, (samples, 4)), rng.integers(0, 4, samples)


EXERCISES = [
    practice(
        target_scores,
        target_scores_solved,
        scores_and_targets,
        sizes=[0, 1, 3, 20_000],
        budget={"peak_bytes": 2_000_000, "array_work": 3_000_000},
        forbid="scalar-indexing",
        hints=[
            "An index can be an array of positions.",
            "Two index arrays pair up: one for the rows, and `targets` for the columns.",
        ],
    ),
    practice(
        confusion,
        confusion_solved,
        lambda rng, n: tuple(rng.integers(0, 10, (2, n))),
        sizes=[0, 1, 20_000],
        edge_cases=[(np.array([3, 3]), np.array([5, 5]))],
        budget={"array_work": 3_500_000},
        forbid="scalar-indexing",
        hints=[
            "`table[true, predicted] += 1` counts a repeated pair only once.",
            "Give each cell of the table one number, and count those with `np.bincount`.",
        ],
    ),
    practice(
        column_ranges,
        column_ranges_solved,
        values,
        sizes=[(1, 1), (3, 4), (4096, 160)],
        budget={"peak_bytes": 1_000_000, "array_work": 2_200_000},
        forbid=["strided-access", "small-kernels"],
        hints=[
            "A column's elements lie a whole row apart in memory.",
            "A reduction with `axis=0` reads the array row by row, and does all columns at once.",
        ],
    ),
    practice(
        count_correct,
        count_correct_solved,
        scores_and_targets,
        sizes=[1, 5, 100],
        edge_cases=[(floats([1, 1], [1, 1], [1, 1]), np.array([0, 0, 1]))],
        device="sim",
        budget={**ON_THE_DEVICE, "launches": 8},
        hints=[
            "Each `if` waits for the device.",
            "Compare all samples at once, and sum the booleans.",
        ],
    ),
    practice(
        shrink_to_unit,
        shrink_to_unit_solved,
        values,
        sizes=[1, 3, 5000],
        edge_cases=[floats(0, 0), floats(0.3, 0.4), floats(3, 4)],
        device="sim",
        budget={**ON_THE_DEVICE, "launches": 6, "allocated_bytes": 200_000},
        hints=[
            "The `if` needs the length on the host. Can arithmetic make the decision?",
            "Always divide, by a number that is 1 for a short vector.",
        ],
    ),
    find_the_line(
        mean_confidence,
        mean_confidence_solved,
        lambda rng, samples: values(rng, (samples, 10), "float64"),
        sizes=[1, 3, 5000],
        budget={"array_work": 4 * MILLION},
        hints=[
            "Profile it. A loop can hide in a line that has no `for`.",
            "`np.vectorize` compiles nothing: it calls a Python function for every element.",
            "`np.exp` takes the whole array at once.",
        ],
    ),
]
