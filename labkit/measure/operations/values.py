"""What is worth knowing about a value, without keeping it alive or running any of its code."""

import decimal
import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ...classes import is_a, name_of_class, package_of_class
from ...devices import Array
from ...devices.adapters import NUMPY, Adapter, adapter_of
from ...devices.adapters.bounds import address_of, as_plain
from ...devices.cpu import handlers

MOST_PARTS = 6
LONGEST_STRING = 200
SMALLEST_SAMPLED_MASK = 1024
STRETCHES, STRETCH = 16, 64
SAMPLED_OBJECTS = 8
PLAIN = (int, float, bool, complex, type(None), type(...))
NUMBERS = (float, complex, np.number, decimal.Decimal)

# An element is a NumPy scalar, items are a list or a tuple, and a table is from pandas. A plain
# value is a Python scalar, a short string or a slice.
Form = Literal["array", "element", "items", "table", "plain", "dtype", "ufunc", "other"]
Memory = tuple[int, int]  # a number that identifies a block of memory, and its bytes


class Origin(NamedTuple):
    """Where an array came from. Both operations are Operations, whose record holds Values."""

    maker: Any  # the one that allocated it, or None if it is older than the run
    writer: Any  # the one that last gave it values
    version: int  # rises with every write


@dataclass(slots=True, eq=False)
class Value:
    kind: Form
    plain: Any = None  # the value if it is plain, and otherwise the name of its class
    dtype: Any = None
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    size: int = 0
    on_device: bool = False
    parts: tuple["Value", ...] = ()  # some of its items
    identity: int = 0
    memory: Memory = (0, 0)
    address: int = 0  # known for a large array on the host
    origin: Origin | None = None
    true_share: float = 0.5  # these two are of a sample of a mask
    flip_share: float = 0.5  # how often an element differs from its neighbour
    text: str = ""  # the expression that gave it
    holds_numbers: bool = False  # an object array

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize if self.kind == "array" else 0

    def arrays(self) -> list["Value"]:
        if self.kind == "array":
            return [self]
        return [array for part in self.parts for array in part.arrays()]


NOTHING = Value("plain")


def recorded_adapter_of(value: object) -> Adapter | None:
    """The adapter, if the value is an array whose operations are recorded."""
    adapter = adapter_of(value)
    return adapter if adapter and adapter.is_counted else None


def describe(
    value: Any, origins: dict[Memory, Origin], as_mask: bool = False, depth: int = 0
) -> Value:
    """`as_mask` says that the user's operation is about to read it as a mask, if it is one."""
    kind = type(value)
    if (type(kind) is type and kind in PLAIN) or (kind is str and len(value) < LONGEST_STRING):
        return Value("plain", value)
    if issubclass(kind, np.generic):
        return _element(value)
    if adapter := recorded_adapter_of(value):
        return _array(value, adapter, origins, as_mask)
    if kind is list or kind is tuple:
        some = value if len(value) <= MOST_PARTS else [*value[: MOST_PARTS - 1], value[-1]]
        parts = tuple(describe(item, origins, as_mask, depth + 1) for item in some if depth < 2)
        return Value("items", kind.__name__, size=len(value), parts=parts)
    if kind is slice:
        ends = [
            describe(end, origins, depth=2).plain for end in (value.start, value.stop, value.step)
        ]
        return Value("plain", slice(*(end if type(end) is int else None for end in ends)))
    if kind is np.ufunc:
        return Value("ufunc", value.__name__)
    if kind is memoryview:
        return Value("other", "memoryview", size=_items_in(value))
    if kind is np.flatiter:
        flat = _array(value.base, NUMPY, origins, as_mask)
        flat.shape, flat.strides = (flat.size,), (flat.dtype.itemsize,)
        return flat
    if issubclass(kind, np.dtype) or (kind is type and issubclass(value, (np.generic, *PLAIN))):
        return Value("dtype", value.__name__ if kind is type else None)
    name = name_of_class(kind)
    if name in ("DataFrame", "Series") and package_of_class(kind) == "pandas":
        return _table(value, name)
    return Value("other", name)


def _element(value: np.generic) -> Value:
    dtype = np.generic.dtype.__get__(value)
    whole = int(np.generic.item(value)) if dtype.kind in "iu" else None
    return Value("element", whole, dtype, size=1)


def _table(table: Any, name: str) -> Value:
    try:
        return Value("table", name, shape=table.shape, size=math.prod(table.shape))
    except AttributeError:  # it is still being built
        return Value("other", name)


def _items_in(view: memoryview) -> int:
    try:
        return view.nbytes // view.itemsize
    except ValueError:  # it has been released
        return 0


def _array(array: Array, adapter: Adapter, origins: dict[Memory, Origin], as_mask: bool) -> Value:
    dtype, shape, strides, on_device = adapter.layout(array)
    value = Value("array", None, dtype, shape, strides, math.prod(shape), on_device)
    value.identity, value.memory = id(array), adapter.memory_of(array)
    value.origin = origins.get(value.memory)
    if on_device:
        return value
    if value.size >= SMALLEST_SAMPLED_MASK:
        value.address = address_of(array)
        # `flat` takes no more than 32 axes.
        if as_mask and dtype.kind == "b" and len(shape) <= 32 and adapter.can_read(array):
            shares = handlers.unwatched_context().run(_sample_mask, as_plain(array))
            value.true_share, value.flip_share = shares
    # An object array's items say what its dtype does not. NumPy always owns such memory.
    if dtype.kind == "O" and value.size and adapter.can_read(array):
        value.holds_numbers = _holds_numbers(as_plain(array))
    return value


def _sample_mask(mask: np.ndarray) -> tuple[float, float]:
    """The share of its values that are true, and the share that differ from their neighbours."""
    # The golden ratio keeps the stretches from lining up with the rows.
    starts = np.arange(1, STRETCHES + 1) * 0.618034 % 1 * (mask.size - STRETCH)
    sample = mask.flat[starts.astype(int)[:, None] + np.arange(STRETCH)]
    return float(sample.mean()), float((sample[:, 1:] != sample[:, :-1]).mean())


def _holds_numbers(array: np.ndarray) -> bool:
    positions = (i * (array.size - 1) // (SAMPLED_OBJECTS - 1) for i in range(SAMPLED_OBJECTS))
    return sum(_is_number(array.item(i)) for i in positions) >= SAMPLED_OBJECTS / 2


def _is_number(item: object) -> bool:
    """One that an ordinary dtype could hold."""
    if type(item) is int or type(item) is bool:
        return item.bit_length() < 64
    return is_a(item, NUMBERS)


def selection(base: Value, key: Value) -> Value | None:
    """The view that a key of integers and slices picks out. None for any other key."""
    parts = key.parts if key.kind == "items" and key.plain == "tuple" else (key,)
    if any(part.kind not in ("plain", "element") for part in parts):
        return None
    indices = [0 if part.kind == "element" else part.plain for part in parts]
    spare = len(base.shape) - sum(index is not None and index is not ... for index in indices)
    if spare < 0 or any(type(index) is str for index in indices):
        return None
    at = indices.index(...) if ... in indices else len(indices)
    indices[at : at + 1] = [slice(None)] * spare
    axes = zip((i for i in indices if i is not None), base.shape, base.strides, strict=False)
    kept = [
        (len(range(*index.indices(side))), stride * (index.step or 1))
        for index, side, stride in axes
        if type(index) is slice
    ]
    shape, strides = tuple(side for side, _ in kept), tuple(stride for _, stride in kept)
    view = Value("array", None, base.dtype, shape, strides, math.prod(shape), base.on_device)
    view.memory, view.origin, view.holds_numbers = base.memory, base.origin, base.holds_numbers
    return view
