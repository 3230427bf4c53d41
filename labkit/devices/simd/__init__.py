"""A cache line of numbers as one value in a Numba kernel.

A compiler vectorises a plain loop well, but it will not keep a tile of sums in registers, and it
will not write past the cache. LLVM splits these vectors to fit whatever processor it finds.

vector.py defines the type, memory.py loads and stores it, and arithmetic.py works on it in between.
"""

from .arithmetic import all_true, constant, is_float32, select
from .memory import (
    STREAM_FROM_BYTES,
    load,
    load_bits,
    load_for,
    load_tile,
    load_whole,
    prefetch,
    store,
    store_bits,
    stream,
)
from .vector import TILE_BYTES, lanes

__all__ = [
    "STREAM_FROM_BYTES",
    "TILE_BYTES",
    "all_true",
    "constant",
    "is_float32",
    "lanes",
    "load",
    "load_bits",
    "load_for",
    "load_tile",
    "load_whole",
    "prefetch",
    "select",
    "store",
    "store_bits",
    "stream",
]
