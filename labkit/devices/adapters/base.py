"""The questions that the instruments ask of an array library."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..arrays import Array
from .kinds import Kind


class Layout(NamedTuple):
    dtype: Any
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    on_device: bool


class Copies(Protocol):
    """A plan for copying some arrays. It is made once, and carried out before every call."""

    @property
    def size(self) -> int:
        """The bytes that one set of copies takes."""

    def make(self) -> dict[int, Array]:
        """Each copy, by the id of its original."""


class Saved(Protocol):
    """All that is needed to put an array back."""

    @property
    def values(self) -> Array:
        """What it held, to compare others with."""


class Adapter(ABC):
    # The functions of these packages are the library's own.
    packages: tuple[str, ...]
    # Whether labkit can count the library's allocations. Its operations are recorded only then,
    # because it is an allocation that tells a new array from a view.
    is_counted = True

    # Describing. These run none of a subclass's code, and read no element.

    @abstractmethod
    def owns(self, value: object) -> bool:
        """Whether the value is one of this library's arrays. It must not import the library."""

    @abstractmethod
    def layout(self, array: Array) -> Layout: ...

    @abstractmethod
    def memory_of(self, array: Array) -> tuple[int, int]:
        """A number that identifies the memory that the array looks into, and its size in bytes."""

    def can_read(self, array: Array) -> bool:
        """False if reading the elements might crash the process."""
        return True

    def kind_of_call(self, name: str) -> Kind | None:
        """What the library's function or method of that name does, if that is known."""
        return None

    def attached_to(self, array: Array) -> dict[str, Array | None]:
        """The further arrays that one carries, by attribute, such as its gradient."""
        return {}

    def hidden_in(self, value: object) -> dict[str, Array]:
        """The arrays that one of the library's objects keeps in compiled code, by attribute."""
        return {}

    # Copying the arguments of a call.

    @abstractmethod
    def plan_copies(self, arrays: list[Array], xp: Any = None) -> Copies:
        """The copies keep their originals' layouts, overlaps, classes and attributes.

        `xp` is the array module of the device to move them to, if labkit can move them.
        """

    def is_tied_to_others(self, array: Array) -> bool:
        """Whether code that holds this very array could tell a copy of it from the original."""
        return False

    def inputs_remembered_by(self, array: Array) -> list[Array]:
        """The arrays that it was computed from, if it keeps that history. A copy does not."""
        return []

    # Putting an array back after calls that may have changed it.

    def can_change(self, array: Array) -> bool:
        """False if nothing can write to it, so that there is no need to save it."""
        return True

    @abstractmethod
    def save(self, array: Array) -> Saved: ...

    @abstractmethod
    def has_changed(self, array: Array, saved: Any) -> bool: ...

    @abstractmethod
    def restore(self, array: Array, saved: Any) -> bool:
        """False if it cannot be done, as when the array has been resized."""

    # Comparing.

    @abstractmethod
    def to_numpy(self, array: Array) -> np.ndarray:
        """The values, on the host. The result may share the array's memory."""

    def rounding_step(self, array: Array) -> float:
        """The relative gap between neighbouring values of its dtype, or 0 if that is exact."""
        dtype = self.layout(array).dtype
        return float(np.finfo(dtype).eps) if dtype.kind in "fc" else 0.0

    # Waiting.

    def may_queue_work(self, devices: frozenset[str]) -> bool:
        """Whether a call that uses these devices can return before its work is done."""
        return False

    def wait(self, value: object) -> None:  # noqa: B027 (most libraries queue nothing)
        """Wait until the value, such as a call's result, has been computed."""
