"""The recurrent lab."""

import functools
from dataclasses import replace
from typing import Any

from ..devices import Array
from ..layers.recurrent import attempts, compiled, naive, optimized
from ..layers.recurrent.base import Weights
from ..widgets import Experiment
from .inference import what_numba_infers
from .workloads import Fixed, Function, drives_classes, experiment, normal, values_in

Size = tuple[int, int, int, int]


def make_args(gates: int, size: Size) -> tuple[Array, Fixed]:
    steps, batch, features, hidden = size
    rows = gates * hidden
    shapes = [(rows, features), (rows, hidden), (rows,), (rows,)]
    # Scaled as a fresh network's are, so that rounding errors die away instead of growing.
    weights = [normal(i, *shape) * (3 * hidden) ** -0.5 for i, shape in enumerate(shapes, 1)]
    return normal(0, steps, batch, features), Fixed(*weights)


def build(version: Any, cell: str, weights: Fixed) -> Any:
    """A version is a Recur or a cell. The other half comes from the tier that it extends."""
    tiers: list[Any] = [compiled, optimized]
    tier = next((t for t in tiers if issubclass(version, t.Recur | t.Cell)), naive)
    if not hasattr(version, "forward") and not issubclass(version, Weights):
        raise TypeError(f"{version.__name__} must be a Recur, or a subclass of one of our cells.")
    if issubclass(version, Weights):
        return tier.Recur(version(*weights.arrays))
    return version(getattr(tier, cell)(*weights.arrays))


def whole_sequence(cell: str, version: Any) -> Function:
    layer_for = functools.lru_cache(1)(functools.partial(build, version, cell))

    def run(xs: Array, weights: Fixed) -> Array:
        layer = layer_for(weights)
        layer.reset()
        return layer.forward(xs)

    return run


def over(name: str) -> Experiment:
    cell = f"{name}Cell"
    gates = getattr(naive, cell).gates

    def count(steps: int, batch: int, features: int, hidden: int) -> int:
        return steps * batch * (features + hidden) + gates * hidden * (features + hidden + batch)

    def work(size: Size) -> tuple[int, int]:
        steps, batch, features, hidden = size
        weights = gates * hidden * (features + hidden)
        return steps * batch * (features + hidden) + weights, 2 * steps * batch * weights

    return experiment(
        work=work,
        name=name,
        versions={
            "naive": naive.Recur,
            "annotations alone": attempts.Annotated,
            "right dtype alone": attempts.RightDtype,
            "optimized": optimized.Recur,
            "compiled": compiled.Recur,
        },
        about={
            "naive": "The state starts as a float64 vector.",
            "annotations alone": "The same code with type annotations, which CPython ignores.",
            "right dtype alone": "The same code, with a state that starts in the input's dtype.",
            "optimized": "One type throughout, reused buffers, and fewer calls a step.",
            "compiled": "One product and one fused kernel a step. On the CPU, one call in all.",
        },
        lesson=(
            "A float64 state drags all that it touches up to float64, which costs most when the "
            "arrays are large. When they are small, the cost is the number of calls."
        ),
        drive=drives_classes(functools.partial(whole_sequence, cell)),
        make_args=functools.partial(make_args, gates),
        values=values_in("steps", "batch", "features", "hidden", count=count),
        sizes={
            "incident": (11, 7, 3, 5),
            "default": (30, 32, 64, 128),
            "large": (100, 32, 64, 128),
        },
        sweep_sizes=[(11, 7, 3, 5), (11, 16, 16, 32), (11, 32, 64, 128), (11, 64, 128, 256)],
        on_gpu={
            "lesson": (
                "Each step is a string of small kernels, and the host cannot queue them as fast "
                "as the device runs them. Divide the launches by the steps: that is the cost."
            ),
            "sweep_sizes": [(4, 7, 3, 5), (4, 32, 64, 128), (4, 128, 256, 256)],
        },
    )


INFERENCE = replace(
    over("LSTM"),
    name="type inference",
    shown=("naive", "compiled"),
    default_size="incident",
    sweep_sizes=[],
    on_gpu={},
    exhibits=what_numba_infers,
    lesson=(
        "CPython lets the state change type, and a compiler cannot. Under Compiler, Numba meets "
        "both kinds of state, in the smallest cell that has the problem."
    ),
)
EXPERIMENTS = [over("LSTM"), over("GRU"), over("RNN"), INFERENCE]
