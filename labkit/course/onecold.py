"""The onecold lab."""

import functools
from dataclasses import replace

import numpy as np

from ..devices import Array
from ..layers.onecold import attempts, compiled, naive, optimized
from ..layers.onecold.tracked import Tracked, onecold_by_sample
from .workloads import Fixed, experiment, normal, values_in

Size = tuple[int, int]

READING = (
    "Each comparison launches a kernel, and each `if` makes the host wait for its answer. "
    "A reduction is one launch, and its answer can stay on the device."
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
        name not in ("optimized", "compiled") and size[0] * size[1] > 2000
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
    versions={"naive": naive.onecold, "optimized": optimized.onecold, "compiled": compiled.onecold},
    about={
        "naive": "Reads the scores one at a time.",
        "no argmax": "Asks whether the target's score equals the highest.",
        "optimized": "One reduction along the class axis.",
        "compiled": (
            "A compiled loop in the order of memory. On contiguous classes NumPy's hand-vectorised "
            "argmax may simply win."
        ),
    },
    lesson=(
        "Each score that Python reads becomes an object of its own. A reduction makes the same "
        "comparisons in one native loop."
    ),
    make_args=probabilities,
    work=lambda size: (size[0] * size[1], 0),
    values=values_in("samples", "classes"),
    sizes={"small": (16, 10), "default": (128, 1000), "incident": (128, 3755)},
    sweep_sizes=[(128, 2), (128, 10), (128, 100), (128, 1000)],
    on_gpu={"lesson": READING, **GPU_SIZES},
)
ACCURACY = replace(
    CONTIGUOUS,
    on_gpu=GPU_SIZES,
    name="accuracy",
    work=lambda size: (2 * size[0] * size[1], 0),
    versions={
        "naive": naive.accuracy,
        "no argmax": attempts.accuracy_without_argmax,
        "optimized": optimized.accuracy,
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
        lesson="Log-probabilities are negative, so the zeros of the one-hot product beat them all.",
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
            "CPU": "One native argmax for each sample.",
            "CPU, tracked": "The wrapper is no array, so argmax falls back to a loop.",
            "GPU": "One kernel and one wait for each sample.",
            "GPU, tracked": "The same fallback: one kernel and one wait for each score.",
        },
        make_args=lambda size: (Fixed(probabilities(size)), probabilities(size)),
        sweep_sizes=[],
        on_gpu={"sizes": GPU_SIZES["sizes"]},
        lesson="The wrapper costs something, and so does the GPU. Together they cost far more.",
    ),
]
