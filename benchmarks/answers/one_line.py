"""Answers to the exercises in which the learner must find the slow line.

Each is written as its changes to the starter: the old text, and then the new.
"""

from typing import Any

from .edited import edited

Changes = dict[str, str]
DISTANCE = "np.sum((points[i] - centres[k]) ** 2)"
COLUMN_SUMS = "np.array([column.sum() for column in image.T])"
FLATTENED = "np.stack([image.flatten() for image in images])"
DIAGONAL = "np.diag(scaled @ scaled.T)"

# These improve an innocent line, or reword the guilty one and leave its cause.
MISSES: dict[str, list[Changes]] = {
    "temperature_summary": [
        {"np.sqrt(((celsius - mean) ** 2).sum() / len(celsius))": "celsius.std()"},
        {"(fahrenheit - 32) * 5 / 9": "(fahrenheit - 32) * (5 / 9)"},
        {"max(celsius)": "max(celsius.tolist())"},
        {"max(celsius)": "np.sort(celsius)[-1]"},
    ],
    "brightness_profile": [
        {"np.sort(profile)": "np.partition(profile, len(profile) // 2)"},
        {"(padded[:-2] + padded[1:-1] + padded[2:]) / 3": "np.convolve(padded, [1, 1, 1])[2:-2]"},
        {COLUMN_SUMS: "np.apply_along_axis(np.sum, 0, image)"},
    ],
    "scale_by_peak": [
        {"scaled[i] = scaled[i] * i / 20": "scaled[i] *= i / 20"},
        {"centred / peak": "np.divide(centred, peak, out=centred)"},
        {"np.sort(loudness)[-1]": "loudness[np.argsort(loudness)[-1]]"},
    ],
    "mean_confidence": [
        {"probabilities[np.arange(len(scores)), best]": "probabilities.max(axis=1)"},
        {"scores - scores.max(axis=1, keepdims=True)": "scores"},
        {"np.vectorize(math.exp)": "np.vectorize(math.exp, otypes=[float])"},
        {"np.vectorize(math.exp)(shifted)": "np.frompyfunc(math.exp, 1, 1)(shifted).astype(float)"},
    ],
    "nearest_centre": [
        {"np.zeros": "np.empty"},
        {"@numba.njit": "@numba.njit(fastmath=True)", "np.inf": "1e300"},
        {DISTANCE: "np.linalg.norm(points[i] - centres[k])"},
    ],
    "centre_and_score": [
        {"(centred * centred).sum(axis=0) / len(x)": "x.var(axis=0)"},
        {"scaled = centred / np": "scaled = centred; scaled /= np"},
        {DIAGONAL: "(scaled @ scaled.T).diagonal()"},
    ],
    "hidden_layer": [
        {"(centred**2).mean(axis=0)": "x.var(axis=0)"},
        {"scaled @ weights": "np.dot(scaled, weights)"},
        {"y[y < 0] = 0": "y = np.where(y < 0, 0, y)"},
    ],
    "mean_gain": [
        {"rose.sum()": "xp.count_nonzero(rose)"},
        {"xp.maximum(rose.sum(), 1)": "max(int(rose.sum()), 1)"},
        {"change[rose]": "change[xp.nonzero(rose)]"},
    ],
    "damped_states": [
        {"np.tanh(keep * h + x)": "np.tanh(keep * h + x).astype(xs.dtype)"},
        {"np.tanh(keep * h + x)": "np.tanh(keep * h + x, out=h)"},
        {"h = np.tanh(keep * h + x)": "h *= keep; h += x; np.tanh(h, out=h)"},
        {"np.exp(-1 / 10)": "1 / np.exp(0.1)"},
    ],
    "classify": [
        {"pixels / 16 - 0.5": "pixels * 0.0625 - 0.5"},
        {"np.maximum(centred @ first, 0)": "(centred @ first).clip(0)"},
        {FLATTENED: "np.array([image.ravel() for image in images])"},
    ],
    "similar_pairs": [
        {"np.argwhere(np.triu(similar, k=1))": "np.transpose(np.nonzero(np.triu(similar, k=1)))"},
        {"counts[:, None] + counts[None, :]": "np.add.outer(counts, counts)"},
        {"bought @ bought.T": "np.einsum('ik,jk', bought, bought)"},
    ],
}

FIXES: dict[str, list[Changes]] = {
    "temperature_summary": [
        {"max(celsius)": "np.max(celsius)"},
        {"max(celsius)": "celsius[celsius.argmax()]"},
        {
            "max(celsius)": "np.nanmax(celsius)",
            "np.sqrt(((celsius - mean) ** 2).sum() / len(celsius))": "celsius.std()",
        },
    ],
    "brightness_profile": [
        {COLUMN_SUMS: "image.T.mean(axis=1)"},
        {COLUMN_SUMS: "np.ones(len(image), image.dtype) @ image"},
        {COLUMN_SUMS: "sum(row for row in image)"},
        {COLUMN_SUMS: "np.zeros(image.shape[1])\n    for row in image:\n        profile += row"},
    ],
    "scale_by_peak": [
        {"np.sort(loudness)[-1]": "loudness[loudness.argmax()]"},
        {"np.sort(loudness)[-1]": "np.partition(loudness, -1)[-1]"},
        {"np.sort(loudness)[-1]": "max(centred.max(), -centred.min())"},
    ],
    "mean_confidence": [
        {"np.vectorize(math.exp)(shifted)": "np.exp(shifted, out=shifted)"},
        {"np.vectorize(math.exp)(shifted)": "math.e**shifted"},
    ],
    "nearest_centre": [
        {DISTANCE: " + ".join(f"(points[i, {a}] - centres[k, {a}]) ** 2" for a in range(3))},
        {DISTANCE: " + ".join(f"(points[i][{a}] - centres[k][{a}]) ** 2" for a in range(3))},
    ],
    "centre_and_score": [
        {DIAGONAL: "np.einsum('ij,ij->i', scaled, scaled)"},
        {DIAGONAL: "np.linalg.norm(scaled, axis=1) ** 2"},
    ],
    "hidden_layer": [
        {"y[y < 0] = 0": "y = np.maximum(y, 0)"},
        {"y[y < 0] = 0": "y = y.clip(0, None)"},
        {"y[y < 0] = 0": "y *= y > 0"},
        {"y[y < 0] = 0": "y = (y + abs(y)) / 2"},
    ],
    "mean_gain": [
        {"change[rose]": "xp.where(rose, change, 0)"},
        {"change[rose]": "xp.maximum(change, 0)"},
        {"change[rose]": "change.clip(0, None)"},
    ],
    "damped_states": [
        {"np.exp(-1 / 10)": "float(np.exp(-1 / 10))"},
        {"np.exp(-1 / 10)": "np.exp(np.float32(-1 / 10))"},
        {"np.exp(-1 / 10)": "np.exp(-1 / 10).astype(xs.dtype)"},
    ],
    "classify": [
        {FLATTENED: "images.reshape(-1, 64)"},
        {FLATTENED: "images.flatten().reshape(len(images), 64)"},
    ],
    "similar_pairs": [
        {"bought @ bought.T": "bought.astype(float) @ bought.T.astype(float)"},
        {"bought @ bought.T": "(bought.astype(float) @ bought.T).astype(int)"},
        {"bought @ bought.T": "np.matmul(bought * 1.0, bought.T * 1.0)"},
    ],
}


def answers(changes_by_name: dict[str, list[Changes]]) -> dict[str, list[Any]]:
    return {
        name: [edited(name, changes) for changes in versions]
        for name, versions in changes_by_name.items()
    }


REFUSED, ACCEPTED = answers(MISSES), answers(FIXES)
