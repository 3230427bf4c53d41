"""Work silently done in a wider type than the data's."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..devices.adapters import Kind
from ..measure.operations.record import Operation
from ..measure.operations.values import Value
from . import traits
from .run import Run, Suspect

CAUSE, LAB = "dtype-promotion", "recurrent"
FEWEST_ELEMENTS = 4096


def suspects(run: Run) -> Iterator[Suspect]:
    asked = [
        operation
        for operation in run.operations
        if _names_a_dtype(operation) and _bits(operation.result.dtype) >= 64
    ]
    explained = {*asked, *_wide_after(run, asked)}
    for operation in run.operations:
        if operation in explained or not (found := _promotion(operation)):
            continue
        narrow, wide, reason = found
        operations = [
            operation,
            *(op for op in _wide_after(run, [operation]) if op is not operation),
        ]
        explained.update(operations)
        if max(op.size for op in operations) < FEWEST_ELEMENTS:
            continue
        later = (
            f", and {len(operations) - 1} later operations followed" if len(operations) > 2 else ""
        )
        keep = narrow.dtype if narrow.dtype.kind in "fc" or wide.kind != "f" else "float32"
        condition = "" if wide.kind == "f" else ", if the values fit"
        yield Suspect(
            operation,
            [op for op in operations if traits.works(op)],
            f"worked on {narrow.dtype} data in {wide}, {reason}{later}",
            f"Keep it in {keep}{condition}: give the other "
            "operand that dtype where it is made. If you "
            f"want {wide}, say so with `astype` or `dtype=`.",
            waste=0.6,
            explains=run.whole_loop(operations) if traits.on_device(operation) else (),
        )


def _bits(dtype: Any) -> int:
    if dtype is None or dtype.kind not in "iufc":
        return 0
    return dtype.itemsize * (4 if dtype.kind == "c" else 8)


def _names_a_dtype(operation: Operation) -> bool:
    if not operation.result.arrays():
        return False
    # `zeros(n, dtype=float)` only spells out the default.
    types = [
        value
        for value in (*operation.inputs, *operation.keywords.values())
        if value.kind == "dtype"
    ]
    if operation.kind is Kind.CREATION and any(value.plain in ("int", "float") for value in types):
        return False
    given = (
        any(value.kind == "dtype" for value in operation.inputs) or "dtype" in operation.keywords
    )
    by_string = (operation.kind is Kind.CREATION or traits.converts(operation)) and any(
        type(value.plain) is str and value.kind == "plain" for value in operation.inputs
    )
    return given or by_string or operation.name in ("float64", "complex128", "int64")


def _wide_after(run: Run, start: list[Operation]) -> list[Operation]:
    """The later operations that work on these results, for as long as they stay wide."""

    def stays_wide(operation: Operation) -> bool:
        results = operation.result.arrays()
        return any(_bits(array.dtype) >= bits for array in results)

    bits = min(
        (_bits(a.dtype) for operation in start for a in operation.result.arrays()), default=64
    )
    sources = [
        operation
        for operation in start
        if not operation.in_place or _bits(operation.result.dtype) >= 64
    ]
    return run.downstream(sources, stays_wide)


def _promotion(operation: Operation) -> tuple[Value, np.dtype, str] | None:
    """The narrow data, the type that the work was done in, and why."""
    if not traits.works(operation) or _names_a_dtype(operation):
        return None
    if operation.is_subscript:
        if operation.name == "index" or not operation.result.arrays():
            return None
        operands = [operation.result, *operation.inputs[2:]]
    else:
        operands = [part for value in operation.inputs for part in value.parts or [value]]
        operands += [value for key, value in operation.keywords.items() if key == "out"]
    typed = [value for value in operands if _bits(value.dtype)]
    data = [value for value in typed if value.kind == "array" and value.size > 1]
    if not data:
        return None
    narrow = min(data, key=lambda v: (v.dtype.kind not in "fc", _bits(v.dtype), -v.size))
    wide = _working_type(operation, typed)
    if wide is None or not _is_wider(wide, narrow.dtype, operation):
        return None
    culprit = max(typed, key=lambda value: _bits(value.dtype))
    if _bits(culprit.dtype) <= _bits(narrow.dtype):
        is_plain = traits.is_arithmetic(operation)
        return (
            narrow,
            wide,
            "by NumPy's rules" if is_plain else f"which `{traits.called(operation)}` chose",
        )
    # Wide data that came in as such is no accident, unless it is the smaller operand.
    is_data = culprit.origin is None or culprit.origin.writer.name == "index"
    if is_data and culprit.size >= narrow.size and operation.kind is not Kind.PRODUCT:
        return None
    if narrow.dtype.kind in "iu" and culprit.size >= narrow.size and not _is_filler(culprit):
        return None
    what = "scalar" if culprit.size == 1 else f"array of shape {culprit.shape}"
    named = f", `{culprit.text}`" if culprit.text and not culprit.text.endswith("=") else ""
    return narrow, wide, f"because of a {culprit.dtype} {what}{named}"


def _is_filler(value: Value) -> bool:
    """Wide only by default: nothing that it was made from was."""
    maker = value.origin.maker if value.origin else None
    return maker is not None and all(_bits(array.dtype) < 64 for array in maker.arrays())


def _working_type(operation: Operation, typed: list[Value]) -> np.dtype | None:
    results = [array.dtype for array in operation.result.arrays() if array.size > 1]
    if any(dtype.kind not in "biufc" for dtype in results):  # dates, say, which have one width
        return None
    if traits.is_arithmetic(operation) or operation.kind is Kind.PRODUCT:
        return np.result_type(*results, *(value.dtype for value in typed))
    return results[0] if results else None


def _is_wider(wide: np.dtype, narrow: np.dtype, operation: Operation) -> bool:
    if narrow.kind in "fc":
        return wide.kind in "fc" and _bits(wide) > max(32, _bits(narrow))
    # Sums and positions of small integers need the room, and an int32 has no narrower float.
    is_plain = traits.is_arithmetic(operation) or operation.kind is Kind.JOIN
    is_colour_mix = operation.kind is Kind.PRODUCT and wide.kind == "f"
    return (is_plain or is_colour_mix) and _bits(wide) == 64 and _bits(narrow) <= 16
