"""A function with its arguments, ready to be called again and again."""

import functools
import inspect
import itertools
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from time import perf_counter
from types import GeneratorType
from typing import Any

from ...devices import Device, array_module, device_name, gpu, to_host
from . import memory
from .copies import Copier
from .nested import arrays_in, map_arrays
from .session import Session

MOST_YIELDED = 1_000_000
LAZY = (GeneratorType, map, filter, zip)


class Arguments:
    """The user's arguments, which no function ever receives: each call gets copies."""

    def __init__(
        self, args: Any = (), kwargs: Mapping[str, Any] | None = None, device: Device | None = None
    ) -> None:
        if not isinstance(args, tuple | list):
            raise TypeError(
                f"args must be a tuple, not {type(args).__name__}. Write args=(x,) for one."
            )
        if kwargs is not None and not isinstance(kwargs, Mapping):
            raise TypeError(f"kwargs must be a dict, not {type(kwargs).__name__}.")
        self.given = (tuple(args), dict(kwargs or {}))
        self.device = device
        if device is not None:
            memory.require(2 * Copier(arrays_in(self.given)).size, "Moving the arguments")
            self.given = moved_to(device, self.given)
        self.arrays = list(arrays_in(self.given))
        self.devices = {device_name(array_module(array)) for array in self.arrays}
        self.devices |= {device.name} if device else set()
        self._copier = Copier(self.arrays)
        self.size = self._copier.size
        memory.require(2 * self.size, "Copying the arguments")

    def fresh(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        copies = self._copier.copy()
        return map_arrays(lambda array: copies[id(array)], self.given)


def moved_to(device: Device, value: Any) -> Any:
    """With every array moved to a device, unless all are there already."""
    arrays = list(arrays_in(value))
    with device.borrowed() as xp:
        if all(array_module(array) is xp for array in arrays):
            return value
        copies = Copier(arrays, xp).copy()
    return map_arrays(lambda array: copies[id(array)], value)


@dataclass(frozen=True)
class Outcome:
    result: Any
    arguments: tuple[tuple[Any, ...], dict[str, Any]]  # as the call left them
    seconds: float


class Call:
    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        arguments: Arguments,
        session: Session,
        setup: Callable[[], object] | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError(
                f"Expected a function, but got {type(function).__name__}. Pass the function "
                "itself and its arguments apart: f, args=(x,)."
            )
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{name} is async. Measure the ordinary function that does its work.")
        if setup is not None and not callable(setup):
            raise TypeError(f"setup must be a function, not {type(setup).__name__}.")
        self.name = name
        self.function = function
        self.arguments = arguments
        self.session = session
        self.setup = setup
        self.runs = 0
        self.compile_seconds = 0.0
        self.yields = False
        self.wants_steps = True  # recording them is wasted where only the time is kept
        self.devices = set(arguments.devices)  # and those that it is seen to use

    def run(
        self, instrument: AbstractContextManager[Any] | None = None, checked: bool = False
    ) -> Outcome:
        """One call. The set-up and the copying are outside the instrument and the clock.

        `checked` says that its result will be compared with another.
        """
        device = self.arguments.device
        with device.borrowed() if device and device.model else nullcontext():
            return self._run(instrument, checked)

    def _run(self, instrument: AbstractContextManager[Any] | None, checked: bool) -> Outcome:
        if self.setup is not None:
            self.session.interruptible(self.setup)
        args, kwargs = self.session.interruptible(self.arguments.fresh)
        if "gpu" in self.devices:
            gpu.synchronize()  # the copying is still queued
        self.runs += 1
        # Coverage or a debugger sees the first call, and is kept out of the later ones' times.
        # It must be put back by the frame that took it away, or coverage loses its place.
        tracer = sys.gettrace()
        try:
            if self.runs > 1 or not checked:
                sys.settrace(None)
            with instrument or nullcontext():
                return self.session.interruptible(self._timed, args, kwargs, checked)
        finally:
            sys.settrace(tracer)

    def _timed(self, args: tuple[Any, ...], kwargs: dict[str, Any], checked: bool) -> Outcome:
        function = self.function
        start = perf_counter()
        result = function(*args, **kwargs)
        if type(result) in LAZY:
            result = self._drain(result, checked)
        if "gpu" in self.devices:
            gpu.synchronize()
        seconds = perf_counter() - start
        return Outcome(result, (args, kwargs), seconds)

    def _drain(self, generator: Any, checked: bool) -> list[Any]:
        """A generator does its work only as it is read."""
        self.yields = True
        stream = itertools.islice(generator, MOST_YIELDED + 1)
        # Each item may be the same buffer, with other values in it.
        items = [map_arrays(_own_copy, item) for item in stream] if checked else list(stream)
        if len(items) > MOST_YIELDED:
            raise ValueError(
                f"{self.name} yields more than {MOST_YIELDED:,} items. Measure a function that "
                "takes as many as you need."
            )
        return items


def _own_copy(array: Any) -> Any:
    return to_host(array).copy()


def name_of(function: Any) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    name = getattr(function, "__name__", None)
    return name if isinstance(name, str) else type(function).__name__
