"""Where an array's elements lie in the block of memory that it is a view of."""

from dataclasses import dataclass

import numpy as np

from ...devices.adapters.bounds import address_of, reach_of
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
    reach = reach_of(array)
    if not reach.is_inside_live_memory:
        raise ValueError(
            "This array reaches outside the memory that it is a view of, so it is not safe "
            "to read. Check the shape and strides that it was made with."
        )
    covered = footprint(reach.low - reach.block_low, array.shape, array.strides, array.itemsize)
    return Placement(
        shape=array.shape,
        strides=array.strides,
        itemsize=array.itemsize,
        owns_memory=array.flags.owndata,
        block_bytes=reach.block_high - reach.block_low,
        first_offset=address_of(array) - reach.block_low,
        cache_lines=covered.cache_lines,
        bytes_used=covered.bytes_used,
    )
