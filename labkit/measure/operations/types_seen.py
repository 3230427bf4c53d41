"""The dtype, shape and strides that each expression had: the types view."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...source.text import Place
from ..data import ArrayType, Operand
from .expressions import Expression

MOST_TYPES = 4
LONGEST_EXPRESSION = 60
ASPECTS = {
    "dtype": lambda seen: seen[0],
    "rank": lambda seen: len(seen[1]),
    "shape": lambda seen: seen[1],
    "strides": lambda seen: seen[2],
}

Type = tuple[np.dtype, tuple[int, ...], tuple[int, ...]]  # dtype, shape and strides


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_EXPRESSION else text[: LONGEST_EXPRESSION - 1] + "…"


class TypesSeen:
    """Those of one expression, from its first array on."""

    def __init__(self, expression: Expression) -> None:
        self.place = (expression.file, expression.line)
        self._label = label_of(expression)
        self._types: list[Type] = []
        self._varied: set[str] = set()
        self._dtypes: set[np.dtype] = set()

    def add(self, seen: Type) -> None:
        self._dtypes.add(seen[0])
        if self._types:
            first = self._types[0]
            self._varied.update(name for name, of in ASPECTS.items() if of(seen) != of(first))
        if len(self._types) < MOST_TYPES and seen not in self._types:
            self._types.append(seen)

    def operand(self, order: int, inputs: set[Any]) -> Operand:
        changed = [aspect for aspect in ASPECTS if aspect in self._varied]
        # A new rank implies a new shape, and anything new implies new strides.
        if "rank" in changed:
            changed.remove("shape")
        if len(changed) > 1 and "strides" in changed:
            changed.remove("strides")
        return Operand(
            expression=self._label,
            types=tuple(ArrayType(str(dtype), *layout) for dtype, *layout in self._types),
            changed=tuple(changed),
            widened=any(is_wider(dtype, inputs) for dtype in self._dtypes),
            order=order,
        )


def label_of(expression: Expression) -> str:
    """A value that is assigned goes by its variable, as in "y ="."""
    if expression.assigned_to:
        return f"{shortened(expression.assigned_to)} ="
    return shortened(expression.text)


def operands_by_line(
    seen: Iterable[TypesSeen], inputs: set[Any]
) -> dict[Place, tuple[Operand, ...]]:
    """`seen` is in the order of evaluation, and `inputs` are the dtypes of the arguments."""
    lines: dict[Place, dict[Operand, None]] = {}
    for order, types in enumerate(seen):
        lines.setdefault(types.place, {})[types.operand(order, inputs)] = None
    return {place: tuple(operands) for place, operands in lines.items()}


def is_wider(dtype: np.dtype, inputs: set[np.dtype]) -> bool:
    """Wider than every input of its family. Integers beside floats are indices, and are not."""
    floats = [_float_bits(given) for given in inputs if given.kind in "fc"]
    integers = [given.itemsize * 8 for given in inputs if given.kind in "iu"]
    if dtype.kind in "fc":
        return _float_bits(dtype) > max(floats or integers, default=128)
    return dtype.kind in "iu" and not floats and dtype.itemsize * 8 > max(integers, default=64)


def _float_bits(dtype: np.dtype) -> int:
    """A complex number is two floats."""
    return dtype.itemsize * (4 if dtype.kind == "c" else 8)
