"""Notices arrays whose data is in a buffer that was made during the run, but not by NumPy.

That may be Python's `bytes`, or a compiled library's own memory. No hook counts those.
An array that looks into an older buffer is only a view.
"""

import mmap

from ...classes import imported_classes, is_a
from ...devices import Array
from ...devices.activity import SCALAR_BYTES
from ...devices.adapters import NUMPY, adapter_of
from ...devices.adapters.bounds import source_of_memory
from ...devices.cpu import numba_allocations
from ..running.access import pairs_in
from ..running.call import Call
from ..running.reachable import Reachable


def buffer_behind(array: Array) -> int | None:
    """The id of the Python object that lends the array its memory, if one does."""
    if not NUMPY.owns(array):
        return None
    last, lender = source_of_memory(array)
    if lender is None or last.nbytes <= SCALAR_BYTES or is_a(lender, mmap.mmap):
        return None
    # Tensors and Numba's arrays have notes of their own.
    if adapter_of(lender) or is_a(lender, imported_classes(numba_allocations.RUNTIME, "_MemInfo")):
        return None
    return id(lender)


def has_a_new_one(buffers: set[int], call: Call) -> bool:
    """A buffer is taken to be older than the run if the function or its arguments hold it."""
    if not buffers:
        return False
    reachable = Reachable([call])
    old = set(map(id, call.everything_given()))
    for node in reachable.nodes.values():
        old.update(id(item) for _, item in pairs_in(node.contents))
        if type(node.value) is memoryview or NUMPY.owns(node.value):
            old.add(_id_of_lender(node.value))
    reachable.forget()
    return not buffers <= old


def _id_of_lender(value: Array) -> int:
    if type(value) is not memoryview:
        return buffer_behind(value) or 0
    try:
        return id(value.obj)
    except ValueError:  # it has been released
        return 0
