"""Device memory, and the pool that saves asking the driver for it each time."""

import bisect
import itertools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .. import host_memory
from ..activity import state, unheard
from ..clock import FREE, MALLOC
from .runtime import clock, happen, not_simulated

GRAIN = 512
# From this size up, a new block is checked against the memory that really holds it.
WORTH_CHECKING = 2**26

Chunk = tuple[int, int, int]  # size, segment, offset


class OutOfMemoryError(MemoryError):
    pass


class Driver:
    """Stands for cudaMalloc and cudaFree."""

    used = 0
    segments = itertools.count()

    @classmethod
    def malloc(cls, size: int) -> int:
        if cls.used + size > clock.model.memory:
            raise OutOfMemoryError(
                f"Out of memory allocating {size:,} bytes: the simulated {clock.model.name} has "
                f"{clock.model.memory:,.0f}, of which {cls.used:,} are in use."
            )
        if size >= WORTH_CHECKING and size > (room := host_memory.available()):
            raise OutOfMemoryError(
                f"Out of memory allocating {size:,} bytes: simulated arrays live in this "
                f"machine's memory, which has {room:,} free."
            )
        cls.used += size
        happen(MALLOC, "cudaMalloc")
        return next(cls.segments)

    @classmethod
    def free(cls, size: int, is_reported: bool = True) -> None:
        cls.used -= size
        if is_reported:
            happen(FREE, "cudaFree")


class Block:
    """One array's memory, which is given back when the array and its views are gone."""

    __slots__ = ("_chunk", "_measurement", "_pool", "_receipt", "size")

    def __init__(self, size: int, pool: "MemoryPool | None", chunk: Chunk, pool_hit: bool) -> None:
        self.size, self._pool, self._chunk = size, pool, chunk
        self._measurement = state.measurement if pool is None else None
        listener = state.listener
        self._receipt = listener and listener.allocated("sim", size, pool_hit)
        if pool_hit and listener is None and state.measurement is None:
            unheard.events += 1  # a miss has been added already, as a call of cudaMalloc

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if is_finalizing():  # this module's names may be gone
            return
        if self._receipt is not None and (listener := state.listener):
            listener.freed(self._receipt, self.size)
        if self._pool is None:
            # Python may collect an earlier measurement's arrays in the middle of a later one.
            is_left_over = self._measurement not in (None, state.measurement)
            Driver.free(self._chunk[0], is_reported=not is_left_over)
        else:
            self._pool._returned.append(self._chunk)


class MemoryPool:
    """Best fit, with blocks split on the way out and merged on the way back, as CuPy's."""

    def __init__(self, allocator: Any = None) -> None:
        if allocator is not None:
            not_simulated("A MemoryPool with its own allocator")
        self._free: list[Chunk] = []  # smallest first
        self._starting: dict[tuple[int, int], Chunk] = {}
        self._ending: dict[tuple[int, int], Chunk] = {}
        # A block can die at any moment, even in mid-malloc, so it only leaves its chunk here.
        self._returned: list[Chunk] = []
        self._segments: dict[int, int] = {}
        self._limit = 0
        self._lock = threading.RLock()

    def malloc(self, size: int) -> Block:
        rounded = -(-size // GRAIN) * GRAIN
        with self._lock:
            if self._returned and self._returned[-1][0] == rounded:  # the usual case in a loop
                chunk = self._returned.pop()
                if chunk[0] == rounded:
                    return Block(size, self, chunk, True)
                self._returned.append(chunk)  # another block died in between
            self._take_back()
            at = bisect.bisect_left(self._free, (rounded,))
            if at == len(self._free):
                return Block(size, self, (rounded, self._grow(rounded), 0), False)
            length, segment, offset = self._remove(self._free[at])
            if length > rounded:
                self._insert((length - rounded, segment, offset + rounded))
            return Block(size, self, (rounded, segment, offset), True)

    def free_all_blocks(self, stream: Any = None) -> None:
        with self._lock:
            self._take_back()
            for chunk in [c for c in self._free if c[0] == self._segments[c[1]]]:
                Driver.free(self._segments.pop(self._remove(chunk)[1]))

    def total_bytes(self) -> int:
        return sum(self._segments.values())

    def free_bytes(self) -> int:
        with self._lock:
            self._take_back()
            return sum(chunk[0] for chunk in self._free)

    def used_bytes(self) -> int:
        return self.total_bytes() - self.free_bytes()

    def n_free_blocks(self) -> int:
        with self._lock:
            self._take_back()
            return len(self._free)

    def get_limit(self) -> int:
        return self._limit

    def set_limit(self, size: int | None = None, fraction: float | None = None) -> None:
        if size is not None and fraction is not None:
            raise ValueError("Give a size or a fraction, not both.")
        limit = size or int((fraction or 0) * clock.model.memory)
        if limit < 0 or (fraction or 0) > 1:
            raise ValueError("The memory limit is out of range.")
        self._limit = limit

    def __del__(self, driver: type[Driver] = Driver) -> None:
        driver.used -= sum(getattr(self, "_segments", {}).values())

    def _grow(self, size: int) -> int:
        limit = self._limit or clock.model.memory
        if self.total_bytes() + size > limit or Driver.used + size > clock.model.memory:
            self.free_all_blocks()
        if self._limit and self.total_bytes() + size > limit:
            raise OutOfMemoryError(
                f"Out of memory allocating {size:,} bytes: the pool's limit is {self._limit:,}, "
                f"of which {self.total_bytes():,} are in use."
            )
        segment = Driver.malloc(size)
        self._segments[segment] = size
        return segment

    def _take_back(self) -> None:
        while self._returned:
            size, segment, offset = self._returned.pop()
            if after := self._starting.get((segment, offset + size)):
                size += self._remove(after)[0]
            if before := self._ending.get((segment, offset)):
                size, offset = size + self._remove(before)[0], before[2]
            self._insert((size, segment, offset))

    def _insert(self, chunk: Chunk) -> None:
        size, segment, offset = chunk
        bisect.insort(self._free, chunk)
        self._starting[segment, offset] = self._ending[segment, offset + size] = chunk

    def _remove(self, chunk: Chunk) -> Chunk:
        size, segment, offset = chunk
        del self._free[bisect.bisect_left(self._free, chunk)]
        del self._starting[segment, offset], self._ending[segment, offset + size]
        return chunk


Allocator = Callable[[int], Block]


def unpooled(size: int) -> Block:
    return Block(size, None, (size, Driver.malloc(size), 0), False)


default_pool = MemoryPool()


class Choice(threading.local):
    everywhere: list[Allocator] = [default_pool.malloc]  # noqa: RUF012 (shared by all threads)
    here: Allocator | None = None


_choice = Choice()


def get_allocator() -> Allocator:
    return _choice.here or _choice.everywhere[0]


def set_allocator(allocator: Allocator | None = None) -> None:
    if _choice.here:
        raise ValueError("The allocator cannot be set inside using_allocator.")
    _choice.everywhere[0] = allocator or unpooled


@contextmanager
def using_allocator(allocator: Allocator | None = None) -> Iterator[None]:
    before = _choice.here
    try:
        _choice.here = allocator or unpooled
        yield
    finally:
        _choice.here = before
