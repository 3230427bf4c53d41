"""Each sample's best class, found by reading one score at a time.

This re-enacts the incident, in which a library fell back on such a loop without saying so.
Someone who knows NumPy would write `argmax` at once.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...devices import Array, array_module
from . import checks


def onecold(scores: Array, labels: Any = None, axis: int = -1) -> Array:
    """The index of each sample's highest score along `axis`, or that index's label.

    Ties go to the first class. NaN beats every number, and the first NaN wins. Infinities
    are ordinary values. Indices are on the device of the scores, labels on their own.

    >>> onecold(np.array([[0.1, 0.7, 0.2], [0.9, 0.0, 0.1]]), ["cat", "dog", "eel"]).tolist()
    ['dog', 'cat']
    """
    scores = checks.classes_last(scores, axis)
    xp = array_module(scores)
    *samples, classes = scores.shape
    best = xp.zeros(samples, "int64")
    for sample in np.ndindex(*samples):
        row = scores[sample]
        winner, top = 0, row[0]
        for j in range(classes):
            score = row[j]
            if not score <= top:
                winner, top = j, score
                if top != top:  # NaN is final
                    break
        best[sample] = winner
    if labels is None:
        return best[()]
    return checks.look_up(best, labels, classes)


def onehot(values: Any, labels: Any, dtype: Any = "float32") -> Array:
    """A 1 at each value's label along a new last axis. `labels` may be a number of classes.

    A value with no label is an error on the host, and a row of zeros on a device.

    >>> onehot(["dog", "cat"], ["cat", "dog", "eel"]).tolist()
    [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0]]
    """
    values, labels = checks.values_and_labels(values, labels)
    xp = array_module(values)
    hot = xp.zeros((*values.shape, len(labels)), dtype)
    for sample in np.ndindex(values.shape):
        for j, label in enumerate(labels):
            if values[sample] == label:
                hot[(*sample, j)] = 1
                break
    checks.check_encoded(hot, values)
    return hot


def accuracy(scores: Array, targets: Any, labels: Any = None, axis: int = -1) -> Array:
    """The share of samples whose best class is the target: an index, a label or a one-hot row.

    >>> float(accuracy(np.array([[0.1, 0.9], [0.8, 0.2]]), [1, 1]))
    0.5
    """
    return accuracy_by(onecold, scores, targets, labels, axis)


def accuracy_by(
    onecold: Callable[..., Array], scores: Array, targets: Any, labels: Any, axis: int
) -> Array:
    targets = checks.check_targets(targets, scores, axis)
    if labels is not None:
        labels = checks.label_array(labels, scores.shape[axis])
    if targets.shape == scores.shape:
        targets, labels = onecold(targets, None, axis), None
    predicted = onecold(scores, labels, axis)
    predicted, targets = checks.same_device(predicted, targets)
    return (predicted == targets).mean()
