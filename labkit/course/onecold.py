"""The onecold lab."""

import functools
from dataclasses import replace

import numpy as np

from ..devices import Array
from ..layers.onecold import attempts, compiled, naive, optimized, plain_loop
from ..layers.onecold.tracked import Tracked, onecold_by_sample
from ..widgets.experiment import Work
from .workloads import PLAIN_LOOP_ON_A_GPU, Fixed, experiment, normal, values_in

Size = tuple[int, int]

READING = (
    "Each comparison launches a kernel, and each `if` makes the host wait for its answer. "
    "One argmax for all the samples never waits, and its answer can stay on the device."
)
# One element costs about 300 times as much here, so the sizes that read them all are smaller.
GPU_SIZES = {
    "sizes": {
        "small": (16, 10),
        "default": (32, 100),
        "large": (128, 1000),
        "incident": (128, 3755),
    },
    "sweep_sizes": [(8, 10), (16, 100), (128, 200), (128, 3755)],
    "too_slow": lambda name, size: (
        name not in ("optimized", "plain loop", "compiled") and size[0] * size[1] > 2000
    ),
}


def probabilities(size: Size) -> Array:
    scores = np.exp(normal(0, *size))
    return scores / scores.sum(axis=1, keepdims=True)


def with_targets(scores: Array) -> tuple[Array, Array]:
    """One-hot targets that the scores get right for every other sample."""
    samples, classes = scores.shape
    targets = (scores.argmax(axis=1) + np.arange(samples) % 2) % classes
    return scores, optimized.onehot(targets, classes)


def on_cpu(host: Fixed, _: Array) -> Array:
    return onecold_by_sample(host.arrays[0])


def on_cpu_tracked(host: Fixed, _: Array) -> Array:
    return onecold_by_sample(Tracked(host.arrays[0]))


def on_gpu(_: Fixed, scores: Array) -> Array:
    return onecold_by_sample(scores)


def on_gpu_tracked(_: Fixed, scores: Array) -> Array:
    return onecold_by_sample(Tracked(scores))


CONTIGUOUS = experiment(
    name="classes contiguous",
    versions={
        "naive": naive.onecold,
        "row by row": attempts.row_by_row,
        "optimized": optimized.onecold,
        "plain loop": plain_loop.onecold,
        "compiled": compiled.onecold,
    },
    about={
        "naive": "Re-enacts the incident: a Python loop reads the scores one at a time.",
        "row by row": "One call of argmax for each sample.",
        "no argmax": "Asks whether the target's score equals the highest.",
        "optimized": "One call of argmax for all the samples.",
        "plain loop": f"The naive loop, compiled by Numba. {PLAIN_LOOP_ON_A_GPU}",
        "compiled": (
            "How far this can go: a tuned loop that follows the order of memory. When each "
            "sample's scores lie side by side, NumPy's own tuned argmax may still win."
        ),
    },
    lesson=(
        "Each score that Python reads becomes an object of its own. argmax makes the same "
        "comparisons in one compiled loop."
    ),
    make_args=probabilities,
    work=lambda size: Work(values=size[0] * size[1], operations=size[0] * size[1]),
    values=values_in("samples", "classes"),
    sizes={"small": (16, 10), "default": (128, 1000), "incident": (128, 3755)},
    sweep_sizes=[(128, 2), (128, 10), (128, 100), (128, 1000)],
    on_gpu={"lesson": READING, **GPU_SIZES},
)
ACCURACY = replace(
    CONTIGUOUS,
    on_gpu=GPU_SIZES,
    name="accuracy",
    work=lambda size: Work(values=2 * size[0] * size[1], operations=2 * size[0] * size[1]),
    versions={
        "naive": naive.accuracy,
        "no argmax": attempts.accuracy_without_argmax,
        "optimized": optimized.accuracy,
        "plain loop": plain_loop.accuracy,
        "compiled": compiled.accuracy,
    },
    shown=("naive", "no argmax", "optimized"),
    make_args=lambda size: with_targets(probabilities(size)),
    values=values_in("samples", "classes", count=lambda samples, classes: 2 * samples * classes),
    sizes={"small": (16, 10), "default": (128, 250), "incident": (128, 3755)},
    sweep_sizes=[(128, 2), (128, 10), (128, 50), (128, 250)],
    lesson="The workaround avoids argmax altogether. On probabilities with no ties it is right.",
)
accuracy_variation = functools.partial(replace, ACCURACY, wrong=("no argmax",))
EXPERIMENTS = [
    CONTIGUOUS,
    replace(
        CONTIGUOUS,
        name="samples contiguous",
        on_gpu={"lesson": READING, **GPU_SIZES},
        make_args=lambda size: np.asfortranarray(probabilities(size)),
        lesson=(
            "The same scores, stored class by class. argmax needs each sample's scores side by "
            "side, so NumPy first makes a copy: look for it on the line."
        ),
    ),
    ACCURACY,
    accuracy_variation(
        name="accuracy, negative scores",
        make_args=lambda size: with_targets(np.log(probabilities(size))),
        lesson="These scores are all negative, so the zeros in one-hot × scores beat them all.",
    ),
    accuracy_variation(
        name="accuracy, tied scores",
        make_args=lambda size: with_targets(np.full(size, 1 / size[1], np.float32)),
        lesson="A network that has learned nothing gives every class one score: all of them tie.",
    ),
    replace(
        CONTIGUOUS,
        name="two by two",
        work=None,
        needs_gpu=True,
        versions={
            "CPU": on_cpu,
            "CPU, tracked": on_cpu_tracked,
            "GPU": on_gpu,
            "GPU, tracked": on_gpu_tracked,
        },
        shown=("CPU", "CPU, tracked", "GPU", "GPU, tracked"),
        about={
            "CPU": "One call of argmax for each sample.",
            "CPU, tracked": "The wrapper is not an array, so argmax falls back on a Python loop.",
            "GPU": "Two launches and one wait for each sample.",
            "GPU, tracked": "The same loop, with one launch and one wait for each comparison.",
        },
        make_args=lambda size: (Fixed(probabilities(size)), probabilities(size)),
        sweep_sizes=[],
        on_gpu={"sizes": GPU_SIZES["sizes"]},
        lesson="The wrapper costs something, and so does the GPU. Together they cost far more.",
    ),
]
