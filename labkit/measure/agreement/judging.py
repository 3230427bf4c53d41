"""Which numbers in one row agree with the baseline's."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from ..running.containers import PLAIN
from . import cancellation
from .magnitudes import FAR_SMALLER, NOISE_DOUBT, TWO_SCALES_DOUBT, Magnitudes, widened
from .parts import Dense, dense_of
from .scalars import are_equal, as_python_number, classes_in, is_number_class
from .tolerance import Allowance, Tolerance, limits

NUMERIC = "biufc"
LARGEST_EXACT_FLOAT = 2**53
# How far float64 arithmetic, as in a convolution by FFT, may land from a whole number.
NEARLY_WHOLE = 64 * float(np.finfo(float).eps)
# The rounding of a short calculation moves a value by this many steps at most.
FEW_STEPS = 8
FLOAT_FOR_INTEGER = "Gives floats that are only close to the baseline's integers."
INTEGER_FOR_FLOAT = "Gives integers that are only close to the baseline's whole numbers."
NEARBY_LABELS = "Some labels are floats that are close to the baseline's, but not equal."


class Judge:
    """Judges the pieces of one array, and remembers why it could not be sure of some values."""

    def __init__(self, expected: Dense, tolerance: Tolerance) -> None:
        self._whole = expected
        self._tolerance = Tolerance() if expected.are_labels else tolerance
        self._sizes = Magnitudes(expected, self._tolerance.input_magnitude)
        self.doubts: dict[str, None] = {}  # in order, each once

    def agreeing(self, expected: Dense, got: Dense) -> np.ndarray:
        """For two rows of one length."""
        x, y = expected.array, got.array
        if object in (x.dtype, y.dtype):
            return self._agreeing_objects(expected, got)
        same = _equal(x, y)
        if not same.all() and x.dtype.kind in NUMERIC and y.dtype.kind in NUMERIC:
            rest = (~same,) if same.any() else ()
            same[(*rest, ...)] = self._close(expected.at(rest), got.at(rest))
        return same

    def _agreeing_objects(self, expected: Dense, got: Dense) -> np.ndarray:
        """Each number is judged by its own type, so an integer among floats must be exact."""
        xs, ys = _as_list(expected.array), _as_list(got.array)
        if classes_in(xs) | classes_in(ys) <= PLAIN and xs == ys:  # as most columns of text are
            return np.ones(len(xs), bool)
        same = np.fromiter(map(are_equal, xs, ys), bool, len(xs))
        by_types = defaultdict(list)
        for i in np.flatnonzero(~same).tolist():
            by_types[type(xs[i]), type(ys[i])].append(i)
        for kinds, where in by_types.items():
            if all(map(is_number_class, kinds)):
                same[where] = self._close(_typed(expected, xs, where), _typed(got, ys, where))
        return same

    def _close(self, expected: Dense, got: Dense) -> np.ndarray:
        """For numbers that are not equal."""
        try:
            with np.errstate(all="ignore"):
                if expected.precision.step:
                    return self._close_to_floats(expected, got)
                return self._close_to_integers(expected.array, got)
        except OverflowError:  # an integer that no float comes near
            return np.zeros(expected.shape, bool)

    def _close_to_integers(self, x: np.ndarray, got: Dense) -> np.ndarray:
        rtol, atol = self._tolerance.rtol or 0, self._tolerance.atol or 0
        if not (rtol or atol or got.precision.step):
            return np.zeros(x.shape, bool)
        magnitude, gap = np.abs(widened(x)), np.abs(widened(got.array) - widened(x))
        for i in np.flatnonzero(magnitude >= LARGEST_EXACT_FLOAT):
            gap[i] = _exact_gap(as_python_number(x[i]), as_python_number(got.array[i]))
        close = gap <= atol + rtol * magnitude
        if got.precision.step and self._tolerance.rtol is None:
            scale = np.maximum(magnitude, self._sizes.typical)
            nearly = gap <= np.minimum(NEARLY_WHOLE * scale, 0.01)
            self._admit(close, nearly, FLOAT_FOR_INTEGER)
        return close

    def _close_to_floats(self, expected: Dense, got: Dense) -> np.ndarray:
        tolerance, x, y = self._tolerance, widened(expected.array), widened(got.array)
        magnitude, gap = np.abs(x), np.abs(y - x)
        gap[~np.isfinite(gap)] = np.nan  # which is within no limit, not even an infinite one
        close = np.zeros(x.shape, bool)
        is_scalar, typical = not self._whole.shape, self._sizes.typical
        allowed = limits(tolerance, expected.precision, got.precision, typical, is_scalar)
        for limit in allowed:
            self._admit(close, gap <= limit.atol + limit.rtol * magnitude, limit.doubt)
        if tolerance.atol is None and self._hides_small_values(magnitude, gap, close, allowed):
            self.doubts[TWO_SCALES_DOUBT] = None
        if tolerance.atol is None and tolerance.rtol != 0 and not close.all():
            rounding = cancellation.could_be_rounding(
                x,
                y,
                typical=typical,
                result_size=self._whole.array.size,
                step=max(limit.step for limit in allowed),
                scales=tolerance.input_scales,
            )
            self._admit(close, rounding, cancellation.DOUBT)
            # Such noise can make up most of a result, and then the typical value is noise as well.
            if 0 < typical <= self._sizes.noise:
                noise = self._sizes.noise
                self._admit(close, (magnitude <= noise) & (gap <= noise), NOISE_DOUBT)
        if self._whole.are_labels and close.any():
            self.doubts[NEARBY_LABELS] = None
        is_whole_for_whole = not got.precision.step and (close & (x == np.round(x))).any()
        if is_whole_for_whole and tolerance.rtol is None and tolerance.atol is None:
            self.doubts[INTEGER_FOR_FLOAT] = None
        return close

    def _hides_small_values(
        self, magnitude: np.ndarray, gap: np.ndarray, close: np.ndarray, allowed: list[Allowance]
    ) -> bool:
        """Whether values of a far smaller scale passed only by the tolerance of the large ones."""
        if not self._sizes.has_a_smaller_scale:
            return False
        step, rtol = max(limit.step for limit in allowed), max(limit.rtol for limit in allowed)
        is_small = (magnitude > 0) & (magnitude < self._sizes.typical / FAR_SMALLER)
        is_far = gap > rtol * magnitude + FEW_STEPS * step * self._sizes.typical
        return bool((close & is_small & is_far).any())

    def _admit(self, close: np.ndarray, more: np.ndarray, doubt: str | None) -> None:
        if doubt and (more & ~close).any():
            self.doubts[doubt] = None
        close |= more


def _equal(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    kinds = {x.dtype.kind, y.dtype.kind}
    if len(kinds) > 1 and not (kinds <= set(NUMERIC) or kinds == {"U", "T"}):
        return np.zeros(x.shape, bool)
    try:
        same = x == y
    except TypeError:  # such as months against days
        return np.zeros(x.shape, bool)
    if kinds & set("iu") and kinds & set("fc"):
        # NumPy has rounded the integers to floats in order to compare them.
        integers = x if x.dtype.kind in "iu" else y
        large = same & (np.abs(integers.astype(float)) >= LARGEST_EXACT_FLOAT)
        same[large] = x[large].astype(object) == y[large].astype(object)
    return same if same.all() else same | ((x != x) & (y != y))


def _exact_gap(integer: int, other: Any) -> float:
    is_whole = math.isfinite(other.real) and other.real == int(other.real)
    return math.hypot(integer - (int(other.real) if is_whole else other.real), other.imag)


def _as_list(array: np.ndarray) -> list[Any]:
    # tolist would turn some times into integers.
    return list(array) if array.dtype.kind in "mM" else array.tolist()


def _typed(row: Dense, items: list[Any], where: list[int]) -> Dense:
    if row.array.dtype != object:
        return row.at((where,))
    return dense_of([items[i] for i in where])
