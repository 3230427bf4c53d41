"""Concatenation, on which both the joining functions and `array` of device arrays are built."""

from typing import Any

import numpy as np

from .array import into, ndarray, result, values_of
from .runtime import export, upload

# CuPy joins more than this many small arrays with one kernel, after uploading their addresses.
FEW = 8
SMALL_BYTES = 2 * 2**20


@export
def concatenate(
    tup: Any,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: Any = None,
    casting: Any = "same_kind",
) -> ndarray:
    parts = [part.ravel() for part in tup] if axis is None else list(tup)
    given = [values_of(part) for part in parts]
    if any(part.ndim == 0 for part in given):
        raise TypeError("0-d arrays cannot be concatenated.")
    if out is not None and dtype is not None:
        raise TypeError("Give out or dtype, not both.")
    values = np.concatenate(
        given, axis or 0, dtype=dtype if out is None else out.dtype, casting=casting
    )
    alike = all(part.dtype == values.dtype for part in given)
    if len(given) > FEW and alike and values.nbytes < SMALL_BYTES * len(given):
        upload(8 * len(given))
        if not all(part.flags.c_contiguous and part.shape == given[0].shape for part in given):
            upload(8 * len(given))  # where each starts
            upload(8 * len(given) * values.ndim)  # and its strides
        return into(out, result("concatenate", values, values))
    return into(out, result("concatenate", values, values, times=sum(p.size > 0 for p in given)))


export.add("concat", concatenate)
