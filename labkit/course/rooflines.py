"""A roofline for a notebook, of a lab's versions or of jobs that the learner has timed."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from .. import devices
from ..measure.running import memory
from ..measure.running.session import session
from ..measure.timing import heap, limits
from ..results import Result
from ..views import html
from ..views.roofline import Job, Roof, jobs_of, roof_of
from ..widgets import Lab
from ..widgets.result import LabResult

SMALLEST, LARGEST = 1e-12, 1e24
FIGURES = ("operations", "bytes", "seconds")
# Finding the bandwidth takes this much memory. Few processors have a cache that could hold it.
MOST_BYTES_COPIED = 256_000_000
LEAST_BYTES_COPIED = 100_000  # a smaller copy would time the call, and not the memory


@dataclass(frozen=True, repr=False)
class Roofline:
    _roof: Roof
    _jobs: list[Job]

    def __repr__(self) -> str:
        return "\n".join([self._roof.sentence(), *self._roof.places(self._jobs)])

    def _repr_html_(self) -> str:
        return html.render("roofline", roof=self._roof, jobs=self._jobs)


def roofline(
    jobs: Lab | Result | Mapping[str, Mapping[str, float]],
    *,
    bytes_moved: Mapping[str, float] | None = None,
) -> Roofline:
    """Draws how near each job comes to this machine's limits on memory and on arithmetic.

    `jobs` is a lab, a lab's result, or a dict such as
    `{"add": {"operations": 1e6, "bytes": 12e6, "seconds": 0.001}}`. A lab's versions are placed at
    the least bytes that any version must move, unless `bytes_moved` gives your own count by name.
    """
    if isinstance(jobs, Lab | Result):
        return _of_lab(jobs.result if isinstance(jobs, Lab) else jobs, bytes_moved or {})
    if not isinstance(jobs, Mapping) or not jobs:
        raise TypeError(
            "Give a lab, a lab's result, or a dict with at least one job, such as "
            '{"add": {"operations": 1e6, "bytes": 12e6, "seconds": 0.001}}.'
        )
    if bytes_moved is not None:
        raise TypeError('bytes_moved is for a lab. In a dict, each job gives its own "bytes".')
    placed = [_job(str(name), figures) for name, figures in jobs.items()]
    return Roofline(_measured_roof(max(job.bytes for job in placed)), placed)


def _of_lab(result: Result, bytes_moved: Mapping[str, float]) -> Roofline:
    if not isinstance(result, LabResult) or result.limit is None:
        raise ValueError(
            "labkit does not know how many operations and bytes this job takes. Count them "
            'and give a dict: {"name": {"operations": ..., "bytes": ..., "seconds": ...}}.'
        )
    if not isinstance(bytes_moved, Mapping):
        raise TypeError('bytes_moved must be a dict by version, such as {"naive": 64e6}.')
    names = [variant.name for variant in result.variants]
    for name, count in bytes_moved.items():
        if name not in names:
            raise ValueError(f"This result has no version {name!r}. It has: {', '.join(names)}.")
        _check_positive(count, f"bytes_moved[{name!r}]")
    jobs = jobs_of(result.variants, result.limit)
    placed = [job._replace(bytes=bytes_moved.get(job.name, job.bytes)) for job in jobs]
    return Roofline(roof_of(result.limit), placed)


def _job(name: str, figures: Any) -> Job:
    if not isinstance(figures, Mapping) or not set(FIGURES) <= set(figures):
        raise ValueError(f"The job {name!r} must be a dict that has these: {', '.join(FIGURES)}.")
    for key in FIGURES:
        _check_positive(figures[key], f"The {key} of {name!r}")
    return Job(name, *(float(figures[key]) for key in FIGURES))


def _check_positive(value: Any, what: str) -> None:
    if not isinstance(value, numbers.Real) or not SMALLEST <= float(value) <= LARGEST:
        raise ValueError(f"{what} must be a number from {SMALLEST} to {LARGEST}, not {value!r}.")


def _measured_roof(largest_job: float) -> Roof:
    """The bandwidth depends on which cache the data fits in, so it is found at the job's size."""
    copied = round(min(max(largest_job, LEAST_BYTES_COPIED), MOST_BYTES_COPIED))
    memory.require(2 * copied, "Measuring the bandwidth")
    try:
        with session() as current, threadpool_limits(1):
            return roof_of(limits.limit(current, devices.device("cpu"), "float32", copied, 0))
    finally:
        heap.give_back()
