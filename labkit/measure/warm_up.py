"""A function's first two calls: what the cold one cost, and whether the second repeats it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from time import perf_counter
from types import CodeType
from typing import NamedTuple

from ..devices.adapters import adapter_of
from ..devices.cpu import allocator
from .agreement.effects import Effects, names_that_differ
from .agreement.outcomes import Agreement, Snapshot, agreement, snapshot
from .agreement.tolerance import Tolerance
from .counting.device_use import DeviceUse
from .operations.functions_called import FunctionsCalled
from .running import memory
from .running.arguments import is_of_any_library
from .running.call import Call, Outcome, wait_for
from .running.changes import DataChange
from .running.containers import arrays_in
from .running.held_data import HeldData
from .running.naming import is_labkits_own, listed
from .running.reachable import Node
from .timing.compile_time import compile_time

# Searching for a simulation's functions beforehand pays only if running it again would cost more.
SLOW_SIMULATION_SECONDS = 0.1


@dataclass(frozen=True)
class FirstCall:
    seconds: float
    compile_seconds: float
    peak_bytes: int
    devices: frozenset[str]
    was_generator: bool


@dataclass(frozen=True)
class Behaviour:
    """What one call did, to be compared with what another does."""

    snapshot: Snapshot  # of its result and its arguments
    effects: Effects


@dataclass(frozen=True)
class WarmUp:
    call: Call  # which now knows the devices that it uses
    first_call: FirstCall
    repeat: Agreement  # of the second call with the first
    accumulating: tuple[str, ...]  # the user's data that each call changes further
    codes: tuple[CodeType, ...]  # some that it is known to run

    @property
    def working_bytes(self) -> int:
        return self.first_call.peak_bytes + self.call.arguments.size

    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.repeat.differences:
            notes.append(
                f"Repeated calls give different results: {self.repeat.first_difference}. "
                "If the function keeps state or draws random numbers, reset that with setup=."
            )
        if self.accumulating:
            notes.append(
                f"Each call makes further changes to {listed(self.accumulating)}, so the later "
                "calls worked on other values than the first. To start them alike, use setup=."
            )
        return tuple(notes)


class TwoCalls(NamedTuple):
    warm_up: WarmUp
    # These two hold copies of the results, and so are dropped once they have been compared.
    first: Behaviour
    second: Behaviour


def warm_up(call: Call, held: HeldData, tolerance: Tolerance) -> TwoCalls:
    """Call the function twice."""
    first_call, outcome = _first_call(call)
    call = call.also_using(first_call.devices)
    first = behaviour(call, held, outcome)
    del outcome
    after_first_call = held.contents_if_changed(first.effects.reached)

    functions = FunctionsCalled(call.scope)
    is_slow_simulation = "sim" in call.devices and first_call.seconds > SLOW_SIMULATION_SECONDS
    outcome = call.run(
        functions.attached() if is_slow_simulation else nullcontext(), is_compared=True
    )
    with _checking(call):
        second = call.session.interruptible(snapshot, outcome)
        del outcome
        repeat = call.session.interruptible(agreement, first.snapshot, second, tolerance)
        second_changes, accumulating = _after_second_call(held, first.effects, tolerance)
    users = [change.name for change in accumulating if not is_labkits_own(change.owner)]
    effects = replace(
        first.effects,
        accumulating=frozenset(users),
        like_caches=held.changed_only_once(after_first_call) | _given_new_data(first.effects),
    )
    result = WarmUp(call, first_call, repeat, tuple(users), functions.codes)
    second_effects = replace(effects, changes=second_changes)
    return TwoCalls(result, replace(first, effects=effects), Behaviour(second, second_effects))


def behaviour(call: Call, held: HeldData, outcome: Outcome) -> Behaviour:
    with _checking(call):
        reached = held.reachable.reached_by(call)
        changes = call.session.interruptible(held.changes, reached)
        effects = Effects(
            reached=reached,
            changes=changes,
            returned_nothing=outcome.result is None,
            other_changes=held.other_changes(reached),
            returned=_names_of_those_returned(changes, outcome.result),
        )
        return Behaviour(call.session.interruptible(snapshot, outcome), effects)


def _first_call(call: Call) -> tuple[FirstCall, Outcome]:
    call.say("first call")
    use = DeviceUse(lambda count: call.say(f"first call, {count:,} operations"))
    readings: list[tuple[float, int]] = []

    @contextmanager
    def instruments() -> Iterator[None]:
        with memory.capped(call.name) as ledger, use.attached(), compile_time(call) as compiling:
            yield
            readings.append((compiling.seconds, ledger[allocator.PEAK]))

    outcome = call.run(instruments(), is_compared=True)
    # The call did not wait for any device that it was not yet known to use.
    devices, began_waiting = frozenset(use.devices), perf_counter()
    wait_for(outcome.result, devices)
    seconds = outcome.seconds + (perf_counter() - began_waiting if "gpu" in devices else 0)
    ((compile_seconds, peak_bytes),) = readings
    return FirstCall(seconds, compile_seconds, peak_bytes, devices, outcome.was_generator), outcome


@contextmanager
def _checking(call: Call) -> Iterator[None]:
    with memory.capped(f"Checking the results of {call.name}"):
        yield


def _after_second_call(
    held: HeldData, first: Effects, tolerance: Tolerance
) -> tuple[list[DataChange], list[DataChange]]:
    """The changes of both calls together, and those of the first that the second took further."""
    if not first.changes:
        return [], []
    second = held.changes(first.reached)
    if not (names := names_that_differ(first.changes, second, tolerance)):
        return first.changes, []  # which saves keeping the same values twice
    return second, [change for change in first.changes if change.name in names and change.data]


def _given_new_data(effects: Effects) -> set[Node]:
    """The user's objects and variables that now hold data where they held none."""
    new = (change for change in effects.changes if change.data is None)
    return {c.changed_in for c in new if c.changed_in and not is_labkits_own(c.owner)}


def _names_of_those_returned(changes: list[DataChange], result: object) -> frozenset[str]:
    if not changes:
        return frozenset()
    returned = set(map(_memory_of, arrays_in(result, is_of_any_library))) - {None}
    return frozenset(c.name for c in changes if c.data and _memory_of(c.data.value) in returned)


def _memory_of(value: object) -> tuple[int, int] | None:
    adapter = adapter_of(value)
    return adapter.memory_of(value) if adapter else None
