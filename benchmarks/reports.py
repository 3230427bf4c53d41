"""What a full report of the learner's own function costs: measured"""

import functools
import json
import runpy
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np

import labkit
from labkit.devices import Array

from .figure import Figure


def elements(x: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i] * x[i]
    return total


def rows(x: Array) -> list[float]:
    return [np.sqrt(row * row + 1).sum() for row in x.reshape(-1, 8)]


def vectorised(x: Array) -> Array:
    y = np.exp(-x * x)
    y[x < 0.5] = 0
    return np.cumsum(y)


def seconds(function: Callable[..., Any], *args: Any) -> float:
    start = perf_counter()
    function(*args)
    return perf_counter() - start


def reported(function: Callable[..., Any], x: Array, once: bool = False) -> str:
    return labkit.profile(function, args=(x,), once=once).to_html()


def seconds_for_functions(folder: Path, count: int, once: bool) -> float:
    """Each report is of a new file, so that nothing is remembered from another."""
    functions = "".join(f"def f{i}(x):\n    return x + {i}\n" for i in range(count))
    calls = "".join(f"    x = f{i}(x)\n" for i in range(count))
    file = folder / f"functions_{len(list(folder.iterdir()))}.py"
    file.write_text(f"# {file.name}\n{functions}def main(x):\n{calls}", "utf-8")
    report = functools.partial(reported, runpy.run_path(str(file))["main"], once=once)
    return seconds(report, np.ones(10))


def growth_with_functions(folder: Path, once: bool) -> tuple[float, float]:
    """The median ratio of three pairs, since the machine's speed drifts, and the longer time."""
    pairs = [[seconds_for_functions(folder, n, once) for n in (100, 1000)] for _ in range(3)]
    return median(many / few for few, many in pairs), median(many for _, many in pairs)


def figures() -> Iterator[Figure]:
    draw = np.random.default_rng(0).random
    reported(elements, draw(8))
    for function in (elements, rows, vectorised):
        name, trial = function.__name__, draw(400_000)
        size = 8 * int(trial.size * 0.1 / min(seconds(function, trial) for _ in range(3)) / 8)
        x, tenth = draw(size), draw(size // 80 * 8)
        plain = min(seconds(function, x) for _ in range(3))
        full = min(seconds(reported, function, x) for _ in range(2))
        detail = f"it took {plain * 1e3:.0f} ms"
        yield Figure(f"{name}: report of a 100 ms function", full, " s", most=1.5, detail=detail)
        growth = full / min(seconds(reported, function, tenth) for _ in range(2))
        yield Figure(f"{name}: its time at ten times the work", growth, "×", most=10)
        reports = [labkit.profile(function, args=(each,)) for each in (x, tenth)]
        large, small = (len(json.dumps(report.to_dict())) for report in reports)
        yield Figure(f"{name}: its size at ten times the work", large / small, "×", most=1.05)
        once = labkit.profile(function, args=(x,), once=True).first_seconds or 0
        yield Figure(f"{name}: one cold call over a plain one", once / plain, "×")
    with tempfile.TemporaryDirectory() as folder:
        for once in (False, True):
            growth, many = growth_with_functions(Path(folder), once)
            name = "1,000 small functions over 100" + (", in one cold call" if once else "")
            yield Figure(name, growth, "×", most=11, detail=f"{many:.1f} s")
