"""The batch norm lab."""

import functools
import math
from dataclasses import replace
from typing import Any

from ..devices import Array
from ..layers.batchnorm import attempts, compiled, naive, optimized, plain_loop
from ..widgets.experiment import Work
from . import fusion
from .workloads import (
    PLAIN_LOOP_ON_A_GPU,
    Fixed,
    Function,
    drives_classes,
    experiment,
    normal,
    values_in,
)


def make_args(size: tuple[int, int, int, int]) -> tuple[Array, Fixed]:
    gamma, beta, mean, spread = normal(1, 4, size[1])
    return normal(0, *size), Fixed(gamma, beta, mean, 0.5 + spread**2)


@drives_classes
def inference(layer_class: Any) -> Function:
    layer_for = functools.lru_cache(1)(lambda fixed: layer_class(*fixed.arrays))

    def step(x: Array, parameters: Fixed) -> Array:
        return layer_for(parameters).forward(x)

    return step


TIERS = experiment(
    name="batch norm and relu",
    versions={
        "naive": naive.BatchNorm,
        "in place": attempts.InPlace,
        "optimized": optimized.BatchNorm,
        "plain loop": plain_loop.BatchNorm,
        "compiled": compiled.BatchNorm,
    },
    about={
        "naive": "The formula as written: five passes, each into a new array.",
        "in place": "The same five passes, in one reused buffer.",
        "optimized": "Folded into one scale and one shift: three passes, in place.",
        "plain loop": f"Folded, in one pass of an ordinary Numba loop. {PLAIN_LOOP_ON_A_GPU}",
        "compiled": "How far this can go: the same single pass, tuned for the processor.",
    },
    lesson=(
        "NumPy makes one pass over the whole array for each operator. Arithmetic on the small "
        "per-channel vectors can be done beforehand, which leaves fewer passes."
    ),
    drive=inference,
    work=lambda size: Work(values=2 * math.prod(size), operations=3 * math.prod(size)),
    make_args=make_args,
    values=values_in("samples", "channels", "height", "width"),
    sizes={
        "small": (4, 16, 28, 28),
        "incident": (1, 64, 112, 112),  # ResNet-50's first batch norm, on one image
        "default": (8, 64, 56, 56),
        "large": (32, 64, 56, 56),
    },
    sweep_sizes=[(1, 4, 7, 7), (1, 16, 14, 14), (4, 16, 28, 28), (4, 64, 56, 56)],
    on_gpu={
        "lesson": (
            "Each operator is a kernel that reads and writes the whole array. Working in place "
            "makes just as many passes over it. Folding leaves three passes, and compiling one."
        )
    },
)
FUSION = replace(
    TIERS,
    name="fusion",
    versions={**TIERS.versions, "fused": fusion.FusedBatchNorm},
    shown=("naive", "fused"),
    about={**TIERS.about, "fused": "The formula as written, through labkit.fuse."},
    lesson=(
        "labkit.fuse runs the formula on placeholders, which record its operations as a tree. The "
        "tree, drawn under Compiler, becomes one loop with no temporary arrays. Recording it costs "
        "a little on every call."
    ),
    on_gpu={},
    exhibits=fusion.tree_and_kernels,
)
EXPERIMENTS = [TIERS, FUSION, fusion.FLATTEN]
