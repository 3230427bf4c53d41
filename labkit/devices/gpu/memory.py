"""Counts real CuPy's allocations, through its memory hook."""

import functools
from typing import Any

from ..activity import ALLOCATION_COUNTS, SCALAR_BYTES, state
from ..clock import FREE, MALLOC
from .patches import TRIAL_BYTES, Function, Hook, Patches, Trial
from .reporting import report_unknown

COUNTS = (*ALLOCATION_COUNTS, "pool_hits", "pool_misses")
NO_HOOK = "CuPy is using an allocator that has no memory hook, so allocations cannot be counted."


def _allocated(size: int, pool_hit: bool) -> object:
    listener = state.listener
    if listener is None or size <= SCALAR_BYTES:
        return None
    if not pool_hit:
        listener.event("gpu", MALLOC, "cudaMalloc", 0)
    return listener.allocated("gpu", size, pool_hit)


def _freed(receipt: object, size: int) -> None:
    if receipt is not None and state.listener:
        state.listener.freed(receipt, size)


@functools.cache
def _pool_hook_class(cupy: Any) -> Any:
    class PoolHook(cupy.cuda.MemoryHook):
        name = "labkit"

        def __init__(self, patches: Patches) -> None:
            self.pool_hit = True
            self.live: dict[int, tuple[object, int]] = {}
            # These two need arguments that another CuPy may name otherwise.
            self.malloc_postprocess = patches.wrapped(lambda *_, **__: None, self._after_malloc)
            self.free_postprocess = patches.wrapped(lambda *_, **__: None, self._after_free)

        def malloc_preprocess(self, *_: Any, **__: Any) -> None:
            self.pool_hit = True

        def alloc_preprocess(self, *_: Any, **__: Any) -> None:
            self.pool_hit = False

        def _after_malloc(
            self, _original: Function, *, size: int, mem_ptr: int, pmem_id: int, **_: Any
        ) -> None:
            if mem_ptr:
                self.live[pmem_id] = _allocated(size, self.pool_hit), size

        def _after_free(self, _original: Function, *, pmem_id: int, **_: Any) -> None:
            _freed(*self.live.pop(pmem_id, (None, 0)))

    return PoolHook


@functools.cache
def _unpooled_allocator(cupy: Any) -> Function:
    """Hooks belong to the pool, so memory that bypasses it has to report itself."""

    class Unpooled(cupy.cuda.Memory):
        receipt: object = None

        def __del__(self) -> None:
            _freed(self.receipt, self.size)
            if self.receipt is not None and state.listener:
                state.listener.event("gpu", FREE, "cudaFree", 0)

    def allocate(size: int) -> Any:
        memory = Unpooled(size)
        memory.receipt = _allocated(size, False)
        return cupy.cuda.MemoryPointer(memory, 0)

    return allocate


def _has_no_pool(cupy: Any, allocator: Any) -> bool:
    return allocator is None or allocator is getattr(cupy.cuda.memory, "_malloc", None)


def report_if_unwatched(cupy: Any, allocator: Any) -> None:
    is_pool = isinstance(getattr(allocator, "__self__", None), cupy.cuda.MemoryPool)
    if not is_pool and allocator is not _unpooled_allocator(cupy):
        report_unknown(COUNTS, NO_HOOK)


def _install_on_this_thread(patches: Patches, cupy: Any) -> None:
    patches.enter_context(_pool_hook_class(cupy)(patches))
    if _has_no_pool(cupy, cupy.cuda.get_allocator()):
        patches.enter_context(cupy.cuda.using_allocator(_unpooled_allocator(cupy)))


def _install_on_choice_of_allocator(patches: Patches, cupy: Any) -> None:
    def using_allocator(original: Function, allocator: Any = None) -> Any:
        if _has_no_pool(cupy, allocator):
            allocator = _unpooled_allocator(cupy)
        report_if_unwatched(cupy, allocator)
        return original(allocator)

    patches.wrap(cupy.cuda, "using_allocator", using_allocator)


def _allocate_twice(cupy: Any, x: Any) -> None:
    """The first array is freed at once, so the second gets its block from the pool."""
    cupy.empty_like(x)
    cupy.empty_like(x)


def _allocate_twice_with_no_pool(cupy: Any, x: Any) -> None:
    with cupy.cuda.using_allocator(None):
        _allocate_twice(cupy, x)


_TWO_IN_TURN = {"allocations": 2, "allocated_bytes": 2 * TRIAL_BYTES, "peak_bytes": TRIAL_BYTES}
POOL = Hook(
    "memory pool",
    COUNTS,
    _install_on_this_thread,
    (Trial("two allocations", _allocate_twice, **_TWO_IN_TURN, pool_hits=1, pool_misses=1),),
)
ALLOCATORS = Hook(
    "allocators",
    COUNTS,
    _install_on_choice_of_allocator,
    (
        Trial(
            "two unpooled allocations", _allocate_twice_with_no_pool, **_TWO_IN_TURN, pool_misses=2
        ),
    ),
)
