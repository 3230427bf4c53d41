"""One run of a function on placeholders, during which real arrays may change."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from ..devices import Array, array_module
from .hazards import Hazards
from .refusal import FusionError, refusals_are_final
from .tree import Leaf

current: ContextVar["Trace | None"] = ContextVar("current", default=None)


class Trace:
    """NumPy reads an array when it is used, but a kernel reads it after the function has ended."""

    def __init__(self, hazards: Hazards) -> None:
        self.is_over = False
        self._hazards = hazards
        self._latest_copies: dict[int, Leaf] = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        token = current.set(self)
        try:
            with refusals_are_final():
                yield
        finally:
            current.reset(token)
            self.is_over = True

    def check_error_state(self) -> None:
        if self._hazards.handles_errors and "raise" in np.geterr().values():
            raise FusionError("it asks for floating-point errors, which a kernel does not raise")

    def as_it_is_now(self, leaf: Leaf, is_argument: bool) -> Leaf:
        """The leaf, or a copy of it if the function could still change its array."""
        array = leaf.value
        if not self._hazards.may_write or (is_argument and not self._has_another_name(array)):
            return leaf
        latest = self._latest_copies.get(id(array))
        if latest is None or not _same_bits(latest.value, array):
            latest = self._latest_copies[id(array)] = Leaf(array.copy(order="K"), leaf.name)
        return latest

    def _has_another_name(self, argument: Array) -> bool:
        xp = array_module(argument)
        others = (other for other in self._hazards.arrays if array_module(other) is xp)
        return any(xp.may_share_memory(argument, other) for other in others)


def _same_bits(a: Array, b: Array) -> bool:
    """It never says so of device arrays, because the host would have to wait for the answer."""
    if array_module(a) is not np or array_module(b) is not np or a.dtype != b.dtype:
        return False
    integers = f"u{a.itemsize}"
    return np.array_equal(np.asarray(a).view(integers), np.asarray(b).view(integers))
