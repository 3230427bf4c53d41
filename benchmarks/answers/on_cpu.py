"""Answers to the exercises that run on the CPU."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import signal, special
from scipy.spatial.distance import cdist

from labkit.devices import Array

Function = Callable[..., Any]
TENTH = np.float32(0.1)
TABLE = np.arange(256, dtype="float32") / 255


def assigned(array: Array, key: Any, values: Any) -> Array:
    array[key] = values
    return array


def after(change: Function, array: Array, *args: Any, **keywords: Any) -> Array:
    """The array, once a function that returns nothing has changed it."""
    change(array, *args, **keywords)
    return array


def clamp_by_positions(x: Array) -> Array:
    y = x.copy()
    y[np.where(y > 1)] = 1
    y[np.where(y < -1)] = -1
    return y


def add_by_positions(total: Array, extra: Array, mask: Array) -> Array:
    y, at = total.copy(), np.nonzero(mask)
    y[at] += extra[at]
    return y


def standardize_in_place(x: Array, mean: Array, std: Array, gamma: Array, beta: Array) -> Array:
    y = x - mean
    y /= std
    y *= gamma
    y += beta
    return y


def standardize_a_copy(x: Array, mean: Array, std: Array, gamma: Array, beta: Array) -> Array:
    y = x.copy()
    y -= mean
    y /= std
    y *= gamma
    y += beta
    return y


def standardize_by_power(x: Array, mean: Array, std: Array, gamma: Array, beta: Array) -> Array:
    y = np.broadcast_to(std, x.shape) ** -1.0001
    y *= std**0.0001 * gamma
    y *= x
    y += beta - mean * gamma / std
    return y


def standardize_by_rows(x: Array, mean: Array, std: Array, gamma: Array, beta: Array) -> Array:
    y = np.empty_like(x)
    for i in range(len(x)):
        y[i] = gamma * (x[i] - mean) / std + beta
    return y


def sigmoid_layer(compute: Function) -> type:
    """A layer that keeps its buffers, and calls compute(x, y, mask) to fill y."""

    class Sigmoid:
        y = np.empty(0)

        def forward(self, x: Array) -> Array:
            if (self.y.shape, self.y.dtype) != (x.shape, x.dtype):
                self.y, self.mask = np.empty_like(x), np.empty(x.shape, bool)
            compute(x, self.y, self.mask)
            return self.y

    return Sigmoid


def one_over_one_plus(y: Array) -> None:
    y += 1
    np.divide(1, y, out=y)


def sigmoid_by_sign(x: Array, y: Array, mask: Array) -> None:
    np.exp(np.negative(np.abs(x, out=y), out=y), out=y)
    one_over_one_plus(y)
    np.subtract(1, y, out=y, where=np.less(x, 0, out=mask))


def max_layer(choose: Function) -> type:
    """A layer that keeps its buffers, and calls choose(out, mask, if_true, if_false)."""

    class MaxOfTwo:
        y = np.empty(0)

        def forward(self, a: Array, b: Array) -> Array:
            if self.y.shape != a.shape:
                self.y, self.da, self.db, self.zeros = np.zeros((4, *a.shape), a.dtype)
                self.b_wins = np.empty(a.shape, bool)
            np.greater(b, a, out=self.b_wins)
            return np.maximum(a, b, out=self.y)

        def backward(self, grad: Array) -> tuple[Array, Array]:
            choose(self.db, self.b_wins, grad, self.zeros)
            return np.subtract(grad, self.db, out=self.da), self.db

    return MaxOfTwo


def smooth_from(state: Array, xs: Array, keep: Any = 0.9) -> Array:
    for x in xs:
        state = keep * state + 0.1 * x
    return state


def decay(steps: int) -> Array:
    return 0.1 * 0.9 ** np.arange(steps - 1, -1, -1)


def states_joined_by(join: Function) -> Function:
    def all_states(xs: Array) -> Array:
        h, states = np.zeros(xs.shape[1], xs.dtype), xs[:0]
        for x in xs:
            h = np.tanh(h + x)
            states = join(states, h)
        return states

    return all_states


def states_in_a_list(xs: Array, tanh: Function = np.tanh) -> Array:
    h, states = np.zeros(xs.shape[1], xs.dtype), []
    for x in xs:
        h = tanh(h + x)
        states.append(h)
    return np.array(states).reshape(xs.shape)


def bytes_scaled_in_place(image: Array) -> Array:
    y = image.astype("float32")
    y /= 255
    return y


def squares_of(values: Array) -> Array:
    return (values**2).sum(axis=1).astype(float)


REFUSED: dict[str, list[Any]] = {
    "differences": [
        lambda x: np.array([b - a for a, b in itertools.pairwise(x)]),
        lambda x: np.vectorize(np.subtract, "f")(x[1:], x[:-1]),
        lambda x: x[1:].astype(object) - x[:-1],
        lambda x: np.fromiter(map(np.subtract, x[1:], x[:-1]), x.dtype),
        lambda x: np.frompyfunc(np.subtract, 2, 1)(x[1:], x[:-1]).astype(x.dtype),
    ],
    "target_scores": [
        lambda s, t: np.array([row[i] for row, i in zip(s, t, strict=True)], s.dtype),
        lambda s, t: np.fromiter(map(np.take, s, t), s.dtype),
        lambda s, t: np.vectorize(lambda i: s[i, t[i]], "f")(np.arange(len(s))),
        lambda s, t: (s.astype(object) * (t[:, None] == np.arange(4))).sum(1).astype(s.dtype),
        lambda s, t: np.sort(np.where(t[:, None] == np.arange(4), s, np.inf))[:, 0],
    ],
    "confusion": [
        lambda t, p: np.array(
            [[np.sum((t == i) & (p == j)) for j in range(10)] for i in range(10)]
        ),
        lambda t, p: np.array([*map((10 * t + p).tolist().count, range(100))]).reshape(10, 10),
        lambda t, p: ((10 * t + p)[:, None] == np.arange(100)).sum(0).reshape(10, 10),
        lambda t, p: (np.eye(10, dtype=int)[t, :, None] * np.eye(10, dtype=int)[p, None]).sum(0),
        lambda t, p: np.bincount(np.array([*map(int, 10 * t + p)], int), None, 100).reshape(10, 10),
    ],
    "column_ranges": [
        lambda x: np.array([np.ptp(column) for column in x.T]),
        lambda x: np.array(list(map(np.ptp, x.T))),
        lambda x: np.apply_along_axis(np.ptp, 0, x),
        lambda x: np.sort(x, axis=0)[-1] - np.sort(x, axis=0)[0],
        lambda x: np.diff(np.percentile(x, [0, 100], axis=0), axis=0)[0],
        lambda x: np.maximum.accumulate(x)[-1] - np.minimum.accumulate(x)[-1],
    ],
    "sum_of_squares": [
        lambda x: np.square(x).sum(),
        lambda x: math.fsum(np.square(x).data),
        lambda x: np.hypot.reduce(x) ** 2,
        lambda x: x.copy() @ x,
        lambda x: np.einsum("i,i", x, x, dtype=np.complex128).real,
    ],
    "standardize": [
        lambda x, m, s, g, b: x * (g / s) + (b - m * g / s),
        lambda x, m, s, g, b: (x - m) @ np.diag(g / s) + b,
        lambda x, m, s, g, b: after(
            np.ndarray.__iadd__, np.einsum("ij,jk", x, np.diag(g / s)), b - m * g / s
        ),
        standardize_by_power,
        standardize_by_rows,
    ],
    "squared_distances": [
        lambda p, q: np.linalg.norm(p[:, None] - q, axis=2) ** 2,
        lambda p, q: np.array([((row - q) ** 2).sum(1) for row in p]).reshape(len(p), len(q)),
        lambda p, q: np.einsum("ijk,ijk->ij", *[p[:, None] - q] * 2),
        lambda p, q: sum((p[:, k, None] - q[:, k]) ** 2 for k in range(p.shape[1])),
        lambda p, q: cdist(p, q, lambda a, b: (a - b) @ (a - b)),
    ],
    "Sigmoid": [
        sigmoid_layer(lambda x, y, _: np.copyto(y, 1 / (1 + np.exp(-x)))),
        sigmoid_layer(lambda x, y, _: one_over_one_plus(np.exp(-x, out=y))),
        sigmoid_layer(lambda x, y, _: one_over_one_plus(np.power(1 / math.e, x, out=y))),
        sigmoid_layer(lambda x, y, _: special.expit(x, out=y)),
        sigmoid_layer(sigmoid_by_sign),
    ],
    "leaky": [
        lambda x: np.stack([x, x / 10], axis=-1).max(axis=-1),
        lambda x: np.where(x > 0, x, x / 10),
        lambda x: np.select([x > 0], [x], x / 10),
        lambda x: np.choose(x > 0, [x / 10, x]),
        lambda x: after(np.copyto, x.copy(), 0.1 * x, where=x < 0),
        lambda x: np.multiply(x, 0.1, out=x.copy(), where=x < 0),
        lambda x: np.piecewise(x, [x < 0], [lambda v: v / 10, lambda v: v]),
        lambda x: x * 0.1 ** (x < 0),
    ],
    "leaky_gradient": [
        lambda x, g: np.where(x > 0, g, g / 10),
        lambda x, g: np.select([x > 0], [g], g / 10),
        lambda x, g: g * np.choose(x > 0, [TENTH, 1]),
        lambda x, g: g * np.array([0.1, 1], "float32")[(x > 0).astype(int)],
        lambda x, g: g * (0.1 + 0.9 * np.heaviside(x, 0)),
        lambda x, g: assigned(g / 10, np.where(x > 0), g[np.where(x > 0)]),
    ],
    "clamp": [
        clamp_by_positions,
        lambda x: np.where(x > 1, 1, np.where(x < -1, -1, x)),
        lambda x: np.select([x > 1, x < -1], [1, -1], x),
        lambda x: np.choose((x > 1) + 2 * (x < -1), [x, 1, -1]),
        lambda x: np.median([x, np.ones_like(x), -np.ones_like(x)], axis=0),
        lambda x: np.interp(x, [-1, 1], [-1, 1]),
    ],
    "add_where": [
        add_by_positions,
        lambda t, e, m: np.where(m, t + e, t),
        lambda t, e, m: t + np.select([m], [e]),
        lambda t, e, m: np.choose(m, [t, t + e]),
        lambda t, e, m: np.add(t, e, out=t.copy(), where=m),
        lambda t, e, m: t + np.ma.array(e, mask=~m).filled(0),
    ],
    "MaxOfTwo": [
        max_layer(lambda out, mask, a, b: np.copyto(out, np.where(mask, a, b))),
        max_layer(lambda out, mask, a, b: np.copyto(assigned(out, ..., b), a, where=mask)),
        max_layer(lambda out, mask, a, b: np.putmask(assigned(out, ..., b), mask, a)),
        max_layer(lambda out, mask, a, b: np.choose(mask, [b, a], out=out)),
        max_layer(lambda out, mask, a, b: np.copyto(out, a * mask)),
    ],
    "smooth": [
        lambda xs: smooth_from(np.zeros(xs.shape[1]), xs).astype("float32"),
        lambda xs: smooth_from(np.zeros_like(xs[0]), xs, np.float64(0.9)),
        lambda xs: smooth_from(np.zeros(xs.shape[1]), xs.astype(float)),
        lambda xs: signal.lfilter([TENTH], np.array([1, -0.9], "float32"), xs, axis=0)[-1],
        lambda xs: np.cumsum(decay(len(xs)).astype("float32")[:, None] * xs, axis=0)[-1],
    ],
    "to_unit_range": [
        lambda x: TABLE[x],
        lambda x: TABLE.take(x),
        lambda x: (x / 255).astype("float32"),
        lambda x: x.astype("float32") / 255,
        lambda x: np.interp(x, [0, 255], [0, 1]),
        lambda x: np.divide(x, 255, out=np.empty(x.shape, "float32")),
    ],
    "all_states": [
        states_joined_by(lambda states, h: np.append(states, [h], axis=0)),
        states_joined_by(lambda states, h: np.concatenate([states, h[None]])),
        states_joined_by(lambda states, h: np.array([*states, h])),
        states_joined_by(lambda states, h: np.insert(states, len(states), h, axis=0)),
        lambda xs: states_in_a_list(xs, np.vectorize(math.tanh, "f")),
    ],
    "project": [
        lambda xs, w, b: np.array([w @ x + b for x in xs], "f").reshape(-1, 5),
        lambda xs, w, b: np.array(list(map(w.dot, xs)), "f").reshape(-1, 5) + b,
        lambda xs, w, b: np.apply_along_axis(w.dot, 1, xs) + b if len(xs) else xs @ w.T,
        lambda xs, w, b: np.eye(len(xs), dtype="f") @ xs @ w.T + b,
        lambda xs, w, b: (xs.astype(object) @ w.T + b).astype("f"),
    ],
    "weighted_scores": [
        lambda r, w: squares_of((r[:, 1:] * w).astype(float)),
        lambda r, w: (r[:, 1:] ** 2 @ w**2).astype(float),
        lambda r, w: np.array([sum((row[1:] * w) ** 2) for row in r]),
        lambda r, w: squares_of(np.array([row[1:] for row in r.tolist()]) * w),
        lambda r, w: squares_of(r[:, 1:].astype(str).astype(float) * w),
    ],
    "two_step_paths": [
        lambda a: (a[:, :, None] * a).sum(axis=1),
        lambda a: np.einsum("ij,jk", a, a),
        lambda a: np.linalg.matrix_power(a, 2),
        lambda a: a.astype("int32") @ a.astype("int32"),
        lambda a: (a.astype("float16") @ a.astype("float16")).astype(int),
        lambda a: np.einsum("ij,jk", a.astype(float), a.astype(float)),
    ],
    "attention": [
        lambda q, k: (q[:, :, None] * k[:, None]).sum(axis=3),
        lambda q, k: np.einsum("bqd,bdk->bqk", q, k.swapaxes(1, 2)),
        lambda q, k: np.einsum("bqbk->bqk", np.tensordot(q, k, (2, 2))),
        lambda q, k: np.array([[b @ row for row in a] for a, b in zip(q, k, strict=True)]),
        lambda q, k: np.vecdot(q[:, :, None], k[:, None]),
    ],
    "row_lengths": [
        lambda x: np.sqrt(np.diag(x @ x.T)),
        lambda x: np.array(list(map(np.linalg.norm, x))),
        lambda x: np.array([np.sqrt(row @ row) for row in x]),
        lambda x: np.vectorize(np.linalg.norm, signature="(n)->()")(x),
        lambda x: np.sqrt(np.apply_along_axis(np.sum, 1, x * x)),
    ],
}

ACCEPTED: dict[str, list[Any]] = {
    "differences": [np.diff, lambda x: (np.roll(x, -1) - x)[:-1]],
    "target_scores": [
        lambda s, t: np.take_along_axis(s, t[:, None], 1)[:, 0],
        lambda s, t: np.choose(t, s.T),
        lambda s, t: (s * np.eye(4, dtype="f")[t]).sum(axis=1),
    ],
    "confusion": [
        lambda t, p: after(np.add.at, np.zeros((10, 10), int), (t, p), 1),
        lambda t, p: np.histogram2d(t, p, 10, [[0, 10], [0, 10]])[0].astype(int),
        lambda t, p: (np.eye(10)[t].T @ np.eye(10)[p]).astype(int),
    ],
    "column_ranges": [
        lambda x: np.nanmax(x, axis=0) - np.nanmin(x, axis=0),
        lambda x: np.ptp(x, axis=0),
        lambda x: np.maximum.reduce(x) - np.minimum.reduce(x),
    ],
    "sum_of_squares": [
        lambda x: np.einsum("i,i", x, x),
        lambda x: np.linalg.norm(x) ** 2,
        lambda x: np.vdot(x, x),
    ],
    "standardize": [standardize_in_place, standardize_a_copy],
    "squared_distances": [
        lambda p, q: cdist(p, q, "sqeuclidean"),
        lambda p, q: (
            np.add.outer((p**2).sum(1), (q**2).sum(1)) - 2 * np.einsum("ik,jk", p, q, optimize=True)
        ),
    ],
    "Sigmoid": [
        sigmoid_layer(lambda x, y, _: one_over_one_plus(np.exp(np.multiply(x, -1, out=y), out=y))),
    ],
    "leaky": [
        lambda x: np.maximum(x, 0) + 0.1 * np.minimum(x, 0),
        lambda x: x * (0.1 + 0.9 * (x > 0)),
        lambda x: 0.55 * x + 0.45 * abs(x),
    ],
    "leaky_gradient": [
        lambda x, g: g * np.maximum(np.sign(x), 0.1),
        lambda x, g: g * (x > 0) + 0.1 * g * (x <= 0),
        lambda x, g: g * (0.1 + 0.9 * (x > 0)),
    ],
    "clamp": [
        lambda x: np.sign(x) * np.minimum(abs(x), 1),
        lambda x: np.minimum(np.maximum(x, -1), 1),
        lambda x: np.copysign(np.fmin(abs(x), 1), x),
    ],
    "add_where": [lambda t, e, m: t + e * m.astype(float), lambda t, e, m: (t + e) * m + t * ~m],
    "MaxOfTwo": [max_layer(lambda out, mask, a, _: np.multiply(a, mask, out=out))],
    "smooth": [
        lambda xs: smooth_from(np.zeros_like(xs[0]), xs),
        lambda xs: decay(len(xs)).astype("float32") @ xs,
    ],
    "to_unit_range": [lambda x: np.divide(x, 255, dtype="float32"), bytes_scaled_in_place],
    "all_states": [states_in_a_list],
    "project": [
        lambda xs, w, b: np.einsum("tf,of->to", xs, w) + b,
        lambda xs, w, b: (xs[:, None] * w).sum(axis=2) + b,
    ],
    "weighted_scores": [lambda r, w: np.asarray(r[:, 1:], float) ** 2 @ w**2],
    "two_step_paths": [
        lambda a: (a.astype(float) @ a.astype(float)).astype(int),
        lambda a: np.linalg.matrix_power(a.astype(float), 2).round().astype(int),
    ],
    "attention": [
        lambda q, k: np.einsum("bqd,bkd->bqk", q, k, optimize=True),
        lambda q, k: np.stack([a @ b.T for a, b in zip(q, k, strict=True)]),
    ],
    "row_lengths": [
        lambda x: np.sqrt((x * x).sum(axis=1)),
        lambda x: np.sqrt(np.einsum("ij,ij->i", x, x)),
        lambda x: np.hypot.reduce(x, axis=1, initial=0),
    ],
}
