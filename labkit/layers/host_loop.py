"""Runs a layer's plain Numba loop, which works on the CPU and on nothing else."""

import functools
from typing import Any

import numpy as np

from ..devices import Array, array_module, models, to_host
from ..devices.activity import state
from ..devices.kernel import Kernel


def on_host(x: Array) -> Array:
    """The values as a plain NumPy array in row order. It is a copy only if it has to be."""
    return np.asarray(to_host(x), order="C")


def on_device_of(like: Array, result: Array) -> Array:
    return array_module(like).asarray(result)


def run_loop(loop: Any, *args: Any, flops: int = 0, steps: int = 0, math_calls: int = 0) -> None:
    """Calls `loop(*args)`. A profile cannot look inside compiled code, so it is told what ran.

    The cost model needs the `flops` in matrix products, and what is done one number at a time:
    `steps` such as comparisons, and `math_calls` such as exp.
    """
    loop(*args)
    if state.listener:
        arrays = [arg for arg in args if isinstance(arg, np.ndarray)]
        # The model takes all arithmetic as flops, so it is given the flops that take as long.
        seconds = steps * models.SCALAR_STEP + math_calls * models.SCALAR_MATH
        rate = models.CPU_FLOAT32 if arrays[0].itemsize <= 4 else models.CPU_FLOAT32 / 2
        _kernel(loop).report_on_host(arrays, flops + round(seconds * rate))


@functools.cache
def _kernel(loop: Any) -> Kernel:
    """With the compiled helpers that it calls, so that their source is shown too."""
    named = (loop.py_func.__globals__.get(name) for name in loop.py_func.__code__.co_names)
    return Kernel(loop, also_shown=tuple(value for value in named if type(value) is type(loop)))
