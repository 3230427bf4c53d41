"""Exercises on temporaries and passes."""

import numpy as np

import labkit

from ...devices import Array
from .practice import KB, MB, MILLION, ON_THE_DEVICE, Random, find_the_line, practice, values


def sum_of_squares(x: Array) -> Array:
    """The sum of the squares of a vector, with no large array on the way."""
    return (x * x).sum()


def sum_of_squares_solved(x: Array) -> Array:
    return x @ x


def standardize(x: Array, mean: Array, std: Array, gamma: Array, beta: Array) -> Array:
    """Batch norm over columns, making only one large array: the result."""
    return gamma * ((x - mean) / std) + beta


def standardize_solved(x: Array, mean: Array, std: Array, gamma: Array, beta: Array) -> Array:
    scale = gamma / std
    y = x * scale
    y += beta - mean * scale
    return y


def squared_distances(p: Array, q: Array) -> Array:
    """The squared distance from every row of p to every row of q."""
    gaps = p[:, None, :] - q[None, :, :]
    return (gaps * gaps).sum(axis=2)


def squared_distances_solved(p: Array, q: Array) -> Array:
    return (p * p).sum(axis=1)[:, None] + (q * q).sum(axis=1) - 2 * (p @ q.T)


class Sigmoid:
    """1 / (1 + exp(-x)). Once warm it must allocate nothing, so it may reuse its result."""

    def forward(self, x: Array) -> Array:
        return 1 / (1 + np.exp(-x))


class SigmoidSolved:
    y = np.empty(0)

    def forward(self, x: Array) -> Array:
        if (self.y.shape, self.y.dtype) != (x.shape, x.dtype):
            self.y = np.empty_like(x)
        y = np.negative(x, out=self.y)
        np.exp(y, out=y)
        y += 1
        return np.reciprocal(y, out=y)


def softsign(x: Array, scale: Array) -> Array:
    """scale * x / (1 + |x|), in one launch."""
    return scale * x / (1 + abs(x))


@labkit.fuse
def softsign_solved(x: Array, scale: Array) -> Array:
    return scale * x / (1 + abs(x))


def centre_and_score(x: Array) -> Array:
    """How unusual each row is: its length, once every column is centred and scaled."""
    centred = x - x.mean(axis=0)
    variances = (centred * centred).sum(axis=0) / len(x)
    scaled = centred / np.sqrt(variances + 0.001)
    squares = np.diag(scaled @ scaled.T)
    return np.sqrt(squares)


def centre_and_score_solved(x: Array) -> Array:
    centred = x - x.mean(axis=0)
    variances = (centred * centred).sum(axis=0) / len(x)
    scaled = centred / np.sqrt(variances + 0.001)
    squares = (scaled * scaled).sum(axis=1)
    return np.sqrt(squares)


def batch_and_parameters(rng: Random, rows: int) -> tuple[Array, ...]:
    mean, spread, gamma, beta = values(rng, (4, 5 if rows < 9 else 200), "float64")
    return values(rng, (rows, len(mean)), "float64"), mean, 0.5 + abs(spread), gamma, beta


# A temporary that fits in the cache costs little, and avoiding it gains little. So that these
# exercises are worth solving, their arrays pass 32 MiB, from where each needs fresh pages.
EXERCISES = [
    practice(
        sum_of_squares,
        sum_of_squares_solved,
        lambda rng, n: values(rng, n, "float64"),
        sizes=[0, 3, 4_200_000],
        budget={"peak_bytes": 400 * KB, "array_work": 12 * MILLION},
        hints=["`x * x` is written out only to be read again.", "This is a dot product."],
    ),
    practice(
        standardize,
        standardize_solved,
        batch_and_parameters,
        sizes=[0, 2, 21_000],
        budget={"allocated_bytes": 42 * MB, "array_work": 43 * MILLION},
        hints=[
            "Each operator makes an array of 34 MB. `+=`, `*=` and `/=` do not.",
            "The first operation has to make the result, since `x` must stay as it is.",
        ],
    ),
    practice(
        squared_distances,
        squared_distances_solved,
        lambda rng, size: tuple(values(rng, (n, size[2]), "float64") for n in size[:2]),
        sizes=[(1, 1, 1), (2, 3, 2), (0, 3, 2), (120, 150, 64)],
        atol=1e-9,
        budget={"peak_bytes": 1 * MB, "array_work": 2_700_000},
        hints=["Expand the square of `p - q`.", "Its middle term, for all pairs, is `p @ q.T`."],
    ),
    practice(
        Sigmoid,
        SigmoidSolved,
        lambda rng, size: values(rng, *size),
        sizes=[(0, "float32"), (3, "float64"), (3, "float32"), ((2900, 2900), "float32")],
        budget={"allocations": 0, "array_work": 62 * MILLION},
        hints=[
            "Keep a buffer on `self`, and make it again only when the shape or dtype changes.",
            "Every ufunc takes `out=`: `negative`, `exp`, `add`, `reciprocal`.",
        ],
    ),
    practice(
        softsign,
        softsign_solved,
        lambda rng, n: (values(rng, n), values(rng, n)),
        sizes=[3, 200_000],
        device="sim",
        budget={**ON_THE_DEVICE, "launches": 1},
        hints=["Each operator is a launch.", "`labkit.fuse` works as a decorator."],
    ),
    find_the_line(
        centre_and_score,
        centre_and_score_solved,
        lambda rng, shape: values(rng, shape, "float64"),
        sizes=[(1, 1), (3, 2), (1000, 8)],
        budget={"peak_bytes": 1 * MB, "array_work": 1 * MILLION},
        hints=[
            "Profile it, and compare the bytes that each line allocates with the size of `x`.",
            "One line makes a million values, and keeps a thousand of them.",
            "The diagonal holds each row times itself: `(scaled * scaled).sum(axis=1)`.",
        ],
    ),
]
