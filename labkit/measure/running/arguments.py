"""The user's arguments, of whose arrays each call gets fresh copies."""

import copy
from collections.abc import Container, Mapping
from typing import Any

from ...devices import Array, Device, array_module, device_name, is_array
from ...devices.adapters import adapter_of
from . import memory
from .containers import arrays_in, map_arrays
from .copies import Copier

Given = tuple[tuple[Any, ...], dict[str, Any]]


class Arguments:
    def __init__(
        self, args: Any = (), kwargs: Mapping[str, Any] | None = None, device: Device | None = None
    ) -> None:
        if not isinstance(args, tuple | list):
            raise TypeError(
                f"args must be a tuple, not {type(args).__name__}. Write args=(x,) for one."
            )
        if kwargs is not None and not isinstance(kwargs, Mapping):
            raise TypeError(f"kwargs must be a dict, not {type(kwargs).__name__}.")
        self.given: Given = (tuple(args), dict(kwargs or {}))
        self.device = device
        self.arrays = list(arrays_in(self.given, is_of_any_library))
        _check_they_can_be_read(self.arrays)
        if device is not None:
            memory.require(2 * Copier(arrays_in(self.given)).size, "Moving the arguments")
            self.given = moved_to(device, self.given)
            self.arrays = list(arrays_in(self.given, is_of_any_library))
        names = {device_name(array_module(array)) for array in self.arrays}
        self.devices = frozenset(names | {device.name} if device else names)
        self._plan_copies_of([array for array in self.arrays if _has_values(array)])
        memory.require(2 * self.size, "Copying the arguments")

    def _plan_copies_of(self, arrays: list[Array]) -> None:
        self.copied = {id(array): array for array in arrays}
        self._copier = Copier(arrays)
        self.size = self._copier.size

    def without_copying(self, ids: Container[int]) -> "Arguments":
        """The same arguments, but the arrays with these ids are passed as they are."""
        others = copy.copy(self)
        others._plan_copies_of([array for key, array in self.copied.items() if key not in ids])
        return others

    def for_a_single_call(self) -> "Arguments":
        """A tensor that needs gradients is not copied, so that a step of training takes effect."""
        return self.without_copying({id(a) for a in self.arrays if is_tied_to_others(a)})

    @property
    def inputs(self) -> list[Any]:
        """The arrays, also those in lists, tuples and dicts, and then the other arguments."""
        args, kwargs = self.given
        return [*self.arrays, *(v for v in (*args, *kwargs.values()) if not is_of_any_library(v))]

    def fresh(self) -> Given:
        copies = self._copier.copy()
        return map_arrays(lambda array: copies[id(array)], self.given, lambda v: id(v) in copies)


def is_of_any_library(value: object) -> bool:
    return adapter_of(value) is not None


def moved_to(device: Device, value: Any) -> Any:
    """With every array moved to a device, unless all are there already."""
    arrays = list(arrays_in(value))
    with device.borrowed() as xp:
        if all(array_module(array) is xp for array in arrays):
            return value
        copies = Copier(arrays, xp).copy()
    return map_arrays(lambda array: copies[id(array)], value)


def is_tied_to_others(array: Array) -> bool:
    adapter = adapter_of(array)
    return adapter is not None and adapter.is_tied_to_others(array)


def _has_values(array: Array) -> bool:
    adapter = adapter_of(array)
    return adapter is not None and adapter.can_read(array)


def _check_they_can_be_read(arrays: list[Array]) -> None:
    if any(is_array(array) and not _has_values(array) for array in arrays):
        raise ValueError(
            "An argument looks into memory that has been closed, or reaches outside its own, so "
            "it cannot be copied. Pass an array whose memory is still there."
        )
