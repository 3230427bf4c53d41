"""Answers to the exercises that run on the simulated GPU."""

from typing import Any

import numpy as np

import labkit
from labkit.devices.arrays import simulated

from .on_cpu import after, assigned

xp = simulated()
COLOURS = [0.5, 1, 2]
fused_softsign = labkit.fuse(lambda x, scale: scale * x / (1 + abs(x)))
fused_divisor = labkit.fuse(lambda x: 1 + abs(x))

REFUSED: dict[str, list[Any]] = {
    "count_correct": [
        lambda s, t: xp.asarray((s.get().argmax(axis=1) == t.get()).sum()),
        lambda s, t: xp.asarray(int((s.argmax(axis=1) == t).sum())),
        lambda s, t: sum((s[i].argmax() == t[i]).astype(int) for i in range(len(s))),
        lambda s, t: xp.asarray(len(t[s.argmax(axis=1) == t])),
        lambda s, t: (xp.stack([row.argmax() for row in s]) == t).sum(),
    ],
    "shrink_to_unit": [
        lambda v: v / max(float(xp.linalg.norm(v)), 1),
        lambda v: v / max(xp.linalg.norm(v), 1),
        lambda v: xp.asarray(v.get() / max(np.linalg.norm(v.get()), 1)),
        lambda v: v / xp.maximum(xp.sqrt(xp.outer(v, v).trace()), 1),
        lambda v: xp.where(xp.linalg.norm(v) > 1, v / xp.maximum(xp.linalg.norm(v), 1), v),
    ],
    "softsign": [
        lambda x, s: x / (1 + abs(x)) * s,
        lambda x, s: s * x / fused_divisor(x),
        lambda x, s: xp.asarray(fused_softsign(x.get(), s.get())),
        lambda x, s: fused_softsign(x, s).copy(),
        lambda x, s: xp.where(x > 0, s * x / (1 + x), s * x / (1 - x)),
    ],
    "rectify": [
        lambda x: xp.asarray(np.maximum(x.get(), 0)),
        lambda x: xp.maximum(x, xp.asarray(np.zeros(x.shape, x.dtype))),
        lambda x: xp.stack([xp.maximum(row, 0) for row in x]),
        lambda x: assigned(xp.zeros_like(x), x > 0, x[x > 0]),
        lambda x: xp.maximum(x, 0) if x.min() < 0 else x.copy(),
    ],
    "share_active": [
        lambda x: (x > 0).get().mean(axis=0),
        lambda x: np.array([float((column > 0).mean()) for column in x.T]),
        lambda x: xp.stack([(column > 0).mean() for column in x.T]).get(),
        lambda x: np.bincount(xp.nonzero(x > 0)[1].get(), minlength=x.shape[1]) / len(x),
        lambda x: (xp.eye(len(x), dtype="f") @ (x > 0).astype("f")).mean(axis=0).get(),
    ],
    "tint": [
        lambda f: xp.asarray(f.get() * np.array(COLOURS, "f")),
        lambda f: f * xp.asarray(np.broadcast_to(np.array(COLOURS, "f"), f.shape)),
        lambda f: xp.stack([frame * xp.asarray(COLOURS, "f") for frame in f]),
        lambda f: xp.stack(list(map(xp.asarray(COLOURS, "f").__mul__, f))),
        lambda f: f * xp.asarray(xp.asarray(COLOURS, "f").get()),
    ],
    "sum_of_positives": [
        lambda x: xp.asarray(x.get().clip(0).sum()),
        lambda x: x[xp.nonzero(x > 0)].sum(),
        lambda x: xp.asarray(float(x.clip(0, None).sum())),
        lambda x: sum(row.clip(0, None).sum() for row in x),
        lambda x: xp.cumsum(xp.sort(x.clip(0, None).ravel()))[-1],
    ],
    "step_losses": [
        lambda y, t: ((y.get() - t.get()) ** 2).mean(axis=1),
        lambda y, t: ((y - t) ** 2).get().mean(axis=1),
        lambda y, t: np.array([float(loss) for loss in ((y - t) ** 2).mean(axis=1)], "f"),
        lambda y, t: xp.stack([(row**2).mean() for row in y - t]).get(),
        lambda y, t: np.diag(((y - t) @ (y - t).T).get()) / y.shape[1],
    ],
    "descend": [
        lambda p, g: xp.asarray(p.get() - 0.1 * g.get()),
        lambda p, g: xp.stack([a - b for a, b in zip(p, 0.1 * g, strict=True)]),
        lambda p, g: xp.stack([p[:, j] - 0.1 * g[:, j] for j in range(p.shape[1])], axis=1),
        lambda p, g: p - 0.1 * g if g.any() else p.copy(),
        lambda p, g: xp.concatenate(
            [p[i : i + 9] - g[i : i + 9] / 10 for i in range(0, len(p), 9)]
        ),
    ],
}

ACCEPTED: dict[str, list[Any]] = {
    "count_correct": [lambda s, t: xp.count_nonzero(xp.argmax(s, axis=1) == t)],
    "shrink_to_unit": [
        lambda v: v / xp.linalg.norm(v).clip(1, None),
        lambda v: v / xp.where((length := xp.sqrt((v * v).sum())) > 1, length, 1),
    ],
    "softsign": [
        lambda x, s: fused_softsign(x, s),
        lambda x, s: labkit.fuse(lambda x, scale: scale * x / (1 + abs(x)))(x, s),
    ],
    "rectify": [lambda x: xp.where(x > 0, x, 0), lambda x: (x + abs(x)) / 2],
    "share_active": [lambda x: (x > 0).sum(axis=0).get() / len(x)],
    "tint": [lambda f: after(type(f).__imul__, f.copy(), xp.asarray(COLOURS, "f"))],
    "sum_of_positives": [
        lambda x: (x * (x > 0)).sum(),
        lambda x: xp.where(x > 0, x, 0).sum(),
        lambda x: (x + abs(x)).sum() / 2,
    ],
    "step_losses": [lambda y, t: (xp.square(y - t).sum(axis=1) / y.shape[1]).get()],
    "descend": [lambda p, g: p - g / 10],
}
