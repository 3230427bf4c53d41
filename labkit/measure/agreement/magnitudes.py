"""How large the baseline's values are, which decides how close to them is close enough."""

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


def typical_magnitude(values: Dense, input_magnitude: float) -> float:
    """The median, leaving out zeros, and a mask's fill such as -1e9."""
    sizes = _sampled_magnitudes(values)
    median = _median(sizes)
    if median > FAR_BEYOND_THE_INPUTS * input_magnitude:
        is_fill = np.abs(sizes - median) <= FILL_SPREAD * median
        far_smaller = sizes[sizes < median / FAR_SMALLER]
        if is_fill.sum() > len(sizes) / 3 and len(far_smaller):
            return _median(sizes[~is_fill])
    return median


def has_a_smaller_scale(values: Dense, typical: float) -> bool:
    """As when one column holds rates, and the others hold prices."""
    sizes = _sampled_magnitudes(values)
    return bool((sizes < typical / FAR_SMALLER).sum() > ENOUGH_OF_THEM * len(sizes))


def noise_level(values: Dense, input_magnitude: float) -> float:
    """Values below this may be all rounding error, as in the empty bins of a spectrum."""
    largest = max(
        float(_magnitudes(values.array[(*piece, ...)].reshape(-1)).max(initial=0))
        for piece in pieces(values.shape)
    )
    # One huge value must not turn ordinary ones into noise.
    largest = min(largest, FAR_BEYOND_THE_INPUTS * input_magnitude)
    return float(largest * values.precision.step**NOISE_DIGITS)


def median_magnitude(row: np.ndarray) -> float:
    """Leaving out zeros. It is 0 if there is nothing else."""
    return _median(_magnitudes(row))


def widened(array: np.ndarray) -> np.ndarray:
    """In a dtype in which a difference neither wraps around nor loses digits."""
    dtype = np.result_type(array, float) if array.dtype.kind in "fc" else float
    return array.astype(dtype, copy=False)


def _sampled_magnitudes(values: Dense) -> np.ndarray:
    sample = small_sample(values.array)
    return _magnitudes(sample if values.mask is None else sample[~small_sample(values.mask)])


def _magnitudes(row: np.ndarray) -> np.ndarray:
    if row.dtype == object:  # where huge integers must not set the floats' tolerance
        row = np.array([x for x in row if isinstance(x, float | complex | np.inexact)])
    sizes = np.abs(widened(row))
    return sizes[np.isfinite(sizes) & (sizes > 0)]


def _median(sizes: np.ndarray) -> float:
    """Of an even number, the smaller of the middle two."""
    return float(np.sort(sizes)[(len(sizes) - 1) // 2]) if len(sizes) else 0.0
