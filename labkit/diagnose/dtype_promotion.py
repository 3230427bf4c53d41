"""Work silently done in a wider type than the data's."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..measure.operations.steps import Step
from ..measure.operations.values import Value
from . import kinds
from .run import Run, Suspect

CAUSE, LAB = "dtype-promotion", "recurrent"
FEWEST_ELEMENTS = 4096


def suspects(run: Run) -> Iterator[Suspect]:
    asked = [step for step in run.steps if _names_a_dtype(step) and _bits(step.result.dtype) >= 64]
    explained = {*asked, *_wide_after(run, asked)}
    for step in run.steps:
        if step in explained or not (found := _promotion(step)):
            continue
        narrow, wide, reason = found
        steps = [step, *(s for s in _wide_after(run, [step]) if s is not step)]
        explained.update(steps)
        if max(s.size for s in steps) < FEWEST_ELEMENTS:
            continue
        later = f", and {len(steps) - 1} later operations followed" if len(steps) > 2 else ""
        keep = narrow.dtype if narrow.dtype.kind in "fc" or wide.kind != "f" else "float32"
        yield Suspect(
            step,
            [s for s in steps if kinds.works(s)],
            f"worked on {narrow.dtype} data in {wide}, {reason}{later}",
            f"Keep it in {keep}{', if the values fit' * (wide.kind != 'f')}: give the other "
            "operand that dtype where it is made. If you "
            f"want {wide}, say so with `astype` or `dtype=`.",
            waste=0.6,
            explains=run.whole_loop(steps) if kinds.on_device(step) else (),
        )


def _bits(dtype: Any) -> int:
    if dtype is None or dtype.kind not in "iufc":
        return 0
    return dtype.itemsize * (4 if dtype.kind == "c" else 8)


def _names_a_dtype(step: Step) -> bool:
    if not step.result.arrays():
        return False
    # `zeros(n, dtype=float)` only spells out the default.
    types = [value for value in (*step.inputs, *step.keywords.values()) if value.kind == "dtype"]
    if step.name in kinds.CREATIONS and any(value.plain in ("int", "float") for value in types):
        return False
    given = any(value.kind == "dtype" for value in step.inputs) or "dtype" in step.keywords
    by_string = step.name in (*kinds.CREATIONS, *kinds.CONVERSIONS) and any(
        type(value.plain) is str and value.kind == "plain" for value in step.inputs
    )
    return given or by_string or step.name in ("float64", "complex128", "int64")


def _wide_after(run: Run, start: list[Step]) -> list[Step]:
    """The later steps that work on these results, for as long as they stay wide."""

    def stays_wide(step: Step) -> bool:
        results = step.result.arrays()
        return any(_bits(array.dtype) >= bits for array in results)

    bits = min((_bits(a.dtype) for step in start for a in step.result.arrays()), default=64)
    sources = [step for step in start if not step.in_place or _bits(step.result.dtype) >= 64]
    return run.downstream(sources, stays_wide)


def _promotion(step: Step) -> tuple[Value, np.dtype, str] | None:
    """The narrow data, the type that the work was done in, and why."""
    if not kinds.works(step) or _names_a_dtype(step):
        return None
    if step.name in ("index", "store"):
        if step.name == "index" or not step.result.arrays():
            return None
        operands = [step.result, *step.inputs[2:]]
    else:
        operands = [part for value in step.inputs for part in value.parts or [value]]
        operands += [value for key, value in step.keywords.items() if key == "out"]
    typed = [value for value in operands if _bits(value.dtype)]
    data = [value for value in typed if value.kind == "array" and value.size > 1]
    if not data:
        return None
    narrow = min(data, key=lambda v: (v.dtype.kind not in "fc", _bits(v.dtype), -v.size))
    wide = _working_type(step, typed)
    if wide is None or not _is_wider(wide, narrow.dtype, step):
        return None
    culprit = max(typed, key=lambda value: _bits(value.dtype))
    if _bits(culprit.dtype) <= _bits(narrow.dtype):
        is_plain = kinds.is_arithmetic(step)
        return (
            narrow,
            wide,
            "by NumPy's rules" if is_plain else f"which `{kinds.called(step)}` chose",
        )
    # Wide data that came in as such is no accident, unless it is the smaller operand.
    is_data = culprit.origin is None or culprit.origin.writer.name == "index"
    if is_data and culprit.size >= narrow.size and step.name not in kinds.PRODUCTS:
        return None
    if narrow.dtype.kind in "iu" and culprit.size >= narrow.size and not _is_filler(culprit):
        return None
    what = "scalar" if culprit.size == 1 else f"array of shape {culprit.shape}"
    named = f", `{culprit.text}`" * (bool(culprit.text) and not culprit.text.endswith("="))
    return narrow, wide, f"because of a {culprit.dtype} {what}{named}"


def _is_filler(value: Value) -> bool:
    """Wide only by default: nothing that it was made from was."""
    maker = value.origin.maker if value.origin else None
    return maker is not None and all(_bits(array.dtype) < 64 for array in maker.arrays())


def _working_type(step: Step, typed: list[Value]) -> np.dtype | None:
    results = [array.dtype for array in step.result.arrays() if array.size > 1]
    if kinds.is_arithmetic(step) or step.name in kinds.PRODUCTS:
        return np.result_type(*results, *(value.dtype for value in typed))
    return results[0] if results else None


def _is_wider(wide: np.dtype, narrow: np.dtype, step: Step) -> bool:
    if narrow.kind in "fc":
        return wide.kind in "fc" and _bits(wide) > max(32, _bits(narrow))
    # Sums and positions of small integers need the room, and an int32 has no narrower float.
    is_plain = kinds.is_arithmetic(step) or step.name in kinds.JOINS
    is_colour_mix = step.name in kinds.PRODUCTS and wide.kind == "f"
    return (is_plain or is_colour_mix) and _bits(wide) == 64 and _bits(narrow) <= 16
