"""What a fused function receives in place of an array. Using it builds the tree.

It answers each question as the real array would, or else refuses. Any other answer could send the
function down a path that NumPy would not have taken.
"""

import inspect
import math
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..devices import Array, is_array
from . import building, tracing
from .building import Operand, checked, for_trial, refuse
from .refusal import FusionError
from .subclasses import check_ordinary_arithmetic
from .tree import Leaf, Node

ORDINARY_ARRAY = np.empty(0)


class Lazy(NDArrayOperatorsMixin):
    """`like` is an array of the class that this value would have had."""

    node: Node
    _like: Array
    _trace: tracing.Trace | None

    def __init__(self, node: Node, like: Array = None) -> None:
        like = node.value if like is None and isinstance(node, Leaf) else like
        own = self.__dict__  # __setattr__ refuses, as it is there for the user's function
        own["node"], own["_like"], own["_trace"] = node, like, tracing.current.get()

    # isinstance asks for this, once the object's true class has not matched.
    __class__: Any = property(lambda self: type(self._like))
    dtype: Any = property(lambda self: self.node.dtype)
    shape: Any = property(lambda self: self.node.shape)
    ndim: Any = property(lambda self: len(self.shape))
    size: Any = property(lambda self: math.prod(self.shape))
    itemsize: Any = property(lambda self: self.dtype.itemsize)
    nbytes: Any = property(lambda self: self.size * self.itemsize)

    def __array_ufunc__(self, ufunc: Any, method: str, *values: Any, **options: Any) -> "Lazy":
        name, out = ufunc.__name__.removeprefix("cupy_"), options.pop("out", None)
        if method != "__call__":
            raise FusionError(f"{name}.{method} combines different elements, as a reduction does")
        if options:
            raise FusionError(f"it passes {', '.join(options)} to {name}")
        if self._trace:
            self._trace.check_error_state()
        if name == "where":
            result = _where(*values)
        else:
            result = _result(building.ufunc(name, *map(operand, values)), values)
        return result if out is None else _update(out[0] if type(out) is tuple else out, result)

    def __cupy_override_elementwise_kernel__(
        self, ufunc: Any, *values: Any, **options: Any
    ) -> "Lazy":
        return self.__array_ufunc__(ufunc, "__call__", *values, **options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        name = function.__name__
        if name not in FUNCTIONS or getattr(np, name) is not function:
            refuse(name)
        try:
            return FUNCTIONS[name](*args, **kwargs)
        except TypeError:
            _check_arguments(name, args, kwargs)
            raise

    def __pow__(self, exponent: Any) -> "Lazy":
        """The operator has shortcuts that np.power lacks, and they can give another dtype."""
        result = np.power(self, exponent)
        if type(self) is LazyScalar or not np.isscalar(exponent) or is_lazy(exponent):
            return result
        dtype = (for_trial(self.node) ** exponent).dtype
        return result if dtype == result.dtype else result.astype(dtype)

    def astype(self, dtype: Any, *others: Any, copy: bool = True, **options: Any) -> "Lazy":
        _refuse_any("astype", others, options)
        if not copy and np.dtype(dtype) == self.dtype:
            return self
        return type(self)(building.astype(operand(self), dtype), self._like)

    def copy(self, *others: Any, **options: Any) -> "Lazy":
        _refuse_any("copy", others, options)
        return self.astype(self.dtype)

    def __copy__(self) -> "Lazy":
        return self.copy()

    def __deepcopy__(self, _memo: object) -> "Lazy":
        return self.copy()

    def clip(self, min: Any = None, max: Any = None, out: Any = None, **options: Any) -> "Lazy":
        _refuse_any("clip", (), options)
        return _clip(self, min, max, out)

    def round(self, decimals: int = 0, out: Any = None) -> "Lazy":
        if out is not None:
            raise FusionError("it passes out to round")
        node, trial = building.rounded(operand(self), decimals), for_trial(self.node)
        # Some versions of NumPy hand an array of integers back, and make no new one.
        return self if trial.round(decimals) is trial else _result(node, [self])

    def __bool__(self) -> NoReturn:
        raise FusionError("it branches on an array's value. Use where(condition, a, b) instead")

    def __float__(self) -> NoReturn:
        raise FusionError("it turns an array into one number. Use NumPy's functions, not math's")

    __int__ = __index__ = __complex__ = __float__

    def __getitem__(self, _: Any) -> NoReturn:
        raise FusionError("it indexes an array. Slice or reshape the arguments before the call")

    def __setitem__(self, *_: Any) -> NoReturn:
        raise FusionError("it assigns to part of an array. Use where(condition, a, b) instead")

    def __iter__(self) -> Iterator[NoReturn]:
        """It refuses only when asked for an item, so that np.iterable gets its answer."""
        if not self.shape:
            raise TypeError("iteration over a 0-d array")
        return iter(_refuse_looping, None)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise FusionError("it needs an array's values, which do not exist yet")

    __reduce_ex__ = __array__

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __getattr__(self, name: str) -> Any:
        real = self.dtype.type(0) if type(self) is LazyScalar else self._like
        if inspect.getattr_static(real, name, self) is self:
            raise AttributeError(f"{type(real).__name__!r} object has no attribute {name!r}")
        if name in ("__array_priority__", "device"):
            return getattr(real, name)
        if name in ("__array_struct__", "__array_interface__"):
            self.__array__()
        if callable(getattr(type(real), name, None)):
            return lambda *_, **__: refuse(name)
        refuse(name)

    def __setattr__(self, name: str, _: Any) -> NoReturn:
        raise FusionError(f"it sets an array's {name}")


class LazyScalar(Lazy):
    """An operation on arrays with no axes gives a NumPy number, which is never changed in place."""

    __class__: Any = property(lambda self: self.dtype.type)

    def _not_in_place(self, _: Any) -> Any:
        return NotImplemented  # so Python falls back on the operator that makes a new value

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ifloordiv__ = __imod__ = _not_in_place
    __ipow__ = __ilshift__ = __irshift__ = __iand__ = __ior__ = __ixor__ = _not_in_place


def is_lazy(value: object) -> bool:
    return type(value) in (Lazy, LazyScalar)


def operand(value: Any) -> Operand:
    """A number as it is, and an array as a node that holds the values which it has now."""
    if type(value) in (int, float, bool):
        return value
    if is_lazy(value):
        if value._trace and value._trace.is_over:
            raise FusionError("it uses a placeholder that was kept from a call which has ended")
        if not isinstance(value.node, Leaf):
            return value.node
        leaf, trace = value.node, value._trace
    elif is_array(value):
        leaf, trace = Leaf(value), tracing.current.get()
    elif isinstance(value, np.generic):
        checked(value.dtype)
        return value
    else:
        raise FusionError(
            f"it computes with a {type(value).__name__}, "
            "which is neither an array nor a real number"
        )
    checked(leaf.dtype)
    check_ordinary_arithmetic(leaf.value)
    return trace.as_it_is_now(leaf, is_argument=is_lazy(value)) if trace else leaf


def _result(node: Node, values: Any) -> Lazy:
    """A ufunc's result takes the class of an operand on a device, or of a subclass but memmap."""
    for value in values:
        like = value._like if is_lazy(value) else value
        if type(like) not in (np.ndarray, np.memmap, int, float) and is_array(like):
            return Lazy(node, like)
    return (Lazy if node.shape else LazyScalar)(node, ORDINARY_ARRAY)


def _update(target: Any, result: Lazy) -> Lazy:
    if type(target) is not Lazy or isinstance(target.node, Leaf):
        raise FusionError("it writes into an array that it was given. Return the new value instead")
    operand(target)  # it may have been kept from another call
    if result.shape != target.shape or not np.can_cast(result.dtype, target.dtype, "same_kind"):
        raise FusionError("a result does not fit the shape and dtype of the value that it updates")
    vars(target)["node"] = building.astype(result.node, target.dtype)
    return target


def _refuse_looping() -> NoReturn:
    raise FusionError("it loops over an array")


def _refuse_any(name: str, others: tuple[Any, ...], options: dict[str, Any]) -> None:
    if others or options:
        raise FusionError(f"it passes {', '.join(options) or 'a further argument'} to {name}")


def _check_arguments(name: str, args: Any, kwargs: Any) -> None:
    """NumPy has accepted them already, so any that do not fit are options which labkit lacks."""
    try:
        inspect.signature(FUNCTIONS[name]).bind(*args, **kwargs)
    except TypeError:
        _refuse_any(name, args, kwargs)


def _where(condition: Any, x: Any = None, y: Any = None) -> Lazy:
    if x is None or y is None:
        refuse("where with one argument")
    node = building.where(*map(operand, (condition, x, y)))
    like = _result(node, (condition, x, y))._like
    return Lazy(node, ORDINARY_ARRAY if isinstance(like, np.ndarray) else like)


def _clip(
    a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, min: Any = None, max: Any = None
) -> Lazy:
    if out is not None:
        raise FusionError("it passes out to clip")
    values = (a, a_min if min is None else min, a_max if max is None else max)
    return _result(building.clip(*(v if v is None else operand(v) for v in values)), values)


def _full_like(a: Lazy, fill_value: Any, dtype: Any = None) -> Lazy:
    return Lazy(building.full_like(operand(a), operand(fill_value), dtype), a._like)


def _answered_without_values(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that looks only at shapes and dtypes."""

    def hollow(value: Any) -> Any:
        return np.broadcast_to(value.dtype.type(0), value.shape) if is_lazy(value) else value

    def answer(*args: Any, **kwargs: Any) -> Any:
        return function(*map(hollow, args), **{key: hollow(v) for key, v in kwargs.items()})

    return answer


QUESTIONS = (np.ndim, np.shape, np.size, np.result_type, np.iscomplexobj, np.isrealobj)
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": _where,
    "clip": _clip,
    **dict.fromkeys(["round", "around"], lambda a, decimals=0: a.round(decimals)),
    "astype": lambda a, dtype, copy=True: a.astype(dtype, copy=copy),
    "copy": lambda a: Lazy(building.astype(operand(a), a.dtype), a._like),
    "full_like": _full_like,
    "zeros_like": lambda a, dtype=None: _full_like(a, 0, dtype),
    "ones_like": lambda a, dtype=None: _full_like(a, 1, dtype),
    **{function.__name__: _answered_without_values(function) for function in QUESTIONS},
}
