"""Sees elements being written without a kernel, and refuses what allow_scalar(False) forbids."""

import sys
from typing import Any

import numpy as np

from ..activity import ScalarAccessError, state
from ..clock import DEVICE
from .patches import Function, Hook, Patches, Trial
from .reporting import device_bytes, muted, report, reported

# These read single elements for their own purposes, which allow_scalar must let through.
READ_ELEMENTS = ("argmax", "argmin", "choose", "compress", "nonzero", "put", "repeat")
SCALAR_READS = ("__bool__", "__int__", "__float__", "__complex__", "item")


def _install_on_writes(patches: Patches, cupy: Any) -> None:
    patches.wrap(cupy.ndarray, "fill", _fill)
    patches.wrap(cupy.ndarray, "__setitem__", _setitem)


def _install_on_reads(patches: Patches, cupy: Any) -> None:
    patches.wrap(cupy.ndarray, "__getitem__", _getitem)
    for name in READ_ELEMENTS:
        patches.wrap(cupy.ndarray, name, _on_cupys_behalf)
    for name in SCALAR_READS:
        patches.wrap(cupy.ndarray, name, _scalar_read)


def _fill(original: Function, a: Any, value: Any) -> None:
    # CuPy compares a value that is on the device with zero, which is a launch but not the fill.
    before = reported.events[DEVICE] + bool(device_bytes(value))
    _on_cupys_behalf(original, a, value)
    if reported.events[DEVICE] <= before and a.size:
        report(DEVICE, "memset", a.nbytes)


def _is_scalar_access(a: Any, key: Any) -> bool:
    parts = key if isinstance(key, tuple) else (key,)
    integers = [
        np.ndim(p) == 0 and np.result_type(p).kind in "iu"
        for p in parts
        if not isinstance(p, slice | type(...) | type(None) | list)
    ]
    return len(parts) == a.ndim == sum(integers) > 0


def _on_cupys_behalf(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    before, state.scalars_allowed = state.scalars_allowed, True
    try:
        return original(*args, **kwargs)
    finally:
        state.scalars_allowed = before


def _refuse(what: str) -> None:
    # The frames in between are the hook's wrapper and the call that Patches puts around it.
    caller = sys._getframe(3).f_globals.get("__name__", "")
    if caller.partition(".")[0] not in ("cupy", "cupyx"):
        raise ScalarAccessError(what)


def _getitem(original: Function, a: Any, key: Any) -> Any:
    if not state.scalars_allowed and _is_scalar_access(a, key):
        _refuse("reads one element")
    return _on_cupys_behalf(original, a, key)


def _setitem(original: Function, a: Any, key: Any, value: Any) -> None:
    if not state.scalars_allowed and _is_scalar_access(a, key):
        _refuse("writes one element")
    before = reported.events[DEVICE]
    _on_cupys_behalf(original, a, key, value)
    if reported.events[DEVICE] == before and device_bytes(value):
        # No kernel ran, so it was a memcpy, unless it was onto itself.
        target = muted(a.__getitem__, key)
        if target.size and target.data.ptr != value.data.ptr:
            report(DEVICE, "copy", 2 * value.nbytes)


def _scalar_read(original: Function, a: Any) -> Any:
    if not state.scalars_allowed and a.size == 1:
        _refuse("reads one element")
    return original(a)


def _assign(cupy: Any, x: Any) -> None:
    x[:] = cupy.empty_like(x)


WRITES = Hook(
    "fills and assignments",
    ("launches",),
    _install_on_writes,
    (
        Trial("x.fill(0)", lambda cupy, x: x.fill(0), launches=1),
        Trial("x[:] = y", _assign, launches=1),
    ),
)
READS = Hook("reads of single elements", (), _install_on_reads)
