"""Counts NumPy's allocations exactly, through its allocator hook (NEP 49).

The callbacks are native, compiled from allocator.ll. Python callbacks would swallow
interrupts, and an exception inside one would corrupt the heap.
"""

import ctypes
import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import native

# The fields of a ledger, in the order that allocator.ll uses.
ALLOCATIONS, BYTES, LIVE, PEAK, EPOCH, LIMIT, CHANGED, REFUSED = range(8)
NO_LIMIT = 2**62
CALLBACKS = ("malloc", "calloc", "realloc", "free")


class Allocator(ctypes.Structure):
    _fields_ = [(name, ctypes.c_void_p) for name in ("ctx", *CALLBACKS)]


class Handler(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char * 127), ("version", ctypes.c_uint8), ("calls", Allocator)]


class Context(ctypes.Structure):
    _fields_ = [("ledger", ctypes.c_int64 * 8), ("underlying", Allocator)]


def _python(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_unwrap = _python("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
_wrap = _python("PyCapsule_New", ctypes.py_object, *[ctypes.c_void_p] * 3)
_keep_forever = _python("Py_IncRef", None, ctypes.py_object)

_multiarray: Any = np._core.multiarray  # type: ignore[attr-defined]
_api = ctypes.cast(_unwrap(_multiarray._ARRAY_API, None), ctypes.POINTER(ctypes.c_void_p))
_set_handler = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(_api[304])
_default_handler = ctypes.py_object.from_address(_api[306]).value


@functools.cache
def _callbacks() -> list[int]:
    return native.compiled("allocator.ll", [f"labkit_{name}" for name in CALLBACKS])


class Hook:
    """A handler and its ledger. An array may outlive everything, so neither is ever freed."""

    def __init__(self) -> None:
        default = Handler.from_address(_unwrap(_default_handler, b"mem_handler"))
        context = Context(underlying=default.calls)
        handler = Handler(b"labkit", 1, Allocator(ctypes.addressof(context), *_callbacks()))
        name = ctypes.create_string_buffer(b"mem_handler")
        self.capsule = _wrap(ctypes.addressof(handler), ctypes.addressof(name), None)
        self.ledger = memoryview(context.ledger).cast("B").cast("q")
        _keep_forever((context, handler, name, self.capsule))


_idle: list[Hook] = []
_in_use = threading.local()


@contextmanager
def counting(limit: int | None = None) -> Iterator[memoryview]:
    """Count this thread's allocations in a ledger, which nested blocks share.

    A request that would raise the live bytes by more than `limit` fails with MemoryError.
    """
    outer = getattr(_in_use, "hook", None)
    hook = outer or (_idle.pop() if _idle else Hook())
    ledger = hook.ledger
    if outer is None:
        ledger[EPOCH] += 1  # blocks from before now are not subtracted when they are freed
        ledger[LIVE] = ledger[PEAK] = ledger[REFUSED] = 0
        ledger[LIMIT] = NO_LIMIT
    outer_limit = ledger[LIMIT]
    if limit is not None:
        ledger[LIMIT] = min(outer_limit, ledger[LIVE] + limit)
    previous = _set_handler(hook.capsule)
    try:
        _in_use.hook = hook
        yield ledger
    finally:
        _set_handler(previous)
        _in_use.hook = outer
        ledger[LIMIT] = outer_limit
        if outer is None:
            _idle.append(hook)
