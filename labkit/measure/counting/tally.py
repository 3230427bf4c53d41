"""Counts, by the place in the user's code that caused them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from types import CodeType

from ...devices.activity import NOT_WAITING
from ...devices.clock import DEVICE, DOWNLOAD, UPLOAD, WAIT
from ..data import COUNTS, Counts


@dataclass(slots=True, eq=False)
class Spot:
    """A place where execution enters a line, and what has been charged to it."""

    code: CodeType | None = None
    line: int = 0
    hits: int = 0
    nanoseconds: int = 0
    quick: int = 800  # nanoseconds; a hit that took less had no page fault
    modelled: float = 0.0  # seconds
    calls_own_code: bool = False
    page_faults: int = 0
    allocations: int = 0
    allocated_bytes: int = 0
    peak_bytes: int = 0
    launches: int = 0
    syncs: int = 0
    bytes_to_host: int = 0
    bytes_to_device: int = 0
    pool_hits: int = 0
    pool_misses: int = 0
    guesses: set[str] = field(default_factory=set)

    def add(self, kind: int, name: str, size: int) -> None:
        if kind == DEVICE:
            self.launches += 1
        elif kind == DOWNLOAD:
            self.bytes_to_host += size
            self.syncs += name != NOT_WAITING
        elif kind == UPLOAD:
            self.bytes_to_device += size
        elif kind == WAIT:
            self.syncs += 1


def total(spots: list[Spot], peak_bytes: int, unknown: Iterable[str]) -> Counts:
    sums = {name: sum(getattr(spot, name) for spot in spots) for name in COUNTS}
    return Counts(**{**sums, "peak_bytes": peak_bytes, **dict.fromkeys(unknown)})
