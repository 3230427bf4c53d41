"""The arrays that code compiled by Numba makes, which NumPy's allocator hook never sees.

`watching` tells whether there were any, from Numba's own statistics. `counting` counts them.
Numba's runtime offers no hook for that, but takes its memory from Python's raw allocator, which
has one. Its requests are told from all others by the address that they return to.
"""

import ctypes
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..activity import SCALAR_BYTES
from . import native
from .shared import SharedChange

RUNTIME = "numba.core.runtime._nrt_python"
RAW_DOMAIN = 0  # PYMEM_DOMAIN_RAW
MOST_EVENTS = 500_000
# Numba asks for this much beyond an array's data: six words of its own, and room to align it.
HEADER_BYTES = 48 + 64
# All of the runtime's code lies this near to the functions whose addresses it gives out.
MARGIN_BYTES = 4096


class RawAllocator(ctypes.Structure):
    _fields_ = [(name, ctypes.c_void_p) for name in ("ctx", "malloc", "calloc", "realloc", "free")]


class State(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_uint64)
        for name in ("malloc", "realloc", "free", "lowest", "highest", "log", "capacity", "events")
    ]


@dataclass
class NumbaAllocations:
    allocations: int = 0
    allocated_bytes: int = 0
    peak_bytes: int = 0
    is_known: bool = False


@contextmanager
def watching() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether Numba may have made an array since the start."""
    if "numba" not in sys.modules or not statistics_work():
        yield lambda: "numba" in sys.modules
        return
    with _STATISTICS.in_force():
        allocations = sys.modules[RUNTIME].memsys_get_stats_alloc
        before = allocations()
        yield lambda: allocations() != before


@contextmanager
def _statistics_kept() -> Iterator[None]:
    runtime = import_module(RUNTIME)
    were_kept = runtime.memsys_stats_enabled()
    runtime.memsys_enable_stats()
    try:
        yield
    finally:
        if not were_kept:
            runtime.memsys_disable_stats()


_STATISTICS = SharedChange(_statistics_kept)


@functools.cache
def statistics_work() -> bool:
    """Another Numba may keep them in another way, so they are tried on a known block."""
    try:
        with _STATISTICS.in_force():
            runtime = sys.modules[RUNTIME]
            before = runtime.memsys_get_stats_alloc()
            runtime.meminfo_alloc(1)  # too small for `counting` to take it for an array
            return runtime.memsys_get_stats_alloc() > before
    except (AttributeError, ImportError, TypeError):
        return False


def _has_started() -> bool:
    """Numba starts its runtime when it first compiles or loads a function that needs it."""
    system = getattr(sys.modules.get("numba.core.runtime"), "rtsys", None)
    return getattr(system, "_init", False)


@contextmanager
def counting() -> Iterator[NumbaAllocations]:
    """Filled in when the block ends. Only a measurement may use it, since there is one log."""
    if _has_started() and _logging_works():
        with _logged() as counts:
            yield counts
    else:
        yield NumbaAllocations()


@functools.cache
def _logging_works() -> bool:
    """Another build of Python or Numba may allocate in another way, so try it on a known block."""
    from numba.core.runtime import rtsys

    with _logged() as counts:
        rtsys.meminfo_alloc(1000)
        rtsys.meminfo_alloc(1000)
    return counts.allocations == 2 and 0 < 2 * counts.peak_bytes == counts.allocated_bytes


@functools.cache
def _hook() -> tuple[list[int], State, Any]:
    """Another thread may still be inside a callback when a block ends, so none of it is freed."""
    functions = [f"labkit_raw_{name}" for name in ("malloc", "realloc", "free")]
    *callbacks, address = native.compiled("numba_allocations.ll", functions, ("state",))
    state, log = State.from_address(address), (ctypes.c_uint64 * 2 * MOST_EVENTS)()
    known = sys.modules[RUNTIME].c_helpers.values()
    state.lowest, state.highest = min(known) - MARGIN_BYTES, max(known) + MARGIN_BYTES
    state.log, state.capacity = ctypes.addressof(log), MOST_EVENTS
    return callbacks, state, log


@contextmanager
def _logged() -> Iterator[NumbaAllocations]:
    (malloc, realloc, free), state, log = _hook()
    original, counts = RawAllocator(), NumbaAllocations()
    ctypes.pythonapi.PyMem_GetAllocator(RAW_DOMAIN, ctypes.byref(original))
    state.malloc, state.realloc, state.free = original.malloc, original.realloc, original.free
    state.events = 0
    logging = RawAllocator(original.ctx, malloc, original.calloc, realloc, free)
    ctypes.pythonapi.PyMem_SetAllocator(RAW_DOMAIN, ctypes.byref(logging))
    try:
        yield counts
    finally:
        ctypes.pythonapi.PyMem_SetAllocator(RAW_DOMAIN, ctypes.byref(original))
    if state.events <= MOST_EVENTS:
        _add_up(log[: state.events], counts)


def _add_up(events: list[Any], counts: NumbaAllocations) -> None:
    live: dict[int, int] = {}
    level = 0
    for address, size in events:
        level -= live.pop(address, 0)
        if (data := size - HEADER_BYTES) > SCALAR_BYTES:
            live[address] = data
            level += data
            counts.allocations += 1
            counts.allocated_bytes += data
            counts.peak_bytes = max(counts.peak_bytes, level)
    counts.is_known = True
