"""How much work an answer's array operations do: their elements, weighted by what is done to each.

Allocations cannot tell `where` from `maximum`, or a diagonal from a whole product. This can, with
no clock. One unit is a 4-byte element passing through one simple operation. The weights are a rough
model, which `python run.py benchmark exercises` checks: whatever passes must really be faster.
"""

import math
from typing import NamedTuple

import numpy as np

from ..devices.adapters import Kind
from ..diagnose import slow_matmul, traits
from ..measure.operations.record import Operation

# The processor does these to several elements at once, and has nothing to guess.
SIMPLE = traits.names(
    "add subtract multiply divide true_divide negative positive absolute abs fabs square sqrt "
    "reciprocal maximum minimum fmax fmin clip copysign signbit floor ceil rint trunc "
    "greater greater_equal less less_equal equal not_equal isfinite isnan isinf "
    "logical_and logical_or logical_not logical_xor bitwise_and bitwise_or bitwise_xor invert "
    "left_shift right_shift builtins.abs mul sub truediv "
    "sum mean max min amax amin nanmax nanmin any all count_nonzero "
    "store copyto fill copy astype array asarray asanyarray ascontiguousarray arange "
    "ravel flatten reshape concatenate concat stack vstack hstack append float32 float64"
)
FEW_PASSES = traits.names(
    "exp expm1 tanh diff ediff1d ptp norm vector_norm outer sign argmax argmin var std"
)
CHOOSERS = traits.names(
    "where select choose piecewise nonzero flatnonzero argwhere compress extract putmask place "
    "heaviside"
)
BY_POSITION = traits.names("take take_along_axis put put_along_axis at bincount")

CALL = 2000  # what any call costs before it has done anything
MULTIPLICATIONS_A_UNIT_IN_BLAS = 16
ROW = 60  # what a reduction along the contiguous axis pays to start on each row


class Weight(NamedTuple):
    units: float
    reason: str


PLAIN = Weight(1, "goes over every element")
SEVERAL = Weight(3, "goes over every element")
PICKING = Weight(8, "fetches or stores each element on its own, by its position")
CHOOSING = Weight(20, "chooses element by element, with a branch to guess for each")
PARTLY_SORTING = Weight(8, "moves the elements about, to put some of them in order")
COSTLY = Weight(30, "costs far more for each element than simple arithmetic")
ODD_DTYPE = Weight(30, "works in a dtype for which the processor has no fast arithmetic")


class Work(NamedTuple):
    units: int
    reason: str  # what follows the operation's name in a sentence


def work_of(operation: Operation) -> Work:
    if (
        operation.kind is Kind.OWN_CODE
        or not traits.works(operation)
        or traits.on_device(operation)
    ):
        return Work(0, "")
    values = [*operation.arrays(), *operation.result.arrays(), operation.result]
    dtypes = [v.dtype for v in values if v.dtype is not None and v.dtype.kind in "fcSUT"]
    width = max([1, *(dtype.itemsize / 4 for dtype in dtypes)])
    if rounds_from_float64(operation):
        width += 2
    is_odd = any(dtype.name not in ("float32", "float64") for dtype in dtypes)
    if operation.kind is Kind.PRODUCT and not is_odd:
        return _product(operation, width)
    weight = ODD_DTYPE if is_odd else _weight(operation)
    # Only work that streams through memory takes longer for wider elements.
    units = operation.elements * weight.units * (width if weight in (PLAIN, SEVERAL) else 1)
    positions = [array.size for part in traits.key_parts(operation) for array in part.arrays()]
    if weight is PICKING and positions:  # one position may stand for a whole row
        units = min(
            units, operation.hits * math.prod(positions) * weight.units + operation.elements * width
        )
    starts = ROW * _rows_reduced(operation)
    reason = "starts afresh on each of many short rows" if starts > units else weight.reason
    return Work(round(operation.hits * CALL + units + starts), reason)


def _rows_reduced(operation: Operation) -> int:
    arrays = operation.arrays()
    if operation.kind is not Kind.REDUCTION or not arrays or len(arrays[0].shape) < 2:
        return 0
    shape, strides = arrays[0].shape, arrays[0].strides
    axis = operation.keywords.get("axis") or (
        operation.inputs[1] if len(operation.inputs) > 1 else None
    )
    if axis is None or type(axis.plain) is not int or not -len(shape) <= axis.plain < len(shape):
        return 0
    is_along_memory = abs(strides[axis.plain]) == min(map(abs, strides))
    return operation.elements // max(1, shape[axis.plain]) if is_along_memory else 0


def rounds_from_float64(operation: Operation) -> bool:
    """Whether it computes in float64 and only then fits the values into a narrower `out`."""
    ufunc, result = vars(np).get(operation.name), operation.result
    if (
        not isinstance(ufunc, np.ufunc)
        or "dtype" in operation.keywords
        or result.dtype != "float32"
    ):
        return False
    operands = [
        type(v.plain) if v.dtype is None else v.dtype for v in operation.inputs[: ufunc.nin]
    ]
    try:
        return ufunc.resolve_dtypes((*operands, None))[-1] == "float64"
    except TypeError:  # an operand is a list, say, whose dtype was not recorded
        return False


def _weight(operation: Operation) -> Weight:
    is_reduction = operation.name in ("reduce", "outer") and "ufunc" in operation.keywords
    name = operation.keywords["ufunc"].plain if is_reduction else operation.name
    if "operator" in operation.keywords and operation.keywords["operator"].plain not in SIMPLE:
        name = operation.keywords["operator"].plain  # as in `y[:] **= 3`
    if traits.mask_of(operation) or name in CHOOSERS:
        return CHOOSING
    if name in BY_POSITION or any(part.arrays() for part in traits.key_parts(operation)):
        return PICKING
    if name in ("partition", "argpartition"):
        return PARTLY_SORTING
    is_compiled = name.startswith(("numba.", "labkit."))
    is_square = name == "power" and operation.inputs[-1].plain in (2, 0.5)
    is_dot = (
        name in ("norm", "vector_norm") and len(operation.inputs) + len(operation.keywords) == 1
    )
    if name in SIMPLE or operation.kind is Kind.CREATION or is_compiled or is_square or is_dot:
        return PLAIN
    return SEVERAL if name in FEW_PASSES else COSTLY


def _product(operation: Operation, width: float) -> Work:
    operands = [array for value in operation.inputs for array in value.arrays()]
    count = slow_matmul.multiplications(operation, operands) if operands else 0
    count = count * operation.elements // max(1, operation.size)
    # Integers that meet floats are converted first, so that product reaches BLAS too.
    dtype_kinds = {array.dtype.kind for array in operands}
    is_float = "f" in dtype_kinds and dtype_kinds <= set("biuf")
    is_optimized = "optimize" in operation.keywords and operation.keywords["optimize"].plain
    is_own_loop = operation.name == "vecdot" or (operation.name == "einsum" and not is_optimized)
    each = 1 / MULTIPLICATIONS_A_UNIT_IN_BLAS if is_float and not is_own_loop else 1
    units = operation.hits * CALL + width * max(operation.elements, count * each)
    return Work(round(units), f"does {count:,} multiplications")
