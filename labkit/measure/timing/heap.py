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
MOST_HOLES = 24


@contextmanager
def warm(working_bytes: int) -> Iterator[None]:
    """Keep enough free holes in the heap for a working set, each held in place by a pin."""
    room = host_memory.available() // (4 * LARGEST_REUSED)
    holes = min(2 + 2 * working_bytes // LARGEST_REUSED, MOST_HOLES, room)
    pins = []
    with suppress(MemoryError):
        np.empty(LARGEST_REUSED, np.uint8)  # freeing it raises the threshold for fresh pages
        pins = [np.empty(LARGEST_REUSED, np.uint8) for _ in range(holes + 1)]
    for pin in pins:
        pin.resize(4096, refcheck=False)  # shrinks in place, and leaves a hole behind it
    yield


def give_back() -> None:
    """Return the holes' pages to the system. Over many runs they would add up."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
