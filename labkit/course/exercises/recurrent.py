"""Exercises on dtypes, and on loops over time."""

import math

import numpy as np

import labkit

from ...devices import Array
from .practice import KB, MB, find_the_line, practice, values


def smooth(xs: Array) -> Array:
    """The last value of a running average over the rows, which keeps 0.9 of itself each step."""
    state = np.zeros(xs.shape[1])
    for x in xs:
        state = 0.9 * state + 0.1 * x
    return state


def smooth_solved(xs: Array) -> Array:
    state = np.zeros(xs.shape[1], xs.dtype)
    for x in xs:
        state = 0.9 * state + 0.1 * x
    return state


def to_unit_range(image: Array) -> Array:
    """Bytes from 0 to 255, in any shape, as values from 0 to 1. Make just one array, in float32."""
    return image / 255


def to_unit_range_solved(image: Array) -> Array:
    return image * np.float32(1 / 255)


def all_states(xs: Array) -> Array:
    """Every state of h = tanh(h + x), from h = 0, as the rows of an array."""
    h, states = np.zeros_like(xs, shape=xs.shape[1]), xs[:0]
    for x in xs:
        h = np.tanh(h + x)
        states = np.vstack([states, h])
    return states


def all_states_solved(xs: Array) -> Array:
    h, states = np.zeros_like(xs, shape=xs.shape[1]), np.empty_like(xs)
    for t, x in enumerate(xs):
        h = states[t] = np.tanh(h + x)
    return states


def project(xs: Array, w: Array, b: Array) -> Array:
    """w @ x + b for every step x. No step needs the one before."""
    ys = np.empty((len(xs), len(w)), xs.dtype)
    for t, x in enumerate(xs):
        ys[t] = w @ x + b
    return ys


def project_solved(xs: Array, w: Array, b: Array) -> Array:
    return xs @ w.T + b


def step_losses(ys: Array, targets: Array) -> Array:
    """Each row's mean squared error, as a NumPy array."""
    xp = labkit.array_module(ys)
    losses = [float(xp.square(ys[t] - targets[t]).mean()) for t in range(len(ys))]
    return np.array(losses, "float32")


def step_losses_solved(ys: Array, targets: Array) -> Array:
    return ((ys - targets) ** 2).mean(axis=1).get()


def descend(params: Array, grads: Array) -> Array:
    """One step of gradient descent, at a rate of 0.1, for every row of parameters."""
    xp = labkit.array_module(params)
    return xp.stack([params[i] - 0.1 * grads[i] for i in range(len(params))])


def descend_solved(params: Array, grads: Array) -> Array:
    return params - 0.1 * grads


def damped_states(xs: Array) -> Array:
    """Every state of h = tanh(keep * h + x), from h = 0, with one step for each row x of xs."""
    keep = np.exp(-1 / 10)
    h = np.zeros(xs.shape[1], xs.dtype)
    states = np.empty_like(xs)
    for t, x in enumerate(xs):
        h = np.tanh(keep * h + x)
        states[t] = h
    return states


def damped_states_solved(xs: Array) -> Array:
    keep = math.exp(-1 / 10)
    h = np.zeros(xs.shape[1], xs.dtype)
    states = np.empty_like(xs)
    for t, x in enumerate(xs):
        h = np.tanh(keep * h + x)
        states[t] = h
    return states


EXERCISES = [
    practice(
        smooth,
        smooth_solved,
        values,
        sizes=[(1, 2), (3, 2), (20, 20_000)],
        atol=1e-5,
        budget={"allocated_bytes": 6 * MB, "python_steps": 500, "array_work": 1_700_000},
        forbid="dtype-promotion",
        hints=["What dtype does `np.zeros` give?", "Start the state in `xs.dtype`."],
    ),
    practice(
        to_unit_range,
        to_unit_range_solved,
        lambda rng, shape: rng.integers(0, 256, shape, "uint8"),
        sizes=[0, 4, (500, 500)],
        edge_cases=[np.array([0, 255], "uint8")],
        rtol=1e-6,
        budget={"allocated_bytes": 1500 * KB, "array_work": 600_000},
        forbid="dtype-promotion",
        hints=[
            "Dividing integers gives float64, and converting first makes two arrays.",
            "A NumPy scalar has a dtype of its own: try `np.float32(255)`.",
        ],
    ),
    practice(
        all_states,
        all_states_solved,
        values,
        sizes=[(1, 2), (3, 2), (200, 500)],
        budget={"allocated_bytes": 3 * MB, "python_steps": 2000, "array_work": 4_000_000},
        forbid="growing-array",
        hints=[
            "The loop is needed. Copying every earlier state at each step is not.",
            "The result's shape is known from the start.",
        ],
    ),
    practice(
        project,
        project_solved,
        lambda rng, steps: (values(rng, (steps, 3)), values(rng, (5, 3)), values(rng, 5)),
        sizes=[0, 2, 3000],
        atol=1e-5,
        budget={"array_work": 3_000_000},
        forbid="small-kernels",
        hints=[
            "Many products with one matrix are one product of two matrices.",
            "Mind the transpose.",
        ],
    ),
    practice(
        step_losses,
        step_losses_solved,
        lambda rng, shape: (values(rng, shape), values(rng, shape)),
        sizes=[(1, 1), (3, 2), (50, 2000)],
        device="sim",
        budget={"syncs": 1, "bytes_to_host": 400, "launches": 12},
        hints=[
            "Each `float` is a wait.",
            "Compute all the losses with `axis=`, and `get` them once.",
        ],
    ),
    practice(
        descend,
        descend_solved,
        lambda rng, shape: (values(rng, shape), values(rng, shape)),
        sizes=[(1, 1), (3, 2), (150, 16)],
        atol=1e-6,
        device="sim",
        budget={"launches": 4, "syncs": 0},
        hints=["A launch costs the same for 16 values as for 2,400.", "The loop can simply go."],
    ),
    find_the_line(
        damped_states,
        damped_states_solved,
        values,
        sizes=[(1, 2), (3, 2), (20, 20_000)],
        atol=1e-5,
        budget={"python_steps": 500, "allocated_bytes": 8 * MB, "array_work": 3_400_000},
        hints=[
            "Profile it, and read the dtypes as well as the times. "
            "The line that pays may not be the line that is to blame.",
            "`xs` is float32. What is `h` after one step, and which operand made it so?",
            "`np.exp` returns a float64, which widens any array that it meets. `math.exp` returns "
            "a Python float, which does not.",
        ],
    ),
]
