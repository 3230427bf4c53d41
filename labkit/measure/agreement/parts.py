"""What a snapshot is made of. Every library's values are reduced to these few kinds of part.

A scalar stands for itself, and so does a short tuple of Python's plain values.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .scalars import classes_in, is_number_class, short_repr

# A short sequence holds separate results, such as (count, loss), each of its own size and dtype.
SEPARATE_VALUES = 32
KEYS_SHOWN = 8

# Each named value as a graph of parts, which shares and loops wherever the value did.
Snapshot = dict[str, Any]


class Precision(NamedTuple):
    name: str
    step: float  # the relative gap between neighbouring values, or 0 if they are exact
    is_python_float: bool = False  # which has forgotten the dtype that it was computed in


def precision_of(dtype: np.dtype, is_python_float: bool = False) -> Precision:
    step = float(np.finfo(dtype).eps) if dtype.kind in "fc" else 0.0
    return Precision(dtype.name, step, is_python_float)


class Part:
    __slots__ = ()


@dataclass(eq=False, repr=False, slots=True)
class Dense(Part):
    """An array of scalars."""

    array: np.ndarray
    precision: Precision
    mask: np.ndarray | None = None  # true where a value is missing
    are_labels: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    def at(self, index: Any) -> "Dense":
        index = (*index, ...)  # which gives an array even where one element is left
        mask = None if self.mask is None else self.mask[index]
        return Dense(self.array[index], self.precision, mask, self.are_labels)


@dataclass(eq=False, repr=False, slots=True)
class Sparse(Part):
    """The values that are not zero, each once."""

    shape: tuple[int, ...]
    positions: np.ndarray  # a row for each axis, and a column for each value
    values: Dense


@dataclass(eq=False, repr=False, slots=True)
class Items(Part):
    """A list, a tuple or the like."""

    items: list[Any]
    is_plain: bool = False  # it holds only Python's plain values and tuples of them
    are_scalars: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Table(Part):
    """The columns of a data frame, each with a dtype of its own."""

    shape: tuple[int, ...]
    steps: list[str]
    items: list[Any]


@dataclass(eq=False, repr=False, slots=True)
class Keyed(Part):
    """A dict. A set is one that has no items."""

    keys: list[Any]
    items: list[Any]
    is_set: bool = False
    is_ordered: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Record(Part):
    """An object's attributes, or the fields of a structured array."""

    names: list[str]
    items: list[Any]
    is_array: bool = False
    hides_state: str | None = None  # its class's name, if there is more to it than these


@dataclass(eq=False, repr=False, slots=True)
class Annotated(Part):
    """Values with something attached, such as an index or a unit."""

    class_name: str
    steps: list[str]  # the first is empty, and leads to the values themselves
    items: list[Any]
    # The steps that say nothing if the other side lacks them, such as an index of 0, 1, 2...
    optional: set[str] = field(default_factory=set)
    # What describes the values without changing them, such as a name. It is never a difference.
    titles: dict[str, Any] = field(default_factory=dict)
    hides_state: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Foreign(Part):
    """An object that labkit cannot look into. It is a copy, if one could be made."""

    value: Any


@dataclass(eq=False, repr=False, slots=True)
class Unreadable(Part):
    """A value that could not be read, such as a view of memory that has been freed."""

    class_name: str


CONTAINERS = (Items, Table, Keyed, Record, Annotated)


def dense_of(scalars: list[Any]) -> Dense:
    """Without changing any value: a mixture of types, or a huge integer, is kept as objects."""
    kinds = classes_in(scalars)
    if len(kinds) == 1 and is_number_class(kind := kinds.pop()):
        try:
            array: np.ndarray = np.array(scalars, np.int64 if kind is int else kind)
            return Dense(array, precision_of(array.dtype, kind in (float, complex)))
        except OverflowError:
            pass
    return Dense(np.fromiter(scalars, object, len(scalars)), Precision("object", 0.0))


def described(part: Any) -> str:
    match part:
        case Annotated():
            return described(part.items[0])
        case Dense() if not part.shape:
            return short_repr(part.array[()])
        case Dense() | Sparse():
            return f"an array of shape {part.shape}"
        case Table():
            return f"a data frame of shape {part.shape}"
        case Items():
            return f"a sequence of {len(part.items)}"
        case Keyed():
            keys = sorted(map(short_repr, part.keys[:KEYS_SHOWN]))
            if len(part.keys) > KEYS_SHOWN:
                keys.append("...")
            if part.is_set:
                return f"{{{', '.join(keys)}}}" if keys else "set()"
            return f"a dict with keys {keys}"
        case Record() if part.is_array:
            return f"an array with fields {tuple(part.names)}"
        case Record():
            return f"an object with {sorted(part.names)}"
        case Foreign():
            return short_repr(part.value)
    return short_repr(part)
