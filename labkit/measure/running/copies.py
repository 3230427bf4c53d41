"""Copies of arrays, whichever libraries they belong to."""

from collections.abc import Iterable
from typing import Any

from ...devices import Array
from ...devices.adapters import ADAPTERS


class Copier:
    """Plans the copies once, since they are made again for every call."""

    def __init__(self, arrays: Iterable[Array], xp: Any = None) -> None:
        """`xp` is the array module of a device to move the copies to."""
        arrays = list(arrays)
        by_library = {adapter: list(filter(adapter.owns, arrays)) for adapter in ADAPTERS}
        self._plans = [adapter.plan_copies(own, xp) for adapter, own in by_library.items() if own]
        self.size = sum(plan.size for plan in self._plans)

    def copy(self) -> dict[int, Array]:
        """Each copy, by the id of its original."""
        return {key: new for plan in self._plans for key, new in plan.make().items()}
