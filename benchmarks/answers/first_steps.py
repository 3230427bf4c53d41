"""Answers to the exercises on the machine and on measuring."""

import math
import statistics
from typing import Any

import numpy as np

from labkit.devices import Array


def variance_by_running_mean(readings: Array) -> float:
    mean = total = 0.0
    for count, reading in enumerate(readings.tolist(), 1):
        gap = reading - mean
        mean += gap / count
        total += gap * (reading - mean)
    return total / len(readings)


def variance_by_shortcut_in_float64(readings: Array) -> float:
    wide = readings.astype("float64")
    return (wide * wide).mean() - wide.mean() ** 2


REFUSED: dict[str, list[Any]] = {
    "mean_of_even_rows": [
        lambda x: x[np.arange(len(x)) % 2 == 0].mean(axis=0),
        lambda x: x.take(range(0, len(x), 2), axis=0).mean(axis=0),
        lambda x: x[::2].copy().mean(axis=0),
        lambda x: np.mean([x[i] for i in range(0, len(x), 2)], axis=0),
        lambda x: x.mean(axis=0, where=np.arange(len(x))[:, None] % 2 == 0),
    ],
    "scale_rows": [
        lambda x, f: np.array([x[i] * f[i] for i in range(len(x))], "f").reshape(x.shape),
        lambda x, f: np.array(list(map(np.multiply, x, f)), "f").reshape(x.shape),
        lambda x, f: np.vectorize(lambda value, factor: value * factor, "f")(x, f[:, None]),
        lambda x, f: (x.astype(object) * f[:, None]).astype("f"),
        lambda x, f: np.diag(f) @ x,
    ],
    "apply_both": [
        lambda a, b, v: a @ b @ v,
        lambda a, b, v: a.dot(b).dot(v),
        lambda a, b, v: v @ (b.T @ a.T),
        lambda a, b, v: (a @ (b * v)).sum(axis=1),
        lambda a, b, v: np.array([row @ b @ v for row in a]),
    ],
    "variance_of_readings": [
        variance_by_running_mean,
        lambda x: statistics.pvariance(x.tolist()),
        lambda x: sum((x - x.mean()) ** 2) / len(x),
        lambda x: math.fsum((x - x.mean()) ** 2) / len(x),
        lambda x: np.mean([gap * gap for gap in x - x.mean()]),
    ],
}

ACCEPTED: dict[str, list[Any]] = {
    "mean_of_even_rows": [
        lambda x: x[::2].sum(axis=0) / len(x[::2]),
        lambda x: np.einsum("ij->j", x[0::2, :]) / len(x[::2]),
    ],
    "scale_rows": [
        lambda x, f: (x.T * f).T,
        lambda x, f: np.einsum("ij,i->ij", x, f),
        lambda x, f: np.stack([column * f for column in x.T], axis=1),
    ],
    "apply_both": [
        lambda a, b, v: np.linalg.multi_dot([a, b, v]),
        lambda a, b, v: v @ b.T @ a.T,
        lambda a, b, v: (a * (b * v).sum(axis=1)).sum(axis=1),
    ],
    "variance_of_readings": [
        np.var,
        variance_by_shortcut_in_float64,
        lambda x: ((x - 101_325) ** 2).mean() - (x - 101_325).mean() ** 2,
    ],
}
