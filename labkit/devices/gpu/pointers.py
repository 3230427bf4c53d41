"""Sees the fills and copies that functions such as `zeros` make through `array.data`."""

import functools
from typing import Any

import numpy as np

from ..clock import DEVICE, UPLOAD
from .patches import TRIAL_BYTES, Function, Hook, Patches, Trial
from .reporting import muted, report

# A pointer's methods, each with the kind and the name of what it reports.
METHODS = {
    "memset_async": (DEVICE, "memset"),
    "copy_from_async": (DEVICE, "copy"),
    "copy_from_device_async": (DEVICE, "copy"),
    "copy_from_host_async": (UPLOAD, "copy"),
}


def _install(patches: Patches, cupy: Any) -> None:
    """The pointer's own class cannot be changed, so arrays give out a subclass of it."""
    plain = cupy.cuda.MemoryPointer
    methods = {
        name: patches.wrapped(getattr(plain, name), functools.partial(_counted, kind, label))
        for name, (kind, label) in METHODS.items()
    }
    counting = type("MemoryPointer", (plain,), methods)

    def pointer(original: Function, array: Any) -> Any:
        given = original(array)
        return counting(given.mem, given.ptr - given.mem.ptr)

    patches.put(cupy.ndarray, "data", property(patches.wrapped(cupy.ndarray.data.__get__, pointer)))


def _counted(kind: int, label: str, original: Function, /, *args: Any, **kwargs: Any) -> None:
    muted(original, *args, **kwargs)
    size = kwargs["size"] if "size" in kwargs else args[2]  # after the pointer and the source
    if size:
        report(kind, label, size)


def _copy_from_host(cupy: Any, x: Any) -> None:
    host = np.zeros(x.shape, x.dtype)
    x.data.copy_from_host_async(host.ctypes.data, x.nbytes)
    cupy.cuda.get_current_stream().synchronize()  # so that `host` outlives the copy


POINTERS = Hook(
    "memory pointers",
    ("launches", "bytes_to_device"),
    _install,
    (
        Trial("zeros", lambda cupy, x: cupy.zeros(x.shape), launches=1),
        Trial("a copy from the host", _copy_from_host, bytes_to_device=TRIAL_BYTES),
    ),
)
