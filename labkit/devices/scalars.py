"""Turning one-element access to a device array into an error."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from . import gpu
from .activity import state

NOT_ENFORCED = (
    "labkit cannot watch how this CuPy reads and writes elements, so allow_scalar(False) may let "
    'such an access through. Run the code with device="sim" to find it.'
)


@contextmanager
def allow_scalar(allowed: bool) -> Iterator[None]:
    """With False, reading or writing one element of a device array raises RuntimeError.

    That is x[i, j], x[i, j] = v, and float, int, bool or item of a device array. Arrays on the
    host are not affected, and neither is an explicit x.get().
    """
    if not isinstance(allowed, bool):
        raise TypeError(f"allow_scalar takes True or False, not {allowed!r}.")
    before = state.scalars_allowed
    with gpu.observed():
        if not allowed and gpu.misses_scalar_access():
            warnings.warn(NOT_ENFORCED, RuntimeWarning, stacklevel=3)
        try:
            state.scalars_allowed = allowed
            yield
        finally:
            state.scalars_allowed = before
