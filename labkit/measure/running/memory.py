"""Refusing work that needs more memory than is left."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...devices import host_memory
from ...devices.cpu import allocator


def require(size: float, what: str, room: int | None = None) -> None:
    """Raise MemoryError if `size` bytes do not fit in `room`, by default the host's free memory."""
    room = host_memory.available() if room is None else room
    if size > room:
        raise MemoryError(_refusal(f"{what} needs about {size / 1e6:,.0f} MB", room))


@contextmanager
def capped(what: str) -> Iterator[memoryview]:
    """Refuse a NumPy allocation that would not fit, before the system kills the kernel for it."""
    room = host_memory.available()
    with allocator.counting(limit=room) as ledger:
        try:
            yield ledger
        except MemoryError as error:
            if not ledger[allocator.REFUSED]:
                raise
            wanted = ledger[allocator.LIVE] + ledger[allocator.REFUSED]
            ledger[allocator.REFUSED] = 0
            need = f"{what} needs at least {wanted / 1e6:,.0f} MB"
            raise MemoryError(_refusal(need, room)) from error


def _refusal(need: str, room: int) -> str:
    return f"{need}, but only {room / 1e6:,.0f} MB of memory is free. Choose a smaller size."
