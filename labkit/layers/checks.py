"""Input checks that several layers share.

Each check returns the array that the layer should work on, which is never of a subclass of
NumPy's. A subclass may redefine operators and indexing, as np.matrix does, and a kernel sees
neither, so the tiers would disagree.
"""

import numpy as np

from ..devices import Array, array_module, is_array, to_host

FLOATS = (np.dtype("float32"), np.dtype("float64"))


def check_array(x: Array, name: str) -> Array:
    if type(x) is np.ndarray:
        return x
    if not is_array(x):
        raise TypeError(f"{name} must be an array, not {type(x).__name__}.")
    check_nothing_masked(x, name)
    return np.asarray(x) if isinstance(x, np.ndarray) else x


def check_nothing_masked(x: object, name: str) -> None:
    if isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x):
        raise TypeError(
            f"{name} has masked values, which this layer cannot leave out. "
            "Replace them first, with the array's method filled."
        )


def check_floats(x: Array, name: str) -> Array:
    x = check_array(x, name)
    if x.dtype not in FLOATS:
        raise TypeError(f"{name} must be float32 or float64, not {x.dtype}. Use astype.")
    return x


def check_gradient(grad: Array, saved: Array | None) -> Array:
    """`saved` is what forward kept for backward, which has the output's shape."""
    if saved is None:
        raise RuntimeError("backward was called before forward, so there is nothing to undo.")
    grad = check_floats(grad, "The gradient")
    if grad.shape != saved.shape:
        raise ValueError(f"The gradient has shape {grad.shape}, but forward gave {saved.shape}.")
    if array_module(grad) is not array_module(saved):
        raise TypeError("The gradient is on another device than the input of forward.")
    return grad


def parameter(values: Array, name: str, ndim: int) -> Array:
    """A layer's own copy of a parameter, on the host."""
    check_nothing_masked(values, name)
    copy = np.array(to_host(values))
    if copy.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold real numbers, not {copy.dtype}.")
    if copy.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional, but has shape {copy.shape}.")
    if not np.isfinite(copy).all():
        raise ValueError(f"{name} holds NaN or infinity.")
    return copy if copy.dtype in FLOATS else copy.astype("float64")
