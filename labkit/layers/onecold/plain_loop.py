"""Each sample's best class, by the naive version's own loop, compiled by Numba."""

from typing import Any

import numba
import numpy as np

from ...devices import Array, to_host
from ..host_loop import on_device_of, run_loop
from . import checks
from .naive import accuracy_by
from .optimized import onehot  # it is one comparison already

__all__ = ["accuracy", "onecold", "onehot"]


@numba.njit
def best_classes(scores: Array, best: Array) -> None:
    samples, classes = scores.shape
    for i in range(samples):
        winner, top = 0, scores[i, 0]
        for j in range(classes):
            score = scores[i, j]
            if not score <= top:
                winner, top = j, score
                if top != top:  # NaN is final
                    break
        best[i] = winner


def onecold(scores: Array, labels: Any = None, axis: int = -1) -> Array:
    """As naive.onecold."""
    scores = checks.classes_last(scores, axis)
    *samples, classes = scores.shape
    rows = np.asarray(to_host(scores)).reshape(-1, classes)
    # Numba cannot compute with every dtype, such as float16.
    rows = checks.for_numba(rows)
    found = np.empty(len(rows), "int64")
    run_loop(best_classes, rows, found, steps=rows.size)
    best = on_device_of(scores, found.reshape(samples))
    if labels is None:
        return best[()]
    return checks.look_up(best, labels, classes)


def accuracy(scores: Array, targets: Any, labels: Any = None, axis: int = -1) -> Array:
    """As naive.accuracy."""
    return accuracy_by(onecold, scores, targets, labels, axis)
