"""A function's first two calls: what the cold one cost, and whether the second repeats it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..devices.cpu import allocator
from .agreement.closeness import Tolerance
from .agreement.outcomes import Agreement, Snapshot, agreement, snapshot
from .device_run import DeviceRun, Probe, device_run, model_for
from .running import memory
from .running.call import Call, Outcome
from .timing.compile_time import compile_time


@dataclass
class Warmup:
    first_seconds: float
    working_bytes: int
    repeat: Agreement  # of the second call with the first
    run: DeviceRun | None  # a simulation is slow, so its second call is the one that is profiled

    def notes(self) -> list[str]:
        if not self.repeat.differences:
            return []
        return [
            f"Repeated calls give different results: {self.repeat.first_difference}. "
            "If the function keeps state or draws random numbers, reset that with setup=."
        ]


def warm_up(call: Call, tolerance: Tolerance) -> tuple[Warmup, Snapshot]:
    """Also returns what the first call gave."""
    call.session.progress(f"{call.name}: first call")
    peaks, probe, run = [], Probe(call), None

    @contextmanager
    def within_memory() -> Iterator[None]:
        with memory.capped(call.name) as ledger, probe.listening(), compile_time(call):
            yield
            peaks.append(ledger[allocator.PEAK])

    outcome = call.run(within_memory(), checked=True)
    seconds = outcome.seconds
    with memory.capped(f"Checking the results of {call.name}"):
        first = call.session.interruptible(snapshot, outcome)
        del outcome
    if "sim" in call.devices:
        # Searching the heap for its functions pays only if running it again would cost more.
        run, outcome = device_run(call, probe.codes if seconds > 0.1 else [], model_for(call))
    else:
        outcome = call.run(checked=True)
    with memory.capped(f"Checking the results of {call.name}"):
        repeat = _against(call, first, outcome, tolerance)
    return Warmup(seconds, peaks[0] + call.arguments.size, repeat, run), first


def repeated(call: Call, first: Snapshot, tolerance: Tolerance) -> Agreement:
    return _against(call, first, call.run(checked=True), tolerance)


def _against(call: Call, first: Snapshot, outcome: Outcome, tolerance: Tolerance) -> Agreement:
    again = call.session.interruptible(snapshot, outcome)
    return call.session.interruptible(agreement, first, again, tolerance)
