"""Compiled over optimized, and compiled as a share of the machine's limit: measured"""

from collections.abc import Iterator
from importlib import import_module

import labkit
from labkit.course import LABS
from labkit.measure.running.session import session
from labkit.measure.timing import limits

from .figure import Figure

EXPERIMENTS = {
    "onecold": ["classes contiguous", "samples contiguous"],
    "recurrent": ["LSTM", "GRU", "RNN"],
}


def figures() -> Iterator[Figure]:
    for name in LABS:
        first = import_module(f"labkit.course.{name}").EXPERIMENTS[0]
        for experiment in EXPERIMENTS.get(name, [first.name]):
            for size in first.sizes:
                yield from both_dtypes(name, experiment, size)


def both_dtypes(name: str, experiment: str, size: str) -> Iterator[Figure]:
    for dtype, itemsize in (("float32", 4), ("float64", 8)):
        lab = labkit.lab(name, experiment=experiment, dtype=dtype)
        versions = {tier: lab.versions[tier] for tier in ("optimized", "compiled")}
        (point,) = labkit.sweep(versions, make_args=lab.make_args, sizes=[size]).points
        assert lab._experiment.work is not None
        work = lab._experiment.work(lab._experiment.resolve(size))
        with session() as current:
            limit = limits.limit(
                current, labkit.device("cpu"), dtype, work.values * itemsize, work.operations
            )
        compiled = point.variants[1]
        yield Figure(
            f"{name}, {experiment}, {size}, {dtype}",
            compiled.speedup or 0,
            "×",
            least=None if experiment == "classes contiguous" else 0.91,
            detail=f"{limit.seconds / compiled.seconds:.0%} of the {limit.kind}",
        )
