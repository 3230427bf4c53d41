"""The relu lab."""

import functools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..devices import Array, move_like, to_host
from ..layers.relu import attempts, compiled, naive, optimized, plain_loop
from ..widgets.experiment import Work
from .workloads import (
    PLAIN_LOOP_ON_A_GPU,
    Fixed,
    Function,
    both_passes,
    drives_classes,
    experiment,
    normal,
    values_in,
)

Size = tuple[int, int]


def activations(size: Size) -> Array:
    x = normal(0, *size)
    x[x == 0] = 1  # at exactly 0 any slope from 0 to 1 is right, and the forms choose differently
    return x


def random_input(size: Size) -> tuple[Array, Array]:
    return activations(size), normal(1, *size)


def sorted_input(size: Size) -> tuple[Array, Array]:
    x, grad = random_input(size)
    return np.sort(x, axis=None).reshape(size), grad


@drives_classes
def forward_only(layer_class: Any) -> Function:
    return layer_class().forward


@drives_classes
def gradient_only(layer_class: Any) -> Function:
    layer = layer_class()
    last: list[object] = [None]

    def step(x: Fixed, grad: Array) -> Array:
        if last[0] is not x:  # only on the first call
            layer.forward(move_like(x.arrays[0], grad))
            last[0] = x
        return layer.backward(grad)

    return step


@drives_classes
def after_bias(layer_class: Any) -> Function:
    layer = layer_class()

    def step(x: Array, bias: Array, grad: Array) -> tuple[Array, Array, Array]:
        y = layer.forward(x + bias)
        dx = layer.backward(grad)
        return y, dx, dx.sum(axis=0)

    return step


@drives_classes
def with_transfers(layer_class: Any) -> Function:
    layer = layer_class()

    def step(on_host: Fixed, like: Array) -> tuple[Array, Array]:
        x, grad = (move_like(array, like) for array in on_host.arrays)
        y, dx = layer.forward(x), layer.backward(grad)
        return to_host(y), to_host(dx)

    return step


BOTH = experiment(
    name="forward and gradient",
    versions={
        "naive": naive.ReLU,
        "multiply by mask": attempts.MultiplyByMask,
        "abs form": attempts.Abs,
        "compare on host": attempts.CompareOnHost,
        "optimized": optimized.ReLU,
        "plain loop": plain_loop.ReLU,
        "compiled": compiled.ReLU,
    },
    about={
        "naive": "A switch: where picks one of two values for each element.",
        "multiply by mask": "No branch, and new arrays on every call.",
        "abs form": "No branch and no mask, in several passes.",
        "compare on host": "On a GPU, the input crosses the bus and the mask crosses back.",
        "optimized": "A maximum, and a gradient with no branch, in reused buffers.",
        "plain loop": f"An ordinary Numba loop each way. {PLAIN_LOOP_ON_A_GPU}",
        "compiled": "How far this can go: one tuned loop each way.",
    },
    lesson=(
        "where branches on each element, and half of these signs are a surprise to the "
        "processor. On a CPU, having no branch is most of the gain. On small arrays, looking up a "
        "reused buffer costs more than it saves, so there multiplying by the mask wins."
    ),
    drive=both_passes,
    work=lambda size: Work(values=4 * math.prod(size), operations=2 * math.prod(size)),
    make_args=random_input,
    values=values_in("rows", "columns", count=lambda rows, columns: 2 * rows * columns),
    sizes={
        "small": (32, 100),
        "default": (1000, 1000),
        "incident": (2000, 1000),
        "large": (4000, 2000),
    },
    sweep_sizes=[(10, 10), (32, 32), (100, 100), (316, 316), (700, 700)],
    on_gpu={
        "lesson": (
            "A GPU does not guess branches, so the switch costs it nothing extra and the "
            "optimized form gains nothing. What hurts is leaving the device, as the version "
            "compare on host does."
        )
    },
)
variation = functools.partial(replace, BOTH, on_gpu={"lesson": ""})
EXPERIMENTS = [
    BOTH,
    variation(
        name="sorted input",
        make_args=sorted_input,
        lesson=(
            "The same values, sorted, so that every branch is easy to guess. Compare each time "
            "with its time on random input: only a version that branches has anything to gain."
        ),
    ),
    variation(
        name="forward only",
        drive=forward_only,
        work=lambda size: Work(values=2 * math.prod(size), operations=math.prod(size)),
        make_args=activations,
        lesson="The best form for the output need not be the best form for the gradient.",
    ),
    variation(
        name="gradient only",
        drive=gradient_only,
        work=lambda size: Work(values=2 * math.prod(size), operations=math.prod(size)),
        make_args=lambda size: (Fixed(activations(size)), normal(1, *size)),
        lesson="The gradient is a selection too. Its mask was made by a forward pass, untimed.",
    ),
    variation(
        name="with a bias add",
        drive=after_bias,
        make_args=lambda size: (activations(size), normal(2, size[1]), normal(1, *size)),
        lesson="Every version pays the same for adding the bias, which shrinks the ratio.",
    ),
    variation(
        name="with transfers",
        needs_gpu=True,
        drive=with_transfers,
        work=None,
        make_args=lambda size: (Fixed(*random_input(size)), np.empty(0, np.float32)),
        sweep_sizes=[],
        on_gpu={},
        lesson=(
            "Here the time includes moving the input to the device and the results back. "
            "Compare it with forward and gradient: the copies take far longer than the work."
        ),
    ),
]
