"""The size at which a GPU overtakes the CPU."""

import math
from collections.abc import Iterable

from ..data import Crossover, Point


def crossovers(points: Iterable[Point]) -> tuple[Crossover, ...]:
    gains: dict[str, list[tuple[Point, float]]] = {}
    for point in sorted(points, key=lambda point: point.x):
        for variant in point.variants:
            if variant.name in point.cpu_seconds and variant.seconds:
                gain = math.log(point.cpu_seconds[variant.name] / variant.seconds)
                gains.setdefault(variant.name, []).append((point, gain))
    return tuple(_crossover(name, curve) for name, curve in gains.items())


def _crossover(name: str, curve: list[tuple[Point, float]]) -> Crossover:
    behind = [i for i, (_, gain) in enumerate(curve) if gain <= 0]
    if not behind:
        return Crossover(name, None, curve[0][0].size, None)
    if behind[-1] == len(curve) - 1:
        return Crossover(name, curve[-1][0].size, None, None)
    (before, loss), (after, gain) = curve[behind[-1] : behind[-1] + 2]
    x = before.x * (after.x / before.x) ** (loss / (loss - gain))  # a straight line on log axes
    return Crossover(name, before.size, after.size, x)
