"""From rounds of times to an interval and a verdict, assuming nothing about the noise."""

import functools
import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from ..data import Verdict

CONFIDENCE = 0.99
FEWEST_ROUNDS = 8  # with fewer, even the full range is not a 99% interval
# Identical code in other memory can differ by a few percent, however steady the clock is.
MARGIN = 1.05


class Speedup(NamedTuple):
    value: float
    interval: tuple[float, float] | None
    verdict: Verdict


@functools.cache
def _left_out(count: int) -> int:
    """How many samples may be dropped from each end, by the sign test."""
    tail, dropped = 1, 0
    while 2 * (tail + math.comb(count, dropped + 1)) / 2**count <= 1 - CONFIDENCE:
        dropped += 1
        tail += math.comb(count, dropped)
    return dropped


def median_interval(samples: Sequence[float]) -> tuple[float, float]:
    ordered, dropped = sorted(samples), _left_out(len(samples))
    return ordered[dropped], ordered[-1 - dropped]


def speedup(baseline: Sequence[float], variant: Sequence[float]) -> Speedup:
    """The two are paired by round, so that a slow spell of the machine hits both alike."""
    ratios = [a / b for a, b in zip(baseline, variant, strict=True)]
    value = median(baseline) / median(variant)
    low, high = median_interval(ratios)
    low, high = min(low, value), max(high, value)
    verdict: Verdict = "inconclusive"
    if low > 1 and min(value, median(ratios)) > MARGIN:
        verdict = "faster"
    elif high < 1 and max(value, median(ratios)) < 1 / MARGIN:
        verdict = "slower"
    return Speedup(value, (low, high), verdict)


def modelled(baseline: float, variant: float) -> Speedup:
    """A model has no noise, and so no interval."""
    value = max(baseline, 1e-9) / max(variant, 1e-9)
    verdict: Verdict = (
        "faster" if value > MARGIN else "slower" if value < 1 / MARGIN else "inconclusive"
    )
    return Speedup(value, None, verdict)


def is_settled(result: Speedup) -> bool:
    """Whether more rounds are unlikely to change the verdict."""
    low, high = result.interval or (result.value, result.value)
    return low > MARGIN or high < 1 / MARGIN or (low > 1 / MARGIN and high < MARGIN)
