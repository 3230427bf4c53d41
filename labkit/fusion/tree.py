"""A lazy broadcast tree: the operations of an expression, written down instead of done."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .refusal import FusionError

DEEPEST = 100
MOST_NODES = 1000


@dataclass(frozen=True, eq=False)
class Leaf:
    """An array, or a scalar that has already been cast for the operation that uses it."""

    value: Any
    name: str = ""
    depth = 0

    @property
    def dtype(self) -> np.dtype:
        return self.value.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape


@dataclass(frozen=True, eq=False)
class Broadcast:
    """An elementwise operation, by NumPy's name for it. Its arguments are cast to `loop` first."""

    operation: str
    arguments: tuple["Node", ...]
    loop: tuple[np.dtype, ...]
    dtype: np.dtype
    shape: tuple[int, ...]
    depth: int


Node = Leaf | Broadcast
# A function is traced at every call, and mostly meets the same shapes again.
_common_shape = functools.lru_cache(maxsize=1024)(np.broadcast_shapes)


def broadcast(operation: str, arguments: list[Node], loop: Any, dtype: np.dtype) -> Broadcast:
    shape = _common_shape(*[argument.shape for argument in arguments])
    depth = 1 + max([argument.depth for argument in arguments])
    if depth > DEEPEST:
        raise FusionError(f"it nests more than {DEEPEST} operations")
    return Broadcast(operation, tuple(arguments), tuple(loop), dtype, shape, depth)


def in_order(roots: list[Node]) -> list[Node]:
    """Every node once, each after its arguments."""
    seen: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in seen:
            for argument in getattr(node, "arguments", ()):
                visit(argument)
            seen[node] = None

    for root in roots:
        visit(root)
    if len(seen) > MOST_NODES:
        raise FusionError(f"it has more than {MOST_NODES:,} operations and operands")
    return list(seen)


def leaves(node: Node) -> Iterator[Leaf]:
    """From left to right, with repeats."""
    if isinstance(node, Leaf):
        yield node
    else:
        for argument in node.arguments:
            yield from leaves(argument)


class Sketch(NamedTuple):
    """A tree for drawing, which holds on to no array."""

    label: str
    detail: str
    branches: tuple["Sketch", ...] = ()


def sketch(node: Node, drawn: set[Node] | None = None) -> Sketch:
    drawn = set() if drawn is None else drawn
    detail = f"{node.dtype} {node.shape}" if node.shape else str(node.dtype)
    if isinstance(node, Leaf):
        is_number = isinstance(node.value, np.generic)
        return Sketch(node.name or (str(node.value) if is_number else "array"), detail)
    if node in drawn:  # or a value that is used twice at each level would double the drawing
        return Sketch(node.operation, "as drawn before")
    drawn.add(node)
    return Sketch(node.operation, detail, tuple(sketch(a, drawn) for a in node.arguments))
