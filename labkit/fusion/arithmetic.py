"""Where Numba's own arithmetic on scalars is not NumPy's."""

from typing import Any

import numpy as np

from ..devices.kernel import inlined


@inlined
def integer_power(base: Any, exponent: Any) -> Any:
    """Numba's goes through a float, and so loses the low bits."""
    one = np.uint64(1)
    result, factor = one, np.uint64(np.int64(base))
    left = np.uint64(exponent) if exponent > 0 else np.uint64(0)
    while left:
        result *= factor if left & one else one
        factor, left = factor * factor, left >> one
    return result


@inlined
def checked_integer_power(base: Any, exponent: Any) -> Any:
    if exponent < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    return integer_power(base, exponent)


@inlined
def floor_divide(a: Any, b: Any) -> Any:
    """Numba's floors the rounded quotient, so that 1 // 0.1 would be 10 and not 9."""
    left = np.fmod(a, b)
    floored = np.rint((a - left) / b) - (left != 0 and (left < 0) != (b < 0))
    return a / b if b == 0 else np.copysign(floored, a / b)  # a zero has a sign too


HELPERS = {"integer_power": integer_power, "floor_divide": floor_divide}
