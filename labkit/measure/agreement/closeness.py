"""Whether two arrays of one shape hold the same values, as far as their dtypes can tell."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...devices import Array

# Three fifths of a dtype's digits must match: 7e-5 for float32 and 4e-10 for float64.
DIGITS_THAT_MATCH = 0.6
# Comparing a piece at a time keeps the temporaries small.
PIECE = 2**17
SAMPLE = 2**20


@dataclass(frozen=True)
class Tolerance:
    rtol: float | None = None
    atol: float | None = None
    input_eps: float = 0.0  # of the narrowest input, for a Python float, which forgot its dtype

    def __post_init__(self) -> None:
        for name, value in (("rtol", self.rtol), ("atol", self.atol)):
            if value is not None and not (math.isfinite(value) and value >= 0):
                raise ValueError(f"{name} must be a finite number, 0 or more, but is {value}.")

    def for_inputs(self, arrays: Iterable[Array]) -> "Tolerance":
        """This tolerance, for the outcome of a call that is given these arrays."""
        typed = [array for array in arrays if isinstance(array.dtype, np.dtype)]
        return replace(self, input_eps=epsilon(*typed))


def epsilon(*arrays: Array) -> float:
    """The rounding step of the narrowest floating dtype among these, or 0 if there is none."""
    return max((float(np.finfo(a.dtype).eps) for a in arrays if a.dtype.kind in "fc"), default=0.0)


def array_difference(
    a: Array, b: Array, tolerance: Tolerance, untyped: bool, notes: list[str]
) -> str | None:
    """How b differs from a, or None."""
    if a.dtype.names or b.dtype.names:
        if a.dtype.names != b.dtype.names:
            return f"has fields {b.dtype.names}, not {a.dtype.names}"
        fields = (array_difference(a[f], b[f], tolerance, untyped, notes) for f in a.dtype.names)
        return next(filter(None, fields), None)
    if np.ma.isMaskedArray(a) or np.ma.isMaskedArray(b):
        if (np.ma.getmaskarray(a) != np.ma.getmaskarray(b)).any():
            return "has another mask"
        a, b = np.ma.filled(a, 0), np.ma.filled(b, 0)
    if is_inflated(a) or is_inflated(b):
        steps = tuple(slice(None, None, 1 + int(n / SAMPLE ** (1 / a.ndim))) for n in a.shape)
        a, b = a[steps], b[steps]
        notes.append("A view far larger than its memory was compared on a sample of its values.")
    a, b = _unboxed(np.asarray(a)), _unboxed(np.asarray(b))
    eps = max(epsilon(a, b), tolerance.input_eps if untyped else 0)
    rtol = eps**DIGITS_THAT_MATCH if tolerance.rtol is None else tolerance.rtol
    atol = tolerance.atol
    wrong, first = 0, None
    flat_a, flat_b = a.reshape(-1), b.reshape(-1)
    for start in range(0, a.size, PIECE):
        x, y = flat_a[start : start + PIECE], flat_b[start : start + PIECE]
        same = _equal(x, y)
        if not same.all() and x.dtype.kind in "biufc" and y.dtype.kind in "biufc":
            if atol is None:
                atol = rtol * _typical_size(flat_a) if eps else 0
            if rtol or atol:
                with np.errstate(all="ignore"):
                    same = np.isclose(y, x, rtol, atol, equal_nan=True)
        wrong += len(same) - int(np.count_nonzero(same))
        if first is None and wrong:
            first = start + int(same.argmin())
    if first is None:
        if a.dtype != b.dtype and a.dtype.kind in "fc" and b.dtype.kind in "fc":
            narrower = min(a.dtype, b.dtype, key=lambda dtype: np.finfo(dtype).bits)
            notes.append(f"Gives {b.dtype} for the baseline's {a.dtype}; they agree as {narrower}.")
        return None
    values = f"{_short(flat_b[first])}, not {_short(flat_a[first])}"
    if a.ndim == 0:
        return f"is {values}"
    where = [int(i) for i in np.unravel_index(first, a.shape)]
    return f"differs in {wrong:,} of {a.size:,} values, first at {where}: {values}"


def is_inflated(array: Array) -> bool:
    """A broadcast or a sliding window, which would be enormous if it were written out."""
    low, high = np.lib.array_utils.byte_bounds(array) if array.size > 16 * SAMPLE else (0, math.inf)
    return array.nbytes > 8 * (high - low)


def _short(value: Any) -> str:
    if isinstance(value, int) and value.bit_length() > 200:  # Python refuses to print huge ones
        return f"a {value.bit_length():,}-bit integer ending in {abs(value) % 1000:03}"
    return f"{value!s:.60}"


def _unboxed(array: Array) -> Array:
    """An object array of floats as floats, so that rounding is allowed for."""
    if array.dtype == object and all(isinstance(item, float | np.floating) for item in array.flat):
        return array.astype(float)
    return array


def _equal(x: Array, y: Array) -> Array:
    if object in (x.dtype, y.dtype):
        return np.fromiter(map(_same_object, x, y), bool, len(x))
    same = x == y
    return same if same.all() else same | ((x != x) & (y != y))


def _same_object(x: Any, y: Any) -> bool:
    try:
        return x is y or bool(np.array_equal(x, y) or (np.all(x != x) and np.all(y != y)))
    except (TypeError, ValueError):
        return False


def _typical_size(values: Array) -> float:
    """A value near zero is what is left of larger ones, and carries their rounding error."""
    sample = np.abs(values[:: len(values) // 4093 + 1] * 1.0)
    sample = np.sort(sample[np.isfinite(sample) & (sample > 0)])
    return float(sample[(len(sample) - 1) // 2]) if len(sample) else 0.0
