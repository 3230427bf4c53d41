"""Answers to the capstone's exercise in two stages, of which only the second is worth fixing."""

from typing import Any

import numpy as np

from labkit.devices import Array

from .edited import edited

STAGE_2 = "(images[:, None, :] * scaled).sum(axis=2)"


def unit(templates: Array) -> Array:
    """Stage 1, made as fast as it can be."""
    return templates / np.linalg.norm(templates, axis=1, keepdims=True)


REFUSED: dict[str, list[Any]] = {
    "score_digits": [
        lambda images, t: (images[:, None, :] * unit(t)).sum(axis=2),
        lambda images, t: (images[:, None, :] * t).sum(axis=2) / np.linalg.norm(t, axis=1),
        lambda images, t: np.stack([(images * row).sum(axis=1) for row in unit(t)], axis=1),
        lambda images, t: np.array(list(map(unit(t).dot, images))),
        edited("score_digits", {STAGE_2: "np.array([scaled @ image for image in images])"}),
    ]
}

ACCEPTED: dict[str, list[Any]] = {
    "score_digits": [
        lambda images, t: images @ unit(t).T,
        edited("score_digits", {STAGE_2: "np.einsum('ip,dp->id', images, scaled)"}),
        edited("score_digits", {STAGE_2: "np.stack([images @ row for row in scaled], axis=1)"}),
    ]
}
