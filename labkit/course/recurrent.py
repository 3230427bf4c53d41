"""The recurrent lab."""

import functools
from dataclasses import replace
from typing import Any

from ..devices import Array
from ..layers.recurrent import attempts, compiled, naive, optimized, plain_loop, steps
from ..layers.recurrent.base import Weights
from ..widgets import Experiment
from ..widgets.experiment import Work
from .inference import what_numba_infers
from .workloads import (
    PLAIN_LOOP_ON_A_GPU,
    Fixed,
    Function,
    drives_classes,
    experiment,
    normal,
    values_in,
)

Size = tuple[int, int, int, int]

LSTM_STEPS = {
    "one product": steps.OneProduct,
    "gates contiguous": steps.ContiguousGates,
    "one tanh": steps.OneTanh,
}


def make_args(gates: int, size: Size) -> tuple[Array, Fixed]:
    length, batch, features, hidden = size
    rows = gates * hidden
    shapes = [(rows, features), (rows, hidden), (rows,), (rows,)]
    # Scaled as a fresh network's are, so that rounding errors die away instead of growing.
    weights = [normal(i, *shape) * (3 * hidden) ** -0.5 for i, shape in enumerate(shapes, 1)]
    return normal(0, length, batch, features), Fixed(*weights)


def build(version: Any, cell: str, weights: Fixed) -> Any:
    """A version is a Recur or a cell. The other half comes from the tier that it extends."""
    tiers: list[Any] = [compiled, optimized]
    tier = next((t for t in tiers if issubclass(version, t.Recur | t.Cell)), naive)
    if not hasattr(version, "forward") and not issubclass(version, Weights):
        raise TypeError(f"{version.__name__} must be a Recur, or a subclass of one of our cells.")
    if issubclass(version, steps.OneProduct):
        return steps.Recur(version(*weights.arrays))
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

    def count(length: int, batch: int, features: int, hidden: int) -> int:
        return length * batch * (features + hidden) + gates * hidden * (features + hidden + batch)

    def work(size: Size) -> Work:
        length, batch, features, hidden = size
        weights = gates * hidden * (features + hidden)
        values = length * batch * (features + hidden) + weights
        return Work(values, operations=2 * length * batch * weights, in_products=True)

    return experiment(
        work=work,
        name=name,
        versions={
            "naive": naive.Recur,
            "annotations alone": attempts.Annotated,
            "right dtype alone": attempts.RightDtype,
            **(LSTM_STEPS if name == "LSTM" else {}),
            "optimized": optimized.Recur,
            "plain loop": plain_loop.Recur,
            "compiled": compiled.Recur,
        },
        about={
            "naive": "The state starts as a float64 vector.",
            "annotations alone": "The same code with type annotations, which Python ignores.",
            "right dtype alone": "The same code, with a state that starts in the input's dtype.",
            "one product": "The right dtype, and one matrix product a step in place of two.",
            "gates contiguous": "One product, transposed to keep each gate together in memory.",
            "one tanh": "Contiguous gates, and one call of tanh for all four of them.",
            "optimized": "The right dtype and fewer calls a step, all in reused buffers.",
            "plain loop": f"The naive formulas in an ordinary Numba loop. {PLAIN_LOOP_ON_A_GPU}",
            "compiled": "How far this can go: one loop, with a tuned product and tanh.",
        },
        lesson=(
            "A float64 state turns every result that depends on it into float64, which costs most "
            "when the arrays are large. When they are small, the cost is the number of calls."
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
        "Python lets the state change type, and a compiler cannot. Under Compiler, Numba meets "
        "both kinds of state, in the smallest cell that has the problem."
    ),
)
EXPERIMENTS = [over("LSTM"), over("GRU"), over("RNN"), INFERENCE]
