"""The node for each of NumPy's operations, with the dtype and the errors that NumPy gives.

The rules for Python's numbers differ between NumPy's functions, and between its versions. So
where they matter, the real function is tried on empty arrays.
"""

import functools
import operator
from typing import Any, NoReturn

import numpy as np

from .operations import DTYPES, in_c
from .refusal import FusionError
from .tree import Broadcast, Leaf, Node, broadcast

Operand = Any  # a node, or a Python or NumPy number
BOOL = np.dtype(bool)
WEAK = (int, float)  # as in NumPy, these take the other operand's dtype
COMPARISONS = {
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
}
REDUCTIONS = """sum prod mean std var max min amax amin argmax argmin any all ptp cumsum cumprod
median norm dot matmul nansum nanmean nanmax nanmin average""".split()  # noqa: SIM905


def checked(dtype: np.dtype) -> np.dtype:
    if dtype.char not in DTYPES or not dtype.isnative:
        raise FusionError(
            f"it works in {dtype}, and kernels take booleans, integers, float32 and float64"
        )
    return dtype


def refuse(name: str) -> NoReturn:
    if name in REDUCTIONS:
        raise FusionError(f"{name} is a reduction, whose result needs more than one element")
    raise FusionError(f"{name} is not an elementwise operation that labkit knows")


def is_node(value: Operand) -> bool:
    return type(value) in (Leaf, Broadcast)


def for_trial(value: Operand) -> Any:
    """An operand on which NumPy applies all of its rules for dtypes, and does no work."""
    return np.empty(0, value.dtype) if is_node(value) else value


def ufunc(name: str, *values: Operand) -> Node:
    function = getattr(np, name, None)
    if not isinstance(function, np.ufunc) or function.signature or function.nout != 1:
        refuse(name)
    name = function.__name__
    *loop, dtype = function.resolve_dtypes((*map(_kind, values), None))
    for value in values:
        if type(value) is int and not 0 <= value <= 127:  # then some dtypes cannot hold it
            function(*map(for_trial, values))
    if name in COMPARISONS and loop[0].kind in "iu":
        return _compare_integers(name, values, loop)
    if name == "power" and not is_node(exponent := values[1]):
        if dtype.kind == "i" and exponent < 0:
            raise ValueError("Integers to negative integer powers are not allowed.")
        if dtype.kind == "f" and exponent in (2, 0.5):
            return _built("square" if exponent == 2 else "sqrt", values[:1], loop[:1], dtype)
    return _built(name, values, loop, dtype)


def _compare_integers(name: str, values: tuple[Operand, ...], loop: list[np.dtype]) -> Node:
    """NumPy compares any two integers exactly, even if no dtype holds both."""
    for i, value in enumerate(values):
        number = int(value) if isinstance(value, int | np.integer) else 0
        limits = np.iinfo(loop[1 - i])
        if not limits.min <= number <= limits.max:
            # It lies to one side of every element, so any element gives the answer for them all.
            answer = COMPARISONS[name](*((number, 0) if i == 0 else (0, number)))
            return filled(values[1 - i], np.bool_(answer))
    if loop[0] == loop[1]:
        return _built(name, values, loop, BOOL)
    signed = 0 if loop[0].kind == "i" else 1
    as_unsigned = _built(name, values, [np.dtype("uint64")] * 2, BOOL)
    if not is_node(values[signed]):  # then it is not negative, or it would have been dealt with
        return as_unsigned
    if_negative = COMPARISONS[name](*((-1, 0) if signed == 0 else (0, -1)))
    return where(ufunc("less", values[signed], 0), if_negative, as_unsigned)


def where(condition: Operand, x: Operand, y: Operand) -> Node:
    no_values = np.where(np.empty(0, bool), for_trial(x), for_trial(y))
    dtype = no_values.dtype
    # Unlike a ufunc, where may wrap a Python integer that does not fit.
    x, y = (
        np.where(True, value, np.zeros((), dtype))[()] if type(value) is int else value
        for value in (x, y)
    )
    return _built("where", (condition, x, y), (BOOL, dtype, dtype), dtype)


def astype(value: Node, dtype: Any) -> Node:
    """Never a leaf, since the result is a new array that may be updated in place."""
    dtype = checked(np.dtype(dtype))
    if value.dtype.kind == "f" and dtype.name in ("uint32", "uint64") and _negatives_wrap():
        wrapped = astype(astype(value, "int64"), dtype)
        return where(ufunc("less", value, 0), wrapped, _built("astype", [value], [dtype], dtype))
    is_done = dtype == value.dtype and isinstance(value, Broadcast)
    return value if is_done else _built("astype", [value], [dtype], dtype)


@functools.cache
def _negatives_wrap() -> bool:
    """C leaves open what a negative float is as an unsigned integer, and compilers differ."""
    with np.errstate(invalid="ignore"):
        return bool(np.array([-2.0]).astype("uint64")[0] == 2**64 - 2)


def filled(like: Node, fill: Operand) -> Node:
    """With the shape of `like`, and the dtype of `fill`."""
    return where(True, fill, astype(like, fill.dtype))


def full_like(like: Node, fill: Operand, dtype: Any) -> Node:
    dtype = like.dtype if dtype is None else dtype
    if not is_node(fill):
        return filled(like, np.full_like(np.empty(()), fill, dtype)[()])
    if np.broadcast_shapes(like.shape, fill.shape) != like.shape:
        raise FusionError("the value that it gives to full_like does not fit the array's shape")
    return filled(like, astype(fill, dtype))


def clip(value: Operand, low: Operand, high: Operand) -> Node:
    if not is_node(value):
        value = Leaf(np.asarray(value)[()])
    dtype = np.clip(*map(for_trial, (value, low, high))).dtype
    if value.dtype.kind in "iu":  # a Python integer that no element can pass is no bound
        limits = np.iinfo(value.dtype)
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    result = value
    for name, bound in (("maximum", low), ("minimum", high)):
        if bound is not None:
            result = _built(name, (result, bound), (dtype, dtype), dtype)
    return astype(result, dtype)


def rounded(value: Node, decimals: int) -> Node:
    checked(np.round(for_trial(value), decimals).dtype)
    if value.dtype.kind != "f":
        return astype(value, value.dtype) if decimals >= 0 else refuse("rounding integers")
    if decimals == 0:
        return ufunc("rint", value)
    scale = 1.0
    for _ in range(min(abs(decimals), 400)):  # as NumPy does it, which rounds unlike 10.0 ** n
        scale *= 10
    there, back = ("multiply", "divide") if decimals > 0 else ("divide", "multiply")
    return ufunc(back, ufunc("rint", ufunc(there, value, scale)), scale)


def _kind(value: Operand) -> Any:
    if type(value) in WEAK:
        return type(value)
    return BOOL if type(value) is bool else value.dtype


@functools.cache
def _check_kernel_code(operation: str, *dtypes: np.dtype) -> None:
    for dtype in dtypes:
        checked(dtype)
    in_c(operation, dtypes[-1])


def _built(operation: str, values: Any, loop: Any, dtype: np.dtype) -> Node:
    _check_kernel_code(operation, dtype, *loop)  # so that a refusal comes from the guilty line
    pairs = zip(values, loop, strict=True)
    nodes = [value if is_node(value) else Leaf(kind.type(value)) for value, kind in pairs]
    return broadcast(operation, nodes, loop, dtype)
