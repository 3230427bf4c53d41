"""Runs a layer's plain Numba loop, which works on the CPU and on nothing else."""

import functools
from typing import Any

import numpy as np

from ..devices import Array, array_module, to_host
from ..devices.activity import state
from ..devices.kernel import Kernel


def on_host(x: Array) -> Array:
    """The values as a plain NumPy array in row order. It is a copy only if it has to be."""
    return np.asarray(to_host(x), order="C")


def on_device_of(like: Array, result: Array) -> Array:
    return array_module(like).asarray(result)


def run_loop(loop: Any, *args: Any, flops: int = 0) -> None:
    """Calls `loop(*args)`. A profile cannot look inside compiled code, so it is told what ran."""
    loop(*args)
    if state.listener:
        arrays = [arg for arg in args if isinstance(arg, np.ndarray)]
        _kernel(loop).report_on_host(arrays, flops)


@functools.cache
def _kernel(loop: Any) -> Kernel:
    return Kernel(loop)
