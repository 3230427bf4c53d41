"""The GPU itself: waiting for it, and asking what it is."""

from .. import models
from .loading import imported


def synchronize() -> None:
    """Not through cupy.cuda.Device, which counts syncs while it is hooked."""
    imported().cuda.device.Device().synchronize()


def name() -> str:
    cupy = imported()
    return cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()


def nearest_model() -> models.Model:
    words = name().lower()
    return next((m for m in models.MODELS.values() if m.name.lower() in words), models.DEFAULT)


def free_bytes() -> int:
    cupy = imported()
    return cupy.cuda.runtime.memGetInfo()[0] + cupy.get_default_memory_pool().free_bytes()
