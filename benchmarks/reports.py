"""What a full report of the learner's own function costs: measured"""

import functools
import json
import runpy
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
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
    """The best of three reports. Each is of a new file, so that nothing is remembered."""
    functions = "".join(f"def f{i}(x):\n    return x + {i}\n" for i in range(count))
    calls = "".join(f"    x = f{i}(x)\n" for i in range(count))
    times = []
    for attempt in range(3):
        file = folder / f"functions_{count}_{once}_{attempt}.py"
        file.write_text(f"# {file.name}\n{functions}def main(x):\n{calls}", "utf-8")
        report = functools.partial(reported, runpy.run_path(str(file))["main"], once=once)
        times.append(seconds(report, np.ones(10)))
    return min(times)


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
            few, many = (seconds_for_functions(Path(folder), n, once) for n in (100, 1000))
            name = "1,000 small functions over 100" + (", in one cold call" if once else "")
            yield Figure(name, many / few, "×", most=11, detail=f"{many:.1f} s")
