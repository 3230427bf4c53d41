"""Sees real CuPy's uploads and downloads, and the host waiting for the device."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..activity import NOT_WAITING
from ..clock import DOWNLOAD, UPLOAD, WAIT
from .patches import TRIAL_BYTES, TRIAL_SIZE, Function, Hook, Patches, Trial
from .reporting import muted, report, reported


class ThisThread(threading.local):
    is_downloading = False
    pinned_pool: Any = None  # stands in for CuPy's default one


_here = ThisThread()


@contextmanager
def staging_in(pinned_pool: Any) -> Iterator[None]:
    """Keeps this thread's uploads out of CuPy's own pinned pool, while their hook is installed."""
    try:
        _here.pinned_pool = pinned_pool
        yield
    finally:
        _here.pinned_pool = None


def _install_on_uploads(patches: Patches, cupy: Any) -> None:
    patches.wrap(cupy.ndarray, "set", _set)
    patches.wrap(cupy._core, "array", _array)
    # Every upload from ordinary memory is staged in a pinned buffer of its size.
    pinned = cupy.get_default_pinned_memory_pool().malloc
    patches.callback(cupy.cuda.set_pinned_memory_allocator, pinned)
    cupy.cuda.set_pinned_memory_allocator(functools.partial(_staging, pinned))
    patches.wrap(cupy.cuda, "alloc_pinned_memory", muted)


def _set(original: Function, a: Any, *args: Any, **kwargs: Any) -> None:
    original(a, *args, **kwargs)
    report(UPLOAD, "upload", a.nbytes)


def _staging(allocate: Function, size: int) -> Any:
    if size:
        report(UPLOAD, "upload", size)
    return allocate(size) if _here.pinned_pool is None else _here.pinned_pool.malloc(size)


def _array(original: Function, obj: Any, *args: Any, **kwargs: Any) -> Any:
    before = reported.events[UPLOAD]
    made = original(obj, *args, **kwargs)
    # A 0-d array is not uploaded: its value travels as a kernel's argument.
    is_upload = isinstance(obj, np.ndarray) and made.size and made.ndim
    if is_upload and reported.events[UPLOAD] == before:
        report(UPLOAD, "upload", made.nbytes)  # straight from pinned memory
    return made


def _install_on_downloads(patches: Patches, cupy: Any) -> None:
    patches.wrap(cupy.ndarray, "get", _get)


def _get(original: Function, a: Any, *args: Any, **kwargs: Any) -> Any:
    before, _here.is_downloading = _here.is_downloading, True
    try:
        result = original(a, *args, **kwargs)
    finally:
        _here.is_downloading = before
    if a.size:
        report(DOWNLOAD, "get" if kwargs.get("blocking", True) else NOT_WAITING, a.nbytes)
    return result


def _install_on_syncs(patches: Patches, cupy: Any) -> None:
    for owner in (cupy.cuda.Stream, cupy.cuda.ExternalStream, cupy.cuda.Event):
        patches.wrap(owner, "synchronize", _synchronize)
    for name in ("deviceSynchronize", "streamSynchronize", "eventSynchronize"):
        patches.wrap(cupy.cuda.runtime, name, _synchronize)
    device = _counting_device(cupy.cuda.device.Device)
    patches.put(cupy.cuda, "Device", device)
    device_of = patches.wrapped(cupy.ndarray.device.__get__, lambda plain, a: device(plain(a).id))
    patches.put(cupy.ndarray, "device", property(device_of))


@functools.cache
def _counting_device(plain: Any) -> type:
    """The class itself cannot be changed, so a subclass takes its place."""

    def synchronize(self: Any, *args: Any, **kwargs: Any) -> None:
        _synchronize(plain.synchronize, self, *args, **kwargs)

    return type("Device", (plain,), {"synchronize": synchronize})


def _synchronize(original: Function, /, *args: Any, **kwargs: Any) -> None:
    original(*args, **kwargs)
    if not _here.is_downloading:  # a download is reported as one thing
        report(WAIT, "synchronize")


def _wait_for_an_event(cupy: Any, x: Any) -> None:
    cupy.cuda.get_current_stream().record().synchronize()


_HOST = np.zeros(TRIAL_SIZE, np.float32)
UPLOADS = Hook(
    "uploads",
    ("bytes_to_device",),
    _install_on_uploads,
    (
        Trial("x.set(host)", lambda cupy, x: x.set(_HOST), bytes_to_device=TRIAL_BYTES),
        Trial("asarray(host)", lambda cupy, x: cupy.asarray(_HOST), bytes_to_device=TRIAL_BYTES),
        Trial("array of a list", lambda cupy, x: cupy.array([1.0, 2.0]), bytes_to_device=16),
    ),
)
DOWNLOADS = Hook(
    "downloads",
    ("syncs", "bytes_to_host"),
    _install_on_downloads,
    (
        Trial("asnumpy(x)", lambda cupy, x: cupy.asnumpy(x), syncs=1, bytes_to_host=TRIAL_BYTES),
        Trial("float(x[0])", lambda cupy, x: float(x[0]), syncs=1, bytes_to_host=4),
    ),
)
SYNCS = Hook(
    "syncs",
    ("syncs",),
    _install_on_syncs,
    (
        Trial("a stream's sync", lambda cupy, x: cupy.cuda.Stream.null.synchronize(), syncs=1),
        Trial("an event's sync", _wait_for_an_event, syncs=1),
        Trial("a device's sync", lambda cupy, x: x.device.synchronize(), syncs=1),
    ),
)
