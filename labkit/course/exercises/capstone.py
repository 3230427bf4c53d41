"""Exercises on programs of several stages, where only the costliest is worth fixing."""

import numpy as np

from ...devices import Array
from .practice import MB, MILLION, Random, find_the_line, practice


def score_digits(images: Array, templates: Array) -> Array:
    """How well each image matches each digit's template. Both have a row of 64 pixels each.

    Stage 1 scales every template to length 1. Stage 2 multiplies every image by every template,
    pixel by pixel, and adds up the products.
    """
    scaled = np.empty_like(templates)
    for digit in range(len(templates)):
        total = 0.0
        for pixel in templates[digit].tolist():
            total += pixel * pixel
        scaled[digit] = templates[digit] / total**0.5

    return (images[:, None, :] * scaled).sum(axis=2)


def score_digits_solved(images: Array, templates: Array) -> Array:
    scaled = np.empty_like(templates)
    for digit in range(len(templates)):
        total = 0.0
        for pixel in templates[digit].tolist():
            total += pixel * pixel
        scaled[digit] = templates[digit] / total**0.5

    return images @ scaled.T


def classify(images: Array, first: Array, second: Array) -> Array:
    """The digit that a small network sees in each 8 by 8 image.

    first and second are the weights of its two layers. The best score wins, and the lowest digit
    wins a tie.
    """
    pixels = np.stack([image.flatten() for image in images])
    centred = pixels / 16 - 0.5
    hidden = np.maximum(centred @ first, 0)
    scores = hidden @ second
    return scores.argmax(axis=1)


def classify_solved(images: Array, first: Array, second: Array) -> Array:
    pixels = images.reshape(len(images), -1)
    centred = pixels / 16 - 0.5
    hidden = np.maximum(centred @ first, 0)
    scores = hidden @ second
    return scores.argmax(axis=1)


def images_and_templates(rng: Random, images: int) -> tuple[Array, Array]:
    return rng.random((images, 64), "float32"), rng.random((10, 64), "float32")


def images_and_weights(rng: Random, images: int) -> tuple[Array, ...]:
    """Whole numbers keep every score exact, so that rounding can never change a winner."""
    pixels = rng.integers(0, 17, (images, 8, 8))
    first, second = rng.integers(-3, 4, (64, 32)), rng.integers(-3, 4, (32, 10))
    return tuple(array.astype("float32") for array in (pixels, first, second))


EXERCISES = [
    practice(
        score_digits,
        score_digits_solved,
        images_and_templates,
        sizes=[1, 3, 3000],
        # There are steps enough for stage 1 to stay as it is.
        budget={"python_steps": 3000, "peak_bytes": 2 * MB, "array_work": 3 * MILLION},
        hints=[
            "Profile it first. If a stage took no time at all, how much would that save?",
            "Stage 2 writes out 64 products for every pair, only to add them up again.",
            "Multiplying pairs of rows and adding up is a matrix product: `images @ scaled.T`.",
        ],
    ),
    find_the_line(
        classify,
        classify_solved,
        images_and_weights,
        sizes=[1, 3, 3000],
        budget={"python_steps": 200, "array_work": 3 * MILLION},
        hints=[
            "Profile it. Is the line with the most arithmetic the one that takes the most time?",
            "One line does no arithmetic at all, but makes a call for every image.",
            "`images.reshape(len(images), -1)` gives every image as a row, and copies nothing.",
        ],
    ),
]
