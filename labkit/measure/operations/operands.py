"""The dtype, shape and strides that each line saw: the types view."""

from typing import Any

import numpy as np

from ...devices import is_array
from ..data import ArrayType, Operand
from .wrapping import Expression

MOST_TYPES = 4
LONGEST_EXPRESSION = 60
ASPECTS = {
    "dtype": lambda key: key[0],
    "rank": lambda key: len(key[1]),
    "shape": lambda key: key[1],
    "strides": lambda key: key[2],
}

Key = tuple[np.dtype, tuple[int, ...], tuple[int, ...]]


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_EXPRESSION else text[: LONGEST_EXPRESSION - 1] + "…"


class Site:
    """The types of one expression. It never keeps the arrays themselves."""

    def __init__(self, expression: Expression, seen: list["Site"] | None) -> None:
        """It signs in to `seen` when it first sees an array."""
        self.file, self.line = expression.file, expression.node.lineno
        text = "" if seen is None else expression.name or expression.text
        self.expression = shortened(text) + " =" * bool(expression.name)
        self._seen = [] if seen is None else seen
        self.types: list[Key] = []
        self.varied: set[str] = set()
        self.dtypes: set[np.dtype] = set()
        self._last: Key | None = None
        self._dull: type | None = None  # a class that says all there is to know
        self._array_class: type | None = None

    def _look(self, value: Any) -> None:
        kind = type(value)
        if kind is not self._array_class:
            if kind is tuple and value:  # a pair of states, say
                value = value[0]
            if is_array(value):
                self._array_class, self._dull = type(value), None
            elif kind is not tuple:
                self._dull = kind
            if not is_array(value) and not issubclass(type(value), np.generic):
                return
        key = (value.dtype, value.shape, value.strides)
        if key != self._last:
            self._note(key)

    @property
    def package(self) -> str:
        return str(getattr(self._dull, "__module__", "")).partition(".")[0]

    def _note(self, key: Key) -> None:
        self._last = key
        self.dtypes.add(key[0])
        if self.types:
            self.varied.update(a for a, of in ASPECTS.items() if of(key) != of(self.types[0]))
        else:
            self._seen.append(self)
        if len(self.types) < MOST_TYPES and key not in self.types:
            self.types.append(key)


def operands_by_line(
    sites: list[Site], inputs: set[np.dtype]
) -> dict[tuple[str, int], tuple[Operand, ...]]:
    """What each (file, line) saw, in the order of evaluation."""
    lines: dict[tuple[str, int], dict[Operand, None]] = {}
    for order, site in enumerate(sites):
        lines.setdefault((site.file, site.line), {})[_operand(site, order, inputs)] = None
    return {place: tuple(operands) for place, operands in lines.items()}


def _operand(site: Site, order: int, inputs: set[np.dtype]) -> Operand:
    changed = [aspect for aspect in ASPECTS if aspect in site.varied]
    # A new rank implies a new shape, and anything new implies new strides.
    if "rank" in changed:
        changed.remove("shape")
    if len(changed) > 1 and "strides" in changed:
        changed.remove("strides")
    return Operand(
        site.expression,
        tuple(ArrayType(str(dtype), shape, strides) for dtype, shape, strides in site.types),
        tuple(changed),
        any(is_wider(dtype, inputs) for dtype in site.dtypes),
        order,
    )


def is_wider(dtype: np.dtype, inputs: set[np.dtype]) -> bool:
    """Wider than every input of its family. Integers beside floats are indices, and are not."""
    floats = [np.finfo(given).bits for given in inputs if given.kind in "fc"]
    integers = [given.itemsize * 8 for given in inputs if given.kind in "iu"]
    if dtype.kind in "fc":
        return np.finfo(dtype).bits > max(floats or integers, default=128)
    return dtype.kind in "iu" and not floats and dtype.itemsize * 8 > max(integers, default=64)
