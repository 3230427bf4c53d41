"""Exercises on switches, and on staying on the device."""

import numpy as np

import labkit

from ...devices import Array
from .practice import MILLION, ON_THE_DEVICE, Random, find_the_line, floats, practice, values


def leaky(x: Array) -> Array:
    """x where it is positive, and a tenth of x elsewhere. x may have any shape."""
    y = x.copy()
    y[x < 0] *= 0.1
    return y


def leaky_solved(x: Array) -> Array:
    return np.maximum(x, 0.1 * x)


def leaky_gradient(x: Array, grad: Array) -> Array:
    """grad where x is positive, and a tenth of grad elsewhere, in any shape. 0 is not positive."""
    dx = 0.1 * grad
    np.copyto(dx, grad, where=x > 0)
    return dx


def leaky_gradient_solved(x: Array, grad: Array) -> Array:
    return grad * np.maximum(x > 0, np.float32(0.1))


def rectify(x: Array) -> Array:
    """relu, for an array on the device."""
    xp = labkit.array_module(x)
    positive = np.greater(x.get(), 0)
    return x * xp.asarray(positive)


def rectify_solved(x: Array) -> Array:
    return labkit.array_module(x).maximum(x, 0)


def share_active(x: Array) -> Array:
    """For each column, the share of positive values, as a NumPy array. 0 is not positive."""
    return (x.get() > 0).mean(axis=0)


def share_active_solved(x: Array) -> Array:
    return (x > 0).mean(axis=0).get()


def tint(frames: Array) -> Array:
    """Every frame, with its three colours scaled by 0.5, 1 and 2."""
    xp = labkit.array_module(frames)
    tinted = xp.empty_like(frames)
    for t in range(len(frames)):
        tinted[t] = frames[t] * xp.asarray([0.5, 1, 2], "float32")
    return tinted


def tint_solved(frames: Array) -> Array:
    return frames * labkit.array_module(frames).asarray([0.5, 1, 2], "float32")


def hidden_layer(x: Array, weights: Array, bias: Array) -> Array:
    """One layer of a network: centre and scale the columns of x, weigh them, and apply relu."""
    centred = x - x.mean(axis=0)
    scaled = centred / np.sqrt((centred**2).mean(axis=0) + 0.001)
    y = scaled @ weights
    y += bias
    y[y < 0] = 0
    return y


def hidden_layer_solved(x: Array, weights: Array, bias: Array) -> Array:
    centred = x - x.mean(axis=0)
    scaled = centred / np.sqrt((centred**2).mean(axis=0) + 0.001)
    y = scaled @ weights
    y += bias
    np.maximum(y, 0, out=y)
    return y


def inputs_and_parameters(rng: Random, size: tuple[int, int, int]) -> tuple[Array, ...]:
    samples, inputs, outputs = size
    return values(rng, (samples, inputs)), values(rng, (inputs, outputs)), values(rng, outputs)


EXERCISES = [
    practice(
        leaky,
        leaky_solved,
        values,
        sizes=[0, 4, (400, 500)],
        edge_cases=[floats(-2, 0, 3)],
        budget={"array_work": 2_500_000},
        forbid="mask-indexing",
        hints=[
            "Compute both candidates for every element.",
            "Which is the larger, on each side of 0?",
        ],
    ),
    practice(
        leaky_gradient,
        leaky_gradient_solved,
        lambda rng, shape: (values(rng, shape), values(rng, shape)),
        sizes=[0, 4, (400, 500)],
        edge_cases=[(floats(-1, 0, 1), floats(5, 5, 5))],
        budget={"array_work": 2_000_000},
        forbid="mask-indexing",
        hints=[
            "`where=` branches on each element, just as a mask in brackets does.",
            "Make the slope of each element from `x > 0`, in float32, and multiply.",
        ],
    ),
    practice(
        rectify,
        rectify_solved,
        values,
        sizes=[1, 4, (400, 500)],
        device="sim",
        budget={**ON_THE_DEVICE, "launches": 6, "allocated_bytes": 4_000_000},
        hints=["`get` sends the array to the host.", "`xp` has the same functions as `np`."],
    ),
    practice(
        share_active,
        share_active_solved,
        values,
        sizes=[(1, 1), (4, 3), (2000, 100)],
        edge_cases=[floats([0], [1])],
        rtol=1e-6,
        device="sim",
        budget={"bytes_to_host": 800, "syncs": 1, "launches": 6, "allocated_bytes": 4_000_000},
        hints=[
            "The result has to cross the bus, and the input does not.",
            "Move `get` to the end.",
        ],
    ),
    practice(
        tint,
        tint_solved,
        values,
        sizes=[(1, 1, 3), (2, 2, 3), (40, 2000, 3)],
        device="sim",
        budget={"syncs": 0, "bytes_to_device": 24, "launches": 6},
        hints=[
            "The same three numbers are uploaded for every frame.",
            "Upload them once, and let broadcasting replace the loop.",
        ],
    ),
    find_the_line(
        hidden_layer,
        hidden_layer_solved,
        inputs_and_parameters,
        sizes=[(1, 1, 1), (3, 2, 4), (1000, 8, 400)],
        atol=1e-4,
        budget={"array_work": 5 * MILLION},
        hints=[
            "Profile it. The line with the most arithmetic need not be the slowest.",
            "About half of `y` is negative, in no pattern. Which line has to guess at each value?",
            "`np.maximum(y, 0)` gives the same values as the mask does, with no branch.",
        ],
    ),
]
