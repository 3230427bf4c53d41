"""Puts the heap in one known state, so that what ran earlier does not decide a time.

glibc gives a large block fresh pages, which cost a fault each, until a block of that size
has been freed once. After that it reuses pages, unless enough of them lie free at the top
of the heap to be handed back. Both depend on history. On other allocators this is harmless.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from ...devices import host_memory

# Blocks from 32 MiB up always get fresh pages, as they do in any program.
LARGEST_REUSED = 31 * 2**20
MOST_STRETCHES = 24


@contextmanager
def warm(working_bytes: int) -> Iterator[None]:
    """Leave enough free stretches in the heap for a call's arrays, for as long as the block lasts.

    A small array stays at the start of each. Without it the stretches would merge with the top of
    the heap, and be handed back to the system.
    """
    room = host_memory.available() // (4 * LARGEST_REUSED)
    stretches = min(2 + 2 * working_bytes // LARGEST_REUSED, MOST_STRETCHES, room)
    separators = []
    with suppress(MemoryError):
        np.empty(LARGEST_REUSED, np.uint8)  # freeing it raises the threshold for fresh pages
        separators = [np.empty(LARGEST_REUSED, np.uint8) for _ in range(stretches + 1)]
    for array in separators:
        array.resize(4096, refcheck=False)  # which shrinks it in place, and frees the rest
    yield
    separators.clear()


def give_back() -> None:
    """Return the free stretches' pages to the system. Over many runs they would add up."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
