"""What is worth knowing about a value, without keeping it alive."""

import contextvars
import decimal
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...devices import Array, is_array

if TYPE_CHECKING:
    from .steps import Origin

MOST_PARTS = 6
SMALLEST_SAMPLED_MASK = 1024
STRETCHES, STRETCH = 16, 64
PLAIN = (int, float, bool, complex, type(None), type(...))
NUMBERS = (float, complex, np.number, decimal.Decimal)


@dataclass(slots=True, eq=False)
class Value:
    # array; element, which is a NumPy scalar; items, a list or tuple; table, from pandas;
    # plain, a Python scalar, a short string or a slice; dtype; ufunc; or other
    kind: str
    plain: Any = None  # the value if it is plain, and otherwise the name of its class
    dtype: Any = None
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    size: int = 0
    on_device: bool = False
    parts: tuple["Value", ...] = ()  # some of its items
    identity: int = 0
    memory: tuple[int, int] = (0, 0)  # the id and the bytes of the array that owns it
    address: int = 0  # known for a large array on the host
    origin: "Origin | None" = None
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


def describe(value: Any, origins: dict[tuple[int, int], "Origin"], depth: int = 0) -> Value:
    """Runs none of the value's own code, which might have side effects."""
    kind = type(value)
    if (type(kind) is type and kind in PLAIN) or (kind is str and len(value) < 200):
        return Value("plain", value)
    if issubclass(kind, np.generic):
        whole = int(value) if issubclass(kind, np.integer) and kind is not np.timedelta64 else None
        return Value("element", whole, value.dtype, size=1)
    if kind is np.ndarray or is_array(value):
        return _array(value, origins)
    if kind is list or kind is tuple:
        some = value if len(value) <= MOST_PARTS else [*value[: MOST_PARTS - 1], value[-1]]
        parts = tuple(describe(item, origins, depth + 1) for item in some if depth < 2)
        return Value("items", kind.__name__, size=len(value), parts=parts)
    if kind is slice:
        ends = [describe(end, origins, 2).plain for end in (value.start, value.stop, value.step)]
        return Value("plain", slice(*(end if type(end) is int else None for end in ends)))
    if kind is np.ufunc:
        return Value("ufunc", value.__name__)
    if kind is memoryview:
        return Value("other", "memoryview", size=value.nbytes // value.itemsize)
    if kind is np.flatiter:
        flat = _array(value.base, origins)
        flat.shape, flat.strides = (flat.size,), (flat.dtype.itemsize,)
        return flat
    if issubclass(kind, np.dtype) or (kind is type and issubclass(value, (np.generic, *PLAIN))):
        return Value("dtype", value.__name__ if kind is type else None)
    if kind.__name__ in ("DataFrame", "Series") and kind.__module__.startswith("pandas"):
        return Value("table", kind.__name__, shape=value.shape, size=math.prod(value.shape))
    return Value("other", kind.__name__)


def memory_of(array: Array) -> tuple[int, int]:
    owner = np.asarray(array) if isinstance(array, np.ndarray) else array
    while is_array(owner.base):
        owner = owner.base
    return id(owner), owner.nbytes


def _array(given: Array, origins: dict[tuple[int, int], "Origin"]) -> Value:
    on_host = isinstance(given, np.ndarray)
    array = np.asarray(given) if on_host else given
    value = Value("array", None, array.dtype, array.shape, array.strides, array.size, not on_host)
    value.identity, value.memory = id(given), memory_of(array)
    value.origin = origins.get(value.memory)
    if on_host and array.size >= SMALLEST_SAMPLED_MASK:
        value.address = array.__array_interface__["data"][0]
        if array.dtype == bool and array.ndim <= 32:  # `flat` takes no more
            # NumPy's allocator is a context variable, so in a new context this is not counted.
            value.true_share, value.flip_share = contextvars.Context().run(_mask_shares, array)
    if on_host and array.dtype == object and array.size:
        some = [array.item(i * (array.size - 1) // 7) for i in range(8)]
        value.holds_numbers = 2 * sum(map(_is_number, some)) >= len(some)
    return value


def _mask_shares(mask: Array) -> tuple[float, float]:
    # The golden ratio keeps the stretches from lining up with the rows.
    starts = np.arange(1, STRETCHES + 1) * 0.618034 % 1 * (mask.size - STRETCH)
    sample = mask.flat[starts.astype(int)[:, None] + np.arange(STRETCH)]
    return float(sample.mean()), float((sample[:, 1:] != sample[:, :-1]).mean())


def _is_number(item: object) -> bool:
    """One that an ordinary dtype could hold."""
    if type(item) is int or type(item) is bool:
        return item.bit_length() < 64
    return issubclass(type(item), NUMBERS)


def selection(base: Value, key: Value) -> Value | None:
    """The view that a key of integers and slices picks out. None for any other key."""
    parts = key.parts if key.plain == "tuple" else (key,)
    if any(part.kind not in ("plain", "element") for part in parts):
        return None
    steps = [0 if part.kind == "element" else part.plain for part in parts]
    spare = len(base.shape) - sum(step is not None and step is not ... for step in steps)
    if spare < 0 or any(type(step) is str for step in steps):
        return None
    at = steps.index(...) if ... in steps else len(steps)
    steps[at : at + 1] = [slice(None)] * spare
    axes = zip((s for s in steps if s is not None), base.shape, base.strides, strict=False)
    kept = [
        (len(range(*step.indices(side))), stride * (step.step or 1))
        for step, side, stride in axes
        if type(step) is slice
    ]
    shape, strides = (tuple(axis[i] for axis in kept) for i in (0, 1))
    view = Value("array", None, base.dtype, shape, strides, math.prod(shape), base.on_device)
    view.memory, view.origin, view.holds_numbers = base.memory, base.origin, base.holds_numbers
    return view
