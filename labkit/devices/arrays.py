"""Questions about an array, whichever device it is on."""

import functools
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from ..classes import bases_of, module_of_class, name_of_class
from . import gpu

# NumPy's and CuPy's arrays share an interface but no base class.
Array: TypeAlias = Any

# By class. A class that was defined inside a function must still be able to die.
_modules: WeakKeyDictionary[type, Any] = WeakKeyDictionary()


def array_module(x: object) -> Any:
    """The module that x belongs to: cupy, real or simulated, or numpy for anything on the host.

    >>> array_module(np.zeros(3)) is np
    True
    """
    kind: type = type(x)
    if kind is np.ndarray:
        return np
    # A cache hashes and compares the class, which would run the code of a user's metaclass.
    if type(kind) is not type:
        return _module_of(kind)
    try:
        return _modules[kind]
    except KeyError:
        return _modules.setdefault(kind, _module_of(kind))


def _module_of(kind: type) -> Any:
    homes = {module_of_class(base) for base in bases_of(kind) if name_of_class(base) == "ndarray"}
    if f"{__package__}.sim.array" in homes:
        return simulated()
    return gpu.imported() if "cupy" in homes else np


@functools.cache
def simulated() -> Any:
    from .sim.namespace import cupy

    return cupy


def device_name(xp: Any) -> str:
    return "cpu" if xp is np else "gpu" if xp is gpu.imported() else "sim"


def is_array(x: object) -> bool:
    return issubclass(type(x), array_module(x).ndarray)


def to_host(x: Any) -> Any:
    """A device array as a NumPy array. Anything else is returned as it is."""
    return x if array_module(x) is np else x.get()


def move_like(values: Array, like: Array) -> Array:
    """The values, on the device of `like` and in its dtype."""
    return array_module(like).asarray(values, dtype=like.dtype)
