"""Working memory that a layer keeps from one call to the next."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..devices import Array, array_module

CACHE_LINE = 64


class Buffers:
    """Named arrays, made again only when the shape, dtype or device changes."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, list[Array]]] = {}

    def get(
        self,
        name: str,
        like: Array,
        dtype: Any = None,
        shape: tuple[int, ...] | None = None,
        avoid: Sequence[Array] = (),
        stacked: int | None = None,
    ) -> Array:
        """An uninitialised array like `like`, sharing no memory with those in `avoid`.

        `stacked` puts that many of them along a new first axis.
        """
        key = (type(like), like.shape, like.strides, like.dtype, dtype, shape, stacked)
        made_for, kept = self._kept.get(name, (None, []))
        if made_for != key:
            kept = []
            self._kept[name] = (key, kept)
        for buffer in kept:
            if not (avoid and overlaps(buffer, avoid)):
                return buffer
        dtype = like.dtype if dtype is None else dtype
        # Two are enough for a layer that is fed its own result: they take turns.
        kept[1:] = [
            empty_like(like, dtype, stacked) if shape is None else empty(like, dtype, shape)
        ]
        return kept[-1]

    def holds(self, value: object) -> bool:
        return any(value is buffer for _, kept in self._kept.values() for buffer in kept)

    def adopt(self, name: str, array: Array) -> None:
        """Holds an array that was made elsewhere, until `get` is next asked for that name."""
        self._kept[name] = (None, [array])

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy starts empty, because a copied buffer would lose its layout and alignment."""
        return type(self), ()


class SavedBuffer(NamedTuple):
    """A buffer's values and its order of axes in memory, which pickle and CuPy's copy forget."""

    values: Array  # in row order, with the axes sorted from the slowest in memory to the fastest
    order: list[int]

    @classmethod
    def of(cls, buffer: Array) -> "SavedBuffer":
        order = slowest_first(buffer)
        return cls(buffer.transpose(order).copy(), order)

    def restored(self) -> Array:
        buffer = empty(self.values, self.values.dtype, self.values.shape)
        buffer[...] = self.values
        return buffer.transpose([self.order.index(axis) for axis in range(buffer.ndim)])


class KeepsBuffers:
    """A layer whose copies, made by `copy` or `pickle`, share none of its working memory.

    A buffer that is also an attribute holds what backward will need, so it goes with the copy.
    The other buffers are left behind.
    """

    buffers: Any  # a Buffers, which a layer may make on first use

    def __getstate__(self) -> dict[str, Any]:
        saved = {
            name: SavedBuffer.of(value) if self.buffers.holds(value) else value
            for name, value in attributes_of(self).items()
        }
        return {**saved, "buffers": Buffers()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        for name, value in saved.items():
            if isinstance(value, SavedBuffer):
                value = value.restored()
                saved["buffers"].adopt(name, value)
            setattr(self, name, value)


def attributes_of(layer: object) -> dict[str, Any]:
    """As `vars`, together with any attributes that a subclass keeps in `__slots__`."""
    found: Any = object.__getstate__(layer)
    in_dict, in_slots = found if isinstance(found, tuple) else (found, {})
    return {**(in_dict or {}), **in_slots}


def overlaps(buffer: Array, others: Sequence[Array]) -> bool:
    may_share_memory = array_module(buffer).may_share_memory
    for other in others:  # noqa: SIM110 (a generator would double the cost of a small layer's check)
        if may_share_memory(buffer, other):
            return True
    return False


def empty(like: Array, dtype: Any, shape: tuple[int, ...]) -> Array:
    """An array on the device of `like` that starts on a cache line.

    NumPy aligns to 16 bytes only, and a vector store that straddles two lines is slower.
    """
    xp = array_module(like)
    if xp is not np or np.dtype(dtype).hasobject:
        return xp.empty(shape, dtype)
    raw = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, raw.data, -raw.ctypes.data % CACHE_LINE)


def empty_like(like: Array, dtype: Any, stacked: int | None = None) -> Array:
    """As `empty`, with the shape of `like` and its order of axes in memory."""
    front = () if stacked is None else (stacked,)
    if like.flags.c_contiguous:
        return empty(like, dtype, front + like.shape)
    order = slowest_first(like)
    buffer = empty(like, dtype, front + tuple(like.shape[axis] for axis in order))
    back = [len(front) + order.index(axis) for axis in range(like.ndim)]
    return buffer.transpose([*range(len(front)), *back])


def slowest_first(x: Array) -> list[int]:
    """The axes, from the one with the longest step in memory to the one with the shortest."""
    return sorted(range(x.ndim), key=lambda axis: -abs(x.strides[axis]))
