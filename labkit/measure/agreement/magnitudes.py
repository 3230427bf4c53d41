"""How large the baseline's values are, which decides how close to them is close enough."""

import functools

import numpy as np

from .parts import Dense
from .pieces import pieces, small_sample

# A value this many times the size of the inputs may be a mask's fill, or an outlier.
FAR_BEYOND_THE_INPUTS = 1000
# A mask that is added to the values leaves them this close together.
FILL_SPREAD = 0.01
# Noise fills the last quarter of the digits of the largest value.
NOISE_DIGITS = 0.75
# Values this many times smaller than the median are of another scale, if there are enough of them.
FAR_SMALLER, ENOUGH_OF_THEM = 1000, 0.01
TWO_SCALES_DOUBT = (
    "Some values are too small beside the rest to be confirmed, and they are not the same. Pass "
    "atol= to say how close they must be."
)
NOISE_DOUBT = (
    "Some values are as small as the rounding error of the largest, so they could not be "
    "confirmed. Pass atol= to say how close they must be."
)


class Magnitudes:
    """Of one array. Each figure is worked out when it is first needed."""

    def __init__(self, values: Dense, input_magnitude: float) -> None:
        self._values = values
        self._beyond_the_inputs = FAR_BEYOND_THE_INPUTS * input_magnitude

    @functools.cached_property
    def typical(self) -> float:
        """The median, leaving out zeros, and a mask's fill such as -1e9."""
        sizes = self._sampled
        median = _median(sizes)
        if median > self._beyond_the_inputs:
            is_fill = np.abs(sizes - median) <= FILL_SPREAD * median
            if is_fill.sum() > len(sizes) / 3 and (sizes < median / FAR_SMALLER).any():
                return _median(sizes[~is_fill])
        return median

    @functools.cached_property
    def has_a_smaller_scale(self) -> bool:
        """As when one column holds rates, and the others hold prices."""
        sizes = self._sampled
        return bool((sizes < self.typical / FAR_SMALLER).sum() > ENOUGH_OF_THEM * len(sizes))

    @functools.cached_property
    def noise(self) -> float:
        """Values below this may be all rounding error, as in the empty bins of a spectrum."""
        values = self._values
        largest = max(
            float(_magnitudes(values.array[(*piece, ...)].reshape(-1)).max(initial=0))
            for piece in pieces(values.shape)
        )
        # One huge value must not turn ordinary ones into noise.
        largest = min(largest, self._beyond_the_inputs)
        return float(largest * values.precision.step**NOISE_DIGITS)

    @functools.cached_property
    def _sampled(self) -> np.ndarray:
        sample, mask = small_sample(self._values.array), self._values.mask
        return _magnitudes(sample if mask is None else sample[~small_sample(mask)])


def median_magnitude(row: np.ndarray) -> float:
    """Leaving out zeros. It is 0 if there is nothing else."""
    return _median(_magnitudes(row))


def widened(array: np.ndarray) -> np.ndarray:
    """In a dtype in which a difference neither wraps around nor loses digits."""
    dtype = np.result_type(array, float) if array.dtype.kind in "fc" else float
    return array.astype(dtype, copy=False)


def _magnitudes(row: np.ndarray) -> np.ndarray:
    if row.dtype == object:  # where huge integers must not set the floats' tolerance
        row = np.array([x for x in row if isinstance(x, float | complex | np.inexact)])
    sizes = np.abs(widened(row))
    return sizes[np.isfinite(sizes) & (sizes > 0)]


def _median(sizes: np.ndarray) -> float:
    """Of an even number, the smaller of the middle two."""
    return float(np.sort(sizes)[(len(sizes) - 1) // 2]) if len(sizes) else 0.0
