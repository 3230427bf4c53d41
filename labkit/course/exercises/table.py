"""Exercises on masks."""

from collections.abc import Callable
from typing import Any

import numpy as np

import labkit

from ...devices import Array
from .practice import ON_THE_DEVICE, Random, find_the_line, floats, practice, values


def clamp(x: Array) -> Array:
    """x, of any shape, with values beyond -1 and 1 moved to those limits. Some may be infinite."""
    y = x.copy()
    y[y > 1] = 1
    y[y < -1] = -1
    return y


def clamp_solved(x: Array) -> Array:
    return x.clip(-1, 1)


def add_where(total: Array, extra: Array, mask: Array) -> Array:
    """total, plus extra wherever the mask is true, in any shape. All the values are finite."""
    y = total.copy()
    y[mask] += extra[mask]
    return y


def add_where_solved(total: Array, extra: Array, mask: Array) -> Array:
    return total + extra * mask


def sum_of_positives(x: Array) -> Array:
    """The sum of the positive values, as an array on the device."""
    return x[x > 0].sum()


def sum_of_positives_solved(x: Array) -> Array:
    return x.clip(0, None).sum()


class MaxOfTwo:
    """The larger of a and b, whose gradient goes to the winner, and to a on a tie.

    All the values are finite. Once warm it must allocate nothing, so it may reuse its results.
    """

    def forward(self, a: Array, b: Array) -> Array:
        self.b_wins = b > a
        y = a.copy()
        y[self.b_wins] = b[self.b_wins]
        return y

    def backward(self, grad: Array) -> tuple[Array, Array]:
        da, db = grad.copy(), np.zeros_like(grad)
        da[self.b_wins] = 0
        db[self.b_wins] = grad[self.b_wins]
        return da, db


class MaxOfTwoSolved:
    y = np.empty(0)

    def forward(self, a: Array, b: Array) -> Array:
        if (self.y.shape, self.y.dtype) != (a.shape, a.dtype):
            self.y, self.da, self.db = np.empty((3, *a.shape), a.dtype)
            self.b_wins = np.empty(a.shape, bool)
        np.greater(b, a, out=self.b_wins)
        return np.maximum(a, b, out=self.y)

    def backward(self, grad: Array) -> tuple[Array, Array]:
        np.multiply(grad, self.b_wins, out=self.db)
        np.subtract(grad, self.db, out=self.da)
        return self.da, self.db


def mean_gain(before: Array, after: Array) -> Array:
    """The mean rise of the prices that rose, or 0 if none did, as an array on the device."""
    xp = labkit.array_module(before)
    change = after - before
    rose = change > 0
    total = change[rose].sum()
    count = xp.maximum(rose.sum(), 1)
    return total / count


def mean_gain_solved(before: Array, after: Array) -> Array:
    xp = labkit.array_module(before)
    change = after - before
    rose = change > 0
    total = (change * rose).sum()
    count = xp.maximum(rose.sum(), 1)
    return total / count


def both_passes(layer_class: Any) -> Callable[..., Any]:
    layer = layer_class()
    return lambda a, b, grad: (layer.forward(a, b), layer.backward(grad))


def three_arrays(rng: Random, shape: Any) -> tuple[Array, ...]:
    return tuple(values(rng, shape) for _ in range(3))


EXERCISES = [
    practice(
        clamp,
        clamp_solved,
        values,
        sizes=[0, 5, (400, 500)],
        edge_cases=[floats(-np.inf, -1, 0.5, 1, 7)],
        budget={"array_work": 3_000_000},
        forbid="mask-indexing",
        hints=[
            "An upper limit is a minimum, and a lower limit a maximum.",
            "NumPy has one call for both.",
        ],
    ),
    practice(
        add_where,
        add_where_solved,
        lambda rng, shape: (values(rng, shape), values(rng, shape), rng.random(shape) < 0.5),
        sizes=[0, 4, (400, 500)],
        budget={"array_work": 3_000_000},
        forbid="mask-indexing",
        hints=["Adding 0 changes nothing.", "In arithmetic, a mask is ones and zeros."],
    ),
    practice(
        sum_of_positives,
        sum_of_positives_solved,
        lambda rng, shape: values(rng, shape, "float64"),
        sizes=[1, 5, (400, 500)],
        edge_cases=[np.array([-1.0, -2.0])],
        device="sim",
        budget={**ON_THE_DEVICE, "launches": 4, "allocated_bytes": 5_000_000},
        hints=[
            "The size of `x[x > 0]` depends on the values, so the host waits to learn it.",
            "Keep the shape, and make the other values 0.",
        ],
    ),
    practice(
        MaxOfTwo,
        MaxOfTwoSolved,
        three_arrays,
        drive=both_passes,
        sizes=[0, 4, (400, 500)],
        edge_cases=[(floats(1, 2, 3), floats(2, 2, 2), floats(7, 8, 9))],
        budget={"allocations": 0, "array_work": 3_000_000},
        forbid="mask-indexing",
        hints=[
            "First lose the masks: `maximum` forward, and a product with `b_wins` backward.",
            "Then keep four buffers on `self`, remade for a new shape, and write with `out=`.",
        ],
    ),
    find_the_line(
        mean_gain,
        mean_gain_solved,
        lambda rng, n: tuple(100 + values(rng, n, "float64") for _ in range(2)),
        sizes=[1, 5, 20_000],
        edge_cases=[(np.array([2.0, 3.0]), np.array([2.0, 1.0]))],
        device="sim",
        budget={**ON_THE_DEVICE, "launches": 10},
        hints=[
            "Profile it, and look for the line on which the host waits for the device.",
            "Which array has a size that depends on the values? The host must wait to learn it.",
            "Keep the shape: `change * rose` is 0 wherever a price did not rise.",
        ],
    ),
]
