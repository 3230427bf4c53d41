"""Sums that cancel. What is left of one is rounding error, whose size the inputs decide.

A result that is really that small looks just the same, so this never confirms a value. It only
keeps one from being called wrong.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...classes import is_a
from ...devices.adapters import adapter_of
from . import frames, sparse
from .magnitudes import median_magnitude
from .pieces import SMALL_SAMPLE, small_sample

DOUBT = (
    "Some values are as small as the rounding error of a sum of the inputs, so they could not be "
    "confirmed. Pass atol= to say how close they must be."
)

# The size of an input, and a few thousand of its floats.
Sample = tuple[int, np.ndarray]


class InputScale(NamedTuple):
    size: int
    # The mean distance from the mean. Values that are all near one large number do not cancel.
    spread: float


def samples_of(inputs: list[Any]) -> list[Sample]:
    return [sample for value in inputs for sample in _float_samples(value)]


def scales_of(samples: list[Sample]) -> tuple[InputScale, ...]:
    """For each size of input, the widest spread."""
    spreads: dict[int, float] = {}
    for size, sample in samples:
        sample = sample[np.isfinite(sample)].astype(np.result_type(sample, float))
        with np.errstate(all="ignore"):
            spread = float(np.abs(sample - sample.mean()).mean()) if sample.size else 0.0
        if 0 < spread < math.inf:
            spreads[size] = max(spread, spreads.get(size, 0.0))
    return tuple(InputScale(*item) for item in spreads.items())


def smallest_magnitude(samples: list[Sample]) -> float:
    """The median magnitude of the input for which that is least, or 1 if there is none."""
    medians = (median_magnitude(sample) for _, sample in samples)
    return min(filter(None, medians), default=1.0)


def _float_samples(value: Any) -> list[Sample]:
    if adapter := adapter_of(value):
        if not adapter.rounding_step(value) or not adapter.can_read(value):
            return []
        layout = adapter.layout(value)
        if not layout.shape or sparse.is_sparse_tensor(value):
            return []
        sample = small_sample(np.asarray(value) if is_a(value, np.ndarray) else value)
        return [(math.prod(layout.shape), adapter.to_numpy(sample))]
    if type(value) is list or type(value) is tuple:
        items = value[:: len(value) // SMALL_SAMPLE + 1]
        return [(len(value), np.array([item for item in items if is_a(item, float)]))]
    if frames.is_of_pandas(value):
        columns = [column for _, column in value.items()] if value.ndim == 2 else [value]
        floats = [np.asarray(column) for column in columns if column.dtype.kind == "f"]
        return [(len(value), small_sample(array)) for array in floats if array.dtype.kind == "f"]
    return []


def could_be_rounding(
    expected: np.ndarray,
    got: np.ndarray,
    *,
    typical: float,
    result_size: int,
    step: float,
    scales: tuple[InputScale, ...],
) -> np.ndarray:
    """Where the gap between the two could be the rounding error of a sum of the inputs."""
    gap = np.abs(got - expected)
    could_be = np.zeros(gap.shape, bool)
    for size, spread in scales:
        terms = max(size / result_size, 1)
        # A sum that cancels leaves nothing, or about one step of a term, and a mean divides that
        # by the number of terms. Anything far smaller is a result in its own right.
        if 0 < typical < step * spread / terms / 8:
            continue
        # Each addition errs by a step of the running total, which is largest when all the terms of
        # one sign come first. The caps keep a long sum from excusing an error of ordinary size.
        usual = spread * min(step * terms, step**0.6)
        worst = spread * min(step * terms * (4 + math.sqrt(terms) / 4), step**0.3)
        term_step = step * spread
        is_residue = (
            (expected == 0) | _is_residue(expected, term_step) | _is_residue(got, term_step)
        )
        could_be |= (gap <= usual) | (is_residue & (gap <= worst) & (np.abs(expected) <= worst))
    return could_be


def _is_residue(values: np.ndarray, term_step: float) -> np.ndarray:
    """Terms that cancel leave no digit much finer than their own last, so the rest are zeros."""
    finest_digit = math.ldexp(1, math.frexp(term_step)[1] - 4)
    return (values != 0) & (np.fmod(values.real, finest_digit) == 0)
