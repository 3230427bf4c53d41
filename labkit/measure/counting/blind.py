"""Work whose allocations the hook cannot see. A count is then unknown, never a false zero."""

import sys
from types import FrameType, FunctionType, ModuleType

from ...devices.activity import ALLOCATION_COUNTS, DEVICE_COUNTS

ELSEWHERE = "Part of the work ran in another thread or process, where labkit cannot count."
NUMBA = "Code compiled by Numba keeps its own arrays, so allocations cannot be counted."
RAW_KERNEL = "A RawKernel's launches are out of CuPy's hooks' sight, so launches cannot be counted."

# These keep their arrays in memory of their own.
FOREIGN = {"torch", "jax", "jaxlib", "tensorflow", "polars", "mlx"}

HAND_OVERS = {
    "Thread.start",
    "BaseProcess.start",
    "ThreadPoolExecutor.submit",
    "ProcessPoolExecutor.submit",
    "Pool.apply_async",
    "Pool._map_async",
    "Pool.imap",
    "Pool.imap_unordered",
}
# Libraries use these for their own ends, such as printing, so they count only in the user's code.
SIGNALS = {"Queue.put", "Queue.get", "Event.wait", "Thread.join", "_ConnectionBase.send"}


def foreign(package: str) -> str:
    name = package.removesuffix("lib")
    return f"The arrays of {name} are out of labkit's sight, so allocations cannot be counted."


def foreign_packages(frame: FrameType, is_own: bool) -> set[str]:
    """Those that this frame belongs to or, if it is the user's, that its globals name."""
    if FOREIGN.isdisjoint(sys.modules):
        return set()
    homes = [frame.f_globals.get("__name__")]
    for name in frame.f_code.co_names if is_own else ():
        value = frame.f_globals.get(name)
        if type(value) is ModuleType:
            homes.append(vars(value).get("__name__"))
        homes.append(value.__module__ if type(value) is FunctionType else type(value).__module__)
    return FOREIGN.intersection(str(home).partition(".")[0] for home in homes)


def lost_elsewhere() -> tuple[str, ...]:
    """Another thread can use a device too, if there is one to use."""
    has_device = "cupy" in sys.modules or "labkit.devices.sim.array" in sys.modules
    return ALLOCATION_COUNTS + DEVICE_COUNTS * has_device


class NumbaActivity:
    """Tells whether Numba's runtime has allocated since this object was made."""

    def __init__(self) -> None:
        self._runtime = sys.modules.get("numba.core.runtime._nrt_python")
        if self._runtime is not None:
            self._was_on = self._runtime.memsys_stats_enabled()
            self._runtime.memsys_enable_stats()
            self._before = self._runtime.memsys_get_stats_alloc()

    def finish(self) -> bool:
        if self._runtime is None:
            return "numba.core.runtime._nrt_python" in sys.modules
        allocated = self._runtime.memsys_get_stats_alloc() != self._before
        if not self._was_on:
            self._runtime.memsys_disable_stats()
        return allocated
