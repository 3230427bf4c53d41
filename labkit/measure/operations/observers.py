"""The observers that wrapping.py puts into the user's code. Each returns what it is given."""

import inspect
import math
from collections.abc import Callable
from threading import get_ident
from time import perf_counter_ns
from types import FunctionType, MemberDescriptorType
from typing import TYPE_CHECKING, Any

from ...devices.cpu.allocator import BYTES
from .callees import name_of_callee
from .napping import Nap
from .operands import Key, Site
from .steps import Flow
from .values import NOTHING, describe
from .wrapping import Expression

if TYPE_CHECKING:
    from .recording import Operation

FEW_ELEMENTS = 1024
# After this many hits on few elements, an observer sleeps through gaps of up to so many more.
NAPS_FROM, LONGEST_GAP = 1000, 2000


class Observatory:
    """What the observers of one run share."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.typed: list[Site] = []  # in the order in which each first saw an array
        self.sites: list[Site] = []
        self.operations: list[Operation] = []
        self.ledger: Any = None
        self.thread = 0  # the one that is watched, while it is
        self.started = self.bytes_before = 0
        # NumPy reuses a temporary only on some platforms, and only if nothing else refers to it.
        self.holds_inputs = False
        self.excuse: Callable[[int], None] = lambda nanoseconds: None
        self.on_function: Callable[[Any], None] = lambda function: None  # one that is passed on
        self.stand_in: Callable[[Any], Any] | None = None  # gives a callee that is observed too

    def start_clock(self, paused: int) -> None:
        """Called after each input, so that it stands at the last when the operation begins."""
        self.bytes_before = self.ledger[BYTES]
        self.started = perf_counter_ns()
        self.excuse(self.started - paused)


class Input(Site):
    """Describes its value whenever the operation that takes it wants to know."""

    def __init__(self, expression: Expression, shared: Observatory) -> None:
        super().__init__(expression, shared.typed if expression.role == "value" else None)
        self.shared = shared
        shared.sites.append(self)
        self.wanted = False
        self.value = NOTHING
        self.held: Any = None
        self.user: Operation | None = None
        self.hits = 0
        self._nap: Nap | None = None

    def see(self, value: Any) -> Any:
        if type(value) is not self._dull:
            self._look(value)
        self.hits += 1
        if self.wanted:
            self._describe(value)
        elif self.hits > NAPS_FROM:
            self.nap(LONGEST_GAP)
        return value

    def _note(self, key: Key) -> None:
        super()._note(key)
        if self.user and not self.wanted and math.prod(key[1]) >= FEW_ELEMENTS:
            self.user.hurry()

    def nap(self, length: int) -> None:
        if self.shared.thread == get_ident():
            self._nap = Nap(length, self.wake)
            vars(self)["see"] = self._nap.see

    def wake(self) -> None:
        nap, self._nap = self._nap, None
        if nap is not None:
            self.hits += nap.hits
            vars(self).pop("see", None)

    def _describe(self, value: Any) -> None:
        if self.shared.thread == get_ident():
            paused = perf_counter_ns()
            self.value = describe(value, self.shared.flow.origins)
            self.value.text = self.expression
            if type(value) is FunctionType:
                self.shared.on_function(value)
            self.held = value if self.shared.holds_inputs else None
            self.shared.start_clock(paused)

    def __reduce__(self) -> tuple[Any, ...]:
        return Bystander, ()


class Part(Input):
    """An input that the types view leaves out: a list, say, or the key of a subscript."""

    slice = slice  # for the key of a subscript

    def _look(self, value: Any) -> None:
        self._dull = type(value)


class Owner(Part):
    """Sees the `a` of `a.b += c`, and describes `a.b` if that runs no code."""

    def __init__(self, expression: Expression, shared: Observatory) -> None:
        super().__init__(expression, shared)
        self._attribute = getattr(expression.node, "attr", "")

    def _describe(self, value: Any) -> None:
        found = inspect.getattr_static(value, self._attribute, None)
        if type(found) is MemberDescriptorType:
            found = getattr(value, self._attribute, None)
        super()._describe(found)


class Callee(Part):
    name = ""

    def see(self, value: Any) -> Any:
        self.hits += 1
        if self.wanted and self.shared.thread == get_ident():
            self.name, owner = name_of_callee(value, self.shared.flow.scope)
            self._describe(owner)
        called = self.shared.stand_in(value) if self.shared.stand_in else value
        if called is value and self.hits > NAPS_FROM and not self.wanted:
            self.nap(LONGEST_GAP)
        return called


class Bystander:
    """What an observer becomes when its function is pickled for another process."""

    slice = slice

    def see(self, value: Any) -> Any:
        return value
