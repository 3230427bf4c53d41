"""What the labs' workloads share."""

import functools
import inspect
import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from ..devices import Array
from ..widgets import Experiment

Function = Callable[..., Any]

# Every lab says this of its plain loop.
PLAIN_LOOP_ON_A_GPU = "It runs on the CPU only, so arrays on a GPU are copied there and back."

experiment = functools.partial(
    Experiment,
    shown=("naive", "optimized", "compiled"),
    dtypes=("float32", "float64"),
    default_size="default",
    threads=1,
)


class Fixed:
    """Arrays that belong to the layer, such as its weights. They are not copied for each call."""

    def __init__(self, *arrays: Array) -> None:
        self.arrays = arrays


def normal(seed: int, *shape: int) -> Array:
    return np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)


def values_in(*axes: str, count: Callable[..., int] | None = None) -> Callable[[Any], int]:
    """Checks a size that has these axes, and counts the values that it holds."""

    def values(size: Any) -> int:
        is_shape = isinstance(size, tuple | list) and len(size) == len(axes)
        if not (is_shape and all(isinstance(n, numbers.Integral) and int(n) > 0 for n in size)):
            raise ValueError(
                f"A size is a preset's name, or ({', '.join(axes)}) in whole numbers above 0, "
                f"not {size!r}."
            )
        size = [int(n) for n in size]
        return count(*size) if count else math.prod(size)

    return values


def drives_classes(drive: Callable[[Any], Function]) -> Callable[[Any], Function]:
    """A layer's class is driven. A plain function already takes the lab's arguments."""
    return lambda version: drive(version) if inspect.isclass(version) else version


@drives_classes
def both_passes(layer_class: Any) -> Function:
    layer = layer_class()

    def step(x: Array, grad: Array) -> tuple[Array, Array]:
        return layer.forward(x), layer.backward(grad)

    return step
