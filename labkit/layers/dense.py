"""Any array as the flat, gapless memory that a kernel wants."""

from ..devices import Array
from .buffers import Buffers


def flat(x: Array) -> Array:
    """A view of an array that has no gaps, in the order of its memory."""
    return x.ravel("K")


def flat_like(x: Array, like: Array, buffers: Buffers, name: str) -> Array:
    """x's values in the order of the memory of `like`, which has no gaps. Copies if it must."""
    if not _same_order(x, like):
        copy = buffers.get(name, like, x.dtype)
        copy[...] = x
        x = copy
    return flat(x)


def _same_order(x: Array, like: Array) -> bool:
    if x.flags.c_contiguous and like.flags.c_contiguous:
        return True
    steps = zip(x.shape, x.strides, like.strides, strict=True)
    return all(side == 1 or a * like.itemsize == b * x.itemsize for side, a, b in steps)


def elements_after(axis: int, dense: Array) -> int:
    """How many neighbouring elements of a gapless array share their position on this axis."""
    return dense.size if dense.shape[axis] == 1 else dense.strides[axis] // dense.itemsize
