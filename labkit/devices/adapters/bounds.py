"""Which addresses a NumPy array covers, and whether they are still there to be read."""

import mmap
from array import array as PythonArray
from typing import Any, NamedTuple

import numpy as np

from ...classes import is_a, stored_attribute


class Reach(NamedTuple):
    """Addresses. Each `high` is the one after the last byte."""

    low: int
    high: int
    # The block of memory that the array is a view of, as far as that is known.
    block_low: int
    block_high: int
    is_inside_live_memory: bool


def as_plain(array: np.ndarray) -> np.ndarray:
    """A view whose attributes are NumPy's own, where a subclass may have replaced them."""
    return array if type(array) is np.ndarray else np.ndarray.view(array, np.ndarray)


def address_of(array: np.ndarray) -> int:
    return as_plain(array).__array_interface__["data"][0]


def bounds(address: int, array: Any) -> tuple[int, int]:
    """The lowest address and the one after the highest, given that of the first element."""
    if array.size == 0:
        return address, address
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
    low = address + sum(reach for reach in reaches if reach < 0)
    return low, address + sum(reach for reach in reaches if reach > 0) + array.itemsize


def source_of_memory(array: np.ndarray) -> tuple[np.ndarray, object]:
    """The last array in the chain of views, and what lent it the memory: None if it owns that."""
    while (lender := np.ndarray.base.__get__(array)) is not None:
        if type(lender) is memoryview and not _is_released(lender):
            lender = lender.obj
        # as_strided and sliding_window_view put a plain object between a view and its base.
        behind: Any = lender if is_a(lender, np.ndarray) else stored_attribute(lender, "base")
        if not is_a(behind, np.ndarray):
            return as_plain(array), lender
        array = behind
    return as_plain(array), None


def reach_of(array: np.ndarray) -> Reach:
    """Reads none of the array's memory."""
    low, high = bounds(address_of(array), as_plain(array))
    last, lender = source_of_memory(array)
    if is_a(lender, (bytes, bytearray, memoryview, mmap.mmap, PythonArray)):
        try:
            last = np.frombuffer(lender, np.uint8)  # type: ignore[call-overload]
        except BufferError:  # a memoryview with gaps, which keeps its own memory alive
            pass
        except ValueError:  # it has been closed, as shared memory is, under the array
            return Reach(low, high, low, high, is_inside_live_memory=low == high)
    elif lender is not None:  # another library's memory, whose full extent is its own business
        last_low, last_high = bounds(address_of(last), last)
        return Reach(low, high, min(low, last_low), max(high, last_high), True)
    block_low, block_high = bounds(address_of(last), last)
    is_inside = low == high or (block_low <= low and high <= block_high)
    return Reach(low, high, block_low, block_high, is_inside)


def _is_released(view: memoryview) -> bool:
    try:
        view.obj  # noqa: B018 (there is no other way to ask)
    except ValueError:
        return True
    return False
