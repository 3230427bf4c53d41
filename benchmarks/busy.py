"""What a profile says while other programs keep every core busy: measured"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from threadpoolctl import threadpool_limits

import labkit
from labkit.devices import Array
from labkit.measure.timing.contention import BUSY

from .figure import Figure

TRIALS = 20
CORES = os.cpu_count() or 1


@contextmanager
def busy_cores() -> Iterator[None]:
    """Two programs for each core, so that no core is left to this one."""
    with ExitStack() as stack:
        for _ in range(2 * CORES):
            program = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(program.kill)
        yield


def one_slow_line(x: Array) -> Array:
    a = x + 1
    b = a * 2
    c = np.sort(b)
    d = c - a
    return d * b


def product(x: Array) -> Array:
    return x @ x


def product_by_rows(x: Array) -> Array:
    return np.array([np.einsum("j,jk->k", row, x) for row in x])


def percent(outcomes: list[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes)


def figures() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    inputs = [rng.random(int(size)) for size in np.geomspace(1e4, 1e6, TRIALS)]
    square = rng.random((128, 128))
    quiet = [labkit.profile(one_slow_line, (x,)) for x in inputs]
    with busy_cores():
        reports = [labkit.profile(one_slow_line, (x,)) for x in inputs]
        with threadpool_limits(CORES):
            races = [labkit.compare(product_by_rows, product, args=(square,)) for _ in inputs]
    hottest = [max(report.lines, key=lambda line: line.seconds).source for report in reports]
    yield Figure(
        "the right line is hottest", percent(["sort" in s for s in hottest]), "%", least=95
    )
    yield Figure(
        "called busy", percent([BUSY in report.notes for report in reports]), "%", least=90
    )
    yield Figure("called busy when idle", percent([BUSY in r.notes for r in quiet]), "%", most=5)
    faster = percent([race.variants[1].verdict == "faster" for race in races])
    fights = sum(any("BLAS" in note for note in race.notes) for race in races)
    detail = f"BLAS's threads were found fighting in {fights} of {TRIALS}"
    yield Figure("`x @ x` beats a loop over rows", faster, "%", least=95, detail=detail)
