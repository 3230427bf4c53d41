"""Exercises on checking the values, and on measuring before changing anything."""

import numpy as np

from ...devices import Array
from .practice import MILLION, find_the_line, floats, practice


def variance_of_readings(readings: Array) -> float:
    """The mean squared distance of the readings from their mean.

    They are air pressures in float32, and all are close to 101,325 pascals.
    """
    mean = sum(float(reading) for reading in readings) / len(readings)
    total = 0.0
    for reading in readings:
        total += (float(reading) - mean) ** 2
    return total / len(readings)


def variance_of_readings_solved(readings: Array) -> float:
    distances = readings - readings.mean()
    return (distances * distances).mean()


def scale_by_peak(sound: Array) -> Array:
    """A recording, centred on 0, scaled to just fit between -1 and 1, and faded in."""
    centred = sound - sound.mean()
    loudness = np.abs(centred)
    peak = np.sort(loudness)[-1]
    scaled = centred / peak
    for i in range(min(20, len(scaled))):
        scaled[i] = scaled[i] * i / 20
    return scaled


def scale_by_peak_solved(sound: Array) -> Array:
    centred = sound - sound.mean()
    loudness = np.abs(centred)
    peak = loudness.max()
    scaled = centred / peak
    for i in range(min(20, len(scaled))):
        scaled[i] = scaled[i] * i / 20
    return scaled


EXERCISES = [
    practice(
        variance_of_readings,
        variance_of_readings_solved,
        lambda rng, n: rng.normal(101_325, 5, n).astype("float32"),
        sizes=[2, 5, 20_000],
        edge_cases=[floats(101_324, 101_326)],
        # Loose enough for a mean that is rounded to float32, which is off by about 0.01.
        rtol=1e-3,
        atol=1e-2,
        budget={"array_work": 2 * MILLION},
        forbid="scalar-indexing",
        hints=[
            "float32 keeps about seven digits. The square of a reading has eleven, so "
            "`mean(x * x) - mean(x) ** 2` loses the very digits that hold the answer.",
            "Subtract the mean from the whole array first, and square what is left.",
        ],
    ),
    find_the_line(
        scale_by_peak,
        scale_by_peak_solved,
        lambda rng, n: rng.standard_normal(n, "float32"),
        sizes=[3, 30, 200_000],
        atol=1e-5,
        budget={"python_steps": 200, "array_work": 4 * MILLION},
        hints=[
            "Do not guess: profile it, and read each line's share of the time.",
            "Which line works out far more than the rest of the function uses?",
            "Sorting puts every value in its place. `loudness.max()` finds the one that is needed.",
        ],
    ),
]
