"""Copies of NumPy's and CuPy's arrays that keep their strides and their overlaps."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...classes import instance_dict, slots_of
from ..arrays import Array, array_module, to_host
from .bounds import address_of, as_plain, bounds

PAGE = 4096


@dataclass
class Block:
    """A stretch of memory, and the arrays that look into it."""

    low: int
    high: int
    arrays: list[Array] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.high - self.low

    def copy(self, xp: Any) -> dict[int, Array]:
        """New arrays by the id of the old, in a block that starts on a page.

        Where a buffer falls within its page changes the speed of identical code.
        """
        views = [_bare(array) for array in self.arrays]
        start = self.low % max(view.dtype.alignment for view in views)
        if xp is not np:
            raw = xp.empty(start + self.size, np.uint8)
        elif views[0].dtype.hasobject:
            raw = np.empty(self.size // views[0].itemsize, object)
        else:
            raw = np.empty(self.size + 2 * PAGE, np.uint8)
            start += -address_of(raw) % PAGE
        copies = {}
        for array, view in zip(self.arrays, views, strict=True):
            new = _view_into(raw, start + _address(view) - self.low, view)
            without_repeats(new)[...] = _moved(without_repeats(view), xp)
            if xp is np and isinstance(view, np.ndarray):
                new = _with_class_and_attributes_of(array, new)
                if not view.flags.writeable:
                    new.flags.writeable = False
            copies[id(array)] = new
        return copies


class BlockCopies:
    def __init__(self, arrays: list[Array], xp: Any = None) -> None:
        """The copies belong to `xp`, or each to its original's module."""
        self.blocks: list[Block] = []
        self._copied_singly: list[Array] = []
        self._xp = xp
        in_blocks: list[Array] = []
        for array in arrays:
            if xp not in (None, np) and (array.dtype.kind not in "biufc" or np.ma.isMA(array)):
                raise TypeError(f"A GPU cannot hold this {type(array).__name__} of {array.dtype}.")
            (in_blocks if _can_share_a_block(array) else self._copied_singly).append(array)
        for array in sorted(in_blocks, key=_bounds):
            low, high = _bounds(array)
            if not self.blocks or low >= self.blocks[-1].high:
                self.blocks.append(Block(low, high))
            block = self.blocks[-1]
            block.high = max(block.high, high)
            block.arrays.append(array)

    @property
    def size(self) -> int:
        return sum(b.size for b in self.blocks) + sum(a.nbytes for a in self._copied_singly)

    def make(self) -> dict[int, Array]:
        copies = {}
        for array in self._copied_singly:
            new = copies[id(array)] = _moved(array, self._xp or array_module(array)).copy("K")
            # Whatever the subclass's own `copy` has set, such as a new mask, stays.
            for name, value in (instance_dict(array) or {}).items():
                if type(new) is type(array):
                    vars(new).setdefault(name, value)
        for block in self.blocks:
            copies.update(block.copy(self._xp or array_module(block.arrays[0])))
        return copies


def without_repeats(array: Array) -> Array:
    """A view with each broadcast axis, which only repeats one element, cut to that element."""
    if all(array.strides):
        return array[...]
    return array[(*(slice(None) if stride else slice(1) for stride in array.strides), ...)]


def _bare(array: Array) -> Array:
    return as_plain(array) if isinstance(array, np.ndarray) else array


def _with_class_and_attributes_of(original: np.ndarray, plain: np.ndarray) -> np.ndarray:
    if type(original) is np.ndarray:
        return plain
    new = plain.view(type(original))
    if not isinstance(original, np.memmap):  # whose attributes describe a file that the copy lacks
        if attributes := instance_dict(original):
            vars(new).update(attributes)
        for slot, value in slots_of(original).items():
            slot.__set__(new, value)
    return new


def _moved(array: Array, xp: Any) -> Array:
    return array if array_module(array) is xp else xp.asarray(to_host(array))


def _address(array: Array) -> int:
    return address_of(array) if isinstance(array, np.ndarray) else array.data.ptr


def _bounds(array: Array) -> tuple[int, int]:
    return bounds(_address(array), _bare(array))


def _view_into(raw: Array, offset: int, like: Array) -> Array:
    if not isinstance(raw, np.ndarray):
        dtype = like.dtype.newbyteorder("=")
        return type(raw)(like.shape, dtype, raw.data + offset, like.strides)
    if like.dtype.hasobject:
        return np.lib.stride_tricks.as_strided(
            raw[offset // raw.itemsize :], like.shape, like.strides
        )
    return np.ndarray(like.shape, like.dtype, raw.data, offset, like.strides)


def _can_share_a_block(array: Array) -> bool:
    """Whether its values are all in its own memory. A masked array's, for one, are not."""
    is_device_subclass = type(array) is not array_module(array).ndarray and _bare(array) is array
    if is_device_subclass or np.ma.isMA(array) or _bare(array).size == 0:
        return False
    array = _bare(array)
    if array.dtype == object:
        return not any(step % array.itemsize for step in (address_of(array), *array.strides))
    return not array.dtype.hasobject
