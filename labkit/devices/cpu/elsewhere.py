"""Notices NumPy allocations outside the thread and the context that are being counted.

A worker that was waiting for a job, or an asyncio task, uses NumPy's default handler. While any
count is under way, that handler keeps a tally.
"""

import contextvars
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from . import handlers
from .allocator import ALLOCATIONS
from .shared import SharedChange


@functools.cache
def _tallying_handler() -> tuple[handlers.Handler, memoryview]:
    return handlers.new_handler(handlers.NUMPYS_OWN.name, handlers.TALLYING)


@contextmanager
def _tallying() -> Iterator[None]:
    try:
        handlers.replace_default(_tallying_handler()[0])
        yield
    finally:
        handlers.replace_default(handlers.NUMPYS_OWN)


_TALLYING = SharedChange(_tallying)


@contextmanager
def watching() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether there has been such an allocation since the start."""
    with _TALLYING.in_force():
        _, ledger = _tallying_handler()
        before = ledger[ALLOCATIONS]
        yield lambda: ledger[ALLOCATIONS] != before


@functools.cache
def works() -> bool:
    """Tried on a known allocation, in a context that has no handler of its own."""
    with watching() as has_allocated:
        contextvars.Context().run(np.empty, 10)
        return has_allocated()
