"""The one instrumented run that gives a function's counts, types and modelled times together."""

import functools
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import CodeType, FrameType
from typing import Any

from ..devices import activity, gpu, models
from ..devices.clock import FREE
from ..source.scope import Scope, entry_code, entry_function
from ..source.swap import functions_of
from .counting.journal import EVENTS_BETWEEN_UPDATES, Journal
from .counting.tracer import Tracer
from .operations.host_work import let_go, priced_observer
from .operations.watcher import Watcher
from .running.call import Call, Outcome

# The first call looks for the user's functions only until this many calls have brought no new one.
PATIENCE = 20_000
MOST_RUNS = 3


class Probe:
    """Listens to a first call, to learn which devices and which functions it uses."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._scope = Scope(entry_code(call.function))
        self._seen: dict[int, CodeType] = {}
        self._calls_left = PATIENCE
        self._events = 0

    @property
    def codes(self) -> list[CodeType]:
        return [code for code in self._seen.values() if code in self._scope]

    @contextmanager
    def listening(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.callback(setattr, activity.state, "listener", activity.state.listener)
            activity.state.listener = self
            stack.enter_context(gpu.observed())
            if "sim" in self._call.devices and sys.gettrace() is None:
                sys.settrace(self._on_call)  # the call takes it off again
            yield

    def _on_call(self, frame: FrameType, _event: str, _arg: Any) -> None:
        self._calls_left -= 1
        if id(frame.f_code) not in self._seen:
            self._seen[id(frame.f_code)], self._calls_left = frame.f_code, PATIENCE
        elif self._calls_left <= 0:
            sys.settrace(None)

    def event(self, device: str, kind: int, *_: Any, **__: Any) -> None:
        if kind != FREE:  # any code may happen to free an old device array
            self._call.devices.add(device)
        self._events += 1
        if self._events % EVENTS_BETWEEN_UPDATES == 0:
            self._call.session.progress(
                f"{self._call.name}: first call, {self._events:,} operations"
            )

    def allocated(self, device: str, size: int, pool_hit: bool) -> None:
        self._call.devices.add(device)

    def freed(self, receipt: object, size: int) -> None:
        pass

    def cannot_see(self, counts: tuple[str, ...], why: str) -> None:
        pass

    def ran_kernel(self, kernel: Any, on_device: bool) -> None:
        pass


def model_for(call: Call) -> models.Model:
    if "gpu" in call.devices and "sim" not in call.devices:
        return gpu.nearest_model()
    if call.arguments.device and call.arguments.device.model:
        return call.arguments.device.model
    from ..devices.sim.runtime import clock

    return clock.model


class DeviceRun:
    """A context manager, to be given to Call.run."""

    def __init__(
        self, call: Call, codes: list[CodeType], model: models.Model, once: bool = False
    ) -> None:
        def progress(count: int) -> None:
            call.session.progress(f"{call.name}: counting, {count:,} operations")

        journal = Journal(model, progress)
        self.tracer = Tracer(Scope(entry_code(call.function)), journal=journal)
        observer = functools.partial(priced_observer, tracer=self.tracer, once=once)
        functions = [*functions_of(codes), *entry_function(call.function)]
        self.watcher = Watcher(call, codes, functions, observer, follows_calls=True)
        self.tracer.on_new_code, self.watcher.shared.excuse = self.watcher.meet, self.tracer.excuse

    @contextmanager
    def attached(self) -> Iterator[None]:
        try:
            with self.watcher.watching(), self.tracer:
                yield
        finally:
            let_go(self.watcher.shared)


def device_run(call: Call, codes: list[CodeType], model: models.Model) -> tuple[DeviceRun, Outcome]:
    """Runs again if it met a function that it was not watching, or the pool was not yet warm."""
    misses = 0
    for _ in range(MOST_RUNS):
        call.session.progress(f"{call.name}: counting")
        outcome = None  # or its arrays would be missing from the pool
        run = DeviceRun(call, codes, model)
        outcome = call.run(run.attached(), checked=True)
        before, misses = misses, run.tracer.counts().pool_misses or 0
        if not run.watcher.met_late and misses in (0, before):
            break
        codes = [*codes, *run.watcher.met_late]
    assert outcome is not None
    run.watcher.finish(outcome)
    return run, outcome
