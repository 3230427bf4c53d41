"""The table lab."""

from dataclasses import replace

from ..devices import Array
from ..layers.table import attempts, compiled, naive, optimized, plain_loop
from ..widgets.experiment import Work
from .workloads import PLAIN_LOOP_ON_A_GPU, both_passes, experiment, normal, values_in

SIZES = {
    "small": (4, 8, 32),
    # The discussion names no size. Its layer sat in a recurrent unit, and this is typical of one.
    "incident": (2, 32, 512),
    "default": (4, 256, 1024),
    "large": (4, 256, 4096),
}


def make_args(size: tuple[int, int, int]) -> tuple[list[Array], Array]:
    count, *shape = size
    # Rounded, as stored activations often are, so that there are ties to get wrong.
    return [normal(i, *shape).round(2) for i in range(count)], normal(count, *shape)


def work(size: tuple[int, int, int]) -> Work:
    """Each input but the first is compared once, and each gradient is chosen once."""
    count, rows, columns = size
    return Work(
        values=2 * (count + 1) * rows * columns, operations=(2 * count - 1) * rows * columns
    )


MAXIMUM = experiment(
    name="maximum",
    versions={
        "naive": naive.MaxTable,
        "reused mask": attempts.ReusedMask,
        "reused selection": attempts.ReusedSelection,
        "shared ties": attempts.SharedTies,
        "optimized": optimized.MaxTable,
        "plain loop": plain_loop.MaxTable,
        "compiled": compiled.MaxTable,
    },
    about={
        "naive": "Fresh masks, and indexing through them.",
        "reused mask": "Keeps its masks and results, and still indexes through the mask.",
        "reused selection": "Selects straight into its buffers, and still branches.",
        "shared ties": "Gives the gradient to every input that equals the maximum.",
        "optimized": "Arithmetic on every element, in reused buffers.",
        "plain loop": f"An ordinary Numba loop for each input. {PLAIN_LOOP_ON_A_GPU}",
        "compiled": "How far this can go: a tuned loop that takes four inputs at once.",
    },
    lesson=(
        "Indexing through a mask decides element by element, and the processor cannot guess "
        "a random mask. Arithmetic on all the elements has nothing to guess."
    ),
    wrong=("shared ties",),
    drive=both_passes,
    work=work,
    make_args=make_args,
    values=values_in("inputs", "rows", "columns", count=lambda n, *s: (n + 1) * s[0] * s[1]),
    sizes=SIZES,
    sweep_sizes=[(4, 4, 16), (4, 16, 64), (4, 64, 256), (4, 128, 1024)],
    on_gpu={
        "lesson": (
            "The size of x[mask] depends on the values, so the host has to wait for the device "
            "to count them, at every such line. Arithmetic on all the elements never waits."
        ),
        "sizes": {**SIZES, "default": (4, 256, 256)},
        "sweep_sizes": [(4, 4, 16), (4, 32, 128), (4, 128, 256), (4, 256, 1024)],
    },
)
MINIMUM = replace(
    MAXIMUM,
    name="minimum",
    versions={
        "naive": naive.MinTable,
        "optimized": optimized.MinTable,
        "plain loop": plain_loop.MinTable,
        "compiled": compiled.MinTable,
    },
)
POOL = replace(
    MAXIMUM,
    name="memory pool",
    needs_gpu=True,
    versions={"no pool": attempts.NoPool, **MAXIMUM.versions},
    shown=("no pool", "naive", "reused mask", "optimized"),
    about={**MAXIMUM.about, "no pool": "The naive version, with CuPy's memory pool switched off."},
    sweep_sizes=[],
    on_gpu={
        "sizes": MAXIMUM.on_gpu["sizes"],
        "lesson": (
            "The pool saves every request to the driver for memory, which leaves little for "
            "reusing the mask to gain. It cannot save the syncs: count them."
        ),
    },
)
EXPERIMENTS = [MAXIMUM, MINIMUM, POOL]
