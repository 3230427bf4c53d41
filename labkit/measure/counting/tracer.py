"""Charges every allocation, page fault and device operation to the user's line that caused it."""

import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from time import perf_counter_ns
from types import CodeType, FrameType
from typing import Any

from ...devices import activity, gpu
from ...devices.activity import ALLOCATION_COUNTS
from ...devices.clock import FREE, HOST, NO_FLOPS, Flops
from ...devices.cpu import allocator
from ...devices.cpu.allocator import ALLOCATIONS, BYTES, CHANGED, EPOCH, LIVE, PEAK
from ...source.scope import Scope
from ..data import Counts
from . import blind
from .faults import page_faults
from .journal import Journal
from .tally import Spot, total

# Asking about page faults costs more than a hot line does, so there it takes more to prompt it.
HOT, QUICK_WHEN_HOT_NS = 1000, 2500
MOST_EVENTS_PUT_OFF = 1000

TraceFunction = Callable[[FrameType, str, Any], Any]
_active = threading.local()


class Tracer:
    """A context manager. The rest of any running `frames`, outermost first, is followed too."""

    def __init__(
        self,
        scope: Scope,
        frames: Iterable[FrameType] = (),
        journal: Journal | None = None,
        after_line: Callable[[], None] | None = None,
    ) -> None:
        """With `after_line`, which waits for a GPU, it only times: no hook is put on CuPy."""
        self.journal, self._after_line = journal, after_line
        self.on_new_code: Callable[[FrameType, bool], None] = lambda frame, is_own: None
        self.devices: set[str] = set()
        self._events: list[tuple[str, int, str, int, float, bool]] = []
        self.kernels: dict[tuple[Any, bool], None] = {}
        self.lines_run = self._since = 0
        self.just_returned = False
        self.scope = scope
        self.outside = Spot()  # what no line of the user's caused
        self.spots: list[Spot] = []
        self.peak_bytes = 0
        self.unseen: dict[str, tuple[str, ...]] = {}  # why some counts are unknown, and which
        self.displaced = False
        self._frames = [(frame, frame.f_trace) for frame in frames]
        self._spot = self.outside
        self._callers: list[Spot] = []
        self._followers: dict[int, TraceFunction | None] = {}
        self._codes: list[CodeType] = []  # keeps the ids in _followers unique

    def __enter__(self) -> "Tracer":
        self.previous = sys.gettrace()
        with ExitStack() as stack:
            self._ledger = stack.enter_context(allocator.counting())
            self._outer: Tracer | None = getattr(_active, "tracer", None)
            if self._outer is not None:
                self._outer._settle()
            stack.callback(setattr, activity.state, "listener", activity.state.listener)
            activity.state.listener = self
            if self._after_line is None:
                stack.enter_context(gpu.observed())
            self._numba = blind.NumbaActivity()
            self._start_reading()
            self._level_at_entry, self._asked_at = self._level, self._allocations
            self._detach = stack.pop_all()
        _active.tracer = self
        for frame, _ in self._frames:
            self._callers.append(self._spot)
            self._spot = self._new_spot(frame)
            frame.f_trace = self._follower_of(frame)
        self._since = perf_counter_ns()
        sys.settrace(self._on_call)
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.finish()
        finally:
            sys.settrace(self.previous)

    def finish(self) -> None:
        """All of leaving but putting `previous` back, which must be the caller's last act:
        coverage loses its place if it sees a frame return that it never saw start."""
        self.displaced = sys.gettrace() != self._on_call
        sys.settrace(None)
        with self._detach:
            _active.tracer = self._outer
            for frame, previous in self._frames:
                frame.f_trace = previous
            self._settle()
            if self._numba.finish():
                self.cannot_see(ALLOCATION_COUNTS, blind.NUMBA)
            if self._outer is not None:
                self._outer._absorb(self)
            self._frames.clear()
            self._followers.clear()
            # A suspended generator keeps its follower, which must not touch a later run's ledger.
            self._ledger = memoryview(bytearray(self._ledger)).cast("q")

    def counts(self, spots: Iterable[Spot] | None = None) -> Counts:
        """The counts of some spots, or of the whole run."""
        chosen = [self.outside, *self.spots] if spots is None else list(spots)
        peak = self.peak_bytes if spots is None else max(spot.peak_bytes for spot in chosen)
        return total(chosen, peak, (name for names in self.unseen.values() for name in names))

    def notes(self) -> list[str]:
        guesses = sorted(set().union(*(spot.guesses for spot in [self.outside, *self.spots])))
        guessed = f"The launches of {', '.join(guesses)} are a guess: a CUDA library hides them."
        return [*sorted(self.unseen), *[guessed] * bool(guesses)]

    # A device reports through event, allocated, freed, cannot_see and ran_kernel.

    def event(
        self,
        device: str,
        kind: int,
        name: str,
        size: int,
        flops: Flops = NO_FLOPS,
        guess: bool = False,
    ) -> None:
        # Put off until the next trace event, where Python runs untraced and several times faster.
        self._events.append((device, kind, name, size, flops, guess))
        if len(self._events) > MOST_EVENTS_PUT_OFF:
            self._charge_events()

    def _charge_events(self) -> None:
        spot, journal = self._spot, self.journal
        for device, kind, name, size, flops, guess in self._events:
            if kind not in (HOST, FREE):  # any code may happen to free an old device array
                self.devices.add(device)
                spot.add(kind, name, size)
            if guess:
                spot.guesses.add(name)
            if journal:
                journal.record(spot, self.lines_run, kind, name, size, flops, guess)
        self._events.clear()

    def allocated(self, device: str, size: int, pool_hit: bool) -> object:
        self.devices.add(device)
        self._spot.pool_hits += pool_hit
        self._spot.pool_misses += not pool_hit
        ledger = self._ledger
        ledger[ALLOCATIONS] += 1
        ledger[BYTES] += size
        ledger[LIVE] += size
        ledger[PEAK], ledger[CHANGED] = max(ledger[PEAK], ledger[LIVE]), 1
        return id(ledger), ledger[EPOCH]

    def freed(self, receipt: object, size: int) -> None:
        ledger = self._ledger
        if receipt == (id(ledger), ledger[EPOCH]):
            ledger[LIVE] -= size
            ledger[CHANGED] = 1

    def cannot_see(self, counts: tuple[str, ...], why: str) -> None:
        self.unseen[why] = counts

    def ran_kernel(self, kernel: Any, on_device: bool) -> None:
        self.kernels[kernel, on_device] = None

    def excuse(self, nanoseconds: int) -> None:
        """Another instrument has taken this long, which is not the user's time."""
        self._since = min(self._since + nanoseconds, perf_counter_ns())

    def has_allocated(self) -> bool:
        """Since this was last asked."""
        before, self._asked_at = self._asked_at, self._ledger[ALLOCATIONS]
        return self._asked_at != before

    def by_line(self) -> dict[tuple[str, int], list[Spot]]:
        lines: dict[tuple[str, int], list[Spot]] = {}
        for spot in self.spots:
            if spot.code is not None and spot.line:
                lines.setdefault((spot.code.co_filename, spot.line), []).append(spot)
        return lines

    def _on_call(self, frame: FrameType, _event: str, _arg: Any) -> TraceFunction | None:
        try:
            follow = self._followers[id(frame.f_code)]
        except KeyError:
            follow = self._follower_of(frame)
        if follow is not None:
            self._spot.calls_own_code = True
            self._callers.append(self._spot)
            follow(frame, "call", None)
        return follow

    def _follower_of(self, frame: FrameType) -> TraceFunction | None:
        started, code = perf_counter_ns(), frame.f_code
        follow = self._make_follower() if code in self.scope else None
        if follow is None and code.co_qualname in blind.SIGNALS:
            if frame.f_back and frame.f_back.f_code in self.scope:
                self.cannot_see(blind.lost_elsewhere(), blind.ELSEWHERE)
            return None  # not remembered, since it depends on the caller
        if code.co_qualname in blind.HAND_OVERS:
            self.cannot_see(blind.lost_elsewhere(), blind.ELSEWHERE)
        if follow is not None and gpu.names_a_raw_kernel(frame):
            self.cannot_see(("launches",), blind.RAW_KERNEL)
        for package in blind.foreign_packages(frame, follow is not None):
            self.cannot_see(ALLOCATION_COUNTS, blind.foreign(package))
        self._codes.append(code)
        self._followers[id(code)] = follow
        since = self._since
        self.on_new_code(frame, follow is not None)
        self._since = since + perf_counter_ns() - started
        return follow

    def _make_follower(self) -> TraceFunction:
        spots: dict[int, Spot] = {}
        ledger, callers, after_line = self._ledger, self._callers, self._after_line
        devices, events = self.devices, self._events

        now = perf_counter_ns

        def follow(frame: FrameType, event: str, _arg: Any) -> TraceFunction | None:
            if after_line:
                after_line()
            ended = now()
            elapsed = ended - self._since
            self._spot.nanoseconds += elapsed
            if events or ledger[CHANGED] or elapsed > self._spot.quick:
                self._charge_events()
                if ledger[CHANGED] or "sim" not in devices:
                    self._settle()
                if self._spot.hits > HOT:
                    self._spot.quick = QUICK_WHEN_HOT_NS
                ended = now()
            if event == "line":
                try:
                    spot = self._spot = spots[frame.f_lasti]
                except KeyError:
                    spot = self._spot = spots[frame.f_lasti] = self._new_spot(frame)
                    ended = now()
                spot.hits += 1
                self.lines_run += 1
                self.just_returned = False
            elif event == "return":
                self._spot = callers.pop() if callers else self.outside
                self.just_returned = True
            elif event == "call":  # a resumed generator carries on in mid-line
                key = ~frame.f_lasti
                self._spot = spots.get(key) or spots.setdefault(key, self._new_spot(frame))
                self.just_returned = False
            self._since = ended
            return None  # which leaves this function in place

        return follow

    def _new_spot(self, frame: FrameType) -> Spot:
        self.spots.append(Spot(frame.f_code, frame.f_lineno or 0))
        return self.spots[-1]

    def _start_reading(self) -> None:
        ledger = self._ledger
        self._allocations, self._bytes = ledger[ALLOCATIONS], ledger[BYTES]
        self._level = ledger[PEAK] = ledger[LIVE]
        self._faults = page_faults()
        self._since = perf_counter_ns()
        ledger[CHANGED] = 0

    def _settle(self) -> None:
        """Charge what has happened since the last reading to the current spot."""
        self._charge_events()
        ledger, spot = self._ledger, self._spot
        faults = page_faults()
        spot.page_faults += faults - self._faults
        self._faults = faults
        if ledger[CHANGED]:
            spot.allocations += ledger[ALLOCATIONS] - self._allocations
            spot.allocated_bytes += ledger[BYTES] - self._bytes
            spot.peak_bytes = max(spot.peak_bytes, ledger[PEAK] - self._level)
            self.peak_bytes = max(self.peak_bytes, ledger[PEAK] - self._level_at_entry)
            self._allocations, self._bytes = ledger[ALLOCATIONS], ledger[BYTES]
            self._level = ledger[PEAK] = ledger[LIVE]
            ledger[CHANGED] = 0

    def _absorb(self, inner: "Tracer") -> None:
        """Take over what a nested tracer saw while this one was set aside."""
        self.spots += [*inner.spots, inner.outside]
        self.unseen |= inner.unseen
        self.devices |= inner.devices
        inner_peak = inner._level_at_entry + inner.peak_bytes
        self.peak_bytes = max(self.peak_bytes, inner_peak - self._level_at_entry)
        self._start_reading()
