"""Where an array's elements lie in the block of memory that it is a view of."""

from dataclasses import dataclass

import numpy as np

from .footprint import footprint

Index = tuple[int, ...]


@dataclass(frozen=True)
class Placement:
    """Offsets are in bytes from the start of the block, which is taken to start a cache line."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    itemsize: int
    owns_memory: bool
    block_bytes: int
    first_offset: int  # of the element whose indices are all zero
    cache_lines: int
    bytes_used: int

    def offset_of(self, index: Index) -> int:
        steps = zip(index, self.strides, strict=True)
        return self.first_offset + sum(i * stride for i, stride in steps)

    def lowest_elements(self, count: int) -> list[Index]:
        """An index for each of the first `count` places in memory where an element starts."""
        if not self.bytes_used:
            return []
        offsets, indices = np.zeros(1, np.int64), np.zeros((1, 0), np.int64)
        # The lowest places of the whole are among the lowest places of the axes so far.
        for length, stride in zip(self.shape, self.strides, strict=True):
            steps = np.arange(min(length, count) if stride else 1)
            if stride < 0:
                steps = length - 1 - steps
            offsets, kept = np.unique(np.add.outer(offsets, stride * steps), return_index=True)
            earlier, step = np.divmod(kept[:count], len(steps))
            offsets, indices = offsets[:count], np.column_stack([indices[earlier], steps[step]])
        return [tuple(index) for index in indices.tolist()]


def placement_of(array: np.ndarray) -> Placement:
    """Reads none of the array's memory."""
    low, high = _bounds(array)
    owner, is_whole_block = _owner(array)
    block_low, block_high = _bounds(owner)
    if array.size and not (block_low <= low and high <= block_high):
        if is_whole_block:
            raise ValueError(
                "This array reaches outside the memory that it is a view of, so it is not safe "
                "to read. Check the shape and strides that it was made with."
            )
        block_low, block_high = min(low, block_low), max(high, block_high)
    covered = footprint(low - block_low, array.shape, array.strides, array.itemsize)
    return Placement(
        shape=array.shape,
        strides=array.strides,
        itemsize=array.itemsize,
        owns_memory=array.flags.owndata,
        block_bytes=block_high - block_low,
        first_offset=array.ctypes.data - block_low,
        cache_lines=covered.cache_lines,
        bytes_used=covered.bytes_used,
    )


def _bounds(array: np.ndarray) -> tuple[int, int]:
    """The address of the lowest byte, and the address after the highest."""
    address = array.ctypes.data
    if array.size == 0:
        return address, address
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
    low = address + sum(reach for reach in reaches if reach < 0)
    return low, address + sum(reach for reach in reaches if reach > 0) + array.itemsize


def _owner(array: np.ndarray) -> tuple[np.ndarray, bool]:
    """An array over all the memory that is known, and whether that is sure to be all there is."""
    while not array.flags.owndata:
        base: object = array.base
        if isinstance(base, memoryview):
            base = base.obj
        if not isinstance(base, np.ndarray):
            # as_strided and sliding_window_view put a plain object between a view and its base.
            behind = getattr(base, "base", None)
            if not isinstance(behind, np.ndarray):
                return _as_bytes(base, otherwise=array)
            base = behind
        array = base
    return array, True


def _as_bytes(buffer: object, otherwise: np.ndarray) -> tuple[np.ndarray, bool]:
    try:
        return np.frombuffer(buffer, np.uint8), True  # type: ignore[call-overload]
    except (TypeError, BufferError):  # another library's memory, such as a tensor's
        return otherwise, False
