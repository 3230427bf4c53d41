"""Which subclasses of NumPy's array compute as an ordinary array does."""

import functools

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..devices import Array
from .refusal import FusionError

OPERATORS = {name for name, value in vars(NDArrayOperatorsMixin).items() if callable(value)}
ARITHMETIC = {*OPERATORS, "__array_ufunc__", "__array_function__", "astype", "clip", "round"}


def check_ordinary_arithmetic(array: Array) -> None:
    kind: type = type(array)
    if kind is not np.ndarray and isinstance(array, np.ndarray) and _has_own_arithmetic(kind):
        raise FusionError(f"a {kind.__name__} has arithmetic of its own")


@functools.lru_cache(maxsize=64)
def _has_own_arithmetic(kind: type) -> bool:
    return any(getattr(kind, name, None) is not getattr(np.ndarray, name) for name in ARITHMETIC)
