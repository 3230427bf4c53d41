"""What every tier asks of scores, labels and targets."""

import functools
import numbers
import operator
from typing import Any

import numpy as np

from ...devices import Array, array_module, is_array, to_host
from ..buffers import Buffers
from ..checks import check_array, check_nothing_masked


def classes_last(scores: Array, axis: int) -> Array:
    """The scores as an ordinary array with the class axis at the end. It is usually a view."""
    if isinstance(scores, np.ma.MaskedArray) and scores.dtype.kind in "biuf":
        # A masked score counts as the lowest that there can be, as in NumPy's own argmax.
        scores = scores.filled(np.ma.maximum_fill_value(scores))
    scores = check_array(scores, "scores")
    if scores.dtype.kind not in "biuf":
        raise TypeError(f"scores must hold real numbers, not {scores.dtype}.")
    if not -scores.ndim <= operator.index(axis) < scores.ndim:
        raise ValueError(f"scores has shape {scores.shape}, so there is no axis {axis}.")
    if scores.shape[axis] == 0:
        raise ValueError(f"scores has shape {scores.shape}: no classes on axis {axis}.")
    if axis % scores.ndim == scores.ndim - 1:
        return scores
    return array_module(scores).moveaxis(scores, axis, -1)


def for_numba(rows: Array) -> Array:
    """Scores with the same winners, in a dtype that Numba can compute with."""
    if rows.dtype.char == "g":  # a long double would be rounded, so it is replaced by its rank
        return np.unique(rows, return_inverse=True)[1].reshape(rows.shape)
    return rows.astype("f" if rows.dtype.char == "e" else rows.dtype.char, copy=False)


def as_array(values: Any) -> Array:
    """A sequence as an array, without turning [1, "a"] into strings or tuples into rows."""
    check_nothing_masked(values, "An array of labels or targets")
    if is_array(values) or np.isscalar(values):
        return array_module(values).asarray(values)
    values = list(values)
    if values and all(isinstance(v, list) or is_array(v) for v in values):
        for row in values:
            check_nothing_masked(row, "A row of labels or targets")
        return np.asarray(values)
    if any(all(isinstance(v, kind) for v in values) for kind in (str, bytes, numbers.Real)):
        return np.asarray(values)
    return np.fromiter(values, object, len(values))


def label_array(labels: Any, classes: int | None = None) -> Array:
    labels = as_array(list(labels) if isinstance(labels, str) else labels)
    if labels.ndim != 1:
        raise ValueError(f"labels must be one sequence, but has shape {labels.shape}.")
    if classes is not None and len(labels) != classes:
        raise ValueError(f"There are {len(labels)} labels for {classes} classes.")
    return labels


def look_up(indices: Array, labels: Any, classes: int, scratch: Buffers | None = None) -> Array:
    """The label of each class index, on the device where the labels are."""
    labels = label_array(labels, classes)
    if array_module(labels) is not np:
        return labels[indices]
    indices = to_host(indices)
    if scratch is None:
        return labels[indices]
    # In its default mode, take fills a copy of `out` in case an index is out of range.
    return labels.take(indices, out=scratch.get("named", indices, labels.dtype), mode="clip")


def values_and_labels(values: Any, labels: Any) -> tuple[Array, Array]:
    """Both as arrays on the device of the values. A number n stands for the labels 0 to n - 1."""
    values = as_array(values)
    xp = array_module(values)
    if isinstance(labels, numbers.Integral):
        if int(labels) < 0:
            raise ValueError(f"The number of classes cannot be negative, but is {labels}.")
        labels = first_integers(xp, int(labels))
    else:
        labels = label_array(labels)
        if array_module(labels) is np and len(set(labels.tolist())) != len(labels):
            raise ValueError("The same label is given twice.")
    check_comparable(values, labels)
    return values, to_host(labels) if xp is np else xp.asarray(labels)


@functools.lru_cache(maxsize=8)
def first_integers(xp: Any, count: int) -> Array:
    return xp.arange(count)


def check_encoded(hot: Array, values: Array) -> None:
    """Every value must have found its label. Asking a device would make the host wait."""
    if array_module(hot) is np and np.count_nonzero(hot) != values.size:
        unknown = values[~hot.any(axis=-1)].tolist()[0]
        raise ValueError(f"The value {unknown!r} is not among the labels.")


def check_targets(targets: Any, scores: Array, axis: int) -> Array:
    """The targets as an array: one for each sample, or one-hot with the shape of the scores."""
    samples = classes_last(scores, axis).shape[:-1]
    targets = as_array(targets)
    if targets.dtype == object and targets.size and isinstance(targets.flat[0], tuple):
        rows = np.array(targets.tolist(), object)  # tuples are labels, unless they are one-hot rows
        if rows.shape == scores.shape and all(value in (0, 1) for value in rows.flat):
            targets = rows.astype(float)
    if targets.shape not in (samples, scores.shape):
        raise ValueError(
            f"targets has shape {targets.shape}, but needs {samples}, or {scores.shape} if one-hot."
        )
    if targets.size == 0:
        raise ValueError("There are no samples, so the accuracy is undefined.")
    return targets


def same_device(predicted: Array, targets: Array) -> tuple[Array, Array]:
    """Predictions and targets as arrays that can be compared."""
    predicted, targets = (x if is_array(x) else as_array([x])[0, ...] for x in (predicted, targets))
    check_comparable(predicted, targets)
    if array_module(predicted) is array_module(targets):
        return predicted, targets
    return to_host(predicted), to_host(targets)


def check_comparable(a: Array, b: Array) -> None:
    kinds = {a.dtype.kind, b.dtype.kind}
    if a.size and b.size and kinds & set("US") and len(kinds - {"O"}) > 1:
        raise TypeError(f"{a.dtype} cannot be compared with {b.dtype}: check the labels.")
