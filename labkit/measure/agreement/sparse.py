"""Sparse arrays in one form, whatever their format, and without ever being written out."""

from typing import Any

import numpy as np

from ...classes import class_attribute
from ...devices import to_host
from ...devices.adapters import Adapter
from .parts import Dense, Precision, Sparse, precision_of


def is_sparse_matrix(value: object) -> bool:
    return class_attribute(type(value), "tocoo") is not None


def is_sparse_tensor(array: Any) -> bool:
    return "sparse" in str(getattr(array, "layout", ""))


def from_matrix(matrix: Any) -> Sparse:
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    axes = entries.coords if hasattr(entries, "coords") else (entries.row, entries.col)
    positions, values = np.array([to_host(axis) for axis in axes]), to_host(entries.data)
    return _without_zeros(matrix.shape, positions, values, precision_of(values.dtype))


def from_tensor(tensor: Any, adapter: Adapter, precision: Precision) -> Sparse:
    entries = tensor.detach().to_sparse_coo().coalesce()
    positions, values = adapter.to_numpy(entries.indices()), adapter.to_numpy(entries.values())
    return _without_zeros(tensor.shape, positions, values, precision)


def _without_zeros(
    shape: Any, positions: np.ndarray, values: np.ndarray, precision: Precision
) -> Sparse:
    # A tensor may store a dense block at each position, which adds the block's axes.
    entry, *within_block = kept = np.nonzero(values)
    positions = np.vstack([positions[:, entry], *within_block])
    return Sparse(tuple(shape), positions, Dense(values[kept], precision))


def aligned(a: Sparse, b: Sparse) -> tuple[Dense, Dense, np.ndarray]:
    """The values of each wherever either has one, and those positions."""
    if np.array_equal(a.positions, b.positions):
        return a.values, b.values, a.positions
    both = np.hstack([a.positions, b.positions])
    order = np.lexsort(both[::-1])
    ordered = both[:, order]
    is_new = np.concatenate([[True], (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)])
    slots = np.empty(len(order), np.intp)
    slots[order] = np.cumsum(is_new) - 1
    of_a, of_b = np.split(slots, [a.positions.shape[1]])
    shape = (int(is_new.sum()),)
    return _spread(a.values, of_a, shape), _spread(b.values, of_b, shape), ordered[:, is_new]


def written_out(sparse: Sparse) -> Dense:
    return _spread(sparse.values, tuple(sparse.positions), sparse.shape)


def _spread(values: Dense, where: Any, shape: tuple[int, ...]) -> Dense:
    array = np.zeros(shape, values.array.dtype)
    array[where] = values.array
    return Dense(array, values.precision)
